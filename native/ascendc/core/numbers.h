// The number formats, and conversions between them.
#pragma once

#include "data.h"
#include "ttk/services.h"

namespace ttk::emulator {

inline constexpr int kDtypeCount = int(Dtype::complex64) + 1;

const char* name_of(Dtype dtype);
size_t bits_of(Dtype dtype);
inline size_t size_of(Dtype dtype) { return (bits_of(dtype) + 7) / 8; }
inline size_t count_of(const Data& data, Dtype dtype) { return data.size() * 8 / bits_of(dtype); }
inline bool is_integer(Dtype dtype) { return dtype <= Dtype::uint64; }
inline bool is_unsigned(Dtype dtype) { return is_integer(dtype) && dtype >= Dtype::uint8; }
// The floats that vector arithmetic takes. All of them fit in a float32.
inline bool is_arithmetic_float(Dtype dtype) { return dtype >= Dtype::float16 && dtype <= Dtype::float32; }
Dtype unsigned_like(Dtype dtype);

// To float32, int64 or uint64, exactly, and back: floats round to nearest even and integers wrap.
// Undefined bits are not followed.
Data widen(const Data& data, Dtype dtype);
Data narrow(const Data& wide, Dtype dtype);

struct Conversion {
  Dtype to, from;
  RoundMode mode = RoundMode::CAST_RINT;
  bool saturate_integers = true;
  bool saturate_floats = false;
  bool keep_nan = false;  // even when saturating
};

bool is_convertible(Dtype dtype);
// From a float to itself, it rounds to a whole number.
Data convert(const Data& data, const Conversion& conversion);
inline Data as_dtype(const Data& data, Dtype to, Dtype from) { return to == from ? data : convert(data, {to, from}); }

}  // namespace ttk::emulator
