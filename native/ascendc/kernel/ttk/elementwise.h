// The basic element-wise calls. Each shape of call is stated once, in its count form and its mask form.
#pragma once

#include "ttk/vector.h"

namespace AscendC {

struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
constexpr BinaryConfig DEFAULT_BINARY_CONFIG;
struct BinaryDefaultType {};

}  // namespace AscendC

namespace ttk::emulator {

// One side of a call such as Adds: the tensor, or the scalar, which may be the first element of another tensor.
template <typename T, typename U>
Operand side(const U& value, bool, int32_t = 1, int32_t = -1) {
  return scalar<T>(static_cast<T>(value));
}
template <typename T>
Operand side(const AscendC::LocalTensor<T>& tensor, bool is_scalar, int32_t block_stride = 1,
             int32_t repeat_stride = -1) {
  return is_scalar ? Operand{Operand::kFirstElement, kDtype<T>, tensor.at()}
                   : operand(tensor, block_stride, repeat_stride);
}

template <typename T>
inline constexpr bool kIsTensor = false;
template <typename T>
inline constexpr bool kIsTensor<AscendC::LocalTensor<T>> = true;

template <typename T>
struct Formula {
  using Element = T;
  void store(const AscendC::LocalTensor<T>& target) const {
    elementwise(api, op, counted(target.GetSize()), operand(target), {a, b});
  }
  const char* api;
  Op op;
  Operand a, b;
};

}  // namespace ttk::emulator

#define TTK_UNARY(Name, op)                                                                                \
  template <typename T, emu::Algorithm = emu::kAnyAlgorithm>                                               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {                         \
    emu::elementwise(#Name, emu::Op::op, emu::counted(count), emu::operand(dst), {emu::operand(src)});     \
  }                                                                                                        \
  template <typename T, bool isSetMask = true, emu::Algorithm = emu::kAnyAlgorithm>                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::MaskArgument mask, uint8_t repeats, \
            const UnaryRepeatParams& strides) {                                                            \
    emu::elementwise(#Name, emu::Op::op, mask.repeated(repeats, isSetMask), emu::target(dst, strides),     \
                     {emu::source(src, strides)});                                                         \
  }

// The arguments after `op` arrange its operands from d (the target), a and b. U is the type of the sources.
#define TTK_BINARY(Name, op, U, ...)                                                                                   \
  template <typename T, TTK_ALSO_##U emu::Algorithm = emu::kAnyAlgorithm>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count) {        \
    const emu::Operand d = emu::operand(dst), a = emu::operand(src0), b = emu::operand(src1);                          \
    emu::elementwise(#Name, emu::Op::op, emu::counted(count), d, {__VA_ARGS__});                                       \
  }                                                                                                                    \
  template <typename T, TTK_ALSO_##U bool isSetMask = true, emu::Algorithm = emu::kAnyAlgorithm>                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, emu::MaskArgument mask, \
            uint8_t repeats, const BinaryRepeatParams& strides) {                                                      \
    const emu::Operand d = emu::target(dst, strides), a = emu::first(src0, strides), b = emu::second(src1, strides);   \
    emu::elementwise(#Name, emu::Op::op, mask.repeated(repeats, isSetMask), d, {__VA_ARGS__});                         \
  }
#define TTK_ALSO_T
#define TTK_ALSO_U typename U,

// Either side may be the scalar.
#define TTK_WITH_SCALAR(Name, op)                                                                                    \
  template <typename = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
            typename T, typename A, typename B>                                                                      \
  void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, int32_t count) {                                \
    const bool swapped = !emu::kIsTensor<A> || config.scalarTensorIndex == 0;                                        \
    emu::elementwise(#Name, emu::Op::op, emu::counted(count, isSetMask), emu::operand(dst),                          \
                     {emu::side<T>(src0, swapped), emu::side<T>(src1, !swapped)});                                   \
  }                                                                                                                  \
  template <typename = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
            typename T, typename A, typename B>                                                                      \
  void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, emu::MaskArgument mask, uint8_t repeats,        \
            const UnaryRepeatParams& strides) {                                                                      \
    const bool swapped = !emu::kIsTensor<A> || config.scalarTensorIndex == 0;                                        \
    emu::elementwise(#Name, emu::Op::op, mask.repeated(repeats, isSetMask), emu::target(dst, strides),               \
                     {emu::side<T>(src0, swapped, strides.srcBlkStride, strides.srcRepStride),                       \
                      emu::side<T>(src1, !swapped, strides.srcBlkStride, strides.srcRepStride)});                    \
  }

