// SIMT's conversions, which name their rounding mode, and its reinterpretations.
#pragma once

#include "ttk/limits.h"
#include "ttk/scalar.h"

namespace ttk::emulator {

// NaN becomes 0, and an infinity the largest number.
template <typename T>
T saturated(T value) {
  const float most = Limits<T>::max();
  return std::isnan(float(value)) ? 0 : fminf(fmaxf(value, -most), most);
}

}  // namespace ttk::emulator

#define TTK_ROUNDED(name, To, From, mode) \
  inline To name(From value) { return ttk::emulator::cast_value<To>(value, AscendC::RoundMode::mode); }
#define TTK_ALSO_SATURATED(name, To, From, mode) \
  TTK_ROUNDED(name, To, From, mode)              \
  inline To name##_sat(From value) { return ttk::emulator::saturated(name(value)); }
#define TTK_CONVERSIONS(name, To, From, how)                                               \
  TTK_##how(name##_rn, To, From, CAST_RINT) TTK_##how(name##_rz, To, From, CAST_TRUNC)     \
      TTK_##how(name##_rd, To, From, CAST_FLOOR) TTK_##how(name##_ru, To, From, CAST_CEIL) \
          TTK_##how(name##_rna, To, From, CAST_ROUND)
#define TTK_INTEGER_CONVERSIONS(name, T, how)            \
  TTK_CONVERSIONS(__##name##2int, int32_t, T, ROUNDED)   \
  TTK_CONVERSIONS(__##name##2uint, uint32_t, T, ROUNDED) \
  TTK_CONVERSIONS(__##name##2ll, int64_t, T, ROUNDED)    \
  TTK_CONVERSIONS(__##name##2ull, uint64_t, T, ROUNDED)  \
  TTK_CONVERSIONS(__int2##name, T, int32_t, how)         \
  TTK_CONVERSIONS(__uint2##name, T, uint32_t, how)       \
  TTK_CONVERSIONS(__ll2##name, T, int64_t, ROUNDED)      \
  TTK_CONVERSIONS(__ull2##name, T, uint64_t, ROUNDED)
TTK_INTEGER_CONVERSIONS(float, float, ROUNDED)
TTK_INTEGER_CONVERSIONS(half, half, ALSO_SATURATED)
TTK_INTEGER_CONVERSIONS(bfloat16, bfloat16_t, ROUNDED)
TTK_CONVERSIONS(__float2half, half, float, ALSO_SATURATED)
TTK_CONVERSIONS(__float2bfloat16, bfloat16_t, float, ALSO_SATURATED)
TTK_CONVERSIONS(__bfloat162half, half, bfloat16_t, ALSO_SATURATED)
TTK_CONVERSIONS(__half2bfloat16, bfloat16_t, half, ROUNDED)
TTK_ALSO_SATURATED(__float2half_ro, half, float, CAST_ODD)
#undef TTK_INTEGER_CONVERSIONS
#undef TTK_CONVERSIONS
#undef TTK_ALSO_SATURATED
#undef TTK_ROUNDED

// What libm's give for NaN and for huge values depends on the processor.
#define lrintf __float2ll_rn
#define llrintf __float2ll_rn
#define lroundf __float2ll_rna
#define llroundf __float2ll_rna

// A conversion of a float to its own type rounds it to a whole number.
#define TTK_WHOLE_NUMBERS(name, T)                      \
  inline T name##_rn(T value) { return rintf(value); }  \
  inline T name##_rz(T value) { return truncf(value); } \
  inline T name##_rd(T value) { return floorf(value); } \
  inline T name##_ru(T value) { return ceilf(value); }  \
  inline T name##_rna(T value) { return roundf(value); }
TTK_WHOLE_NUMBERS(__float2float, float)
TTK_WHOLE_NUMBERS(__half2half, half)
TTK_WHOLE_NUMBERS(__bfloat162bfloat16, bfloat16_t)
#undef TTK_WHOLE_NUMBERS

#define TTK_REINTERPRETATION(name, To, From) \
  inline To name(From value) { return __builtin_bit_cast(To, value); }
TTK_REINTERPRETATION(__float_as_int, int32_t, float)
TTK_REINTERPRETATION(__float_as_uint, uint32_t, float)
TTK_REINTERPRETATION(__int_as_float, float, int32_t)
TTK_REINTERPRETATION(__uint_as_float, float, uint32_t)
TTK_REINTERPRETATION(__ushort_as_half, half, uint16_t)
TTK_REINTERPRETATION(__ushort_as_bfloat16, bfloat16_t, uint16_t)
#undef TTK_REINTERPRETATION

// The older spelling.
namespace AscendC::Simt {

enum class SatMode { NO_SAT, SAT };
template <typename To, typename From, RoundMode mode, SatMode saturation = SatMode::NO_SAT>
To Cast(From value) {
  const To result = emu::cast_value<To>(value, mode);
  if constexpr (saturation == SatMode::SAT && !std::is_integral_v<To>) return emu::saturated(result);
  return result;
}

}  // namespace AscendC::Simt
