// SIMT's short vectors, and its functions of half and bfloat16_t. Each is worked out in float and rounded once.
#pragma once

#include "ttk/scalar.h"
#include "ttk/simt/casts.h"
#include "ttk/simt/math.h"

namespace ttk::emulator {

template <typename T>
struct alignas(2 * sizeof(T)) Two {
  T x, y;
};
template <typename T>
struct alignas(4 * sizeof(T)) Four {
  T x, y, z, w;
};

template <typename T, typename Result = T>
using IfShortFloat = std::enable_if_t<std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>, Result>;

inline float larger_number(float a, float b) { return a == b && signbit(a) ? b : a == b ? a : fmaxf(a, b); }
inline float smaller_number(float a, float b) { return -larger_number(-a, -b); }

}  // namespace ttk::emulator

#define TTK_VECTORS(name, T)                                 \
  using name##2 = ttk::emulator::Two<T>;                     \
  using name##4 = ttk::emulator::Four<T>;                    \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
TTK_VECTORS(char, signed char)
TTK_VECTORS(uchar, unsigned char)
TTK_VECTORS(short, short)
TTK_VECTORS(ushort, unsigned short)
TTK_VECTORS(int, int)
TTK_VECTORS(uint, unsigned)
TTK_VECTORS(long, long)
TTK_VECTORS(ulong, unsigned long)
TTK_VECTORS(longlong, long long)
TTK_VECTORS(ulonglong, unsigned long long)
TTK_VECTORS(float, float)
#undef TTK_VECTORS

using half2 = ttk::emulator::Two<half>;
using bfloat16x2_t = ttk::emulator::Two<bfloat16_t>;
inline half2 make_half2(half x, half y) { return {x, y}; }
inline bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }

// Atomic arithmetic works on each half of a pair. An exchange takes the pair as one word.
#define TTK_ATOMIC_PAIR(Pair)                                                                                  \
  template <>                                                                                                  \
  inline Pair ttk::emulator::update(const char* api, Op op, Pair* address, Pair value, Pair expected) {        \
    if (op != Op::Copy && op != Op::CompareAndSwap)                                                            \
      return {update(api, op, &address->x, value.x), update(api, op, &address->y, value.y)};                   \
    return from_bits<Pair>(atomic_update(api, op, Dtype::uint32, address, to_bits(value), to_bits(expected))); \
  }
TTK_ATOMIC_PAIR(half2)
TTK_ATOMIC_PAIR(bfloat16x2_t)
#undef TTK_ATOMIC_PAIR

// The function `one` of numbers, and `two`, which applies it to each half of pairs.
#define TTK_ARITHMETIC(one, two, formula)                                                \
  template <typename T, typename... Rest>                                                \
  ttk::emulator::IfShortFloat<T> one(T first, Rest... rest) {                            \
    return [](float a, float b = 0, float c = 0) { return formula; }(first, T(rest)...); \
  }                                                                                      \
  template <typename T, typename... Rest>                                                \
  ttk::emulator::Two<T> two(ttk::emulator::Two<T> first, Rest... rest) {                 \
    return {one(first.x, rest.x...), one(first.y, rest.y...)};                           \
  }
TTK_ARITHMETIC(__habs, __habsx2, fabsf(a))
TTK_ARITHMETIC(__hneg, __hnegx2, -a)
TTK_ARITHMETIC(__hadd, __haddx2, a + b)
TTK_ARITHMETIC(__hsub, __hsubx2, a - b)
TTK_ARITHMETIC(__hmul, __hmulx2, (a * b))
TTK_ARITHMETIC(__hdiv, __hdivx2, a / b)
TTK_ARITHMETIC(__hfma, __hfmax2, fmaf(a, b, c))
TTK_ARITHMETIC(__hfma_relu, __hfmax2_relu, fmaf(a, b, c) < 0 ? 0 : fmaf(a, b, c))
TTK_ARITHMETIC(__hmax, __hmaxx2, ttk::emulator::larger_number(a, b))
TTK_ARITHMETIC(__hmin, __hminx2, ttk::emulator::smaller_number(a, b))
TTK_ARITHMETIC(__hmax_nan, __hmaxx2_nan, std::isunordered(a, b) ? NAN : ttk::emulator::larger_number(a, b))
TTK_ARITHMETIC(__hmin_nan, __hminx2_nan, std::isunordered(a, b) ? NAN : ttk::emulator::smaller_number(a, b))
TTK_ARITHMETIC(hceil, h2ceil, ceilf(a))
TTK_ARITHMETIC(hcos, h2cos, cosf(a))
TTK_ARITHMETIC(hexp, h2exp, expf(a))
TTK_ARITHMETIC(hexp2, h2exp2, exp2f(a))
TTK_ARITHMETIC(hexp10, h2exp10, exp10f(a))
TTK_ARITHMETIC(hfloor, h2floor, floorf(a))
TTK_ARITHMETIC(hlog, h2log, logf(a))
TTK_ARITHMETIC(hlog2, h2log2, log2f(a))
TTK_ARITHMETIC(hlog10, h2log10, log10f(a))
TTK_ARITHMETIC(hrcp, h2rcp, 1 / a)
TTK_ARITHMETIC(hrint, h2rint, rintf(a))
TTK_ARITHMETIC(hrsqrt, h2rsqrt, rsqrtf(a))
TTK_ARITHMETIC(hsin, h2sin, sinf(a))
TTK_ARITHMETIC(hsqrt, h2sqrt, sqrtf(a))
TTK_ARITHMETIC(htanh, h2tanh, tanhf(a))
TTK_ARITHMETIC(htrunc, h2trunc, truncf(a))
#undef TTK_ARITHMETIC

