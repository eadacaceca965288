#include "compare.h"

#include <cmath>
#include <tuple>
#include <vector>

#include "isa.h"

namespace ttk {
namespace {

constexpr double kRelativeGuard = 1e-7;
// Rounding errors seldom lie more powers of two above their median than this.
constexpr size_t kBulkBinades = 4;

// Calls `measure` with a zero of the type to compute in.
template <class Measure>
auto InPrecision(bool fits_float, Measure measure) {
  return fits_float ? measure(0.0f) : measure(0.0);
}

template <class Real>
struct Survey {
  Real excess;  // The largest error - rtol * |g|, or 0.
  Real largest_golden;
  long double squares;
};

// Goldens that the output's dtype cannot hold, from `overflow` up, say nothing of its scale and count as 0.
template <class Real>
Survey<Real> SurveyBlock(Errors<Real>& block, size_t n, Real rtol, Real overflow, Real scale = 1) {
  const auto [excess, largest, squares] =
      Vectorised([=, error = block.error.values, magnitude = block.magnitude.values] {
        Bits<Real> excess = 0, largest = 0;
        Real squares = 0;
#pragma omp simd reduction(max : excess, largest) reduction(+ : squares)
        for (size_t i = 0; i < n; ++i) {
          const Real m = magnitude[i], held = m < overflow ? m : 0, scaled = held * scale;
          const Bits<Real> over = BitCast<Bits<Real>>(error[i] - rtol * m), size = BitCast<Bits<Real>>(held);
          excess = over > excess ? over : excess;
          largest = size > largest ? size : largest;
          squares += scaled * scaled;
        }
        return std::tuple(BitCast<Real>(excess), BitCast<Real>(largest), squares);
      });
  if (scale != 1) return {excess, largest, static_cast<long double>(squares) / scale / scale};
  if (largest == 0 || (largest > Real{0x1p-40} && largest < Real{0x1p40})) return {excess, largest, squares};
  // The squares would overflow or vanish.
  const int exponent = std::max(std::ilogb(largest), std::numeric_limits<Real>::min_exponent);
  return SurveyBlock(block, n, rtol, overflow, std::ldexp(Real{1}, -exponent));
}

// Counts the misses of blocks, once `absolute` is known.
template <class Real>
class MissCounter {
 public:
  MissCounter(const Pair& pair, const Band& band, const Witnesses& witnesses, Real absolute)
      : pair_(pair), band_(band), witnesses_(witnesses), absolute_(absolute) {}

  void Count(size_t start, size_t n, uint8_t* wrong, BandTally& tally) {
    block_.Read(pair_, start, n);
    std::fill_n(absolutes_.values, n, absolute_);
    if (!witnesses_.results.empty()) HearWitnesses(start, n);
    Buffer<uint8_t> unused;
    const bool fixed = band_.atol.has_value();
    const Real atol = band_.atol.value_or(0), follows = fixed ? 0 : kInfinity<Real>;
    const Real rtol = band_.rtol, far_rtol = band_.far_rtol, far_factor = band_.far_factor;
    const Real top = std::numeric_limits<Real>::max(), cap = std::min<double>(band_.cap, top);
    const auto [misses, far] = Vectorised([=, error = block_.error.values, magnitude = block_.magnitude.values,
                                           absolutes = absolutes_.values, out = wrong ? wrong + start : unused.values] {
      Bits<Real> misses = 0, far = 0;
#pragma GCC ivdep
      for (size_t i = 0; i < n; ++i) {
        const Real e = error[i], m = magnitude[i], absolute = absolutes[i];
        const bool miss = (e > atol + (absolute < follows ? absolute : follows) + rtol * m) | (e > cap);
        out[i] = miss;
        misses += miss;
        far += miss & ((e > far_factor * ((absolute > atol ? absolute : atol) + far_rtol * m)) | (e > top));
      }
      return std::pair(misses, far);
    });
    tally.misses += misses;
    tally.far += far;
  }

 private:
  void HearWitnesses(size_t start, size_t n) {
    const Real factor = witnesses_.factor, reach = std::min<double>(witnesses_.reach, std::numeric_limits<Real>::max());
    for (const Elements& result : witnesses_.results) {
      other_.Read({result, pair_.golden, pair_.overflow}, start, n);
      for (size_t i = 0; i < n; ++i) absolutes_[i] = std::max(absolutes_[i], std::min(reach, factor * other_.error[i]));
    }
    other_.Read({pair_.actual, witnesses_.results.front()}, start, n);
    for (size_t i = 0; i < n; ++i) block_.error[i] = other_.error[i] == 0 ? 0 : block_.error[i];
  }

