// Key 2: each core owns some rows of var. It reads every index, and applies the updates to its own rows in order.
#pragma once

#include "scatter_max_operands.h"

template <typename T, typename Index>
class OwnedRowsScatter {
 public:
  __aicore__ inline OwnedRowsScatter(const Operands<T, Index>& operands, TPipe& pipe)
      : operands_(operands), tiling_(operands.tiling) {
    pipe.InitBuffer(varQueue_, 1, tiling_.tileLength * sizeof(T));
    pipe.InitBuffer(updatesQueue_, 1, tiling_.tileLength * sizeof(T));
    pipe.InitBuffer(resultQueue_, 1, tiling_.tileLength * sizeof(T));
    if constexpr (kComparesAsHalf) pipe.InitBuffer(halves_, 2 * tiling_.tileLength * sizeof(half));
  }

  __aicore__ inline void Process() {
    const int64_t first = GetBlockIdx() * tiling_.rowsPerCore;
    for (int64_t update = 0; update < tiling_.indexCount; ++update) {
      const int64_t row = operands_.indices.GetValue(update);
      if (row < first || row >= first + tiling_.rowsPerCore || row >= tiling_.varRows) continue;
      for (int64_t column = 0; column < tiling_.rowLength; column += tiling_.tileLength) {
        const int32_t count = operands_.CountAt(column);
        CopyIn(varQueue_, operands_.var[row * tiling_.rowLength + column], count);
        CopyIn(updatesQueue_, operands_.updates[update * tiling_.rowLength + column], count);
        Compute(count);
        CopyOut(operands_.var[row * tiling_.rowLength + column], resultQueue_, count);
      }
      AwaitCopyOut();
    }
  }

 private:
  static constexpr bool kComparesAsHalf = sizeof(T) == 1;  // Ascend 910B has no Max for bytes.

  __aicore__ inline void Compute(int32_t count) {
    LocalTensor<T> var = varQueue_.template DeQue<T>();
    LocalTensor<T> updates = updatesQueue_.template DeQue<T>();
    LocalTensor<T> result = resultQueue_.template AllocTensor<T>();
    if constexpr (kComparesAsHalf) {
      LocalTensor<half> wideVar = halves_.template Get<half>();
      LocalTensor<half> wideUpdates = wideVar[tiling_.tileLength];
      Cast(wideVar, var, RoundMode::CAST_NONE, count);
      Cast(wideUpdates, updates, RoundMode::CAST_NONE, count);
      Max(wideVar, wideVar, wideUpdates, count);
      Cast(result, wideVar, RoundMode::CAST_RINT, count);
    } else {
      Max(result, var, updates, count);
    }
    resultQueue_.EnQue(result);
    varQueue_.FreeTensor(var);
    updatesQueue_.FreeTensor(updates);
  }

  // The next index may name the same row. Queues order the unified buffer, but not global memory.
  __aicore__ inline void AwaitCopyOut() {
    const TEventID written = GetTPipePtr()->FetchEventID(HardEvent::MTE3_MTE2);
    SetFlag<HardEvent::MTE3_MTE2>(written);
    WaitFlag<HardEvent::MTE3_MTE2>(written);
  }

  const Operands<T, Index>& operands_;
  const ScatterMaxTilingData& tiling_;
  TQue<TPosition::VECIN, 1> varQueue_;
  TQue<TPosition::VECIN, 1> updatesQueue_;
  TQue<TPosition::VECOUT, 1> resultQueue_;
  TBuf<TPosition::VECCALC> halves_;
};
