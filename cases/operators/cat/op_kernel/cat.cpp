// Each input is cut into tiles, which are dealt to the cores in turn. A tile is several short rows, or a piece of a
// long one. Only bytes are moved, so the code is the same for every dtype.

#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

using namespace AscendC;

class CatKernel {
 public:
  __aicore__ inline CatKernel(GM_ADDR x, GM_ADDR y, const CatTilingData& tiling, TPipe& pipe)
      : tiling_(tiling), list_(reinterpret_cast<__gm__ void*>(x)) {
    y_.SetGlobalBuffer(y);
    pipe.InitBuffer(queue_, kBuffers, tiling.tileBytes);
  }

  // The shapes come from the list's own descriptor, so the tiling data puts no limit on its length.
  __aicore__ inline void Process() {
    uint64_t shape[kMaxRank];
    TensorDesc<uint8_t> input;
    input.SetShapeAddr(shape);
    uint64_t yColumn = 0;
    for (uint32_t index = 0; index < list_.GetSize(); ++index) {
      list_.GetDesc(input, index);
      const uint64_t rowBytes = input.GetShape(tiling_.dim) * tiling_.sliceBytes;
      if (rowBytes == 0) continue;
      x_.SetGlobalBuffer(list_.GetDataPtr<__gm__ uint8_t>(index));
      CopyInput(rowBytes, yColumn);
      yColumn += rowBytes;
    }
  }

 private:
  static constexpr int kBuffers = 2;
  static constexpr int kMaxRank = 8;
  static constexpr uint64_t kBlockBytes = 32;
  static constexpr uint64_t kMaxRowsPerCopy = 4095;

  __aicore__ static inline uint64_t Least(uint64_t a, uint64_t b) { return a < b ? a : b; }

  __aicore__ inline void CopyInput(uint64_t rowBytes, uint64_t yColumn) {
    // In the unified buffer, each row is padded to whole blocks.
    const uint64_t tileWidth = Least((rowBytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes, tiling_.tileBytes);
    const uint64_t tileRows = Least(tiling_.tileBytes / tileWidth, kMaxRowsPerCopy);
    for (uint64_t row = 0; row < tiling_.rows; row += tileRows) {
      for (uint64_t column = 0; column < rowBytes; column += tileWidth) {
        if (tilesDealt_++ % GetBlockNum() != GetBlockIdx()) continue;
        const uint16_t rows = Least(tileRows, tiling_.rows - row);
        const uint32_t width = Least(tileWidth, rowBytes - column);
        CopyIn(row * rowBytes + column, rows, width);
        CopyOut(row * tiling_.yRowBytes + yColumn + column, rows, width);
      }
    }
  }

  __aicore__ inline void CopyIn(uint64_t start, uint16_t rows, uint32_t width) {
    LocalTensor<uint8_t> tile = queue_.AllocTensor<uint8_t>();
    DataCopyPad(tile, x_[start], DataCopyExtParams{rows, width, 0, 0, 0}, DataCopyPadExtParams<uint8_t>{});
    queue_.EnQue(tile);
  }

  __aicore__ inline void CopyOut(uint64_t start, uint16_t rows, uint32_t width) {
    LocalTensor<uint8_t> tile = queue_.DeQue<uint8_t>();
    const uint32_t gap = tiling_.yRowBytes - width;  // From the end of one row to the start of the next.
    DataCopyPad(y_[start], tile, DataCopyExtParams{rows, width, 0, gap, 0});
    queue_.FreeTensor(tile);
  }

  const CatTilingData& tiling_;
  ListTensorDesc list_;
  GlobalTensor<uint8_t> x_;
  GlobalTensor<uint8_t> y_;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, kBuffers> queue_;  // From the copy in straight to the copy out.
  int64_t tilesDealt_ = 0;
};

extern "C" __global__ __aicore__ void cat(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  GET_TILING_DATA(tilingData, tiling);
  TPipe pipe;
  CatKernel(x, y, tilingData, pipe).Process();
}
