// Calls of the scalar unit: conversions, bit counts, rounding to a multiple, and atomics.
#pragma once

#include "ttk/types.h"

namespace ttk::emulator {

template <typename To, typename From>
To cast_value(From value, RoundMode mode) {
  return from_bits<To>(cast_scalar(kDtype<To>, kDtype<From>, to_bits(value), mode));
}

template <typename T>
T update(const char* api, Op op, T* address, T value, T expected = {}) {
  return from_bits<T>(atomic_update(api, op, kDtype<T>, address, to_bits(value), to_bits(expected)));
}

}  // namespace ttk::emulator

// Returns the value that it found.
#define TTK_ATOMIC(Name, op)                                                    \
  template <typename T>                                                         \
  T Name(T* address, ttk::emulator::Converted<T> value) {                       \
    return ttk::emulator::update(#Name, ttk::emulator::Op::op, address, value); \
  }
#define TTK_COMPARE_AND_SWAP(Name)                                                                    \
  template <typename T>                                                                               \
  T Name(T* address, ttk::emulator::Converted<T> expected, ttk::emulator::Converted<T> value) {       \
    return ttk::emulator::update(#Name, ttk::emulator::Op::CompareAndSwap, address, value, expected); \
  }

namespace AscendC {

TTK_ATOMIC(AtomicAdd, Add)
TTK_ATOMIC(AtomicMax, Max)
TTK_ATOMIC(AtomicMin, Min)
TTK_ATOMIC(AtomicExch, Copy)
TTK_COMPARE_AND_SWAP(AtomicCas)

template <typename T>
void WriteGmByPassDCache(T* address, T value) {
  *address = value;
}
template <typename T>
T ReadGmByPassDCache(T* address) {
  return *static_cast<volatile T*>(address);
}

template <typename From, typename To, RoundMode mode>
To ScalarCast(From value) {
  return emu::cast_value<To>(value, mode);
}
template <typename From, typename To, RoundMode mode>
To Cast(From value) {
  return emu::cast_value<To>(value, mode);
}
template <typename T>
constexpr float ToFloat(const T& value) {
  return value;
}
inline bfloat16_t ToBfloat16(float value) { return value; }
inline bfloat16_t Cast(float value) { return value; }
inline float Cast(bfloat16_t value) { return value; }
template <typename T>
uint64_t GetScalarBitcodeValue(T value) {
  return emu::to_bits(value);
}
template <typename T, typename Bits>
Bits GetScalarBitcodeValue(T value) {
  return emu::from_bits<Bits>(emu::to_bits(value));
}

template <int bit>
int64_t GetBitCount(uint64_t value) {
  return __builtin_popcountll(bit ? value : ~value);
}
template <int bit>
int64_t GetSFFValue(uint64_t value) {
  return __builtin_ffsll(bit ? value : ~value) - 1;
}
inline int64_t CountLeadingZero(uint64_t value) { return value ? __builtin_clzll(value) : 64; }
inline int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}
template <int bit>
int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<bit>(value);
}
template <int bit>
int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<bit>(value);
}
inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

constexpr uint32_t DivCeil(uint32_t value, uint32_t divisor) { return divisor ? (value + divisor - 1) / divisor : 0; }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return DivCeil(value, unit) * unit; }
constexpr uint32_t ConstCeil(uint32_t value, uint32_t divisor) { return DivCeil(value, divisor); }
constexpr uint32_t Ceil(uint32_t value, uint32_t divisor) { return DivCeil(value, divisor); }
constexpr int32_t CeilDivision(int32_t value, int32_t divisor) { return divisor ? (value + divisor - 1) / divisor : 0; }

// n / divisor is then (high half of n * magic, plus n) >> shift.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
  shift = 64 - CountLeadingZero(divisor - 1);
  magic = (((__uint128_t{1} << shift) - divisor) << sizeof(T) * 8) / divisor + 1;
}

}  // namespace AscendC

// The instructions behind two of these, which kernels also call by name.
inline int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t bcnt1(uint64_t value) { return AscendC::GetBitCount<1>(value); }
