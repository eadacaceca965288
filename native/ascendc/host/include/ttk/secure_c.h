// The bounds-checked C functions that CANN's host code takes for granted.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstddef>

using errno_t = int;

#define EOK 0

errno_t memset_s(void* target, size_t capacity, int value, size_t count);
errno_t memcpy_s(void* target, size_t capacity, const void* source, size_t count);
errno_t strcpy_s(char* target, size_t capacity, const char* source);
errno_t strcat_s(char* target, size_t capacity, const char* source);
int sprintf_s(char* target, size_t capacity, const char* format, ...);
int snprintf_s(char* target, size_t capacity, size_t count, const char* format, ...);
int vsnprintf_s(char* target, size_t capacity, size_t count, const char* format, va_list values);
