#include "ttk/secure_c.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace {

int Print(char* target, size_t room, const char* format, va_list values) {
  const int length = std::vsnprintf(target, room, format, values);
  return static_cast<size_t>(length) < room ? length : -1;
}

}  // namespace

errno_t memset_s(void* target, size_t capacity, int value, size_t count) {
  if (!target) return EINVAL;
  std::memset(target, value, std::min(count, capacity));
  return count <= capacity ? EOK : ERANGE;
}

errno_t memcpy_s(void* target, size_t capacity, const void* source, size_t count) {
  if (!target || !source) return EINVAL;
  if (count > capacity) return ERANGE;
  std::memmove(target, source, count);
  return EOK;
}

errno_t strcpy_s(char* target, size_t capacity, const char* source) {
  return source ? memcpy_s(target, capacity, source, std::strlen(source) + 1) : EINVAL;
}

errno_t strcat_s(char* target, size_t capacity, const char* source) {
  if (!target) return EINVAL;
  const size_t used = strnlen(target, capacity);
  return strcpy_s(target + used, capacity - used, source);
}

int sprintf_s(char* target, size_t capacity, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = Print(target, capacity, format, values);
  va_end(values);
  return length;
}

int snprintf_s(char* target, size_t capacity, size_t count, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(target, capacity, count, format, values);
  va_end(values);
  return length;
}

int vsnprintf_s(char* target, size_t capacity, size_t count, const char* format, va_list values) {
  return Print(target, std::min(capacity, count + 1), format, values);
}
