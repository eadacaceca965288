#include "evidence.h"

#include <cmath>
#include <numeric>
#include <tuple>

#include "isa.h"

namespace ttk {
namespace {

constexpr size_t kRunsKept = 8, kWorstKept = 5;
constexpr int kLastUlpBin = 32;
constexpr size_t kCountersPerBin = 8;  // So that neighbours in one bin need not wait for each other.

template <class Scalar>
Scalar Read(const char* bytes) {
  Scalar scalar;
  std::memcpy(&scalar, bytes, sizeof scalar);
  return scalar;
}

uint64_t BitsAt(const Elements& elements, size_t position) {
  const char* bytes = elements.at(position);
  if (elements.width == 1) return Read<uint8_t>(bytes);
  if (elements.width == 2) return Read<uint16_t>(bytes);
  return elements.width == 4 ? Read<uint32_t>(bytes) : Read<uint64_t>(bytes);
}

template <class Scalar>
bool Holds(const char* bytes, size_t n, uint64_t pattern) {
  return Vectorised([=] {
    Scalar found = 0;
    for (size_t i = 0; i < n; ++i) found |= Read<Scalar>(bytes + i * sizeof(Scalar)) == static_cast<Scalar>(pattern);
    return found != 0;
  });
}

// The same memory as unsigned integers.
Elements AsBits(Elements elements) {
  elements.format = static_cast<Format>(static_cast<int>(Format::kU8) + __builtin_ctzl(elements.width));
  return elements;
}

// Sums for a line through (g, a - g), taken about the first point so that they do not cancel.
struct LineFit {
  void Report(Clues& clues) const {
    const double n = clues.finite, spread = xx - x * x / n, shared = xy - x * y / n;
    const double slope = spread > 0 ? shared / spread : 0;
    clues.scale = 1 + slope;
    clues.offset = y0 + y / n - slope * (x0 + x / n);
    clues.rms_residual = std::sqrt(std::max(yy - y * y / n - slope * shared, 0.0) / n);
  }

  double x0 = 0, y0 = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
};

// Takes a block at a time, in loops without branches: an operator that is wrong is often wrong everywhere.
// An element has `kLanes` scalars.
template <size_t kLanes>
class Gatherer {
 public:
  Gatherer(const Pair& pair, double rtol, double atol, Spacing spacing, const std::vector<uint64_t>& patterns)
      : pair_(pair), rtol_(rtol), atol_(atol), spacing_(spacing), patterns_(patterns) {
    clues_.holding.resize(patterns.size());
  }

  Clues Gather(uint8_t* wrong) {
    const Elements mask{wrong, pair_.count(), Format::kU8, 1};
    const auto gather_block = [&](size_t start, size_t n) {
      if (!std::memchr(wrong + start, 1, n)) return;
      Buffer<double> actual_buffer, golden_buffer;
      const double* a = Load<double>(pair_.actual, start * kLanes, n * kLanes, actual_buffer);
      const double* g = Load<double>(pair_.golden, start * kLanes, n * kLanes, golden_buffer);
      Load<int64_t>(mask, start, n, taken_);
      block_.Read(pair_, start, n);
      AddPlaces(wrong + start, start, n);
      Rank(start, n);
      CountPatterns(start, n);
      CountSpecials(a, g, n);
      if (const size_t finite = KeepFinite(a, g, n)) {
        AddToFit(a, g, n);
        AddErrors(n);
        clues_.finite += finite;
      }
    };
    ForEachBlock(pair_.count(), gather_block, pair_.step());
    return Finish();
  }

 private:
  // The sum of `term(i)` over the elements that are taken.
  template <class Term>
  auto Sum(size_t n, Term term) const {
    return Vectorised([=, taken = taken_.values] {
      std::conditional_t<std::is_same_v<decltype(term(0)), double>, double, int64_t> sum = 0;
#pragma omp simd reduction(+ : sum)
      for (size_t i = 0; i < n; ++i) {
        const decltype(sum) value = term(i);
        sum += taken[i] ? value : 0;
      }
      return sum;
    });
  }

  // Stores `size(i)`, which is not negative, or 0 where the element is not taken. Gives the largest.
  template <class Size>
  double Largest(size_t n, double* sizes, Size size) const {
    return Vectorised([=, taken = taken_.values] {
      int64_t largest = 0;
#pragma GCC ivdep
      for (size_t i = 0; i < n; ++i) {
        const int64_t bits = BitCast<int64_t>(size(i)) & -taken[i];
        sizes[i] = BitCast<double>(bits);
        largest = std::max(largest, bits);
      }
      return BitCast<double>(largest);
    });
  }

