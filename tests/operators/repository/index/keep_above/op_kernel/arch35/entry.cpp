#include "../../inc/global.h"
#include "keep_above_tiling.h"

template <typename T, uint32_t kStep, bool kSeveral>
__global__ __aicore__ void keep_above(GM_ADDR xs, GM_ADDR total, GM_ADDR kept, GM_ADDR totalOut, GM_ADDR dropped,
                                      GM_ADDR shapes, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(Threshold);
  GET_TILING_DATA(data, tiling);
  AscendC::ListTensorDesc list(xs);
  int64_t count = 0;
  for (uint32_t member = 0; member < (kSeveral ? data.tensors : 1); ++member) {
    auto x = Global<T>(reinterpret_cast<GM_ADDR>(list.GetDataPtr<T>(member)));
    for (int64_t i = 0; i < data.extents[member].count; i += kStep) {
      if (x.GetValue(i) > data.threshold) {
        Global<T>(kept).SetValue(count++, x.GetValue(i));
      } else {
        Global<T>(dropped).SetValue(0, Global<T>(dropped).GetValue(0) + 1);
      }
    }
  }
  Global<int64_t>(totalOut).SetValue(0, Global<int64_t>(totalOut).GetValue(0) + count);
  Global<uint64_t>(shapes).SetValue(0, 1);
  Global<uint64_t>(shapes).SetValue(1, count);
}
