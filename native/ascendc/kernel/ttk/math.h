// The high-level math and activation calls. They take their values from libm and leave their scratch tensor alone.
#pragma once

#include "ttk/elementwise.h"

namespace AscendC {

// Each of these declares NameAlgo and NameConfig.
#define TTK_ALGORITHMS(Name, ...)                            \
  enum class Name##Algo{__VA_ARGS__};                        \
  struct Name##Config {                                      \
    Name##Algo algo = {};                                    \
    uint32_t iterationNum = 0;                               \
    constexpr operator emu::Algorithm() const { return {}; } \
  };
#define TTK_PRECISIONS INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE
TTK_ALGORITHMS(Exp, TTK_PRECISIONS)
TTK_ALGORITHMS(Ln, TTK_PRECISIONS)
TTK_ALGORITHMS(Reciprocal, TTK_PRECISIONS)
TTK_ALGORITHMS(Sqrt, TTK_PRECISIONS, FAST_INVERSE, PRECISION_0ULP_FTZ_FALSE)
TTK_ALGORITHMS(Rsqrt, TTK_PRECISIONS, FAST_INVERSE, PRECISION_0ULP_FTZ_FALSE)
TTK_ALGORITHMS(Div, TTK_PRECISIONS, DIFF_COMPENSATION, PRECISION_0ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE)
TTK_ALGORITHMS(Sin, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
TTK_ALGORITHMS(Cos, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
TTK_ALGORITHMS(Atan, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
TTK_ALGORITHMS(Tanh, INTRINSIC, SUBSECTION_COMPENSATION)
TTK_ALGORITHMS(Erf, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
TTK_ALGORITHMS(Power, INTRINSIC, DOUBLE_FLOAT_TECH)
TTK_ALGORITHMS(Fmod, NORMAL, ITERATION_COMPENSATION)
#undef TTK_PRECISIONS
#undef TTK_ALGORITHMS

}  // namespace AscendC

namespace ttk::emulator {

// These calls end in an optional scratch tensor and an optional count, which defaults to the whole source.
struct Tail {
  Tail() = default;
  Tail(const AscendC::LocalTensor<uint8_t>&) {}
  Tail(const AscendC::LocalTensor<uint8_t>&, uint32_t count) : count(count) {}
  Tail(uint32_t count) : count(count) {}

  Extent extent(uint32_t whole) const { return counted(count < 0 ? whole : count); }
  int64_t count = -1;
};

// Of two sources, one may be a scalar.
template <typename A, typename B>
uint32_t size_of_sources(const A& a, const B& b) {
  if constexpr (kIsTensor<A>) {
    return a.GetSize();
  } else {
    return b.GetSize();
  }
}

}  // namespace ttk::emulator

#define TTK_MATH(Name, op)                                                                            \
  template <typename T, bool = false, emu::Algorithm = emu::kAnyAlgorithm, typename... Tail>          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Tail&... tail) {              \
    emu::elementwise(#Name, emu::Op::op, emu::Tail(tail...).extent(src.GetSize()), emu::operand(dst), \
                     {emu::operand(src)});                                                            \
  }

#define TTK_MATH_OF_TWO(Name, op)                                                                                    \
  template <typename T, bool = false, emu::Algorithm = emu::kAnyAlgorithm, typename A, typename B, typename... Tail> \
  void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, const Tail&... tail) {                          \
    emu::elementwise(#Name, emu::Op::op, emu::Tail(tail...).extent(emu::size_of_sources(src0, src1)),                \
                     emu::operand(dst), {emu::side<T>(src0, false), emu::side<T>(src1, false)});                     \
  }

#define TTK_CLAMP(Name, op)                                                                                  \
  template <typename T, bool = false>                                                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Converted<T> bound, uint32_t count) { \
    emu::elementwise(#Name, emu::Op::op, emu::counted(count), emu::operand(dst),                             \
                     {emu::operand(src), emu::scalar<T>(bound)});                                            \
  }                                                                                                          \
  template <typename T, bool = false>                                                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&,               \
            emu::Converted<T> bound, uint32_t count) {                                                       \
    Name(dst, src, bound, count);                                                                            \
  }

