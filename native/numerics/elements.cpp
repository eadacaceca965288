#include "elements.h"

#include "isa.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace ttk {
namespace {

float FromHalf(uint16_t half) {
  const uint32_t shifted = (half & 0x7fffu) << 13;
  const uint32_t normal = shifted + (112u << 23);
  const uint32_t special = shifted | 0x7f800000u;
  const uint32_t subnormal = BitCast<uint32_t>(static_cast<float>(half & 0x3ff) * 0x1p-24f);
  const uint32_t magnitude = shifted >= (31u << 23) ? special : shifted >= (1u << 23) ? normal : subnormal;
  return BitCast<float>(magnitude | (half & 0x8000u) << 16);
}

uint16_t ToHalf(float value) {
  const uint32_t bits = BitCast<uint32_t>(value), magnitude = bits & 0x7fffffffu;
  const uint32_t normal = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  // Adding a half makes the processor round to a multiple of 2^-24.
  const uint32_t subnormal = BitCast<uint32_t>(BitCast<float>(magnitude) + 0.5f) - BitCast<uint32_t>(0.5f);
  const uint32_t special = magnitude > 0x7f800000u ? 0x7e00 : 0x7c00;
  const uint32_t half = magnitude >= (143u << 23) ? special : magnitude >= (113u << 23) ? normal : subnormal;
  return static_cast<uint16_t>(half | (bits >> 16 & 0x8000));
}

float FromBfloat(uint16_t bits) { return BitCast<float>(uint32_t{bits} << 16); }

uint16_t ToBfloat(float value) {
  const uint32_t bits = BitCast<uint32_t>(value);
  return static_cast<uint16_t>((value != value ? 0x7fc00000u : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

// A bfloat16 that is odd unless it is exact. It rounds to any narrower format as the value itself does.
uint16_t ToOddBfloat(float value) {
  const uint32_t bits = BitCast<uint32_t>(value);
  return static_cast<uint16_t>(bits >> 16 | (bits << 16 != 0));
}

template <class From, class To, class Change>
void Map(const From* from, size_t n, To* to, Change change) {
  Vectorised([=] {
#pragma omp simd
    for (size_t i = 0; i < n; ++i) to[i] = static_cast<To>(change(from[i]));
  });
}

template <class From, class To>
void Map(const From* from, size_t n, To* to) {
  Map(from, n, to, [](From value) { return value; });
}

// Each converts whole groups of eight with the processor's own instruction, and returns how many values that was.
#if defined(__x86_64__)
__attribute__((target("avx,f16c"))) size_t WidenGroups(const uint16_t* from, size_t n, float* to) {
  for (size_t i = 0; i + 8 <= n; i += 8) {
    _mm256_storeu_ps(to + i, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i))));
  }
  return n / 8 * 8;
}

__attribute__((target("avx,f16c"))) size_t NarrowGroups(const float* from, size_t n, uint16_t* to) {
  for (size_t i = 0; i + 8 <= n; i += 8) {
    const __m128i halves = _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i), halves);
  }
  return n / 8 * 8;
}
#else
size_t WidenGroups(const uint16_t*, size_t, float*) { return 0; }
size_t NarrowGroups(const float*, size_t, uint16_t*) { return 0; }
#endif

// Calls `visit` with the scalars from `start` as their own C++ type.
template <class Visit>
void WithIntegers(const Elements& elements, size_t start, Visit visit) {
  void* data = elements.at(start);
  // clang-format off
  switch (elements.format) {
    case Format::kI8: return visit(static_cast<int8_t*>(data));
    case Format::kI16: return visit(static_cast<int16_t*>(data));
    case Format::kI32: return visit(static_cast<int32_t*>(data));
    case Format::kI64: return visit(static_cast<int64_t*>(data));
    case Format::kU8: return visit(static_cast<uint8_t*>(data));
    case Format::kU16: return visit(static_cast<uint16_t*>(data));
    case Format::kU32: return visit(static_cast<uint32_t*>(data));
    default: return visit(static_cast<uint64_t*>(data));
  }
  // clang-format on
}

