// Making masks, and computing with them.
#pragma once

#include "ttk/reg/types.h"

namespace AscendC::Reg {

// Up to ALL, the number of leading lanes.
enum class MaskPattern {
  ALLF,
  VL1,
  VL2,
  VL3,
  VL4,
  VL8 = 8,
  VL16 = 16,
  VL32 = 32,
  VL64 = 64,
  VL128 = 128,
  ALL = 256,
  H,
  Q,
  M3,
  M4
};

template <typename T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& trait = RegTraitNumOne>
MaskReg CreateMask() {
  constexpr uint32_t size = sizeof(T) / trait.REG_NUM, lanes = emu::kRegisterSize / size;
  constexpr uint32_t count = pattern == MaskPattern::H   ? lanes / 2
                             : pattern == MaskPattern::Q ? lanes / 4
                                                         : int(pattern);
  MaskReg mask;
  emu::enable_lanes(mask, size, count, pattern == MaskPattern::M3 ? 3 : pattern == MaskPattern::M4 ? 4 : 1);
  return mask;
}

template <typename T, const RegTrait& trait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& remaining) {
  constexpr uint32_t size = sizeof(T) / trait.REG_NUM;
  const uint32_t count = ::min(remaining, emu::kRegisterSize / size);
  emu::restore_after_scope(&remaining, sizeof remaining);
  remaining -= count;
  MaskReg mask;
  emu::enable_lanes(mask, size, count);
  return mask;
}

template <typename T>
MaskReg MoveMask() {
  MaskReg mask;
  emu::expand_bits(mask, sizeof(T), emu::settings().mask);
  return mask;
}

template <typename T = DefaultType, int16_t offset, typename R>
void MaskGenWithRegTensor(MaskReg& dst, const R& src) {
  constexpr int size = sizeof(emu::Element<R>);
  static_assert((size == 2 || size == 4) && offset >= 0 && offset < 8 * size, "the register has no such part");
  emu::expand_bits(dst, size, src.reg[0], offset);
}

#define TTK_BITS(mask) emu::as_lanes_of<uint8_t>(mask)
#define TTK_UNARY(Name, op)                                                       \
  inline void Name(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {       \
    emu::compute_lanes(#Name, emu::Op::op, TTK_BITS(dst), {TTK_BITS(src)}, mask); \
  }
#define TTK_BINARY(Name, op)                                                                 \
  inline void Name(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) {  \
    emu::compute_lanes(#Name, emu::Op::op, TTK_BITS(dst), {TTK_BITS(a), TTK_BITS(b)}, mask); \
  }
#define TTK_SELECT(Name)                                                                    \
  inline void Name(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) { \
    emu::select_lanes(TTK_BITS(dst), TTK_BITS(a), TTK_BITS(b), mask);                       \
  }
#define TTK_WEAVE(Name, weave)                                                        \
  template <typename T>                                                               \
  void Name(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) { \
    constexpr auto lanes = emu::as_lanes_of<T>;                                       \
    emu::weave(lanes(dst0), lanes(dst1), lanes(src0), lanes(src1));                   \
  }
#define TTK_RESIZE(Name, resize, To, From)                                               \
  template <HighLowPart part = HighLowPart::LOWEST>                                      \
  void Name(MaskReg& dst, const MaskReg& src) {                                          \
    emu::resize(emu::as_lanes_of<To>(dst), emu::as_lanes_of<From>(src), uint32_t(part)); \
  }

inline void Move(MaskReg& dst, const MaskReg& src) { dst = src; }
inline void MaskMov(MaskReg& dst, const MaskReg& src) { dst = src; }
TTK_UNARY(Move, Copy)
TTK_UNARY(MaskMov, Copy)
TTK_UNARY(Not, Not)
TTK_UNARY(MaskNot, Not)
TTK_BINARY(And, And)
TTK_BINARY(MaskAnd, And)
TTK_BINARY(Or, Or)
TTK_BINARY(MaskOr, Or)
TTK_BINARY(Xor, Xor)
TTK_BINARY(MaskXor, Xor)
TTK_SELECT(Select)
TTK_SELECT(MaskSel)
TTK_WEAVE(Interleave, interleave_lanes)
TTK_WEAVE(MaskInterleave, interleave_lanes)
TTK_WEAVE(DeInterleave, deinterleave_lanes)
TTK_WEAVE(MaskDeInterleave, deinterleave_lanes)
TTK_RESIZE(Pack, pack_lanes, uint8_t, uint16_t)
TTK_RESIZE(MaskPack, pack_lanes, uint8_t, uint16_t)
TTK_RESIZE(UnPack, unpack_lanes, uint16_t, uint8_t)
TTK_RESIZE(MaskUnPack, unpack_lanes, uint16_t, uint8_t)

#undef TTK_BITS
#undef TTK_UNARY
#undef TTK_BINARY
#undef TTK_SELECT
#undef TTK_WEAVE
#undef TTK_RESIZE

}  // namespace AscendC::Reg
