// The largest or smallest elements of each row, with their indexes.
#pragma once

#include "ttk/row_services.h"
#include "ttk/row_tilings.h"
#include "ttk/vector.h"

namespace AscendC {

constexpr TopKConfig defaultTopKConfig;

// `outter` rows of `n` elements, each padded to `inner`.
struct TopKInfo {
  int32_t outter = 1, inner, n;
};

template <typename T, bool hasLabels = false, bool hasFinished = false, bool = false,
          TopKMode mode = TopKMode::TOPK_NORMAL, TopKOrder order = defaultTopKConfig>
void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indexes, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& labels, const LocalTensor<bool>& finished, int32_t k, const TopkTiling&,
          const TopKInfo& info, bool isLargest = true) {
  // In the normal mode each row of results starts a block, and all rows have the same labels.
  constexpr bool is_packed = mode == TopKMode::TOPK_NSMALL;
  const auto pitch = [&](int64_t size) -> uint32_t { return is_packed ? k : emu::round_up(k, emu::kBlockSize / size); };
  emu::top_k({uint32_t(info.outter), uint32_t(info.n), uint32_t(info.inner)},
             {uint32_t(k), order == TopKOrder::UNSET ? isLargest : order == TopKOrder::LARGEST, pitch(sizeof(T)),
              pitch(sizeof(int32_t)), is_packed ? uint32_t(info.inner) : 0},
             emu::operand(values), emu::operand(indexes), emu::operand(src),
             hasLabels ? emu::operand(labels) : emu::Operand{}, hasFinished ? emu::operand(finished) : emu::Operand{});
}

template <typename T, bool hasLabels = false, bool hasFinished = false, bool = false,
          TopKMode mode = TopKMode::TOPK_NORMAL, TopKOrder order = defaultTopKConfig>
void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indexes, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& labels, const LocalTensor<bool>& finished, const LocalTensor<uint8_t>&, int32_t k,
          const TopkTiling& tiling, const TopKInfo& info, bool isLargest = true) {
  TopK<T, hasLabels, hasFinished, false, mode, order>(values, indexes, src, labels, finished, k, tiling, info,
                                                      isLargest);
}

}  // namespace AscendC