template <class T>
T* As(const Elements& elements, size_t start) {
  return reinterpret_cast<T*>(elements.at(start));
}

}  // namespace

template <>
const float* Load(const Elements& from, size_t start, size_t n, float* buffer) {
  if (from.format == Format::kF32) return As<float>(from, start);
  if (from.format == Format::kF16) {
    const uint16_t* halves = As<uint16_t>(from, start);
    const size_t done = active_isa == Isa::kBaseline ? 0 : WidenGroups(halves, n, buffer);
    if (done < n) Map(halves + done, n - done, buffer + done, [](uint16_t bits) { return FromHalf(bits); });
  } else if (from.format == Format::kBf16) {
    Map(As<uint16_t>(from, start), n, buffer, [](uint16_t bits) { return FromBfloat(bits); });
  } else if (from.format == Format::kF64) {
    Map(As<double>(from, start), n, buffer);
  } else if (from.format == Format::kByteCode) {
    Map(As<uint8_t>(from, start), n, buffer, [values = from.code_values](uint8_t code) { return values[code]; });
  } else {
    WithIntegers(from, start, [&](auto* integers) { Map(integers, n, buffer); });
  }
  return buffer;
}

template <>
const double* Load(const Elements& from, size_t start, size_t n, double* buffer) {
  if (from.format == Format::kF64) return As<double>(from, start);
  if (from.fits_float()) {
    Buffer<float> floats;
    Map(Load<float>(from, start, n, floats), n, buffer);
  } else {
    WithIntegers(from, start, [&](auto* integers) { Map(integers, n, buffer); });
  }
  return buffer;
}

template <>
const int64_t* Load(const Elements& from, size_t start, size_t n, int64_t* buffer) {
  WithIntegers(from, start, [&](auto* integers) { Map(integers, n, buffer); });
  return buffer;
}

template <>
void Store(const float* values, size_t n, const Elements& to, size_t start) {
  if (to.format == Format::kF16) {
    uint16_t* halves = As<uint16_t>(to, start);
    const size_t done = active_isa == Isa::kBaseline ? 0 : NarrowGroups(values, n, halves);
    if (done < n) Map(values + done, n - done, halves + done, [](float value) { return ToHalf(value); });
  } else if (to.format == Format::kBf16) {
    Map(values, n, As<uint16_t>(to, start), [](float value) { return ToBfloat(value); });
  } else if (to.format == Format::kF64) {
    Map(values, n, As<double>(to, start));
  } else if (to.format == Format::kByteCode) {
    Buffer<uint16_t> odd;
    Map(values, n, odd.values, [](float value) { return ToOddBfloat(value); });
    Map(odd.values, n, As<uint8_t>(to, start), [codes = to.codes](uint16_t bits) { return codes[bits]; });
  } else if (values != As<float>(to, start)) {
    std::memcpy(to.at(start), values, n * sizeof(float));
  }
}

template <>
void Store(const double* values, size_t n, const Elements& to, size_t start) {
  if (to.format == Format::kF64) {
    std::memcpy(to.at(start), values, n * sizeof(double));
  } else if (to.format == Format::kF32) {
    Map(values, n, As<float>(to, start));
  } else {
    Buffer<float> floats;
    Map(values, n, floats.values);
    Store<float>(floats, n, to, start);
  }
}

template <>
void Store(const int64_t* values, size_t n, const Elements& to, size_t start) {
  WithIntegers(to, start, [&](auto* integers) { Map(values, n, integers); });
}

void Convert(const Elements& from, const Elements& to) {
  Buffer<float> buffer;
  ForEachBlock(from.size, [&](size_t start, size_t n) {
    float* floats = to.format == Format::kF32 ? As<float>(to, start) : buffer.values;
    Store(Load(from, start, n, floats), n, to, start);
  });
}

}  // namespace ttk
