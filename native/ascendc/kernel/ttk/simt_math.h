// The math functions of SIMT that libm lacks. The others, such as sqrtf and expf, are libm's own.
#pragma once

#include "ttk/limits.h"
#include "ttk/scalar.h"

using std::isfinite, std::isinf, std::isnan, std::signbit;

namespace ttk::emulator {

// The x at which erfc is `tail`, by bisection.
inline double inverse_erfc(double tail) {
  if (!(tail > 0 && tail < 2)) return tail == 0 ? INFINITY : tail == 2 ? -INFINITY : NAN;
  double low = -12, high = 12;
  for (int step = 0; step < 64; ++step) (std::erfc((low + high) / 2) > tail ? low : high) = (low + high) / 2;
  return tail == 1 ? 0 : low;
}

// NaN becomes 0, and an infinity the largest number.
template <typename T>
T saturated(T value) {
  const float most = Limits<T>::max();
  return isnan(float(value)) ? 0 : fminf(fmaxf(value, -most), most);
}

}  // namespace ttk::emulator

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rcbrtf(float x) { return 1 / cbrtf(x); }
inline float rhypotf(float x, float y) { return 1 / hypotf(x, y); }
inline float norm3df(float x, float y, float z) { return hypot(hypot(x, y), z); }
inline float norm4df(float x, float y, float z, float w) { return hypot(hypot(x, y), hypot(z, w)); }
inline float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
inline float rnorm4df(float x, float y, float z, float w) { return 1 / norm4df(x, y, z, w); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline float normcdff(float x) { return std::erfc(-x * M_SQRT1_2) / 2; }
inline float normcdfinvf(float x) { return -M_SQRT2 * ttk::emulator::inverse_erfc(2.0 * x); }
inline float erfcinvf(float x) { return ttk::emulator::inverse_erfc(x); }
inline float erfinvf(float x) { return fabsf(x) < 1e-4F ? x / M_2_SQRTPI : ttk::emulator::inverse_erfc(1.0 - x); }

inline uint32_t __umulhi(uint32_t a, uint32_t b) { return uint64_t{a} * b >> 32; }
inline int32_t __mulhi(int32_t a, int32_t b) { return int64_t{a} * b >> 32; }
inline uint64_t __umul64hi(uint64_t a, uint64_t b) { return __uint128_t{a} * b >> 64; }
inline int64_t __mul64hi(int64_t a, int64_t b) { return __int128_t{a} * b >> 64; }
inline int64_t __mul_i32toi64(int32_t a, int32_t b) { return int64_t{a} * b; }
inline int32_t __hadd(int32_t a, int32_t b) { return (int64_t{a} + b) >> 1; }
inline int32_t __rhadd(int32_t a, int32_t b) { return (int64_t{a} + b + 1) >> 1; }
inline uint32_t __uhadd(uint32_t a, uint32_t b) { return (uint64_t{a} + b) >> 1; }
inline uint32_t __urhadd(uint32_t a, uint32_t b) { return (uint64_t{a} + b + 1) >> 1; }
inline uint32_t __sad(int32_t a, int32_t b, uint32_t c) { return max(a, b) - min(a, b) + c; }
inline uint32_t __usad(uint32_t a, uint32_t b, uint32_t c) { return max(a, b) - min(a, b) + c; }
inline uint32_t umax(uint32_t a, uint32_t b) { return max(a, b); }
inline uint32_t umin(uint32_t a, uint32_t b) { return min(a, b); }
inline int64_t llmax(int64_t a, int64_t b) { return max(a, b); }
inline int64_t llmin(int64_t a, int64_t b) { return min(a, b); }
inline uint64_t ullmax(uint64_t a, uint64_t b) { return max(a, b); }
inline uint64_t ullmin(uint64_t a, uint64_t b) { return min(a, b); }
inline int32_t __popc(uint32_t bits) { return __builtin_popcount(bits); }
inline int32_t __ffs(int32_t bits) { return __builtin_ffs(bits); }
inline int32_t __clz(int32_t bits) { return bits ? __builtin_clz(bits) : 32; }
template <typename T>
T __brev(T bits) {
  T reversed = 0;
  for (size_t i = 0; i < sizeof(T) * 8; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

#define TTK_ROUNDED(name, To, From, mode) \
  inline To name(From value) { return ttk::emulator::cast_value<To>(value, AscendC::RoundMode::mode); }
#define TTK_ALSO_SATURATED(name, To, From, mode) \
  TTK_ROUNDED(name, To, From, mode)              \
  inline To name##_sat(From value) { return ttk::emulator::saturated(name(value)); }
#define TTK_CONVERSIONS(name, To, From, how)                                               \
  TTK_##how(name##_rn, To, From, CAST_RINT) TTK_##how(name##_rz, To, From, CAST_TRUNC)     \
      TTK_##how(name##_rd, To, From, CAST_FLOOR) TTK_##how(name##_ru, To, From, CAST_CEIL) \
          TTK_##how(name##_rna, To, From, CAST_ROUND)
#define TTK_INTEGER_CONVERSIONS(name, T)                 \
  TTK_CONVERSIONS(__##name##2int, int32_t, T, ROUNDED)   \
  TTK_CONVERSIONS(__##name##2uint, uint32_t, T, ROUNDED) \
  TTK_CONVERSIONS(__##name##2ll, int64_t, T, ROUNDED)    \
  TTK_CONVERSIONS(__##name##2ull, uint64_t, T, ROUNDED)  \
  TTK_CONVERSIONS(__int2##name, T, int32_t, ROUNDED)     \
  TTK_CONVERSIONS(__uint2##name, T, uint32_t, ROUNDED)   \
  TTK_CONVERSIONS(__ll2##name, T, int64_t, ROUNDED)      \
  TTK_CONVERSIONS(__ull2##name, T, uint64_t, ROUNDED)
TTK_INTEGER_CONVERSIONS(float, float)
TTK_INTEGER_CONVERSIONS(half, half)
TTK_INTEGER_CONVERSIONS(bfloat16, bfloat16_t)
TTK_CONVERSIONS(__float2half, half, float, ALSO_SATURATED)
TTK_CONVERSIONS(__float2bfloat16, bfloat16_t, float, ALSO_SATURATED)
TTK_CONVERSIONS(__bfloat162half, half, bfloat16_t, ALSO_SATURATED)
TTK_CONVERSIONS(__half2bfloat16, bfloat16_t, half, ROUNDED)
TTK_ALSO_SATURATED(__float2half_ro, half, float, CAST_ODD)
#undef TTK_INTEGER_CONVERSIONS
#undef TTK_CONVERSIONS
#undef TTK_ALSO_SATURATED
#undef TTK_ROUNDED

#define TTK_REINTERPRETATION(name, To, From) \
  inline To name(From value) { return __builtin_bit_cast(To, value); }
TTK_REINTERPRETATION(__float_as_int, int32_t, float)
TTK_REINTERPRETATION(__float_as_uint, uint32_t, float)
TTK_REINTERPRETATION(__int_as_float, float, int32_t)
TTK_REINTERPRETATION(__uint_as_float, float, uint32_t)
TTK_REINTERPRETATION(__ushort_as_half, half, uint16_t)
TTK_REINTERPRETATION(__ushort_as_bfloat16, bfloat16_t, uint16_t)
#undef TTK_REINTERPRETATION

// The older spelling, for any float.
namespace AscendC::Simt {

#define TTK_FUNCTION(Name, function)      \
  template <typename T, typename... Rest> \
  T Name(T x, Rest... rest) {             \
    return function(x, rest...);          \
  }
TTK_FUNCTION(Atan2, atan2f)
TTK_FUNCTION(Ceil, ceilf)
TTK_FUNCTION(Cos, cosf)
TTK_FUNCTION(Erf, erff)
TTK_FUNCTION(Erfinv, erfinvf)
TTK_FUNCTION(Exp, expf)
TTK_FUNCTION(Exp2, exp2f)
TTK_FUNCTION(Expm1, expm1f)
TTK_FUNCTION(Floor, floorf)
TTK_FUNCTION(Fma, fmaf)
TTK_FUNCTION(Log, logf)
TTK_FUNCTION(Log10, log10f)
TTK_FUNCTION(Log1p, log1pf)
TTK_FUNCTION(Log2, log2f)
TTK_FUNCTION(Pow, powf)
TTK_FUNCTION(Rint, rintf)
TTK_FUNCTION(Round, roundf)
TTK_FUNCTION(Rsqrt, rsqrtf)
TTK_FUNCTION(Sin, sinf)
TTK_FUNCTION(Sqrt, sqrtf)
TTK_FUNCTION(Tan, tanf)
TTK_FUNCTION(Tanh, tanhf)
TTK_FUNCTION(Trunc, truncf)
#undef TTK_FUNCTION

template <typename T>
T Abs(T x) {
  return x <= 0 ? T(0 - x) : x;
}
template <typename T>
T Max(T a, T b) {
  return a != a || a < b ? b : a;
}
template <typename T>
T Min(T a, T b) {
  return a != a || b < a ? b : a;
}

enum class SatMode { NO_SAT, SAT };
template <typename To, typename From, RoundMode mode, SatMode saturation = SatMode::NO_SAT>
To Cast(From value) {
  const To result = emu::cast_value<To>(value, mode);
  if constexpr (saturation == SatMode::SAT && !std::is_integral_v<To>) return emu::saturated(result);
  return result;
}

inline bool IsNan(float x) { return isnan(x); }
inline bool IsInf(float x) { return isinf(x); }
inline bool IsFinite(float x) { return isfinite(x); }

}  // namespace AscendC::Simt

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("")
#define ASCRT_ZERO_F 0.0F
#define ASCRT_ONE_F 1.0F
#define ASCRT_MAX_NORMAL_F FLT_MAX
#define ASCRT_MIN_DENORM_F FLT_TRUE_MIN
#define ASCRT_PI_F float(M_PI)
#define ASCRT_PIO2_F float(M_PI_2)
#define ASCRT_PIO4_F float(M_PI_4)
#define ASCRT_LN2_F float(M_LN2)
#define ASCRT_L2E_F float(M_LOG2E)
#define ASCRT_SQRT_TWO_F float(M_SQRT2)
#define ASCRT_SQRT_HALF_F float(M_SQRT1_2)
