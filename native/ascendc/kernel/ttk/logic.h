// The high-level bitwise calls, and those that give a truth value for each element: a bool, or else 1 or 0.
#pragma once

#include "ttk/math.h"

#define TTK_CONFIG(Name)                                     \
  struct Name##Config {                                      \
    bool isReuseSource = false;                              \
    constexpr operator emu::Algorithm() const { return {}; } \
  };

#define TTK_OF_ONE(Name, op)                                                                          \
  TTK_CONFIG(Name)                                                                                    \
  template <emu::Algorithm = emu::kAnyAlgorithm, typename T, typename U, typename... Tail>            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Tail&... tail) {              \
    emu::elementwise(#Name, emu::Op::op, emu::Tail(tail...).extent(src.GetSize()), emu::operand(dst), \
                     {emu::operand(src)});                                                            \
  }

#define TTK_OF_TWO(Name, op)                                                                                     \
  TTK_CONFIG(Name)                                                                                               \
  template <emu::Algorithm = emu::kAnyAlgorithm, typename T, typename U>                                         \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, uint32_t count) { \
    emu::elementwise(#Name, emu::Op::op, emu::counted(count), emu::operand(dst),                                 \
                     {emu::operand(src0), emu::operand(src1)});                                                  \
  }

namespace AscendC {

TTK_OF_ONE(BitwiseNot, Not)
TTK_OF_ONE(LogicalNot, IsZero)
TTK_OF_ONE(IsNan, IsNan)
TTK_OF_ONE(IsInf, IsInf)

TTK_OF_TWO(BitwiseAnd, And)
TTK_OF_TWO(BitwiseOr, Or)
TTK_OF_TWO(BitwiseXor, Xor)
TTK_OF_TWO(LogicalAnd, Both)
TTK_OF_TWO(LogicalOr, Either)
TTK_OF_TWO(LogicalXor, OnlyOne)

template <typename T, typename U>
void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t count) {
  emu::elementwise("IsFinite", emu::Op::IsFinite, emu::counted(count), emu::operand(dst), {emu::operand(src)});
}

}  // namespace AscendC

#undef TTK_CONFIG
#undef TTK_OF_ONE
#undef TTK_OF_TWO
