// The helpers that operators take from CANN's op_kernel/math_util.h and op_kernel/platform_util.h.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

template <typename T>
constexpr T FloorDiv(T value, T divisor) {
  return value / divisor;
}
template <typename T>
constexpr T CeilDiv(T value, T divisor) {
  return value / divisor + (value % divisor > 0);
}
template <typename T>
constexpr T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}
template <typename T>
constexpr T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

constexpr uint32_t GetUbBlockSize() { return AscendC::ONE_BLK_SIZE; }
constexpr uint32_t GetVRegSize() { return AscendC::VECTOR_REG_WIDTH; }

}  // namespace Ops::Base
