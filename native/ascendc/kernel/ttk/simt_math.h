// The math functions of SIMT that libm lacks. The others, such as sqrtf and expf, are libm's own.
#pragma once

#include "ttk/scalar.h"

using std::isfinite, std::isinf, std::isnan, std::signbit;

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float fdividef(float x, float y) { return x / y; }

inline uint32_t __umulhi(uint32_t a, uint32_t b) { return uint64_t{a} * b >> 32; }
inline int32_t __mulhi(int32_t a, int32_t b) { return int64_t{a} * b >> 32; }
inline uint64_t __umul64hi(uint64_t a, uint64_t b) { return __uint128_t{a} * b >> 64; }
inline int64_t __mul64hi(int64_t a, int64_t b) { return __int128_t{a} * b >> 64; }
inline int64_t __mul_i32toi64(int32_t a, int32_t b) { return int64_t{a} * b; }
inline int32_t __popc(uint32_t bits) { return __builtin_popcount(bits); }
inline int32_t __ffs(int32_t bits) { return __builtin_ffs(bits); }
inline int32_t __clz(int32_t bits) { return bits ? __builtin_clz(bits) : 32; }

inline float __half2float(half value) { return value; }
inline half __float2half(float value) { return value; }
inline float __bfloat162float(bfloat16_t value) { return value; }
inline bfloat16_t __float2bfloat16(float value) { return value; }

#define TTK_CONVERSION(name, To, From, mode) \
  inline To name(From value) { return ttk::emulator::cast_value<To>(value, AscendC::RoundMode::mode); }
#define TTK_CONVERSIONS(name, To, From)           \
  TTK_CONVERSION(name##_rn, To, From, CAST_RINT)  \
  TTK_CONVERSION(name##_rz, To, From, CAST_TRUNC) \
  TTK_CONVERSION(name##_rd, To, From, CAST_FLOOR) \
  TTK_CONVERSION(name##_ru, To, From, CAST_CEIL)  \
  TTK_CONVERSION(name##_rna, To, From, CAST_ROUND)
TTK_CONVERSIONS(__float2half, half, float)
TTK_CONVERSIONS(__float2bfloat16, bfloat16_t, float)
TTK_CONVERSIONS(__float2int, int32_t, float)
TTK_CONVERSIONS(__float2uint, uint32_t, float)
TTK_CONVERSIONS(__float2ll, int64_t, float)
TTK_CONVERSIONS(__int2float, float, int32_t)
TTK_CONVERSIONS(__uint2float, float, uint32_t)
TTK_CONVERSIONS(__ll2float, float, int64_t)
#undef TTK_CONVERSIONS
#undef TTK_CONVERSION

#define TTK_REINTERPRETATION(name, To, From) \
  inline To name(From value) { return __builtin_bit_cast(To, value); }
TTK_REINTERPRETATION(__float_as_int, int32_t, float)
TTK_REINTERPRETATION(__float_as_uint, uint32_t, float)
TTK_REINTERPRETATION(__int_as_float, float, int32_t)
TTK_REINTERPRETATION(__uint_as_float, float, uint32_t)
#undef TTK_REINTERPRETATION

inline bool __hisnan(float x) { return isnan(x); }
inline bool __hisinf(float x) { return isinf(x); }

// Each is worked out in float and rounded once: hexp for a half or a bfloat16_t, and Simt::Exp for any float.
#define TTK_FUNCTION(Name, name, function)                        \
  inline half h##name(half x) { return function(x); }             \
  inline bfloat16_t h##name(bfloat16_t x) { return function(x); } \
  namespace AscendC::Simt {                                       \
  template <typename T>                                           \
  T Name(T x) {                                                   \
    return function(x);                                           \
  }                                                               \
  }
TTK_FUNCTION(Ceil, ceil, ceilf)
TTK_FUNCTION(Cos, cos, cosf)
TTK_FUNCTION(Exp, exp, expf)
TTK_FUNCTION(Exp2, exp2, exp2f)
TTK_FUNCTION(Floor, floor, floorf)
TTK_FUNCTION(Log, log, logf)
TTK_FUNCTION(Log10, log10, log10f)
TTK_FUNCTION(Log2, log2, log2f)
TTK_FUNCTION(Rint, rint, rintf)
TTK_FUNCTION(Rsqrt, rsqrt, rsqrtf)
TTK_FUNCTION(Sin, sin, sinf)
TTK_FUNCTION(Sqrt, sqrt, sqrtf)
TTK_FUNCTION(Tanh, tanh, tanhf)
TTK_FUNCTION(Trunc, trunc, truncf)
#undef TTK_FUNCTION

namespace AscendC::Simt {

inline bool IsNan(float x) { return isnan(x); }
inline bool IsInf(float x) { return isinf(x); }
inline bool IsFinite(float x) { return isfinite(x); }

}  // namespace AscendC::Simt

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("")