  void AddPlaces(const uint8_t* wrong, size_t start, size_t n) {
    const size_t first = std::find(wrong, wrong + n, 1) - wrong;
    size_t last = n - 1;
    while (!wrong[last]) --last;
    const auto [count, rises] = Vectorised([=] {
      uint16_t count = 1, rises = 0;
      for (size_t i = first; i < last; ++i) count += wrong[i + 1], rises += wrong[i + 1] > wrong[i];
      return std::pair(count, rises);
    });
    const bool continues = clues_.wrong > 0 && start + first == clues_.last + 1;
    if (clues_.run_count <= kRunsKept) KeepRuns(wrong, start, n);
    if (clues_.wrong == 0) clues_.first = start + first;
    clues_.last = start + last;
    clues_.wrong += count;
    clues_.run_count += rises + !continues;
  }

  void KeepRuns(const uint8_t* wrong, size_t start, size_t n) {
    auto& runs = clues_.runs;
    for (const uint8_t *from = wrong, *end = wrong + n; (from = std::find(from, end, 1)) != end;) {
      const size_t place = start + (from - wrong), length = std::find(from, end, 0) - from;
      if (runs.empty() || runs.back().first + runs.back().second != place) {
        if (runs.size() == kRunsKept) return;
        runs.emplace_back(place, 0);
      }
      runs.back().second += length;
      from += length;
    }
  }

  void Rank(size_t start, size_t n) {
    Buffer<double> badness;
    const double worst =
        Largest(n, badness,
                [rtol = rtol_, atol = atol_, error = block_.error.values, size = block_.magnitude.values](size_t i) {
                  const double limit = atol + rtol * size[i];
                  return error[i] / (limit > 0 ? limit : 1);
                });
    const auto ranks = [&](double value) { return worst_.size() < kWorstKept || value > worst_.back().first; };
    for (size_t i = 0; i < n && ranks(worst); ++i) {
      if (!taken_[i] || !ranks(badness[i])) continue;
      const auto milder = [&](const auto& entry) { return entry.first < badness[i]; };
      worst_.emplace(std::find_if(worst_.begin(), worst_.end(), milder), badness[i], start + i);
      if (worst_.size() > kWorstKept) worst_.pop_back();
    }
  }

  void CountPatterns(size_t start, size_t n) {
    Buffer<int64_t> buffer;
    const int64_t* bits = Load<int64_t>(AsBits(pair_.actual), start * kLanes, n * kLanes, buffer);
    for (size_t p = 0; p < patterns_.size(); ++p) {
      const auto pattern = static_cast<int64_t>(patterns_[p]);
      clues_.holding[p] += Sum(n, [=](size_t i) { return bits[i * kLanes] == pattern; });
    }
  }

  void CountSpecials(const double* a, const double* g, size_t n) {
    const auto either = [](const double* values, size_t i, auto test) -> bool {
      return test(values[i * kLanes]) | test(values[i * kLanes + kLanes - 1]);
    };
    const auto special = [](double value) { return !(std::fabs(value) < kInfinity<double>); };
    clues_.zero += Sum(n, [=](size_t i) { return !either(a, i, [](double value) { return value != 0; }); });
    if (!block_.agreeing && !block_.disagreeing) return;
    const size_t nan = Sum(n, [=](size_t i) { return either(a, i, [](double value) { return value != value; }); });
    clues_.nan += nan;
    clues_.inf += Sum(n, [=](size_t i) { return either(a, i, special); }) - nan;
    clues_.golden_special += Sum(n, [=](size_t i) { return either(g, i, special); });
  }

  // From here on only the elements whose error is finite are taken. Gives their number.
  size_t KeepFinite(const double* a, const double* g, size_t n) {
    if (block_.agreeing || block_.disagreeing) {
      for (size_t i = 0; i < n; ++i) {
        taken_[i] &= std::isfinite(block_.error[i]) & std::isfinite(a[i * kLanes] - g[i * kLanes]);
      }
    }
    return Sum(n, [](size_t) { return 1; });
  }

  void AddToFit(const double* a, const double* g, size_t n) {
    if (clues_.finite == 0) {
      const size_t first = (std::find(taken_.values, taken_ + n, 1) - taken_.values) * kLanes;
      fit_.x0 = g[first], fit_.y0 = a[first] - g[first];
    }
    const auto x = [=, x0 = fit_.x0](size_t i) { return g[i * kLanes] - x0; };
    const auto y = [=, y0 = fit_.y0](size_t i) { return a[i * kLanes] - g[i * kLanes] - y0; };
    fit_.x += Sum(n, x);
    fit_.y += Sum(n, y);
    fit_.xx += Sum(n, [=](size_t i) { return x(i) * x(i); });
    fit_.xy += Sum(n, [=](size_t i) { return x(i) * y(i); });
    fit_.yy += Sum(n, [=](size_t i) { return y(i) * y(i); });
  }

