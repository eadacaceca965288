// Reg calls that move elements between lanes.
#pragma once

#include "ttk/reg/types.h"

namespace AscendC::Reg {

template <typename T = DefaultType, typename R, typename = emu::Element<R>>
void Interleave(R& low, R& high, const R& even, const R& odd) {
  emu::interleave_lanes(low, high, even, odd);
}

template <typename T = DefaultType, typename R, typename = emu::Element<R>>
void DeInterleave(R& even, R& odd, const R& low, const R& high) {
  emu::deinterleave_lanes(even, odd, low, high);
}

template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename R,
          typename S, typename = emu::Element<R>>
void Pack(R& dst, const S& src) {
  emu::pack_lanes(dst, src, uint32_t(part));
}

template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename R,
          typename S, typename = emu::Element<R>>
void UnPack(R& dst, const S& src) {
  emu::unpack_lanes(dst, src, uint32_t(part));
}

template <typename T = DefaultType, typename U = DefaultType, typename R, typename I, typename = emu::Element<R>>
void Gather(R& dst, const R& src, const I& indexes) {
  emu::permute_lanes(dst, src, indexes);
}

enum class GatherMaskMode { NO_STORE_REG, STORE_REG };

#define TTK_SQUEEZES(Name, InverseName)                                                               \
  template <typename T = DefaultType, GatherMaskMode mode = GatherMaskMode::NO_STORE_REG, typename R, \
            typename = emu::Element<R>>                                                               \
  void Name(R& dst, const R& src, const MaskReg& mask) {                                              \
    emu::squeeze_lanes(dst, src, mask, mode == GatherMaskMode::STORE_REG);                            \
  }                                                                                                   \
  template <typename T = DefaultType, typename R>                                                     \
  void InverseName(R& dst, const MaskReg& mask) {                                                     \
    emu::count_active_lanes(dst, mask);                                                               \
  }
TTK_SQUEEZES(Squeeze, Unsqueeze)
TTK_SQUEEZES(GatherMask, PrefixSum)
#undef TTK_SQUEEZES

}  // namespace AscendC::Reg
