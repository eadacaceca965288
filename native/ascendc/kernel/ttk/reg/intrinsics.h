// The few built-in functions of the vendor's compiler that kernels mix with Reg calls.
#pragma once

#include "ttk/reg/elementwise.h"

inline constexpr auto POST_UPDATE = AscendC::Reg::PostLiteral::POST_MODE_UPDATE;
inline constexpr auto MODE_MERGING = AscendC::Reg::MaskMergeMode::MERGING;
inline constexpr auto MODE_ZEROING = AscendC::Reg::MaskMergeMode::ZEROING;
inline constexpr auto PAT_ALL = AscendC::Reg::MaskPattern::ALL;
using vector_bool = AscendC::Reg::MaskReg;

#define TTK_LEADING_LANES(bits)                                                              \
  inline AscendC::Reg::MaskReg plt_b##bits(uint32_t& remaining, AscendC::Reg::PostLiteral) { \
    return AscendC::Reg::UpdateMask<uint##bits##_t>(remaining);                              \
  }                                                                                          \
  inline AscendC::Reg::MaskReg pset_b##bits(decltype(PAT_ALL)) { return AscendC::Reg::CreateMask<uint##bits##_t>(); }
TTK_LEADING_LANES(8)
TTK_LEADING_LANES(16)
TTK_LEADING_LANES(32)
#undef TTK_LEADING_LANES

template <typename R, typename Scalar>
void vdup(R& dst, Scalar value, const AscendC::Reg::MaskReg& mask, AscendC::Reg::MaskMergeMode mode) {
  namespace emu = ttk::emulator;
  emu::compute_lanes("vdup", emu::Op::Copy, dst, {emu::splat<R>(value)}, mask, emu::merges(mode));
}