namespace AscendC {

TTK_UNARY(Abs, Abs)
TTK_UNARY(Exp, Exp)
TTK_UNARY(Ln, Ln)
TTK_UNARY(Neg, Neg)
TTK_UNARY(Not, Not)
TTK_UNARY(Reciprocal, Reciprocal)
TTK_UNARY(Relu, Relu)
TTK_UNARY(Rsqrt, Rsqrt)
TTK_UNARY(Sqrt, Sqrt)

TTK_BINARY(Add, Add, T, a, b)
TTK_BINARY(Sub, Sub, T, a, b)
TTK_BINARY(Mul, Mul, T, a, b)
TTK_BINARY(Div, Div, T, a, b)
TTK_BINARY(Max, Max, T, a, b)
TTK_BINARY(Min, Min, T, a, b)
TTK_BINARY(And, And, T, a, b)
TTK_BINARY(Or, Or, T, a, b)
TTK_BINARY(AddRelu, AddRelu, T, a, b)
TTK_BINARY(SubRelu, SubRelu, T, a, b)
TTK_BINARY(AbsSub, AbsSub, T, a, b)
TTK_BINARY(Prelu, LeakyRelu, T, a, b)
TTK_BINARY(FusedMulAdd, MulAdd, T, a, d, b)
TTK_BINARY(MulAddRelu, MulAddRelu, T, a, d, b)
TTK_BINARY(FusedMulAddRelu, MulAddRelu, T, a, d, b)
TTK_BINARY(MulAddDst, MulAdd, U, a, b, d)
TTK_BINARY(ExpSub, ExpSub, U, a, b)

TTK_WITH_SCALAR(Adds, Add)
TTK_WITH_SCALAR(Subs, Sub)
TTK_WITH_SCALAR(Muls, Mul)
TTK_WITH_SCALAR(Divs, Div)
TTK_WITH_SCALAR(Maxs, Max)
TTK_WITH_SCALAR(Mins, Min)
TTK_WITH_SCALAR(Ands, And)
TTK_WITH_SCALAR(Ors, Or)
TTK_WITH_SCALAR(LeakyRelu, LeakyRelu)

#define TTK_OPERATOR(symbol, Name)                                                    \
  template <typename T>                                                               \
  emu::Formula<T> operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
    return {#Name, emu::Op::Name, emu::operand(a), emu::operand(b)};                  \
  }
TTK_OPERATOR(+, Add)
TTK_OPERATOR(-, Sub)
TTK_OPERATOR(*, Mul)
TTK_OPERATOR(/, Div)
TTK_OPERATOR(&, And)
TTK_OPERATOR(|, Or)

// The places are a scalar, or a tensor of signed integers of the same width.
#define TTK_SHIFT(Name, rounded)                                                                                    \
  template <typename T, bool isSetMask = true>                                                                      \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Converted<T> places, int32_t count) {        \
    emu::elementwise(#Name, emu::Op::Name, emu::counted(count, isSetMask), emu::operand(dst),                       \
                     {emu::operand(src), emu::scalar<T>(places)});                                                  \
  }                                                                                                                 \
  template <typename T, typename U>                                                                                 \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& places, int32_t count) {    \
    static_assert(sizeof(T) == sizeof(U));                                                                          \
    emu::elementwise(#Name, emu::Op::Name, emu::counted(count), emu::operand(dst),                                  \
                     {emu::operand(src), emu::operand(places)});                                                    \
  }                                                                                                                 \
  template <typename T, bool isSetMask = true>                                                                      \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Converted<T> places, emu::MaskArgument mask, \
            uint8_t repeats, const UnaryRepeatParams& strides, bool round = false) {                                \
    emu::elementwise(#Name, round && std::is_signed_v<T> ? emu::Op::rounded : emu::Op::Name,                        \
                     mask.repeated(repeats, isSetMask), emu::target(dst, strides),                                  \
                     {emu::source(src, strides), emu::scalar<T>(places)});                                          \
  }
