// Each vector core hands its share of c to the Matmul object, which runs it on the cube core of the same block.

#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

template <typename T, bool kTransposed = false>
using InGm = MatmulType<TPosition::GM, CubeFormat::ND, T, kTransposed>;

template <typename T>
__aicore__ inline GlobalTensor<T> From(GM_ADDR data, int64_t offset) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(data));
  return tensor[offset];
}

template <typename T, bool kTransposeB>
__aicore__ inline void Multiply(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c, const TCubeTiling& tiling) {
  TPipe pipe;
  Matmul<InGm<T>, InGm<T, kTransposeB>, InGm<T>, InGm<float>> matmul;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), matmul, &tiling);
  if (GetBlockIdx() >= tiling.usedCoreNum) return;

  const int64_t down = (tiling.M + tiling.singleCoreM - 1) / tiling.singleCoreM;
  const int64_t row = GetBlockIdx() % down * tiling.singleCoreM, column = GetBlockIdx() / down * tiling.singleCoreN;
  matmul.SetTail(min(tiling.singleCoreM, tiling.M - row), min(tiling.singleCoreN, tiling.N - column));
  matmul.SetTensorA(From<T>(a, row * tiling.Ka));
  matmul.SetTensorB(From<T>(b, kTransposeB ? column * tiling.Kb : column), kTransposeB);
  if (tiling.isBias) matmul.SetBias(From<float>(bias, column));
  matmul.IterateAll(From<T>(c, row * tiling.N + column));
  matmul.End();
}

extern "C" __global__ __aicore__ void matmul_object(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c, GM_ADDR workspace,
                                                    GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  GET_TILING_DATA(tilingData, tiling);
  if (TILING_KEY_IS(0)) {
    Multiply<DTYPE_A, false>(a, b, bias, c, tilingData.cube);
  } else if (TILING_KEY_IS(1)) {
    Multiply<DTYPE_A, true>(a, b, bias, c, tilingData.cube);
  }
}
