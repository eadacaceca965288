// The tests find lines by the comments at their ends.
#include "../shared/tensors.h"

template <typename T>
__aicore__ inline void NegateOne(GM_ADDR x, GM_ADDR y, int64_t at) {
  if constexpr (sizeof(T) == 2) {
    Global<T>(y).SetValue(at, ~Global<T>(x).GetValue(at) + 1);  // integers
  } else {
    Global<T>(y).SetValue(at, -Global<T>(x).GetValue(at));
  }
}

extern "C" __global__ __aicore__ void negate(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(int64_t, length, tiling);
  if (length < 0) {
    AscendC::Trap();  // never
  }
  if (length == 1) {
    NegateOne<DTYPE_X>(x, y, 0);  // single
  } else if (TILING_KEY_IS(1)) {
    for (int64_t at = 0; at < length; ++at) NegateOne<DTYPE_X>(x, y, at);
  } else if (TILING_KEY_IS(2)) {
    for (int64_t at = length; at > 0; --at) NegateOne<DTYPE_X>(x, y, at - 1);  // key 2
  }
}