TTK_SHIFT(ShiftLeft, ShiftLeft)
TTK_SHIFT(ShiftRight, ShiftRightRounded)

template <typename T, typename U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::Converted<U> factor, int32_t count) {
  emu::elementwise("Axpy", emu::Op::MulAdd, emu::counted(count), emu::operand(dst),
                   {emu::operand(src), emu::scalar<U>(factor), emu::operand(dst)});
}
template <typename T, typename U, bool isSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::Converted<U> factor, emu::MaskArgument mask,
          uint8_t repeats, const UnaryRepeatParams& strides) {
  const emu::Operand sum = emu::target(dst, strides);
  emu::elementwise("Axpy", emu::Op::MulAdd, mask.repeated(repeats, isSetMask), sum,
                   {emu::source(src, strides), emu::scalar<U>(factor), sum});
}

template <typename T, typename U>
void Duplicate(const LocalTensor<T>& dst, const U& value, int32_t count) {
  emu::elementwise("Duplicate", emu::Op::Copy, emu::counted(count), emu::operand(dst), {emu::side<T>(value, true)});
}
template <typename T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, emu::Converted<T> value, emu::MaskArgument mask, uint8_t repeats,
               uint16_t blockStride, uint8_t repeatStride) {
  emu::elementwise("Duplicate", emu::Op::Copy, mask.repeated(repeats, isSetMask),
                   emu::operand(dst, blockStride, repeatStride), {emu::scalar<T>(value)});
}

struct CopyRepeatParams {
  uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
};
template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  emu::elementwise("Copy", emu::Op::Copy, emu::counted(count), emu::operand(dst), {emu::operand(src)});
}
template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::MaskArgument mask, uint8_t repeats,
          const CopyRepeatParams& strides) {
  emu::elementwise("Copy", emu::Op::Copy, mask.repeated(repeats, isSetMask),
                   emu::operand(dst, strides.dstStride, strides.dstRepeatSize),
                   {emu::operand(src, strides.srcStride, strides.srcRepeatSize)});
}

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count) {
  emu::cast(emu::counted(count), emu::operand(dst), emu::operand(src), mode);
}
template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, emu::MaskArgument mask, uint8_t repeats,
          const UnaryRepeatParams& strides) {
  emu::cast(mask.repeated(repeats, isSetMask), emu::target(dst, strides), emu::source(src, strides), mode);
}
inline void SetDeqScale(half scale) { emu::settings().dequantise_scale = scale; }

template <typename T, RoundMode mode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  emu::elementwise("Truncate", emu::rounding_of(mode), emu::counted(count), emu::operand(dst), {emu::operand(src)});
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, emu::Converted<T> first, uint32_t count) {
  emu::fill_sequence("CreateVecIndex", emu::counted(count), emu::operand(dst), emu::to_bits(first), emu::to_bits(T(1)));
}
template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, emu::Converted<T> first, emu::MaskArgument mask, uint8_t repeats,
                    uint16_t blockStride, uint8_t repeatStride) {
  emu::fill_sequence("CreateVecIndex", mask.repeated(repeats), emu::operand(dst, blockStride, repeatStride),
                     emu::to_bits(first), emu::to_bits(T(1)));
}
template <typename T>
void Arange(const LocalTensor<T>& dst, emu::Converted<T> first, emu::Converted<T> step, int32_t count) {
  emu::fill_sequence("Arange", emu::counted(count), emu::operand(dst), emu::to_bits(first), emu::to_bits(step));
}
template <typename T>
void ArithProgression(const LocalTensor<T>& dst, emu::Converted<T> first, emu::Converted<T> step, int32_t count) {
  Arange(dst, first, step, count);
}

}  // namespace AscendC

#undef TTK_UNARY
#undef TTK_BINARY
#undef TTK_ALSO_T
#undef TTK_ALSO_U
#undef TTK_WITH_SCALAR
#undef TTK_OPERATOR
#undef TTK_SHIFT
