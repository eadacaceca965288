// Integer helpers for tiling code.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Ops::Base {

// The divisions give the dividend back when the divisor is 0.
template <class T>
std::enable_if_t<std::is_integral_v<T>, T> FloorDiv(T value, T divisor) {
  return divisor == 0 ? value : value / divisor;
}

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> CeilDiv(T value, T divisor) {
  if (divisor == 0) return value;
  const bool rounds_up = value % divisor != 0 && (value > 0) == (divisor > 0);
  return value / divisor + rounds_up;
}

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

template <class T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b) {
  return a == b || std::fabs(a - b) <= std::numeric_limits<T>::epsilon();
}

// The greatest power of two that is at most `value`; 1 for 0.
inline uint64_t LastPow2(uint64_t value) { return uint64_t{1} << (63 - __builtin_clzll(value | 1)); }

}  // namespace Ops::Base
