// Comparisons, which give a bit for each element, and Select, which reads such bits.
#pragma once

#include "ttk/elementwise.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace ttk::emulator {

constexpr Op test_of(AscendC::CMPMODE mode) { return Op(int(Op::Less) + int(mode)); }

// In the first mode every repeat reads the same bits.
template <typename T>
Operand choices(const AscendC::LocalTensor<T>& tensor, AscendC::SELMODE mode) {
  return bits(tensor, mode == AscendC::SELMODE::VSEL_CMPMASK_SPR ? Operand::kRepeatedBits : Operand::kBits);
}

template <typename T>
AscendC::LocalTensor<T> compare_mask() {
  return {compare_register(), kCompareMaskSize};
}

// `dst = a < b` and the like work on all of a.
template <typename T>
struct Comparison {
  using Element = T;
  template <typename U>
  void store(const AscendC::LocalTensor<U>& target) const {
    elementwise("Compare", test_of(mode), counted(a.GetSize()), bits(target), {operand(a), operand(b)});
  }
  AscendC::CMPMODE mode;
  AscendC::LocalTensor<T> a, b;
};

}  // namespace ttk::emulator

namespace AscendC {

#define TTK_COMPARISON(symbol, mode)                                                     \
  template <typename T>                                                                  \
  emu::Comparison<T> operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
    return {CMPMODE::mode, a, b};                                                        \
  }
TTK_COMPARISON(<, LT)
TTK_COMPARISON(>, GT)
TTK_COMPARISON(==, EQ)
TTK_COMPARISON(<=, LE)
TTK_COMPARISON(>=, GE)
TTK_COMPARISON(!=, NE)
#undef TTK_COMPARISON

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             uint32_t count) {
  emu::elementwise("Compare", emu::test_of(mode), emu::counted(count), emu::bits(dst),
                   {emu::operand(src0), emu::operand(src1)});
}
template <typename T, typename U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             emu::MaskArgument mask, uint8_t repeats, const BinaryRepeatParams& strides) {
  emu::elementwise("Compare", emu::test_of(mode), mask.repeated(repeats, isSetMask), emu::bits(dst),
                   {emu::first(src0, strides), emu::second(src1, strides)});
}

#define TTK_COMPARE_WITH_SCALAR(Name)                                                                                  \
  template <typename T, typename U, bool isSetMask = true, typename Scalar>                                            \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, const Scalar& value, CMPMODE mode, uint32_t count) { \
    emu::elementwise(#Name, emu::test_of(mode), emu::counted(count), emu::bits(dst),                                   \
                     {emu::operand(src), emu::side<T>(value, true)});                                                  \
  }                                                                                                                    \
  template <typename T, typename U, bool isSetMask = true, typename Scalar>                                            \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, const Scalar& value, CMPMODE mode,                   \
            emu::MaskArgument mask, uint8_t repeats, const UnaryRepeatParams& strides) {                               \
    emu::elementwise(#Name, emu::test_of(mode), mask.repeated(repeats, isSetMask), emu::bits(dst),                     \
                     {emu::source(src, strides), emu::side<T>(value, true)});                                          \
  }
TTK_COMPARE_WITH_SCALAR(Compares)
TTK_COMPARE_WITH_SCALAR(CompareScalar)
#undef TTK_COMPARE_WITH_SCALAR

template <typename T, typename U, typename A, typename B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& choices, const A& src0, const B& src1, SELMODE mode,
            uint32_t count) {
  const bool has_scalar = mode == SELMODE::VSEL_TENSOR_SCALAR_MODE && emu::kIsTensor<A>;
  emu::elementwise("Select", emu::Op::Select, emu::counted(count), emu::operand(dst),
                   {emu::choices(choices, mode), emu::side<T>(src0, false), emu::side<T>(src1, has_scalar)});
}
template <typename T, typename U, bool isSetMask = true, typename B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& choices, const LocalTensor<T>& src0, const B& src1,
            SELMODE mode, emu::MaskArgument mask, uint8_t repeats, const BinaryRepeatParams& strides) {
  const emu::Operand otherwise =
      emu::side<T>(src1, mode == SELMODE::VSEL_TENSOR_SCALAR_MODE, strides.src1BlkStride, strides.src1RepStride);
  emu::elementwise("Select", emu::Op::Select, mask.repeated(repeats, isSetMask), emu::target(dst, strides),
                   {emu::choices(choices, mode), emu::first(src0, strides), otherwise});
}

template <typename T, typename A, typename B>
void Where(const LocalTensor<T>& dst, const A& src0, const B& src1, const LocalTensor<bool>& condition,
           uint32_t count) {
  emu::elementwise("Where", emu::Op::Select, emu::counted(count), emu::operand(dst),
                   {emu::operand(condition), emu::side<T>(src0, false), emu::side<T>(src1, false)});
}

// ---- Through the compare register

template <typename T>
void SetCmpMask(const LocalTensor<T>& src) {
  emu::copy_compare_mask("SetCmpMask", emu::compare_register(), src.at());
}
template <typename T>
void GetCmpMask(const LocalTensor<T>& dst) {
  emu::copy_compare_mask("GetCmpMask", dst.at(), emu::compare_register());
}

template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, emu::MaskArgument mask,
             const BinaryRepeatParams& strides) {
  Compare<T, uint8_t, isSetMask>(emu::compare_mask<uint8_t>(), src0, src1, mode, mask, 1, strides);
}

// The register holds the bits that every repeat reads.
template <typename T, SELMODE mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint8_t repeats,
            const BinaryRepeatParams& strides) {
  if (mode != SELMODE::VSEL_CMPMASK_SPR) emu::unsupported("Select with the address of its bits in SetCmpMask");
  Select<T, uint8_t, false>(dst, emu::compare_mask<uint8_t>(), src0, src1, mode, MASK_PLACEHOLDER, repeats, strides);
}

// The register holds the scalar.
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& choices, const LocalTensor<T>& src0, uint8_t repeats,
            const BinaryRepeatParams& strides) {
  Select<T, U, false>(dst, choices, src0, emu::compare_mask<T>(), SELMODE::VSEL_TENSOR_SCALAR_MODE, MASK_PLACEHOLDER,
                      repeats, strides);
}

}  // namespace AscendC