  void AddErrors(size_t n) {
    const double *error = block_.error, *magnitude = block_.magnitude;
    error_squares_ += Sum(n, [=](size_t i) { return error[i] * error[i]; });
    golden_squares_ += Sum(n, [=](size_t i) { return magnitude[i] * magnitude[i]; });
    Buffer<double> sizes;
    clues_.max_error = std::max(clues_.max_error, Largest(n, sizes, [=](size_t i) { return error[i]; }));
    const auto ulps = [=, epsilon = spacing_.epsilon, smallest = spacing_.smallest](size_t i) {
      const double step = BitCast<double>(BitCast<uint64_t>(magnitude[i]) & 0x7ff0000000000000u) * epsilon;
      return error[i] / (step > smallest ? step : smallest);
    };
    clues_.max_ulps = std::max(clues_.max_ulps, Largest(n, sizes, ulps));
    for (size_t i = 0; i < n; ++i) {
      const int ceiling_log2 = static_cast<int>((BitCast<int64_t>(sizes[i]) - 1) >> 52) - 1022;
      bins_[std::clamp(ceiling_log2, 0, kLastUlpBin)][i % kCountersPerBin] += taken_[i];
    }
  }

  Clues Finish() {
    for (const auto& entry : worst_) clues_.worst.push_back(entry.second);
    for (int bin = 0; bin <= kLastUlpBin; ++bin) {
      const size_t count = std::accumulate(bins_[bin].begin(), bins_[bin].end(), size_t{0});
      if (count) clues_.ulp_histogram[bin] = count;
    }
    if (clues_.finite) {
      fit_.Report(clues_);
      clues_.rms_error = std::sqrt(error_squares_ / clues_.finite);
      clues_.golden_rms = std::sqrt(golden_squares_ / clues_.finite);
    }
    return clues_;
  }

  const Pair& pair_;
  const double rtol_, atol_;
  const Spacing spacing_;
  const std::vector<uint64_t>& patterns_;

  Errors<double> block_;
  Buffer<int64_t> taken_;  // 1 or 0

  Clues clues_;
  std::vector<std::pair<double, size_t>> worst_;
  std::array<std::array<size_t, kCountersPerBin>, kLastUlpBin + 1> bins_{};
  LineFit fit_;
  double error_squares_ = 0, golden_squares_ = 0;
};

}  // namespace

Clues GatherClues(const Pair& pair, uint8_t* wrong, double rtol, double atol, Spacing spacing,
                  const std::vector<uint64_t>& patterns) {
  if (pair.actual.is_complex) return Gatherer<2>(pair, rtol, atol, spacing, patterns).Gather(wrong);
  return Gatherer<1>(pair, rtol, atol, spacing, patterns).Gather(wrong);
}

std::vector<size_t> CountCells(const Elements& wrong, const Edges& rows, const Edges& columns) {
  const size_t width = columns.back(), across = columns.size() - 1;
  std::vector<size_t> counts((rows.size() - 1) * across);
  for (size_t band = 0; band + 1 < rows.size(); ++band) {
    size_t cell = 0;
    ForEachBlock(width, [&](size_t start, size_t n) {
      Buffer<uint32_t> sums;
      std::fill_n(sums.values, n, 0);
      const size_t end = std::min(rows[band + 1] * width, wrong.size);
      for (size_t at = rows[band] * width + start; at < end; at += width) {
        const auto* row = reinterpret_cast<const uint8_t*>(wrong.at(at));
        for (size_t i = 0; i < std::min(n, end - at); ++i) sums[i] += row[i];
      }
      for (size_t i = 0; i < n; ++i) {
        while (start + i >= columns[cell + 1]) ++cell;
        counts[band * across + cell] += sums[i];
      }
    });
  }
  return counts;
}

size_t CountPattern(const Pair& pair, uint64_t pattern, uint64_t golden_pattern, uint8_t* wrong) {
  const Elements& actual = pair.actual;
  const auto holds = actual.width == 2 ? Holds<uint16_t> : actual.width == 4 ? Holds<uint32_t> : Holds<uint64_t>;
  size_t count = 0;
  ForEachBlock(actual.size, [&](size_t start, size_t n) {
    if (!holds(actual.at(start), n, pattern)) return;
    for (size_t position = start; position < start + n; ++position) {
      if (BitsAt(actual, position) != pattern || BitsAt(pair.golden, position) == golden_pattern) continue;
      ++count;
      if (wrong) wrong[actual.is_complex ? position / 2 : position] = 1;
    }
  });
  return count;
}

}  // namespace ttk
