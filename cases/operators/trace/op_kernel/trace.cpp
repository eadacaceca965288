// A diagonal is too sparse for block copies, so SIMT threads read it straight from global memory.
// Each core sums a stretch of it into the workspace, and core 0 then sums those.

#include "kernel_operator.h"
#include "simt_api/asc_simt.h"
#include "trace_tiling_data.h"

using namespace AscendC;

// *result = values[0] + values[stride] + ..., over `count` values, added up in the dtype Sum.
template <typename Value, typename Sum, typename Result>
__simt_vf__ __launch_bounds__(kTraceThreads) inline void SumStrided(__gm__ Value* values, int64_t count, int64_t stride,
                                                                    __ubuf__ Sum* sums, __gm__ Result* result) {
  const uint32_t thread = threadIdx.x;
  Sum sum = 0;
  for (int64_t index = thread; index < count; index += kTraceThreads) sum += static_cast<Sum>(values[index * stride]);
  sums[thread] = sum;
  for (uint32_t active = kTraceThreads / 2; active > 0; active /= 2) {
    asc_syncthreads();
    if (thread < active) sums[thread] += sums[thread + active];
  }
  if (thread == 0) {
    *result = static_cast<Result>(sums[0]);
    asc_threadfence();
  }
}

// An element is `kParts` numbers, each summed by itself.
template <typename X, typename Sum, typename Y, int kParts = 1>
__aicore__ inline void SumDiagonal(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, const TraceTilingData& tiling) {
  constexpr int64_t kSlotLength = kTraceSlotBytes / sizeof(Sum);
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, kTraceThreads * sizeof(Sum));
  __ubuf__ Sum* sums = reinterpret_cast<__ubuf__ Sum*>(buffer.Get<Sum>().GetPhyAddr());
  __gm__ Sum* partials = reinterpret_cast<__gm__ Sum*>(GetUserWorkspace(workspace));

  const int64_t first = GetBlockIdx() * tiling.lengthPerCore;
  const int64_t count = tiling.length - first < tiling.lengthPerCore ? tiling.length - first : tiling.lengthPerCore;
  const int64_t stride = tiling.stride * kParts;
  __gm__ X* stretch = reinterpret_cast<__gm__ X*>(x) + first * stride;
  __gm__ Sum* slot = partials + GetBlockIdx() * kSlotLength;
  for (int part = 0; part < kParts; ++part) {
    asc_vf_call<SumStrided<X, Sum, Sum>>(dim3(kTraceThreads), stretch + part, count, stride, sums, slot + part);
  }

  SyncAll();
  if (GetBlockIdx() != 0) return;
  __gm__ Y* total = reinterpret_cast<__gm__ Y*>(y);
  for (int part = 0; part < kParts; ++part) {
    asc_vf_call<SumStrided<Sum, Sum, Y>>(dim3(kTraceThreads), partials + part, GetBlockNum(), kSlotLength, sums,
                                         total + part);
  }
}

extern "C" __global__ __aicore__ void trace(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);  // Vector cores that can wait for each other.
  REGISTER_TILING_DEFAULT(TraceTilingData);
  GET_TILING_DATA(tilingData, tiling);
#if ORIG_DTYPE_X == DT_COMPLEX64
  SumDiagonal<float, float, float, 2>(x, y, workspace, tilingData);
#elif ORIG_DTYPE_Y == DT_INT64
  SumDiagonal<DTYPE_X, int64_t, int64_t>(x, y, workspace, tilingData);
#else
  SumDiagonal<DTYPE_X, float, DTYPE_Y>(x, y, workspace, tilingData);
#endif
}
