// OP_LOG* and OP_CHECK*. Errors become the case's message; the other levels are printed when
// ASCEND_GLOBAL_LOG_LEVEL asks for them. `who`, the operator's name or context, is left out of the text.
#pragma once

#include <sstream>

#include "ttk/contexts.h"

#define OPBASE_API

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3

namespace ttk::host {

bool Logs(int level);
void Log(int level, const char* file, int line, const char* format = "", ...);
void Complain(const char* file, int line, const char* pattern, std::initializer_list<std::string> values);

inline std::string Text(const char* text) { return text ? text : "null"; }
inline std::string Text(const std::string& text) { return text; }
template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number> || std::is_enum_v<Number>>>
std::string Text(Number number) {
  return std::to_string(number);
}

// Logs an error: the pattern, with a value in place of each {}.
template <class... Values>
void Complain(const char* file, int line, const char* pattern, const Values&... values) {
  Complain(file, line, pattern, {Text(values)...});
}

}  // namespace ttk::host

namespace Ops::Base {

std::string ToString(ge::DataType dtype);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);

inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetSafeStr(const char* text) { return text ? text : "nil"; }
inline std::string GetOpInfo(const std::string& name) { return name; }
inline const char* GetOpInfo(const char* name) { return GetSafeStr(name); }
inline std::string GetOpInfo(const gert::ComputeNodeInfo* context) { return context ? context->GetNodeName() : "nil"; }

}  // namespace Ops::Base

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define TTK_LOG(level, ...) \
  (::ttk::host::Logs(level) ? ::ttk::host::Log(level, __FILE__, __LINE__ __VA_OPT__(, ) __VA_ARGS__) : void())
#define TTK_COMPLAIN(...) ::ttk::host::Complain(__FILE__, __LINE__, __VA_ARGS__)

#define OP_LOGD(who, ...) TTK_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(who, ...) TTK_LOG(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(who, ...) TTK_LOG(DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(who, ...) TTK_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OP_LOGE_LIBOPAPI_REPORT OP_LOGE
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGI
#define D_OP_LOGW OP_LOGW
#define D_OP_LOGE OP_LOGE
#define REPORT_INNER_ERR_MSG(code, ...) OP_LOGE(code, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, leave) \
  do {                                     \
    if (condition) {                       \
      log;                                 \
      leave;                               \
    }                                      \
  } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

#define OP_LOGE_WITH_INVALID_INPUT(who, ...) TTK_COMPLAIN("input {} is missing or invalid", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(who, ...) TTK_COMPLAIN("attribute {} is {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(who, ...) TTK_COMPLAIN("attribute {} has size {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(who, ...) TTK_COMPLAIN("input {} has shape {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(who, ...) TTK_COMPLAIN("input {} has size {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(who, ...) TTK_COMPLAIN("input {} has format {}; expected {}", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(who, ...) TTK_COMPLAIN("input {} has dtype {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(who, ...) TTK_COMPLAIN("{} has shape {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(who, ...) TTK_COMPLAIN("{} has rank {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(who, ...) TTK_COMPLAIN("{} has size {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(who, ...) TTK_COMPLAIN("{} has format {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(who, ...) TTK_COMPLAIN("{} has dtype {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(who, ...) TTK_COMPLAIN("{} has tensor count {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(who, ...) TTK_COMPLAIN("{} has value {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(who, ...) TTK_COMPLAIN("{} has length {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(who, ...) TTK_COMPLAIN("{} has stride {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(who, ...) TTK_COMPLAIN("{} has shape {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(who, ...) TTK_COMPLAIN("{} has rank {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(who, ...) TTK_COMPLAIN("{} has size {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(who, ...) TTK_COMPLAIN("{} has format {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(who, ...) TTK_COMPLAIN("{} has dtype {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(who, ...) TTK_COMPLAIN("{} has value {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(who, ...) TTK_COMPLAIN("{} has length {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(who, ...) TTK_COMPLAIN("{} have shapes {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(who, ...) TTK_COMPLAIN("{} have ranks {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(who, ...) TTK_COMPLAIN("{} have sizes {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(who, ...) TTK_COMPLAIN("{} have formats {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(who, ...) TTK_COMPLAIN("{} have dtypes {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(who, ...) TTK_COMPLAIN("{} have tensor counts {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(who, ...) TTK_COMPLAIN("{} have values {}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(who, ...) TTK_COMPLAIN("{}: {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(who, ...) TTK_COMPLAIN("{}: {} is {}; expected {}", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(who, ...) TTK_COMPLAIN("{}: {} is {}: {}", __VA_ARGS__)
