// Another operator's file, whose lines are not for negate's suite to reach.
#pragma once

#include "kernel_operator.h"

template <typename T>
__aicore__ inline AscendC::GlobalTensor<T> Global(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  if (!address) {
    return tensor;
  }
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}
