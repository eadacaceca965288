// The small floats that do not follow the pattern of IEEE 754: hifloat8, the two of 4 bits, and the bare exponent.
#pragma once

#include "numbers.h"

namespace ttk::emulator {

inline bool is_irregular(Dtype dtype) { return dtype >= Dtype::float8_e8m0 && dtype <= Dtype::float4_e1m2; }

float decode_irregular(uint8_t bits, Dtype dtype);
// Hybrid rounding draws on `source_bits`, the value as it was before it became a float32.
uint8_t encode_irregular(float value, uint64_t source_bits, const Conversion& conversion);

}  // namespace ttk::emulator
