// Reg calls that map lanes to lanes.
#pragma once

#include "ttk/math.h"
#include "ttk/reg/masks.h"
#include "ttk/select.h"

namespace AscendC {
enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
using Log2Algo = LogAlgo;
using Log10Algo = LogAlgo;
}  // namespace AscendC

namespace AscendC::Reg {

// Every algorithm gives the same value here.
#define TTK_SPECIFIC_MODE(Name, ...)                \
  struct Name##SpecificMode {                       \
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
    __VA_ARGS__ Name##Algo algo = {};               \
  };
TTK_SPECIFIC_MODE(Exp)
TTK_SPECIFIC_MODE(Ln)
TTK_SPECIFIC_MODE(Log)
TTK_SPECIFIC_MODE(Log2)
TTK_SPECIFIC_MODE(Log10)
TTK_SPECIFIC_MODE(Div, bool precisionMode = false;)
TTK_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)

// The arguments after `op` are its operands.
#define TTK_COMPUTE(Name, op, ...) \
  emu::compute_lanes("Reg::" #Name, emu::Op::op, dst, {__VA_ARGS__}, mask, emu::merges(mode))
#define TTK_UNARY(Name, op)                                                                                       \
  template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename R, typename = emu::Element<R>> \
  void Name(R& dst, const R& a, const MaskReg& mask) {                                                            \
    TTK_COMPUTE(Name, op, a);                                                                                     \
  }
#define TTK_BINARY(Name, ...)                                                                                     \
  template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename R, typename = emu::Element<R>> \
  void Name(R& dst, const R& a, const R& b, const MaskReg& mask) {                                                \
    TTK_COMPUTE(Name, __VA_ARGS__);                                                                               \
  }
#define TTK_WITH_SCALAR(Name, ...)                                                                     \
  template <typename T = DefaultType, typename Scalar, auto mode = MaskMergeMode::ZEROING, typename R, \
            typename = emu::Element<R>>                                                                \
  void Name(R& dst, const R& a, Scalar value, const MaskReg& mask) {                                   \
    TTK_COMPUTE(Name, __VA_ARGS__);                                                                    \
  }
#define TTK_SHIFTS(Name)                                                                                        \
  template <typename T = DefaultType, typename U = DefaultType, auto mode = MaskMergeMode::ZEROING, typename R, \
            typename S, typename = emu::Element<S>>                                                             \
  void Name(R& dst, const R& a, const S& places, const MaskReg& mask) {                                         \
    TTK_COMPUTE(Name, Name, a, places);                                                                         \
  }                                                                                                             \
  TTK_WITH_SCALAR(Name##s, Name, a, emu::splat<R>(::min(value, 64)))

TTK_UNARY(Abs, Abs)
TTK_UNARY(Exp, Exp)
TTK_UNARY(Ln, Ln)
TTK_UNARY(Log, Ln)
TTK_UNARY(Log2, Log2)
TTK_UNARY(Log10, Log10)
TTK_UNARY(Neg, Neg)
TTK_UNARY(Not, Not)
TTK_UNARY(Relu, Relu)
TTK_UNARY(Sqrt, Sqrt)
TTK_BINARY(Add, Add, a, b)
TTK_BINARY(Sub, Sub, a, b)
TTK_BINARY(Mul, Mul, a, b)
TTK_BINARY(Div, Div, a, b)
TTK_BINARY(Max, Max, a, b)
TTK_BINARY(Min, Min, a, b)
TTK_BINARY(And, And, a, b)
TTK_BINARY(Or, Or, a, b)
TTK_BINARY(Xor, Xor, a, b)
TTK_BINARY(Prelu, LeakyRelu, a, b)
TTK_BINARY(AbsSub, AbsSub, a, b)
TTK_BINARY(FusedAbsSub, AbsSub, a, b)
TTK_BINARY(MulAddDst, MulAdd, a, b, dst)
TTK_BINARY(Mula, MulAdd, a, b, dst)
TTK_BINARY(MulDstAdd, MulAdd, dst, a, b)
TTK_BINARY(FusedMulDstAdd, MulAdd, dst, a, b)
TTK_WITH_SCALAR(Adds, Add, a, emu::splat<R>(value))
TTK_WITH_SCALAR(Muls, Mul, a, emu::splat<R>(value))
TTK_WITH_SCALAR(Maxs, Max, a, emu::splat<R>(value))
TTK_WITH_SCALAR(Mins, Min, a, emu::splat<R>(value))
TTK_WITH_SCALAR(LeakyRelu, LeakyRelu, a, emu::splat<R>(value))
TTK_WITH_SCALAR(Axpy, MulAdd, a, emu::splat<R>(value), dst)
TTK_SHIFTS(ShiftLeft)
TTK_SHIFTS(ShiftRight)

template <typename T = DefaultType, typename U = DefaultType, auto = MaskMergeMode::ZEROING, typename R,
          const RegTrait& trait>
void Abs(R& dst, const RegTensor<emu::Complex<emu::Element<R>>, trait>& src, const MaskReg& mask) {
  emu::complex_magnitude(dst, src, mask);
}

template <typename T = DefaultType, typename R>
void Mull(R& low, R& high, const R& a, const R& b, const MaskReg& mask) {
  emu::multiply_long(low, high, a, b, mask);
}

// After a subtraction, a carry means that nothing was borrowed.
#define TTK_CARRIES(Name, ChainedName, subtract)                                                                  \
  template <typename T = DefaultType, typename R>                                                                 \
  void Name(MaskReg& carry, R& dst, const R& a, const R& b, const MaskReg& mask) {                                \
    emu::add_with_carry(carry, dst, a, b, subtract, nullptr, mask);                                               \
  }                                                                                                               \
  template <typename T = DefaultType, typename R>                                                                 \
  void ChainedName(MaskReg& carry, R& dst, const R& a, const R& b, const MaskReg& carryIn, const MaskReg& mask) { \
    emu::add_with_carry(carry, dst, a, b, subtract, &carryIn, mask);                                              \
  }
TTK_CARRIES(Add, AddC, false)
TTK_CARRIES(AddCarryOut, AddCarryOuts, false)
TTK_CARRIES(Sub, SubC, true)
TTK_CARRIES(SubCarryOut, SubCarryOuts, true)

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename R>
void Compare(MaskReg& dst, const R& a, const R& b, const MaskReg& mask) {
  emu::compare_lanes(emu::test_of(mode), dst, a, b, mask);
}

#define TTK_COMPARE_SCALAR(Name)                                                               \
  template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename R, typename Scalar> \
  void Name(MaskReg& dst, const R& a, Scalar value, const MaskReg& mask) {                     \
    emu::compare_lanes(emu::test_of(mode), dst, a, emu::splat<R>(value), mask);                \
  }
TTK_COMPARE_SCALAR(Compares)
TTK_COMPARE_SCALAR(CompareScalar)

template <typename T = DefaultType, typename R, typename = emu::Element<R>>
void Select(R& dst, const R& chosen, const R& otherwise, const MaskReg& mask) {
  emu::select_lanes(dst, chosen, otherwise, mask);
}

#define TTK_MOVES(Name)                                                                        \
  template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, typename R, \
            typename = emu::Element<R>>                                                        \
  void Name(R& dst, const R& src, const MaskReg& mask) {                                       \
    TTK_COMPUTE(Name, Copy, src);                                                              \
  }                                                                                            \
  template <typename T = DefaultType, typename R, typename = emu::Element<R>>                  \
  void Name(R& dst, const R& src) {                                                            \
    dst = src;                                                                                 \
  }
TTK_MOVES(Move)
TTK_MOVES(Copy)

template <typename T = DefaultType, typename Scalar, typename R, typename E = emu::Element<R>>
void Duplicate(R& dst, Scalar value) {
  emu::fill_lanes(dst, emu::to_bits(static_cast<E>(value)));
}

template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename Scalar, typename R,
          typename = emu::Element<R>, std::enable_if_t<!std::is_same_v<Scalar, R>, bool> = true>
void Duplicate(R& dst, Scalar value, const MaskReg& mask) {
  TTK_COMPUTE(Duplicate, Copy, emu::splat<R>(value));
}

template <typename T = DefaultType, HighLowPart part = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename R, typename = emu::Element<R>>
void Duplicate(R& dst, const R& src, const MaskReg& mask) {
  R repeated;
  emu::repeat_lane(repeated, src, part == HighLowPart::HIGHEST);
  TTK_COMPUTE(Duplicate, Copy, repeated);
}

enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename Scalar, typename R,
          typename E = emu::Element<R>>
void Arange(R& dst, Scalar lowest) {
  emu::count_lanes(dst, emu::to_bits(static_cast<E>(lowest)), order == IndexOrder::DECREASE_ORDER);
}

#undef TTK_SPECIFIC_MODE
#undef TTK_COMPUTE
#undef TTK_UNARY
#undef TTK_BINARY
#undef TTK_WITH_SCALAR
#undef TTK_SHIFTS
#undef TTK_CARRIES
#undef TTK_COMPARE_SCALAR
#undef TTK_MOVES

}  // namespace AscendC::Reg