  const Pair& pair_;
  const Band& band_;
  const Witnesses& witnesses_;
  const Real absolute_;
  Errors<Real> block_, other_;
  Buffer<Real> absolutes_;
};

// `absolute` depends on the whole golden. So one pass notes how much of it each block would need,
// and only the blocks that need more than it turns out to be are read again.
template <class Real>
BandTally TallyBandIn(const Pair& pair, const Band& band, const Witnesses& witnesses, uint8_t* wrong) {
  BandTally tally;
  Errors<Real> block;
  std::vector<Real> needs;
  needs.reserve(pair.count() / pair.step() + 1);
  long double squares = 0;
  const auto survey_block = [&](size_t start, size_t n) {
    block.Read(pair, start, n);
    const Survey<Real> survey = SurveyBlock<Real>(block, n, band.rtol, pair.overflow);
    needs.push_back(block.largest > band.cap ? kInfinity<Real> : survey.excess);
    squares += survey.squares;
    tally.largest_excess = std::max<double>(tally.largest_excess, survey.excess);
    tally.agreeing += block.agreeing;
    tally.disagreeing += block.disagreeing;
    tally.largest_golden = std::max<double>(tally.largest_golden, survey.largest_golden);
    if (block.largest > tally.largest_error) {
      tally.largest_error = block.largest;
      tally.golden_at_largest =
          block.magnitude[std::find(block.error.values, block.error + n, block.largest) - block.error.values];
    }
  };
  ForEachBlock(pair.count(), survey_block, pair.step());

  const double rms = std::sqrt(squares / std::max<size_t>(pair.count() - tally.agreeing, 1));
  tally.absolute = std::max(band.floor, band.rms_share * rms);
  const Real atol = band.atol.value_or(tally.absolute);
  MissCounter<Real> counter(pair, band, witnesses, tally.absolute);
  const auto count_block = [&](size_t start, size_t n) {
    const Real need = needs[start / pair.step()];
    if (need > 0 && need >= atol) counter.Count(start, n, wrong, tally);
  };
  ForEachBlock(pair.count(), count_block, pair.step());
  return tally;
}

// Calls `visit(position, a, g)` for each pair of scalars.
template <class T, class Visit>
void ForEachPair(const Pair& pair, size_t start, size_t n, Visit visit) {
  Buffer<T> actual_buffer, golden_buffer;
  const T* a = Load<T>(pair.actual, start, n, actual_buffer);
  const T* g = Load<T>(pair.golden, start, n, golden_buffer);
  for (size_t i = 0; i < n; ++i) visit(start + i, a[i], g[i]);
}

template <class Real>
bool Same(Real x, Real y) {
  return x == y || (std::isnan(x) && std::isnan(y));
}

template <class Real>
void AddCrossError(CrossErrors& errors, Real value, Real golden, bool large, Real small_atol) {
  const Real error = std::fabs(value - golden);
  if (large) {
    const Real relative = error / (std::fabs(golden) + Real{kRelativeGuard});
    errors.largest_relative = std::max<double>(errors.largest_relative, relative);
    errors.relative_sum += relative;
    errors.square_sum += static_cast<double>(error) * error;
  } else {
    errors.small_misses += error > small_atol;
    errors.largest_small = std::max<double>(errors.largest_small, error);
  }
}

}  // namespace

BandTally TallyBand(const Pair& pair, const Band& band, const Witnesses& witnesses, uint8_t* wrong) {
  return InPrecision(pair.fits_float(),
                     [&](auto zero) { return TallyBandIn<decltype(zero)>(pair, band, witnesses, wrong); });
}

Noise MeasureNoise(const Pair& pair, double rtol) {
  struct Binade {
    size_t count = 0;
    double largest_outside = 0;
  };
  std::vector<Binade> binades(2048);
  Noise noise;
  Errors<double> block;
  const auto measure_block = [&](size_t start, size_t n) {
    block.Read(pair, start, n);
    for (size_t i = 0; i < n; ++i) {
      const double error = block.error[i], magnitude = block.magnitude[i];
      if (error == kInfinity<double> || magnitude >= pair.overflow) continue;
      if (error == 0) {
        ++noise.exact;
        continue;
      }
      const bool outside = error > rtol * magnitude;
      noise.inside += !outside;
      noise.outside += outside;
      Binade& binade = binades[BitCast<uint64_t>(error) >> 52];
      ++binade.count;
      binade.largest_outside = std::max(binade.largest_outside, error * outside);
    }
  };
  ForEachBlock(pair.count(), measure_block, pair.step());

  size_t seen = 0, past_median = 0;
  for (const Binade& binade : binades) {
    past_median += 2 * seen >= noise.inside + noise.outside;
    seen += binade.count;
    noise.largest = std::max(noise.largest, binade.largest_outside);
    if (past_median <= kBulkBinades) noise.largest_in_bulk = noise.largest;
  }
  return noise;
}

RelativeErrors MeasureRelativeErrors(const Pair& pair) {
  return InPrecision(pair.fits_float(), [&](auto zero) {
    using Real = decltype(zero);
    RelativeErrors errors;
    Errors<Real> block;
    const auto measure_block = [&](size_t start, size_t n) {
      block.Read(pair, start, n);
      const auto [sum, largest] = Vectorised([n, error = block.error.values, magnitude = block.magnitude.values] {
        double sum = 0;
        Bits<Real> largest = 0;
#pragma omp simd reduction(+ : sum) reduction(max : largest)
        for (size_t i = 0; i < n; ++i) {
          const Real relative = error[i] / (magnitude[i] + Real{kRelativeGuard});
          const Bits<Real> bits = BitCast<Bits<Real>>(relative);
          sum += relative;
          largest = bits > largest ? bits : largest;
        }
        return std::pair<double, double>(sum, BitCast<Real>(largest));
      });
      errors.sum += sum;
      errors.largest = std::max(errors.largest, largest);
      errors.finite += n - block.agreeing - block.disagreeing;
      errors.disagreeing += block.disagreeing;
    };
    ForEachBlock(pair.count(), measure_block, pair.step());
    return errors;
  });
}

std::array<double, 3> DotProducts(const Pair& pair) {
  std::array<double, 3> totals{};
  Buffer<double> actual_buffer, golden_buffer;
  ForEachBlock(pair.actual.size, [&](size_t start, size_t n) {
    const double* a = Load<double>(pair.actual, start, n, actual_buffer);
    const double* g = Load<double>(pair.golden, start, n, golden_buffer);
    totals = Vectorised([=] {
      double ag = 0, aa = 0, gg = 0;
#pragma omp simd reduction(+ : ag, aa, gg)
      for (size_t i = 0; i < n; ++i) {
        ag += a[i] * g[i];
        aa += a[i] * a[i];
        gg += g[i] * g[i];
      }
      return std::array{totals[0] + ag, totals[1] + aa, totals[2] + gg};
    });
  });
  return totals;
}

size_t CountUnequal(const Pair& pair, uint8_t* wrong) {
  const Elements &actual = pair.actual, &golden = pair.golden;
  size_t unequal = 0, latest = SIZE_MAX;
  const auto record = [&](size_t position) {
    const size_t element = actual.is_complex ? position / 2 : position;
    unequal += element != latest;
    latest = element;
    if (wrong) wrong[element] = 1;
  };
  ForEachBlock(actual.size, [&](size_t start, size_t n) {
    if (actual.format == golden.format && std::memcmp(actual.at(start), golden.at(start), n * actual.width) == 0)
      return;
    if (actual.is_integer()) {
      ForEachPair<int64_t>(pair, start, n, [&](size_t position, int64_t a, int64_t g) {
        if (a != g) record(position);
      });
    } else {
      ForEachPair<double>(pair, start, n, [&](size_t position, double a, double g) {
        if (BitCast<uint64_t>(a) != BitCast<uint64_t>(g) && !(std::isnan(a) && std::isnan(g))) record(position);
      });
    }
  });
  return unequal;
}

StepTally TallySteps(const Pair& pair, Distance distance, double far_steps, uint8_t* wrong) {
  StepTally tally;
  const auto code = [](const Elements& elements, size_t position) {
    return static_cast<int8_t>(*elements.at(position));
  };
  ForEachBlock(pair.actual.size, [&](size_t start, size_t n) {
    ForEachPair<double>(pair, start, n, [&](size_t position, double a, double g) {
      if (std::isnan(a) && std::isnan(g)) return;
      const double steps = distance == Distance::kByteCode
                               ? std::abs(code(pair.actual, position) - code(pair.golden, position))
                           : distance == Distance::kTruncated ? std::fabs(a - std::trunc(g))
                                                              : std::fabs(a - g);
      const bool one_nan = std::isunordered(a, g);
      const bool miss = steps > 1 || (one_nan && distance == Distance::kTruncated);
      tally.misses += miss;
      tally.far += one_nan || steps > far_steps;
      tally.unnoticed_nan += one_nan && !miss;
      if (wrong) wrong[position] = miss || one_nan;
    });
  });
  return tally;
}

CrossTally TallyCross(const Pair& pair, const Elements& third_party, double small_value, double small_atol) {
  return InPrecision(pair.fits_float() && third_party.fits_float(), [&](auto zero) {
    using Real = decltype(zero);
    CrossTally tally;
    Buffer<Real> buffer;
    ForEachBlock(pair.actual.size, [&](size_t start, size_t n) {
      const Real* others = Load<Real>(third_party, start, n, buffer);
      ForEachPair<Real>(pair, start, n, [&](size_t position, Real a, Real g) {
        const Real b = others[position - start];
        if (std::isfinite(a) && std::isfinite(g) && std::isfinite(b)) {
          const bool large = std::fabs(g) >= static_cast<Real>(small_value);
          tally.large += large;
          AddCrossError<Real>(tally.actual, a, g, large, small_atol);
          AddCrossError<Real>(tally.third_party, b, g, large, small_atol);
          return;
        }
        Errors<Real> against_rounded;
        against_rounded.Read({pair.actual, pair.golden, kInfinity<double>, true}, position, 1);
        if (against_rounded.error[0] == 0) return;
        ++(Same(a, b) ? tally.shared_specials : tally.special_misses);
      });
    });
    return tally;
  });
}

}  // namespace ttk
