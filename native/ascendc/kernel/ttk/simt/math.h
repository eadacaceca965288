// The math functions of SIMT that libm lacks. The others, such as sqrtf and expf, are libm's own.
#pragma once

#include "ttk/types.h"

using std::isfinite, std::isinf, std::isnan, std::signbit;

namespace ttk::emulator {

// The x at which erfc is `tail`, by bisection.
inline double inverse_erfc(double tail) {
  if (!(tail > 0 && tail < 2)) return tail == 0 ? INFINITY : tail == 2 ? -INFINITY : NAN;
  double low = -12, high = 12;
  for (int step = 0; step < 64; ++step) (std::erfc((low + high) / 2) > tail ? low : high) = (low + high) / 2;
  return tail == 1 ? 0 : low;
}

// libm's own stores would escape the checks, so a result that it gives through a pointer goes by way of a variable.
template <typename T, typename Function, typename... Arguments>
float with_second_result(T* address, Function function, Arguments... arguments) {
  T second;
  const float first = function(arguments..., &second);
  *address = second;
  return first;
}

inline void sine_and_cosine(float x, float* sine, float* cosine) { *sine = sinf(x), *cosine = cosf(x); }

// What libm's gives for 0 and NaN depends on the processor.
inline int binary_exponent(float x) { return x == 0 || x != x ? INT_MIN : ilogbf(x); }

}  // namespace ttk::emulator

#define ilogbf ttk::emulator::binary_exponent
#define frexpf(x, exponent) ttk::emulator::with_second_result(exponent, frexpf, x)
#define modff(x, whole) ttk::emulator::with_second_result(whole, modff, x)
#define remquof(x, y, quotient) ttk::emulator::with_second_result(quotient, remquof, x, y)
#define sincosf ttk::emulator::sine_and_cosine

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
inline float erfcxf(float x) {
  return x < 25 ? std::exp(double{x} * x) * std::erfc(double{x}) : M_2_SQRTPI / 2 / (x + 0.5 / (x + 1.0 / x));
}
inline float normf(int count, const float* values) {
  double length = fabsf(values[0]);
  for (int i = 1; i < count; ++i) length = hypot(length, values[i]);
  return length;
}
inline float rnormf(int count, const float* values) { return 1 / normf(count, values); }

// Whole turns are taken off first, exactly, so that the zeros are exact too.
inline float sinpif(float x) {
  const double half_turns = std::remainder(x, 2);
  return std::sin(M_PI * std::copysign(std::fmin(std::fabs(half_turns), 1 - std::fabs(half_turns)), half_turns));
}
inline float cospif(float x) { return std::sin(M_PI * (0.5 - std::fabs(std::remainder(x, 2)))); }
inline float tanpif(float x) { return sinpif(x) / cospif(x); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }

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
