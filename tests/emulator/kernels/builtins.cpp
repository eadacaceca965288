#include "harness.h"

CALCULATION(compared, float, uint8_t) {
  out = a < b;
  out[32] = a > b;
  out[64] = a <= b;
  out[96] = a >= b;
  out[128] = a == b;
  out[160] = a != b;
}

__simt_vf__ void Apply(float* y, const float* x) {
  const float value = x[threadIdx.x];
  const float results[] = {__expf(value), __logf(value), __floorf(value), __shfl(value, 1, 4)};
  for (int row = 0; row < 4; ++row) y[row * blockDim.x + threadIdx.x] = results[row];
}
KERNEL(in_threads) { asc_vf_call<Apply>(cce::dim3{count}, y.GetPhyAddr(), x.GetPhyAddr()); }

CALCULATION(control, int64_t) {
  set_ctrl(sbitset1(sbitset0(get_ctrl(), 60), n[0]));
  Sync<HardEvent::V_S>();
  out.SetValue(0, GetCtrlSpr<60, 60>());
  out.SetValue(1, GetCtrlSpr<59, 59>());
  out.SetValue(2, AscendCUtils::GetBitSize(sizeof(half)));
  out.SetValue(3, AscendCUtils::GetC0Count(sizeof(float)));
  Sync<HardEvent::S_MTE3>();
}
