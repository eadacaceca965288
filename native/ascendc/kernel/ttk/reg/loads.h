// From the UB into registers and masks.
#pragma once

#include "ttk/reg/types.h"

namespace AscendC::Reg {

enum class LoadDist {
  DIST_NORM,
  DIST_BRC_B8 = emu::spread_code(1, 1, 1),
  DIST_BRC_B16 = emu::spread_code(2, 2, 1),
  DIST_BRC_B32 = emu::spread_code(4, 4, 1),
  DIST_BLK = emu::spread_code(32, 32, 1),
  DIST_E2B_B16 = emu::spread_code(2, 2, 8),
  DIST_E2B_B32 = emu::spread_code(4, 4, 8),
  DIST_US_B8 = emu::spread_code(1, 1, 128),
  DIST_US_B16 = emu::spread_code(2, 2, 64),
  DIST_DS_B8 = emu::spread_code(1, 1, 512),
  DIST_DS_B16 = emu::spread_code(2, 2, 256),
  DIST_UNPACK_B8 = emu::each_lane(2, 1),
  DIST_UNPACK_B16 = emu::each_lane(4, 2),
  DIST_UNPACK_B32 = emu::each_lane(8, 4),
  DIST_UNPACK4_B8 = emu::each_lane(4, 1),
  DIST_DINTLV_B8 = emu::two_registers(1),
  DIST_DINTLV_B16 = emu::two_registers(2),
  DIST_DINTLV_B32 = emu::two_registers(4),
};

#define TTK_ALIGNED(Name)                                                                                              \
  template <typename T, LoadDist dist = LoadDist::DIST_NORM, typename R, typename = emu::Element<R>>                   \
  void Name(R& dst, T* src, AddrReg offset = {}) {                                                                     \
    emu::load_register(dst, emu::displaced(src, offset), emu::spread_of<R, dist>());                                   \
  }                                                                                                                    \
  template <typename T, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, typename R, typename = emu::Element<R>> \
  void Name(R& dst, T*& src, int32_t step) {                                                                           \
    emu::load_register(dst, emu::stepped<post>(src, step * sizeof(T)), emu::spread_of<R, dist>());                     \
  }                                                                                                                    \
  template <typename T, LoadDist dist, typename R>                                                                     \
  void Name(R& even, R& odd, T* src, AddrReg offset = {}) {                                                            \
    emu::load_alternating(even.reg[0], odd.reg[0], emu::displaced(src, offset), emu::spread_of<R, dist, 2>().size);    \
  }                                                                                                                    \
  template <typename T, PostLiteral post, LoadDist dist, typename R>                                                   \
  void Name(R& even, R& odd, T*& src, int32_t step) {                                                                  \
    Name<T, dist>(even, odd, emu::stepped<post>(src, step * sizeof(T)));                                               \
  }                                                                                                                    \
  template <typename T, DataCopyMode, typename R>                                                                      \
  void Name(R& dst, T* src, uint32_t blockStride, const MaskReg& mask) {                                               \
    emu::load_blocks(dst, src, blockStride, mask);                                                                     \
  }                                                                                                                    \
  template <typename T, DataCopyMode, PostLiteral post, typename R>                                                    \
  void Name(R& dst, T*& src, uint32_t blockStride, uint32_t repeatStride, const MaskReg& mask) {                       \
    emu::load_blocks(dst, emu::stepped<post>(src, int32_t(repeatStride) * ONE_BLK_SIZE), blockStride, mask);           \
  }                                                                                                                    \
  template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                           \
  void Name(MaskReg& dst, T* src, AddrReg offset = {}) {                                                               \
    emu::load_mask(dst, emu::displaced(src, offset),                                                                   \
                   dist == MaskDist::DIST_NORM ? 32                                                                    \
                   : dist == MaskDist::DIST_DS ? 64                                                                    \
                                               : 16);                                                                  \
  }                                                                                                                    \
  template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                                         \
  void Name(MaskReg& dst, T*& src, int32_t bytes) {                                                                    \
    Name<T, dist>(dst, emu::stepped<post>(src, bytes));                                                                \
  }

// With an AddrReg, the hardware's way of carrying a block over is not documented, so the stream is not checked.
#define TTK_UNALIGNED(Name)                                                                                           \
  template <typename T>                                                                                               \
  void Name##Pre(UnalignReg& stream, T* src, AddrReg offset = {}) {                                                   \
    stream.loaded = (const uint8_t*)emu::displaced(src, offset);                                                      \
  }                                                                                                                   \
  template <typename T, typename R>                                                                                   \
  void Name(R& dst, UnalignReg& stream, T* src) {                                                                     \
    emu::load_unaligned(dst, stream, src, emu::kRegisterSize);                                                        \
  }                                                                                                                   \
  template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, typename R>                                 \
  void Name(R& dst, UnalignReg& stream, T*& src, uint32_t step) {                                                     \
    static_assert(post == PostLiteral::POST_MODE_UPDATE, "an unaligned load with a step always updates its address"); \
    emu::load_unaligned(dst, stream, emu::stepped<post>(src, step * sizeof(T)), step * sizeof(T));                    \
  }                                                                                                                   \
  template <typename T, typename R>                                                                                   \
  void Name(R& dst, UnalignReg& stream, T*& src, AddrReg offset, uint32_t) {                                          \
    Name##Pre(stream, src, offset);                                                                                   \
    Name(dst, stream, emu::displaced(src, offset));                                                                   \
  }

#define TTK_GATHERS(Name)                                                                                \
  template <typename To = DefaultType, typename T, typename Index = DefaultType, typename R, typename I, \
            typename = emu::Element<R>>                                                                  \
  void Name(R& dst, T* base, const I& indexes, const MaskReg& mask) {                                    \
    emu::gather_elements(dst, base, sizeof(T), indexes, mask);                                           \
  }                                                                                                      \
  template <typename T, typename R, typename I>                                                          \
  void Name##B(R& dst, T* base, const I& offsets, const MaskReg& mask) {                                 \
    emu::gather_blocks(dst, base, offsets, mask);                                                        \
  }

TTK_ALIGNED(LoadAlign)
TTK_ALIGNED(DataCopy)
TTK_UNALIGNED(LoadUnAlign)
TTK_UNALIGNED(DataCopyUnAlign)
TTK_GATHERS(Gather)
TTK_GATHERS(DataCopyGather)

template <typename T, typename R, typename = emu::Element<R>>
void Load(R& dst, T* src) {
  UnalignReg stream;
  LoadUnAlignPre(stream, src);
  LoadUnAlign(dst, stream, src);
}

#undef TTK_ALIGNED
#undef TTK_UNALIGNED
#undef TTK_GATHERS

}  // namespace AscendC::Reg
