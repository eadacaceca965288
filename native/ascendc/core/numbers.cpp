#include "numbers.h"

#include <cmath>

#include "irregular_floats.h"

namespace ttk::emulator {
namespace {

struct Format {
  const char* name;
  int bits;
  int fraction_bits = 0;  // 0 unless it is a float with a sign, an exponent and a fraction
  bool has_infinity = true;

  int exponent_bits() const { return bits - 1 - fraction_bits; }
  int lowest_exponent() const { return 2 - (1 << (exponent_bits() - 1)) - fraction_bits; }
  uint64_t sign() const { return uint64_t{1} << (bits - 1); }
  uint64_t nan() const { return sign() - 1; }
  uint64_t overflow() const { return has_infinity ? nan() >> fraction_bits << fraction_bits : nan(); }
};

constexpr Format kFormats[kDtypeCount] = {{"int4", 4},           {"int8", 8},
                                          {"int16", 16},         {"int32", 32},
                                          {"int64", 64},         {"uint8", 8},
                                          {"uint16", 16},        {"uint32", 32},
                                          {"uint64", 64},        {"float16", 16, 10},
                                          {"bfloat16", 16, 7},   {"float32", 32, 23},
                                          {"float64", 64, 52},   {"float8_e4m3fn", 8, 3, false},
                                          {"float8_e5m2", 8, 2}, {"float8_e8m0", 8},
                                          {"hifloat8", 8},       {"float4_e2m1", 4},
                                          {"float4_e1m2", 4},    {"complex32", 32},
                                          {"complex64", 64}};

const Format& format_of(Dtype dtype) { return kFormats[int(dtype)]; }

template <typename To, typename From>
To bit_cast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

using emulator::transform;

template <typename To, typename From>
Data transform(const Data& data) {
  return transform<To, From>(data, [](From value) { return To(value); });
}

// These four have no branches, so that they vectorise. Scaling moves the exponent and handles subnormals at once.
uint32_t from_float16(uint16_t half) {
  const uint32_t magnitude = uint32_t(half & 0x7FFF) << 13;
  const uint32_t finite = bit_cast<uint32_t>(bit_cast<float>(magnitude) * 0x1p112F);
  return uint32_t(half & 0x8000) << 16 | finite | (magnitude >= 0x0F800000 ? 0x7F800000 : 0);
}

uint16_t to_float16(uint32_t single) {
  const uint32_t magnitude = single & 0x7FFFFFFF;
  const uint32_t subnormal = bit_cast<uint32_t>(bit_cast<float>(magnitude) + 0.5F) - 0x3F000000;
  const uint32_t normal = (magnitude - 0x38000000 + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  const uint32_t is_small = -uint32_t(magnitude < 0x38800000);
  const uint32_t finite = std::min<uint32_t>((subnormal & is_small) | (normal & ~is_small), 0x7C00);
  return (single >> 16 & 0x8000) | finite | (magnitude > 0x7F800000 ? 0x3FF : 0);
}

uint32_t from_bfloat16(uint16_t brain) { return uint32_t(brain) << 16; }

uint16_t to_bfloat16(uint32_t single) {
  return (single & 0x7FFFFFFF) > 0x7F800000 ? single >> 16 | 0x7FFF : (single + 0x7FFF + (single >> 16 & 1)) >> 16;
}

// Any value of any format, exactly.
struct Exact {
  enum { kFinite, kInfinite, kNan } kind;
  bool negative;
  uint64_t magnitude;
  int exponent;
};

Exact decode(uint64_t bits, Dtype dtype) {
  const Format& format = format_of(dtype);
  const bool negative = !is_unsigned(dtype) && (bits & format.sign());
  if (is_integer(dtype)) return {Exact::kFinite, negative, negative ? format.sign() * 2 - bits : bits, 0};
  bits &= ~format.sign();
  if (bits >= format.overflow())
    return {format.has_infinity && bits == format.overflow() ? Exact::kInfinite : Exact::kNan, negative, 0, 0};
  const int steps = std::max(int(bits >> format.fraction_bits) - 1, 0);
  return {Exact::kFinite, negative, bits - (uint64_t(steps) << format.fraction_bits), format.lowest_exponent() + steps};
}

// The magnitude in units of 2^exponent. It must fit.
uint64_t rounded(const Exact& value, int exponent, RoundMode mode) {
  const int shift = std::min(exponent - value.exponent, 100);
  if (shift <= 0) return value.magnitude ? value.magnitude << -shift : 0;
  const __uint128_t half = __uint128_t{1} << (shift - 1), rest = value.magnitude & (2 * half - 1);
  const uint64_t kept = __uint128_t{value.magnitude} >> shift;
  switch (mode) {
    case RoundMode::CAST_FLOOR:
      return kept + (rest && value.negative);
    case RoundMode::CAST_CEIL:
      return kept + (rest && !value.negative);
    case RoundMode::CAST_ROUND:
      return kept + (rest >= half);
    case RoundMode::CAST_TRUNC:
      return kept;
    case RoundMode::CAST_ODD:
      return kept | (rest != 0);
    default:
      return kept + (rest > half || (rest == half && kept % 2));
  }
}

int width_of(uint64_t magnitude) { return magnitude ? 64 - __builtin_clzll(magnitude) : 0; }

uint64_t encode_integer(const Exact& value, const Conversion& conversion) {
  if (value.kind == Exact::kNan) return 0;
  const uint64_t sign = format_of(conversion.to).sign();
  const uint64_t limit = is_unsigned(conversion.to) ? (value.negative ? 0 : sign * 2 - 1) : sign - !value.negative;
  const bool is_huge = value.kind == Exact::kInfinite || width_of(value.magnitude) + value.exponent > 64;
  uint64_t magnitude = is_huge ? limit : rounded(value, 0, conversion.mode);
  if (conversion.saturate_integers) magnitude = std::min(magnitude, limit);
  return value.negative ? -magnitude : magnitude;
}

uint64_t encode_float(const Exact& value, const Conversion& conversion) {
  const Format& format = format_of(conversion.to);
  const bool saturates = conversion.saturate_floats && format.bits <= 16;
  const uint64_t sign = value.negative ? format.sign() : 0;
  if (value.kind == Exact::kNan) return saturates && !conversion.keep_nan ? 0 : sign | format.nan();
  if (value.kind == Exact::kInfinite) return sign | (format.overflow() - saturates);
  if (value.magnitude == 0) return sign;
  const int exponent =
      std::max(value.exponent + width_of(value.magnitude) - 1 - format.fraction_bits, format.lowest_exponent());
  const uint64_t bits = (uint64_t(exponent - format.lowest_exponent()) << format.fraction_bits) +
                        rounded(value, exponent, conversion.mode);
  const RoundMode mode = conversion.mode, toward_zero = value.negative ? RoundMode::CAST_CEIL : RoundMode::CAST_FLOOR;
  const bool stays_finite =
      saturates || mode == toward_zero || mode == RoundMode::CAST_TRUNC || mode == RoundMode::CAST_ODD;
  return sign | std::min(bits, format.overflow() - stays_finite);
}

uint64_t convert_one(uint64_t bits, const Conversion& conversion);

// By way of float32, which holds every value of these formats and of those that are cast to them.
uint64_t convert_irregular(uint64_t bits, Conversion conversion) {
  const Dtype from = conversion.from;
  const uint32_t single = is_irregular(from)       ? bit_cast<uint32_t>(decode_irregular(bits, from))
                          : from == Dtype::float32 ? bits
                                                   : convert_one(bits, {Dtype::float32, from});
  if (is_irregular(conversion.to)) return encode_irregular(bit_cast<float>(single), bits, conversion);
  conversion.from = Dtype::float32;
  return conversion.to == Dtype::float32 ? single : convert_one(single, conversion);
}

uint64_t convert_one(uint64_t bits, const Conversion& conversion) {
  if (is_irregular(conversion.from) || is_irregular(conversion.to)) return convert_irregular(bits, conversion);
  Exact value = decode(bits, conversion.from);
  if (is_integer(conversion.to)) return encode_integer(value, conversion);
  // A cast from a float to itself rounds to a whole number.
  if (conversion.to == conversion.from && value.exponent < 0)
    value = {value.kind, value.negative, rounded(value, 0, conversion.mode), 0};
  return encode_float(value, conversion);
}

bool is_nearest(RoundMode mode) {
  return mode == RoundMode::CAST_NONE || mode == RoundMode::CAST_RINT || mode == RoundMode::UNKNOWN;
}

bool is_plain_integer(Dtype dtype) { return is_integer(dtype) && dtype != Dtype::int4 && dtype != Dtype::uint64; }

// From int64.
Data narrow_integers(const Data& wide, const Conversion& conversion) {
  const Dtype to = conversion.to;
  if (!conversion.saturate_integers || to == Dtype::int64) return narrow(wide, to);
  const int64_t half = format_of(to).sign(), lowest = is_unsigned(to) ? 0 : -half, highest = lowest + 2 * half - 1;
  return narrow(transform<int64_t, int64_t>(wide, [=](int64_t value) { return std::clamp(value, lowest, highest); }),
                to);
}

bool fit_in_int32(const Data& singles) {
  const float* values = singles.as<float>();
  int misfits = 0;
  for (size_t i = 0, count = singles.size() / sizeof(float); i < count; ++i)
    misfits |= !(std::fabs(values[i]) < 0x1p31F);
  return !misfits;
}

// From float32 that fit in an int32, to int64.
Data round_to_integers(const Data& singles, RoundMode mode) {
  // `moves` sees the value cut toward zero and the fraction that was cut off, and says whether to step away from zero.
  const auto rounded_by = [&](auto moves) {
    return transform<int64_t, float>(singles, [=](float value) {
      const int32_t whole = value;
      const float rest = value - float(whole);
      return whole + (rest < 0 ? -1 : 1) * int32_t(moves(whole, rest));
    });
  };
  switch (mode) {
    case RoundMode::CAST_FLOOR:
      return rounded_by([](int32_t, float rest) { return rest < 0; });
    case RoundMode::CAST_CEIL:
      return rounded_by([](int32_t, float rest) { return rest > 0; });
    case RoundMode::CAST_ROUND:
      return rounded_by([](int32_t, float rest) { return std::fabs(rest) >= 0.5F; });
    case RoundMode::CAST_TRUNC:
      return rounded_by([](int32_t, float) { return false; });
    case RoundMode::CAST_ODD:
      return rounded_by([](int32_t whole, float rest) { return (rest != 0) & ~whole & 1; });
    default:
      return rounded_by(
          [](int32_t whole, float rest) { return (std::fabs(rest) > 0.5F) | ((std::fabs(rest) == 0.5F) & whole); });
  }
}

Data convert_one_by_one(const Data& data, const Conversion& conversion) {
  const Dtype to = conversion.to, from = conversion.from;
  const size_t count = count_of(data, from), from_size = size_of(from), to_size = size_of(to);
  Data result((count * bits_of(to) + 7) / 8);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t bits =
        bits_of(from) == 4 ? data.bytes()[i / 2] >> i % 2 * 4 & 0xF : data.bits(i * from_size, from_size);
    const uint64_t converted = convert_one(bits, conversion);
    if (bits_of(to) == 4) {
      result.bytes()[i / 2] |= (converted & 0xF) << i % 2 * 4;
    } else {
      copy_element(result.bytes() + i * to_size, &converted, to_size);
    }
  }
  return result;
}

// The common casts are the processor's own, on many elements at a time.
Data convert_values(const Data& data, const Conversion& conversion) {
  const auto [to, from, mode, saturate_integers, saturate_floats, keep_nan] = conversion;
  const bool rounds_natively = is_nearest(mode) && (!saturate_floats || to == Dtype::float32);
  if (is_arithmetic_float(from) && is_arithmetic_float(to) && to != from) {
    if (to == Dtype::float32) return widen(data, from);
    if (rounds_natively) return from == Dtype::float32 ? narrow(data, to) : narrow(widen(data, from), to);
  } else if (is_arithmetic_float(from) && is_plain_integer(to)) {
    const Data singles = widen(data, from);
    if (fit_in_int32(singles)) return narrow_integers(round_to_integers(singles, mode), conversion);
  } else if (is_plain_integer(from) && is_plain_integer(to)) {
    return narrow_integers(widen(data, from), conversion);
  } else if (is_plain_integer(from) && is_arithmetic_float(to)) {
    // Up to 16 bits, the step through float32 is exact.
    if (bits_of(from) == 8 || (rounds_natively && (to == Dtype::float32 || bits_of(from) == 16)))
      return narrow(transform<float, int64_t>(widen(data, from)), to);
  }
  return convert_one_by_one(data, conversion);
}

}  // namespace

const char* name_of(Dtype dtype) { return format_of(dtype).name; }
size_t bits_of(Dtype dtype) { return format_of(dtype).bits; }
bool is_convertible(Dtype dtype) { return dtype < Dtype::complex32; }
Dtype unsigned_like(Dtype dtype) { return Dtype(int(Dtype::uint8) + __builtin_ctz(size_of(dtype))); }

Data widen(const Data& data, Dtype dtype) {
  switch (dtype) {
    case Dtype::float16:
      return transform<uint32_t, uint16_t>(data, [](uint16_t bits) { return from_float16(bits); });
    case Dtype::bfloat16:
      return transform<uint32_t, uint16_t>(data, [](uint16_t bits) { return from_bfloat16(bits); });
    case Dtype::int8:
      return transform<int64_t, int8_t>(data);
    case Dtype::int16:
      return transform<int64_t, int16_t>(data);
    case Dtype::int32:
      return transform<int64_t, int32_t>(data);
    case Dtype::uint8:
      return transform<uint64_t, uint8_t>(data);
    case Dtype::uint16:
      return transform<uint64_t, uint16_t>(data);
    case Dtype::uint32:
      return transform<uint64_t, uint32_t>(data);
    default:
      return data;
  }
}

Data narrow(const Data& wide, Dtype dtype) {
  if (dtype == Dtype::float16)
    return transform<uint16_t, uint32_t>(wide, [](uint32_t bits) { return to_float16(bits); });
  if (dtype == Dtype::bfloat16)
    return transform<uint16_t, uint32_t>(wide, [](uint32_t bits) { return to_bfloat16(bits); });
  switch (is_integer(dtype) ? size_of(dtype) : 0) {
    case 1:
      return transform<uint8_t, uint64_t>(wide);
    case 2:
      return transform<uint16_t, uint64_t>(wide);
    case 4:
      return transform<uint32_t, uint64_t>(wide);
    default:
      return wide;
  }
}

Data convert(const Data& data, const Conversion& conversion) {
  Data result = convert_values(data, conversion);
  result.inherit(data, bits_of(conversion.from), bits_of(conversion.to));
  return result;
}

}  // namespace ttk::emulator
