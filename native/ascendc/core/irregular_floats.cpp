#include "irregular_floats.h"

#include <cmath>

namespace ttk::emulator {
namespace {

constexpr uint8_t kHifloatNan = 0x80, kHifloatInfinity = 0x6F, kExponentNan = 0xFF;

// A prefix gives the width of the exponent, which is a sign and a magnitude without its leading 1.
float hifloat_magnitude(int code) {
  if (code < 8) return code ? std::ldexp(1.0F, code - 23) : 0;
  const int width = code >= 32 ? 1 + code / 32 : code / 16, fraction_bits = std::min(3, 5 - width);
  const int field = code >> fraction_bits & ((1 << width) - 1), leading = 1 << width >> 1;
  const int exponent = field & leading ? -field : field | leading;
  return std::ldexp((1 << fraction_bits) + code % (1 << fraction_bits), exponent - fraction_bits);
}

float magnitude_of(int code, Dtype dtype) {
  if (dtype == Dtype::hifloat8) return hifloat_magnitude(code);
  if (dtype == Dtype::float4_e1m2) return code / 4.0F;
  return code < 2 ? code / 2.0F : std::ldexp(2 + code % 2, code / 2 - 2);
}

// Each magnitude with its code, in rising order. The infinity of hifloat8 takes the place of one more step.
using Ladder = std::vector<std::pair<float, uint8_t>>;

Ladder make_ladder(Dtype dtype) {
  Ladder ladder;
  for (int code = 0; code < 1 << (bits_of(dtype) - 1); ++code) ladder.emplace_back(magnitude_of(code, dtype), code);
  std::sort(ladder.begin(), ladder.end());
  return ladder;
}

const Ladder& ladder_of(Dtype dtype) {
  static const Ladder kLadders[] = {make_ladder(Dtype::hifloat8), make_ladder(Dtype::float4_e2m1),
                                    make_ladder(Dtype::float4_e1m2)};
  return kLadders[int(dtype) - int(Dtype::hifloat8)];
}

// `rest` is how far the value lies toward the next step, from 0 to 1.
bool hifloat_rounds_up(float magnitude, float rest, uint64_t source_bits, const Conversion& conversion) {
  const bool is_by_threshold =
      conversion.mode == RoundMode::CAST_HYBRID && magnitude >= 0x1p-23F && (magnitude < 0x1p-3F || magnitude >= 16);
  if (!is_by_threshold) return rest >= 0.5F;
  return conversion.from == Dtype::float16 ? rest * 4 >= source_bits % 2 * 2 + 1
                                           : rest * 0x4000 >= source_bits % 0x4000;
}

bool rounds_up(bool negative, float rest, uint8_t code, RoundMode mode) {
  switch (mode) {
    case RoundMode::CAST_FLOOR:
      return rest > 0 && negative;
    case RoundMode::CAST_CEIL:
      return rest > 0 && !negative;
    case RoundMode::CAST_ROUND:
      return rest >= 0.5F;
    case RoundMode::CAST_TRUNC:
      return false;
    default:
      return rest > 0.5F || (rest == 0.5F && code % 2);
  }
}

uint8_t exponent_of(float value) {
  if (std::isnan(value)) return kExponentNan;
  return std::clamp(std::ilogb(value), -127, 127) + 127;
}

}  // namespace

float decode_irregular(uint8_t bits, Dtype dtype) {
  if (dtype == Dtype::float8_e8m0) return bits == kExponentNan ? NAN : std::ldexp(1.0F, bits - 127);
  if (dtype == Dtype::hifloat8 && bits == kHifloatNan) return NAN;
  const int sign = 1 << (bits_of(dtype) - 1), code = bits & (sign - 1);
  const float magnitude = code == kHifloatInfinity ? INFINITY : magnitude_of(code, dtype);
  return bits & sign ? -magnitude : magnitude;
}

uint8_t encode_irregular(float value, uint64_t source_bits, const Conversion& conversion) {
  if (conversion.to == Dtype::float8_e8m0) return exponent_of(value);
  const bool is_hifloat = conversion.to == Dtype::hifloat8, negative = std::signbit(value);
  if (std::isnan(value)) return is_hifloat && !conversion.saturate_floats ? kHifloatNan : 0;
  const Ladder& ladder = ladder_of(conversion.to);
  const float magnitude = std::fabs(value);
  const auto last = ladder.end() - 1 - (is_hifloat && conversion.saturate_floats);
  auto step = std::upper_bound(ladder.begin(), last + 1, std::pair(magnitude, uint8_t{0xFF})) - 1;
  if (step != last) {
    const float rest = (magnitude - step->first) / (step[1].first - step->first);
    step += is_hifloat ? hifloat_rounds_up(magnitude, rest, source_bits, conversion)
                       : rounds_up(negative, rest, step->second, conversion.mode);
  }
  // The bits of a negative zero are the NaN of hifloat8.
  return step->second | (negative && (step->second || !is_hifloat)) << (bits_of(conversion.to) - 1);
}

}  // namespace ttk::emulator