// Pairs give 1 or 0 in each half, 16 bits for each half, or whether the test holds for both.
#define TTK_TEST(name, formula)                                               \
  inline bool __h##name(float a, float b) { return formula; }                 \
  template <typename Pair>                                                    \
  Pair __h##name##x2(Pair a, Pair b) {                                        \
    return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))};          \
  }                                                                           \
  template <typename Pair>                                                    \
  uint32_t __h##name##x2_mask(Pair a, Pair b) {                               \
    return __h##name(a.x, b.x) * 0xFFFFU | __h##name(a.y, b.y) * 0xFFFF0000U; \
  }                                                                           \
  template <typename Pair>                                                    \
  bool __hb##name##x2(Pair a, Pair b) {                                       \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                        \
  }
// With a `u`, NaN passes the test; without, it fails.
#define TTK_TESTS(name, test)                         \
  TTK_TEST(name, !std::isunordered(a, b) && a test b) \
  TTK_TEST(name##u, std::isunordered(a, b) || a test b)
TTK_TESTS(eq, ==)
TTK_TESTS(ne, !=)
TTK_TESTS(lt, <)
TTK_TESTS(le, <=)
TTK_TESTS(gt, >)
TTK_TESTS(ge, >=)
#undef TTK_TESTS
#undef TTK_TEST

inline bool __hisnan(float x) { return isnan(x); }
inline bool __hisinf(float x) { return isinf(x); }

#define TTK_PAIRS(name, T, Pair)                                               \
  inline float __##name##2float(T value) { return value; }                     \
  inline T __float2##name(float value) { return value; }                       \
  inline T __low2##name(Pair pair) { return pair.x; }                          \
  inline T __high2##name(Pair pair) { return pair.y; }                         \
  inline float __low2float(Pair pair) { return pair.x; }                       \
  inline float __high2float(Pair pair) { return pair.y; }                      \
  inline float2 __##name##22float2(Pair pair) { return {pair.x, pair.y}; }     \
  inline Pair __floats2##name##2_rn(float x, float y) { return {T(x), T(y)}; } \
  inline Pair __halves2##name##2(T x, T y) { return {x, y}; }                  \
  inline Pair __low2##name##2(Pair pair) { return {pair.x, pair.x}; }          \
  inline Pair __high2##name##2(Pair pair) { return {pair.y, pair.y}; }         \
  inline Pair __lows2##name##2(Pair a, Pair b) { return {a.x, b.x}; }          \
  inline Pair __highs2##name##2(Pair a, Pair b) { return {a.y, b.y}; }         \
  inline Pair __lowhigh2highlow(Pair pair) { return {pair.y, pair.x}; }
TTK_PAIRS(half, half, half2)
TTK_PAIRS(bfloat16, bfloat16_t, bfloat16x2_t)
#undef TTK_PAIRS

inline bfloat16x2_t __bfloat162bfloat162(bfloat16_t value) { return {value, value}; }
inline bfloat16x2_t __float2bfloat162_rn(float value) { return {value, value}; }

#define TTK_BOTH(two, one, T) \
  inline ttk::emulator::Two<T> two(float2 pair) { return {one(pair.x), one(pair.y)}; }
#define TTK_PAIR_CONVERSIONS(name, T, mode)                       \
  TTK_BOTH(__float22##name##2_##mode, __float2##name##_##mode, T) \
  TTK_BOTH(__float22##name##2_##mode##_sat, __float2##name##_##mode##_sat, T)
#define TTK_FOR_BOTH_TYPES(mode) TTK_PAIR_CONVERSIONS(half, half, mode) TTK_PAIR_CONVERSIONS(bfloat16, bfloat16_t, mode)
TTK_FOR_BOTH_TYPES(rn)
TTK_FOR_BOTH_TYPES(rz)
TTK_FOR_BOTH_TYPES(rd)
TTK_FOR_BOTH_TYPES(ru)
TTK_FOR_BOTH_TYPES(rna)
TTK_PAIR_CONVERSIONS(half, half, ro)
#undef TTK_FOR_BOTH_TYPES
#undef TTK_PAIR_CONVERSIONS
#undef TTK_BOTH

template <typename T>
ttk::emulator::Two<T> __isnanx2(ttk::emulator::Two<T> pair) {
  return __hneux2(pair, pair);
}

// a * b + c, where each pair is a complex number.
template <typename T>
ttk::emulator::Two<T> __hcmadd(ttk::emulator::Two<T> a, ttk::emulator::Two<T> b, ttk::emulator::Two<T> c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}
