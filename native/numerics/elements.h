// Arrays of any dtype, read and written a block at a time through buffers that stay in the first-level cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace ttk {

// Part of the definition of the drawn inputs: changing it changes every case's data.
constexpr size_t kBlock = 512;

enum class Format { kF16, kBf16, kF32, kF64, kI8, kI16, kI32, kI64, kU8, kU16, kU32, kU64, kByteCode };

// A contiguous array. Positions count scalars, of which a complex element has two.
struct Elements {
  void* data = nullptr;
  size_t size = 0;
  Format format = Format::kF32;
  size_t width = 4;
  bool is_complex = false;
  const float* code_values = nullptr;  // For kByteCode: the value of each of the 256 bytes.
  const uint8_t* codes = nullptr;      // To store a kByteCode: the byte for each bfloat16.

  size_t count() const { return is_complex ? size / 2 : size; }
  char* at(size_t position) const { return static_cast<char*>(data) + position * width; }
  bool is_integer() const { return format >= Format::kI8 && format <= Format::kU64; }
  bool fits_float() const { return format == Format::kF32 || width <= 2; }
};

template <class T>
struct alignas(64) Buffer {
  T values[kBlock];
  operator T*() { return values; }
};

template <class Real>
constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

template <class To, class From>
To BitCast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// Magnitudes order as their bits do, with NaN on top. Unlike a float maximum, an integer one vectorises.
template <class Real>
using Bits = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;

// Calls `visit(start, n)` for each block of `size` positions.
template <class Visit>
void ForEachBlock(size_t size, Visit visit, size_t step = kBlock) {
  for (size_t start = 0; start < size; start += step) visit(start, std::min(step, size - start));
}

// The n <= kBlock scalars from `start` as T: in place if they already are, otherwise in `buffer`.
template <class T>
const T* Load(const Elements& from, size_t start, size_t n, T* buffer);

// Rounds to nearest, or for integers keeps the low bits.
template <class T>
void Store(const T* values, size_t n, const Elements& to, size_t start);

template <>
const float* Load(const Elements& from, size_t start, size_t n, float* buffer);
template <>
const double* Load(const Elements& from, size_t start, size_t n, double* buffer);
template <>
const int64_t* Load(const Elements& integers, size_t start, size_t n, int64_t* buffer);
template <>
void Store(const float* values, size_t n, const Elements& floats, size_t start);
template <>
void Store(const double* values, size_t n, const Elements& floats, size_t start);
template <>
void Store(const int64_t* values, size_t n, const Elements& integers, size_t start);

// A whole array of floats, by way of float32, to another float format.
void Convert(const Elements& from, const Elements& to);

}  // namespace ttk
