// What both ways of scattering work on.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

template <typename T, typename Index>
struct Operands {
  __aicore__ inline Operands(GM_ADDR varAddress, GM_ADDR indicesAddress, GM_ADDR updatesAddress,
                             const ScatterMaxTilingData& tilingData)
      : tiling(tilingData) {
    var.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(varAddress));
    indices.SetGlobalBuffer(reinterpret_cast<__gm__ Index*>(indicesAddress));
    updates.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(updatesAddress));
  }

  // The number of elements in the tile that starts at this column.
  __aicore__ inline int32_t CountAt(int64_t column) const {
    return tiling.rowLength - column < tiling.tileLength ? tiling.rowLength - column : tiling.tileLength;
  }

  const ScatterMaxTilingData& tiling;
  GlobalTensor<T> var;
  GlobalTensor<Index> indices;
  GlobalTensor<T> updates;
};

template <typename T>
__aicore__ inline DataCopyExtParams Extent(int32_t count) {
  return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
}

template <typename T, typename Queue>
__aicore__ inline void CopyIn(Queue& queue, const GlobalTensor<T>& source, int32_t count) {
  LocalTensor<T> tile = queue.template AllocTensor<T>();
  DataCopyPad(tile, source, Extent<T>(count), DataCopyPadExtParams<T>{});
  queue.EnQue(tile);
}

template <typename T, typename Queue>
__aicore__ inline void CopyOut(const GlobalTensor<T>& target, Queue& queue, int32_t count) {
  LocalTensor<T> tile = queue.template DeQue<T>();
  DataCopyPad(target, tile, Extent<T>(count));
  queue.FreeTensor(tile);
}
