// Key 1: the cores share out the updates, and copy them onto var in the mode that keeps the larger value.
#pragma once

#include "scatter_max_operands.h"

template <typename T, typename Index>
class AtomicScatter {
 public:
  __aicore__ inline AtomicScatter(const Operands<T, Index>& operands, TPipe& pipe)
      : operands_(operands), tiling_(operands.tiling) {
    pipe.InitBuffer(queue_, kBuffers, tiling_.tileLength * sizeof(T));
  }

  __aicore__ inline void Process() {
    const int64_t first = GetBlockIdx() * tiling_.rowsPerCore;
    SetAtomicMax<T>();
    for (int64_t update = first; update < first + tiling_.rowsPerCore && update < tiling_.indexCount; ++update) {
      const int64_t row = operands_.indices.GetValue(update);
      if (row < 0 || row >= tiling_.varRows) continue;
      for (int64_t column = 0; column < tiling_.rowLength; column += tiling_.tileLength) {
        const int32_t count = operands_.CountAt(column);
        CopyIn(queue_, operands_.updates[update * tiling_.rowLength + column], count);
        CopyOut(operands_.var[row * tiling_.rowLength + column], queue_, count);
      }
    }
    SetAtomicNone();
  }

 private:
  static constexpr int kBuffers = 2;

  const Operands<T, Index>& operands_;
  const ScatterMaxTilingData& tiling_;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, kBuffers> queue_;
};
