// The cube cores take turns at the blocks of c. For each, slices of a and b go from GM through L1 to L0, double
// buffered, and their products add up in L0C. Copy changes the layout on the way, and Slice stops at a tensor's edge.

#include "kernel_operator.h"
#include "matmul_tensor_tiling_data.h"
#include "tensor_api/tensor.h"

using namespace AscendC::Te;
using AscendC::Mutex;

// A mutex for each buffer: two in L1, two in L0A and L0B, and one in L0C.
constexpr uint8_t kL1 = 0, kL0 = 2, kSums = 4;

template <typename Factor, typename Sum, typename Result>
__aicore__ inline void Multiply(__gm__ Factor* aData, __gm__ Factor* bData, __gm__ Result* cData,
                                const MatmulTensorTilingData& tiling) {
  const auto a = MakeTensor(MakeMemPtr(aData), MakeFrameLayout<NDExtLayoutPtn>(tiling.m, tiling.k));
  const auto b = MakeTensor(MakeMemPtr(bData), MakeFrameLayout<NDExtLayoutPtn>(tiling.k, tiling.n));
  const auto c = MakeTensor(MakeMemPtr(cData), MakeFrameLayout<NDExtLayoutPtn>(tiling.m, tiling.n));

  constexpr int64_t kSizeA = kBlockM * kBlockK, kSizeB = kBlockK * kBlockN;
  __cbuf__ Factor aInL1[2 * kSizeA];
  __cbuf__ Factor bInL1[2 * kSizeB];
  __ca__ Factor aInL0[2 * kSizeA];
  __cb__ Factor bInL0[2 * kSizeB];
  __cc__ Sum sumsInL0[kBlockM * kBlockN];

  const int64_t across = (tiling.n + kBlockN - 1) / kBlockN, blocks = (tiling.m + kBlockM - 1) / kBlockM * across;
  uint8_t side = 0;
  for (int64_t block = AscendC::GetBlockIdx(); block < blocks; block += AscendC::GetBlockNum()) {
    const int64_t row = block / across * kBlockM, column = block % across * kBlockN;
    const uint16_t m = min(kBlockM, tiling.m - row), n = min(kBlockN, tiling.n - column);
    const auto sums = MakeTensor(MakeMemPtr(sumsInL0), MakeFrameLayout<NZLayoutPtn>(m, n));

    Mutex::Lock<PIPE_M>(kSums);
    for (int64_t depth = 0; depth < tiling.k; depth += kBlockK, side ^= 1) {
      const uint16_t k = min(kBlockK, tiling.k - depth);
      const auto aLayout = MakeFrameLayout<NZLayoutPtn, Factor>(m, k);
      const auto bLayout = MakeFrameLayout<ZNLayoutPtn, Factor>(k, n);
      const auto a1 = MakeTensor(MakeMemPtr(aInL1 + side * kSizeA), aLayout);
      const auto b1 = MakeTensor(MakeMemPtr(bInL1 + side * kSizeB), bLayout);
      const auto a0 = MakeTensor(MakeMemPtr(aInL0 + side * kSizeA), aLayout);
      const auto b0 = MakeTensor(MakeMemPtr(bInL0 + side * kSizeB), bLayout);

      Mutex::Lock<PIPE_MTE2>(kL1 + side);
      Copy(MakeCopy(CopyGM2L1{}), a1, a.Slice(MakeCoord(row, depth), MakeShape(kBlockM, kBlockK)));
      Copy(MakeCopy(CopyGM2L1{}), b1, b.Slice(MakeCoord(depth, column), MakeShape(kBlockK, kBlockN)));
      Mutex::Unlock<PIPE_MTE2>(kL1 + side);

      Mutex::Lock<PIPE_MTE1>(kL1 + side);
      Mutex::Lock<PIPE_MTE1>(kL0 + side);
      Copy(MakeCopy(CopyL12L0A{}), a0, a1);
      Copy(MakeCopy(CopyL12L0B{}), b0, b1);
      Mutex::Unlock<PIPE_MTE1>(kL0 + side);
      Mutex::Unlock<PIPE_MTE1>(kL1 + side);

      Mutex::Lock<PIPE_M>(kL0 + side);
      Mmad(MakeMmad(MmadOperation{}).with(MmadParams(m, n, k, 0, depth == 0)), sums, a0, b0);
      if (m / 16 * (n / 16) < 10) AscendC::PipeBarrier<PIPE_M>();  // The next Mmad could overtake so small a one.
      Mutex::Unlock<PIPE_M>(kL0 + side);
    }
    Mutex::Unlock<PIPE_M>(kSums);

    Mutex::Lock<PIPE_FIX>(kSums);
    Copy(MakeCopy(CopyL0C2GM{}), c.Slice(MakeCoord(row, column), MakeShape(kBlockM, kBlockN)), sums);
    Mutex::Unlock<PIPE_FIX>(kSums);
  }
}

extern "C" __global__ __aicore__ void matmul_tensor(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace,
                                                    GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  REGISTER_TILING_DEFAULT(MatmulTensorTilingData);
  GET_TILING_DATA(tilingData, tiling);
  using Sum = AscendC::Std::conditional_t<ORIG_DTYPE_A == DT_INT8, int32_t, float>;
  Multiply<DTYPE_A, Sum>(reinterpret_cast<__gm__ DTYPE_A*>(a), reinterpret_cast<__gm__ DTYPE_B*>(b),
                         reinterpret_cast<__gm__ DTYPE_C*>(c), tilingData);
}
