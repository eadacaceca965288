#include "ttk/log.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "json.h"
#include "registry.h"

namespace ttk::host {
namespace {

void Record(int level, const char* file, int line, std::string text) {
  std::replace(text.begin(), text.end(), '\n', ' ');
  text = std::string(file) + ':' + std::to_string(line) + ": " + text + '\n';
  if (level == DLOG_ERROR) {
    current_call().errors += text;
  } else {
    std::fputs(text.c_str(), stderr);
  }
}

}  // namespace

bool Logs(int level) {
  const char* least = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
  return level == DLOG_ERROR || (least && *least && level >= std::atoi(least));
}

void Log(int level, const char* file, int line, const char* format, ...) {
  char text[2048];
  va_list values;
  va_start(values, format);
  std::vsnprintf(text, sizeof text, format, values);
  va_end(values);
  Record(level, file, line, text);
}

void Complain(const char* file, int line, const char* pattern, std::initializer_list<std::string> values) {
  std::string text = pattern;
  size_t at = 0;
  for (const std::string& value : values) {
    if ((at = text.find("{}", at)) == std::string::npos) break;
    text.replace(at, 2, value);
    at += value.size();
  }
  Record(DLOG_ERROR, file, line, text);
}

}  // namespace ttk::host

namespace Ops::Base {

std::string ToString(ge::DataType dtype) { return ge::TypeUtils::DataTypeToSerialString(dtype); }

std::string ToString(ge::Format format) { return ge::GetFormatName(format); }

std::string ToString(const gert::Shape& shape) {
  return ttk::host::json::Write(std::vector<int64_t>(&shape[0], &shape[0] + shape.GetDimNum()));
}

std::string ToString(const std::vector<const gert::Shape*>& shapes) {
  return ttk::host::json::Array(shapes, [](const gert::Shape* shape) { return ToString(*shape); });
}

}  // namespace Ops::Base
