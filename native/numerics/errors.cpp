#include "errors.h"

#include <cmath>
#include <tuple>

#include "isa.h"

namespace ttk {
namespace {

template <class Real>
const Real* LoadGolden(const Pair& pair, size_t start, size_t n, Real* buffer) {
  if (!pair.round_golden) return Load(pair.golden, start, n, buffer);
  const Real* exact = Load(pair.golden, start, n, buffer);
  if (pair.actual.width == sizeof(Real)) return exact;
  Buffer<Real> storage;
  Elements rounded = pair.actual;
  rounded.data = storage.values;
  Store(exact, n, rounded, 0);
  return Load(rounded, 0, n, buffer);
}

// Scaled, so that no square overflows. Not finite if either part is not.
template <class Real>
Real Modulus(Real real, Real imaginary) {
  const Real x = std::fabs(real), y = std::fabs(imaginary);
  const Real larger = x > y ? x : y, smaller = x > y ? y : x;
  const Real ratio = smaller / (larger == 0 ? 1 : larger);
  return larger * std::sqrt(1 + ratio * ratio);
}

template <class Real>
struct RealValues {
  Real Error(size_t i) const { return std::fabs(a[i] - g[i]); }
  Real Magnitude(size_t i) const { return std::fabs(g[i]); }
  bool Agree(size_t i) const {
    const Real x = a[i], y = g[i];
    return ((x != x) & (y != y)) | ((x == kInfinity<Real>)&(y >= overflow)) |
           ((x == -kInfinity<Real>)&(y <= -overflow));
  }

  const Real *a, *g;
  Real overflow;
};

template <class Real>
struct ComplexValues {
  Real Error(size_t i) const { return Modulus(a[2 * i] - g[2 * i], a[2 * i + 1] - g[2 * i + 1]); }
  Real Magnitude(size_t i) const { return Modulus(g[2 * i], g[2 * i + 1]); }
  bool Agree(size_t i) const {
    const Real ar = a[2 * i], ai = a[2 * i + 1], gr = g[2 * i], gi = g[2 * i + 1];
    return (std::isunordered(ar, ai) & std::isunordered(gr, gi)) | ((ar == gr) & (ai == gi));
  }

  const Real *a, *g;
};

template <class Real, class Values>
void Measure(Values values, size_t n, Errors<Real>& block) {
  Real *error = block.error, *magnitude = block.magnitude;
  block.agreeing = block.disagreeing = 0;
  block.largest = Vectorised([=] {
    Bits<Real> largest = 0;
#pragma GCC ivdep
    for (size_t i = 0; i < n; ++i) {
      const Real e = std::fabs(values.Error(i));
      magnitude[i] = values.Magnitude(i);
      error[i] = e;
      largest = std::max(largest, BitCast<Bits<Real>>(e));
    }
    return BitCast<Real>(largest);
  });
  if (block.largest < kInfinity<Real>) return;

  std::tie(block.largest, block.agreeing, block.disagreeing) = Vectorised([=] {
    Bits<Real> largest = 0, special = 0, agreeing = 0;
#pragma GCC ivdep
    for (size_t i = 0; i < n; ++i) {
      const Real e = error[i], m = magnitude[i];
      const bool finite = e < kInfinity<Real>, agree = !finite & values.Agree(i);
      const Real settled = agree ? 0 : kInfinity<Real>;
      error[i] = finite ? e : settled;
      magnitude[i] = (m < kInfinity<Real>)&!agree ? m : 0;
      largest = std::max(largest, BitCast<Bits<Real>>(finite ? e : Real{0}));
      special += !finite;
      agreeing += agree;
    }
    return std::tuple<Real, size_t, size_t>(BitCast<Real>(largest), agreeing, special - agreeing);
  });
}

}  // namespace

template <class Real>
void Errors<Real>::Read(const Pair& pair, size_t start, size_t n) {
  const size_t lanes = pair.actual.is_complex ? 2 : 1;
  Buffer<Real> actual_buffer, golden_buffer;
  const Real* a = Load<Real>(pair.actual, start * lanes, n * lanes, actual_buffer);
  const Real* g = LoadGolden<Real>(pair, start * lanes, n * lanes, golden_buffer);
  if (lanes == 2) return Measure(ComplexValues<Real>{a, g}, n, *this);
  Measure(RealValues<Real>{a, g, static_cast<Real>(pair.overflow)}, n, *this);
}

template struct Errors<float>;
template struct Errors<double>;

}  // namespace ttk
