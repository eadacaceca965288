// Each core takes one stretch of x, and casts it a tile at a time: in one step, or in two through the dtype Via.

#include "cast_tiling_data.h"
#include "cast_tiling_key.h"
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
constexpr bool kIsInteger = IsSameType<T, int8_t>::value || IsSameType<T, int32_t>::value;

// `Y` is the final dtype. On the way to an integer every step truncates, or 2.9999 would become 3.
template <typename Y, typename Target, typename Source>
__aicore__ inline void CastStep(const LocalTensor<Target>& target, const LocalTensor<Source>& source, int32_t count) {
  constexpr bool kWidens = sizeof(Target) > sizeof(Source);
  constexpr RoundMode kRounding = kIsInteger<Y> ? RoundMode::CAST_TRUNC : RoundMode::CAST_RINT;
  Cast(target, source, kWidens ? RoundMode::CAST_NONE : kRounding, count);
}

template <typename X, typename Y, typename Via>
class CastKernel {
 public:
  __aicore__ inline CastKernel(GM_ADDR x, GM_ADDR y, const CastTilingData& tiling, TPipe& pipe) : tiling_(tiling) {
    x_.SetGlobalBuffer(reinterpret_cast<__gm__ X*>(x));
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ Y*>(y));
    pipe.InitBuffer(xQueue_, kBuffers, tiling.tileLength * sizeof(X));
    pipe.InitBuffer(yQueue_, kBuffers, tiling.tileLength * sizeof(Y));
    if constexpr (kTwoSteps) pipe.InitBuffer(via_, tiling.tileLength * sizeof(Via));
  }

  __aicore__ inline void Process() {
    const int64_t first = GetBlockIdx() * tiling_.lengthPerCore;
    const int64_t end = Least(first + tiling_.lengthPerCore, tiling_.length);
    for (int64_t start = first; start < end; start += tiling_.tileLength) {
      const int32_t count = Least(tiling_.tileLength, end - start);
      CopyIn(start, count);
      Compute(count);
      CopyOut(start, count);
    }
  }

 private:
  static constexpr int kBuffers = 2;
  static constexpr bool kTwoSteps = !IsSameType<Via, void>::value;

  __aicore__ static inline int64_t Least(int64_t a, int64_t b) { return a < b ? a : b; }

  __aicore__ inline void CopyIn(int64_t start, int32_t count) {
    LocalTensor<X> x = xQueue_.template AllocTensor<X>();
    const uint32_t bytes = count * sizeof(X);
    DataCopyPad(x, x_[start], DataCopyExtParams{1, bytes, 0, 0, 0}, DataCopyPadExtParams<X>{});
    xQueue_.EnQue(x);
  }

  __aicore__ inline void Compute(int32_t count) {
    LocalTensor<X> x = xQueue_.template DeQue<X>();
    LocalTensor<Y> y = yQueue_.template AllocTensor<Y>();
    if constexpr (kTwoSteps) {
      LocalTensor<Via> via = via_.template Get<Via>();
      CastStep<Y>(via, x, count);
      CastStep<Y>(y, via, count);
    } else {
      CastStep<Y>(y, x, count);
    }
    yQueue_.EnQue(y);
    xQueue_.FreeTensor(x);
  }

  __aicore__ inline void CopyOut(int64_t start, int32_t count) {
    LocalTensor<Y> y = yQueue_.template DeQue<Y>();
    const uint32_t bytes = count * sizeof(Y);
    DataCopyPad(y_[start], y, DataCopyExtParams{1, bytes, 0, 0, 0});
    yQueue_.FreeTensor(y);
  }

  const CastTilingData& tiling_;
  GlobalTensor<X> x_;
  GlobalTensor<Y> y_;
  TQue<TPosition::VECIN, kBuffers> xQueue_;
  TQue<TPosition::VECOUT, kBuffers> yQueue_;
  TBuf<TPosition::VECCALC> via_;
};

template <uint32_t route>
__global__ __aicore__ void cast(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(CastTilingData);
  GET_TILING_DATA(tilingData, tiling);
  TPipe pipe;
  if constexpr (route == CAST_VIA_HALF) {
    CastKernel<DTYPE_X, DTYPE_Y, half>(x, y, tilingData, pipe).Process();
  } else if constexpr (route == CAST_VIA_FLOAT) {
    CastKernel<DTYPE_X, DTYPE_Y, float>(x, y, tilingData, pipe).Process();
  } else {
    CastKernel<DTYPE_X, DTYPE_Y, void>(x, y, tilingData, pipe).Process();
  }
}
