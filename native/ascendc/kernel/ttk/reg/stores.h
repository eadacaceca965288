// From registers and masks into the UB.
#pragma once

#include "ttk/reg/types.h"

namespace AscendC {

// AR counts the bytes that were stored after a Squeeze.
enum class SpecialPurposeReg { AR };

template <SpecialPurposeReg = SpecialPurposeReg::AR>
int64_t GetSpr() {
  return emu::settings().appended_size;
}

template <SpecialPurposeReg = SpecialPurposeReg::AR>
void ClearSpr() {
  emu::settings().appended_size = 0;
}

}  // namespace AscendC

namespace AscendC::Reg {

using AscendC::ClearSpr, AscendC::GetSpr, AscendC::SpecialPurposeReg;

enum class StoreDist {
  DIST_NORM,
  DIST_NORM_B8 = emu::each_lane(1, 1),
  DIST_NORM_B16 = emu::each_lane(2, 2),
  DIST_NORM_B32 = emu::each_lane(4, 4),
  DIST_FIRST_ELEMENT_B8 = emu::spread_code(1, 1, 1),
  DIST_FIRST_ELEMENT_B16 = emu::spread_code(2, 2, 1),
  DIST_FIRST_ELEMENT_B32 = emu::spread_code(4, 4, 1),
  DIST_PACK_B16 = emu::each_lane(2, 1),
  DIST_PACK_B32 = emu::each_lane(4, 2),
  DIST_PACK_B64 = emu::each_lane(8, 4),
  DIST_PACK4_B32 = emu::each_lane(4, 1),
  DIST_INTLV_B8 = emu::two_registers(1),
  DIST_INTLV_B16 = emu::two_registers(2),
  DIST_INTLV_B32 = emu::two_registers(4),
};

#define TTK_ALIGNED(Name)                                                                                     \
  template <typename T, StoreDist dist = StoreDist::DIST_NORM, typename R, typename = emu::Element<R>>        \
  void Name(T* dst, const R& src, const MaskReg& mask) {                                                      \
    emu::store_register(dst, src, emu::spread_of<R, dist>(), mask);                                           \
  }                                                                                                           \
  template <typename T, StoreDist dist = StoreDist::DIST_NORM, typename R, typename = emu::Element<R>>        \
  void Name(T* dst, const R& src, AddrReg offset, const MaskReg& mask) {                                      \
    emu::store_register(emu::displaced(dst, offset), src, emu::spread_of<R, dist>(), mask);                   \
  }                                                                                                           \
  template <typename T, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, typename R>                  \
  void Name(T*& dst, const R& src, int32_t step, const MaskReg& mask) {                                       \
    emu::store_register(emu::stepped<post>(dst, step * sizeof(T)), src, emu::spread_of<R, dist>(), mask);     \
  }                                                                                                           \
  template <typename T, StoreDist dist, typename R>                                                           \
  void Name(T* dst, const R& even, const R& odd, const MaskReg&) {                                            \
    emu::store_alternating(dst, even.reg[0], odd.reg[0], emu::spread_of<R, dist, 2>().size);                  \
  }                                                                                                           \
  template <typename T, StoreDist dist, typename R>                                                           \
  void Name(T* dst, const R& even, const R& odd, AddrReg offset, const MaskReg& mask) {                       \
    Name<T, dist>(emu::displaced(dst, offset), even, odd, mask);                                              \
  }                                                                                                           \
  template <typename T, DataCopyMode, typename R>                                                             \
  void Name(T* dst, const R& src, uint32_t blockStride, const MaskReg& mask) {                                \
    emu::store_blocks(dst, src, blockStride, mask);                                                           \
  }                                                                                                           \
  template <typename T, DataCopyMode, PostLiteral post, typename R>                                           \
  void Name(T*& dst, const R& src, uint32_t blockStride, uint32_t repeatStride, const MaskReg& mask) {        \
    emu::store_blocks(emu::stepped<post>(dst, int32_t(repeatStride) * ONE_BLK_SIZE), src, blockStride, mask); \
  }                                                                                                           \
  template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                  \
  void Name(T* dst, const MaskReg& src, AddrReg offset = {}) {                                                \
    emu::store_mask(emu::displaced(dst, offset), src, dist == MaskDist::DIST_NORM ? 32 : 16);                 \
  }                                                                                                           \
  template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                                \
  void Name(T*& dst, const MaskReg& src, int32_t bytes) {                                                     \
    Name<T, dist>(emu::stepped<post>(dst, bytes), src);                                                       \
  }

#define TTK_UNALIGNED(Name)                                                                                       \
  template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, typename R>                             \
  void Name(T*& dst, const R& src, UnalignReg& stream, uint32_t count) {                                          \
    static_assert(post == PostLiteral::POST_MODE_UPDATE,                                                          \
                  "an unaligned store with a count always updates its address");                                  \
    emu::store_unaligned(emu::stepped<post>(dst, count * sizeof(T)), src, stream, count * sizeof(T));             \
  }                                                                                                               \
  template <typename T, PostLiteral = PostLiteral::POST_MODE_UPDATE, typename R>                                  \
  void Name(T*& dst, const R& src, UnalignReg& stream, AddrReg offset) {                                          \
    emu::store_unaligned(emu::displaced(dst, offset), src, stream, emu::kRegisterSize);                           \
  }                                                                                                               \
  template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, typename R, typename = emu::Element<R>> \
  void Name(T* dst, const R& squeezed, UnalignReg& stream) {                                                      \
    emu::Settings& core = emu::settings();                                                                        \
    emu::store_unaligned(emu::displaced(dst, core.appended_size), squeezed, stream, core.squeezed_size);          \
    if (post == PostLiteral::POST_MODE_UPDATE) core.appended_size += core.squeezed_size;                          \
  }                                                                                                               \
  template <typename T>                                                                                           \
  void Name(T*& dst, const MaskReg& src, UnalignReg& stream) {                                                    \
    constexpr uint32_t size = emu::kRegisterSize / sizeof(T) / 8;                                                 \
    emu::store_mask_unaligned(emu::stepped<PostLiteral::POST_MODE_UPDATE>(dst, size), src, stream, size);         \
  }                                                                                                               \
  template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>                                         \
  void Name##Post(T*& dst, UnalignReg& stream, int32_t step) {                                                    \
    emu::flush_stream(stream);                                                                                    \
    emu::stepped<post>(dst, step * sizeof(T));                                                                    \
  }                                                                                                               \
  template <typename T>                                                                                           \
  void Name##Post(T*, UnalignReg& stream, AddrReg = {}) {                                                         \
    emu::flush_stream(stream);                                                                                    \
  }

#define TTK_SCATTER(Name)                                                                                 \
  template <typename T, typename Index = DefaultType, typename R, typename I, typename = emu::Element<R>> \
  void Name(T* base, const R& src, const I& indexes, const MaskReg& mask) {                               \
    emu::scatter_elements(base, src, indexes, mask);                                                      \
  }

TTK_ALIGNED(StoreAlign)
TTK_ALIGNED(DataCopy)
TTK_UNALIGNED(StoreUnAlign)
TTK_UNALIGNED(DataCopyUnAlign)
TTK_SCATTER(Scatter)
TTK_SCATTER(DataCopyScatter)

template <typename T, typename R, typename = emu::Element<R>>
void Store(T* dst, const R& src, uint32_t count = emu::kRegisterSize / sizeof(T)) {
  UnalignReg stream;
  StoreUnAlign(dst, src, stream, count);
  StoreUnAlignPost(dst, stream);
}

#undef TTK_ALIGNED
#undef TTK_UNALIGNED
#undef TTK_SCATTER

}  // namespace AscendC::Reg
