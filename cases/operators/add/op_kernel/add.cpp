// Each core copies a tile of both inputs in, adds them, and copies the sum out, for each of its tiles.

#include "add_tiling_data.h"
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
class AddKernel {
 public:
  __aicore__ inline AddKernel(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, const AddTilingData& tiling, TPipe& pipe)
      : tiling_(tiling) {
    x1_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x1));
    x2_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x2));
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    pipe.InitBuffer(x1Queue_, kBuffers, tiling.tileLength * sizeof(T));
    pipe.InitBuffer(x2Queue_, kBuffers, tiling.tileLength * sizeof(T));
    pipe.InitBuffer(yQueue_, kBuffers, tiling.tileLength * sizeof(T));
    if constexpr (kAddsAsFloat) pipe.InitBuffer(floats_, 2 * tiling.tileLength * sizeof(float));
  }

  __aicore__ inline void Process() {
    const int64_t rowLength = tiling_.shape[tiling_.rank - 1];
    const int64_t first = GetBlockIdx() * tiling_.tilesPerCore;
    for (int64_t tile = first; tile < first + tiling_.tilesPerCore && tile < tiling_.tileCount; ++tile) {
      const int64_t row = tile / tiling_.tilesPerRow;
      const int64_t column = tile % tiling_.tilesPerRow * tiling_.tileLength;
      const int32_t count = rowLength - column < tiling_.tileLength ? rowLength - column : tiling_.tileLength;
      CopyIn(x1Queue_, x1_, tiling_.x1Strides, row, column, count);
      CopyIn(x2Queue_, x2_, tiling_.x2Strides, row, column, count);
      Compute(count);
      CopyOut(row * rowLength + column, count);
    }
  }

 private:
  static constexpr int kBuffers = 2;
  static constexpr bool kAddsAsFloat = IsSameType<T, bfloat16_t>::value;  // Ascend 910B cannot add bfloat16.

  using InputQueue = TQue<TPosition::VECIN, kBuffers>;

  __aicore__ inline void CopyIn(InputQueue& queue, const GlobalTensor<T>& input, const int64_t* strides, int64_t row,
                                int64_t column, int32_t count) {
    int64_t rowStart = 0;
    for (int64_t axis = tiling_.rank - 2; axis >= 0; --axis) {
      rowStart += row % tiling_.shape[axis] * strides[axis];
      row /= tiling_.shape[axis];
    }
    LocalTensor<T> local = queue.template AllocTensor<T>();
    if (strides[tiling_.rank - 1] == 0) {
      Duplicate(local, input.GetValue(rowStart), count);
    } else {
      DataCopyPad(local, input[rowStart + column], Extent(count), DataCopyPadExtParams<T>{false, 0, 0, T()});
    }
    queue.EnQue(local);
  }

  __aicore__ inline void Compute(int32_t count) {
    LocalTensor<T> x1 = x1Queue_.template DeQue<T>();
    LocalTensor<T> x2 = x2Queue_.template DeQue<T>();
    LocalTensor<T> y = yQueue_.template AllocTensor<T>();
    if constexpr (kAddsAsFloat) {
      LocalTensor<float> wide1 = floats_.template Get<float>();
      LocalTensor<float> wide2 = wide1[tiling_.tileLength];
      Cast(wide1, x1, RoundMode::CAST_NONE, count);
      Cast(wide2, x2, RoundMode::CAST_NONE, count);
      Add(wide1, wide1, wide2, count);
      Cast(y, wide1, RoundMode::CAST_RINT, count);
    } else {
      Add(y, x1, x2, count);
    }
    yQueue_.EnQue(y);
    x1Queue_.FreeTensor(x1);
    x2Queue_.FreeTensor(x2);
  }

  __aicore__ inline void CopyOut(int64_t start, int32_t count) {
    LocalTensor<T> y = yQueue_.template DeQue<T>();
    DataCopyPad(y_[start], y, Extent(count));
    yQueue_.FreeTensor(y);
  }

  // DataCopyPad counts bytes. DataCopy would drop the end of a tile that is not a multiple of 32 bytes.
  __aicore__ static inline DataCopyExtParams Extent(int32_t count) {
    return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
  }

  const AddTilingData& tiling_;
  GlobalTensor<T> x1_;
  GlobalTensor<T> x2_;
  GlobalTensor<T> y_;
  InputQueue x1Queue_;
  InputQueue x2Queue_;
  TQue<TPosition::VECOUT, kBuffers> yQueue_;
  TBuf<TPosition::VECCALC> floats_;
};

// The build defines DTYPE_X1 and compiles this once for each dtype in the OpDef.
extern "C" __global__ __aicore__ void add(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(AddTilingData);
  GET_TILING_DATA(tilingData, tiling);
  TPipe pipe;
  AddKernel<DTYPE_X1>(x1, x2, y, tilingData, pipe).Process();
}
