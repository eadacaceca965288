// The error of each element against its golden, with NaN and infinities settled once for every method.
#pragma once

#include "elements.h"

namespace ttk {

struct Pair {
  Elements actual, golden;
  // The least magnitude that rounds to infinity in the output's dtype. An infinite output agrees with such a golden.
  double overflow = kInfinity<double>;
  // Whether the golden is first rounded to the format of `actual`.
  bool round_golden = false;

  size_t count() const { return actual.count(); }
  // Elements in one block.
  size_t step() const { return actual.is_complex ? kBlock / 2 : kBlock; }
  bool fits_float() const { return actual.fits_float() && (round_golden || golden.fits_float()); }
};

// One block. Where a value is NaN or infinite, the error is 0 if the two agree and otherwise infinite.
template <class Real>
struct Errors {
  void Read(const Pair& pair, size_t start, size_t n);

  Buffer<Real> error;
  Buffer<Real> magnitude;  // |golden|; 0 where it is not finite or agrees with an infinity.
  Real largest;            // Of the finite errors.
  size_t agreeing, disagreeing;
};

extern template struct Errors<float>;
extern template struct Errors<double>;

}  // namespace ttk