namespace AscendC {

TTK_MATH(Acos, Acos)
TTK_MATH(Acosh, Acosh)
TTK_MATH(Asin, Asin)
TTK_MATH(Asinh, Asinh)
TTK_MATH(Atan, Atan)
TTK_MATH(Atanh, Atanh)
TTK_MATH(Ceil, Ceil)
TTK_MATH(Cos, Cos)
TTK_MATH(Cosh, Cosh)
TTK_MATH(Erf, Erf)
TTK_MATH(Erfc, Erfc)
TTK_MATH(Floor, Floor)
TTK_MATH(Frac, Frac)
TTK_MATH(Lgamma, Lgamma)
TTK_MATH(Log, Ln)
TTK_MATH(Log10, Log10)
TTK_MATH(Log2, Log2)
TTK_MATH(Rint, Rint)
TTK_MATH(Round, Rint)
TTK_MATH(Sigmoid, Sigmoid)
TTK_MATH(Sign, Sign)
TTK_MATH(Silu, Silu)
TTK_MATH(Sin, Sin)
TTK_MATH(Sinh, Sinh)
TTK_MATH(Tan, Tan)
TTK_MATH(Tanh, Tanh)
TTK_MATH(Trunc, Trunc)

TTK_MATH_OF_TWO(Fmod, Fmod)
TTK_MATH_OF_TWO(Hypot, Hypot)
TTK_MATH_OF_TWO(Power, Power)
TTK_MATH_OF_TWO(Xor, Xor)

TTK_CLAMP(ClampMax, Min)
TTK_CLAMP(ClampMin, Max)

template <emu::Algorithm = emu::kAnyAlgorithm, typename T, typename Low, typename High>
void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Low& low, const High& high, uint32_t count) {
  emu::elementwise("Clamp", emu::Op::Clamp, emu::counted(count), emu::operand(dst),
                   {emu::operand(src), emu::side<T>(low, false), emu::side<T>(high, false)});
}

template <typename T, uint8_t taylorLevel, bool = false, typename... Tail>
auto Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Tail&... tail)
    -> decltype(void(emu::Tail(tail...))) {
  Exp(dst, src, emu::Tail(tail...).count);
}

template <typename T, bool highPrecision = false, bool highPerformance = false, typename... Tail>
void Gelu(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Tail&... tail) {
  emu::elementwise("Gelu", emu::Op::Gelu, emu::Tail(tail...).extent(src.GetSize()), emu::operand(dst),
                   {emu::operand(src)});
}

template <emu::Algorithm = emu::kAnyAlgorithm, typename T, typename... Tail>
void SinCos(const LocalTensor<T>& sines, const LocalTensor<T>& cosines, const LocalTensor<T>& src,
            const Tail&... tail) {
  Sin(sines, src, tail...);
  Cos(cosines, src, tail...);
}

template <typename T, typename U, bool = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::Converted<U> factor, const LocalTensor<uint8_t>&,
          uint32_t count) {
  Axpy(dst, src, factor, count);
}

template <typename T, bool = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, emu::Converted<T> beta) {
  emu::elementwise("Swish", emu::Op::Swish, emu::counted(count), emu::operand(dst),
                   {emu::operand(src), emu::scalar<T>(beta)});
}

template <emu::Algorithm = emu::kAnyAlgorithm, typename T, typename... Tail>
void Fma(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, const LocalTensor<T>& src2,
         const Tail&... tail) {
  emu::elementwise("Fma", emu::Op::MulAdd, emu::Tail(tail...).extent(src0.GetSize()), emu::operand(dst),
                   {emu::operand(src0), emu::operand(src1), emu::operand(src2)});
}

}  // namespace AscendC

#undef TTK_MATH
#undef TTK_MATH_OF_TWO
#undef TTK_CLAMP
