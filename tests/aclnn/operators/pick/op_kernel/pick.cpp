#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "pick_tiling_data.h"

template <typename T = float>
__aicore__ inline AscendC::GlobalTensor<T> Global(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

extern "C" __global__ __aicore__ void pick(GM_ADDR total, GM_ADDR xs, GM_ADDR bounds, GM_ADDR scale, GM_ADDR bias,
                                           GM_ADDR shifts, GM_ADDR total_out, GM_ADDR picked, GM_ADDR shapes,
                                           GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(PickTilingData);
  GET_TILING_DATA(plan, tiling);
  AscendC::ListTensorDesc list(xs);
  Global(workspace).SetValue(0, bias ? Global(bias).GetValue(0) : 0);
  uint64_t count = 0;
  for (int64_t member = 0; member < plan.members; ++member) {
    for (int64_t i = 0; i < plan.length; ++i) {
      const float x = Global(list.GetDataPtr<uint8_t>(member)).GetValue(i);
      if (x < plan.low || x > plan.high) continue;
      Global(picked).SetValue(count++, Global(scale).GetValue(0) * x + Global(workspace).GetValue(0));
    }
  }
  Global(total_out).SetValue(0, Global(total).GetValue(0) + count + plan.mix + Global<int32_t>(shifts).GetValue(1));
  Global<uint64_t>(shapes).SetValue(0, 1);
  Global<uint64_t>(shapes).SetValue(1, count);
}
