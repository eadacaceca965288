// What a host's tiling tells the SoftMax, normalization and TopK calls. Operators only pass these on, so they hold no
// more than the shapes, which is all that the emulator needs.
#pragma once

#include <cstdint>

// clang-format off
#define TTK_ROW_TILINGS(TILING, FIELD)                                                         \
  TILING(SoftMaxTiling, FIELD(srcM) FIELD(srcK))                                               \
  TILING(LayerNormTiling, FIELD(bLength) FIELD(sLength) FIELD(hLength) FIELD(originalHLength)) \
  TILING(LayerNormSeparateTiling, FIELD(aLength) FIELD(rLength))                               \
  TILING(RmsNormTiling, FIELD(bLength) FIELD(sLength) FIELD(hLength) FIELD(originalHLength))   \
  TILING(TopkTiling, FIELD(tmpLocalSize))
// clang-format on

#define TTK_FIELD(name) uint32_t name = 0;
#define TTK_TILING(Name, fields) \
  namespace AscendC::tiling {    \
  struct alignas(8) Name {       \
    fields                       \
  };                             \
  }                              \
  using AscendC::tiling::Name;
TTK_ROW_TILINGS(TTK_TILING, TTK_FIELD)
#undef TTK_TILING
#undef TTK_FIELD

namespace AscendC {

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };

// The results are always sorted here.
struct TopKConfig {
  TopKAlgo algo = TopKAlgo::MERGE_SORT;
  TopKOrder order = TopKOrder::UNSET;
  bool sorted = true;

  constexpr operator TopKOrder() const { return order; }
};

}  // namespace AscendC
