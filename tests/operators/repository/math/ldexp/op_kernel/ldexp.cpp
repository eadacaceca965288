#include "../inc/global.h"
#include "../powers/scaled.h"

#if ORIG_DTYPE_X != DT_FLOAT && ORIG_DTYPE_X != DT_FLOAT16
#error "x is a float"
#endif

#ifndef OFFSET
#define OFFSET 0
#endif

extern "C" __global__ __aicore__ void ldexp(GM_ADDR x, GM_ADDR exponent, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace,
                                            GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  auto factor = Global<float>(workspace);
  if (TILING_KEY_IS(1)) {
    factor.SetValue(0, data.factors.values[1]);
  } else if (TILING_KEY_IS(2)) {
    factor.SetValue(0, data.factors.values[2]);
  }
  for (int64_t i = 0; i < data.count; ++i) {
    const float scaled = Scaled(static_cast<float>(Global<DTYPE_X>(x).GetValue(i)), factor.GetValue(0));
    const float added = data.hasBias ? static_cast<float>(Global<DTYPE_BIAS>(bias).GetValue(i)) : 0;
    Global<DTYPE_Y>(y).SetValue(i, static_cast<DTYPE_Y>(scaled + added + OFFSET));
  }
}
