// NumericLimits.
#pragma once

#include "ttk/elementwise.h"

namespace ttk::emulator {

template <typename T>
struct Limits : std::numeric_limits<T> {};

template <typename T, int kFractionBits>
struct ShortFloatLimits {
  static constexpr T of(int bits) { return __builtin_bit_cast(T, uint16_t(bits)); }
  static constexpr int kInfinity = 0x7FFF >> kFractionBits << kFractionBits;
  static constexpr T max() { return of(kInfinity - 1); }
  static constexpr T lowest() { return of(0x8000 | (kInfinity - 1)); }
  static constexpr T min() { return of(1 << kFractionBits); }
  static constexpr T denorm_min() { return of(1); }
  static constexpr T infinity() { return of(kInfinity); }
  static constexpr T quiet_NaN() { return of(kInfinity | 1 << (kFractionBits - 1)); }
  static constexpr T signaling_NaN() { return of(kInfinity | 1 << (kFractionBits - 2)); }
};
template <>
struct Limits<half> : ShortFloatLimits<half, 10> {};
template <>
struct Limits<bfloat16_t> : ShortFloatLimits<bfloat16_t, 7> {};

}  // namespace ttk::emulator

namespace AscendC {

template <typename T>
struct NumericLimits {
#define TTK_LIMIT(Name, value)                \
  static constexpr T Name() { return value; } \
  static void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }
  TTK_LIMIT(Max, emu::Limits<T>::max())
  TTK_LIMIT(Lowest, emu::Limits<T>::lowest())
  TTK_LIMIT(Min, emu::Limits<T>::min())
  TTK_LIMIT(DeNormMin, emu::Limits<T>::denorm_min())
  TTK_LIMIT(Infinity, emu::Limits<T>::infinity())
  TTK_LIMIT(NegativeInfinity, -emu::Limits<T>::infinity())
  TTK_LIMIT(QuietNaN, emu::Limits<T>::quiet_NaN())
  TTK_LIMIT(SignalingNaN, emu::Limits<T>::signaling_NaN())
#undef TTK_LIMIT
};

}  // namespace AscendC
