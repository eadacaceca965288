#include "evidence.h"

#include <cmath>

#include "isa.h"

namespace ttk {
namespace {

constexpr size_t kRunsKept = 8, kWorstKept = 5;
constexpr int kLastUlpBin = 32;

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

// Sums for a line through (g, a - g), taken about the first point so that they do not cancel.
class LineFit {
 public:
  void Add(double golden, double difference) {
    if (n_++ == 0) x0_ = golden, y0_ = difference;
    const double x = golden - x0_, y = difference - y0_;
    x_ += x, y_ += y, xx_ += x * x, xy_ += x * y, yy_ += y * y;
  }

  void Report(Clues& clues) const {
    const double spread = xx_ - x_ * x_ / n_, shared = xy_ - x_ * y_ / n_;
    const double slope = spread > 0 ? shared / spread : 0;
    clues.scale = 1 + slope;
    clues.offset = y0_ + y_ / n_ - slope * (x0_ + x_ / n_);
    clues.rms_residual = std::sqrt(std::max(yy_ - y_ * y_ / n_ - slope * shared, 0.0) / n_);
  }

 private:
  double n_ = 0, x0_ = 0, y0_ = 0, x_ = 0, y_ = 0, xx_ = 0, xy_ = 0, yy_ = 0;
};

class Gatherer {
 public:
  Gatherer(double rtol, double atol, Spacing spacing) : rtol_(rtol), atol_(atol), spacing_(spacing) {}

  void AddPlace(size_t index) {
    if (clues.wrong++ == 0) clues.first = index;
    const bool continues = clues.run_count > 0 && index == clues.last + 1;
    if (!continues && ++clues.run_count <= kRunsKept) clues.runs.emplace_back(index, 0);
    if (clues.run_count <= kRunsKept) ++clues.runs.back().second;
    clues.last = index;
  }

  void Rank(size_t index, double error, double magnitude) {
    const double limit = atol_ + rtol_ * magnitude, badness = limit > 0 ? error / limit : error;
    if (worst_.size() == kWorstKept && !(badness > worst_.back().first)) return;
    const auto milder = [&](const auto& entry) { return entry.first < badness; };
    worst_.emplace(std::find_if(worst_.begin(), worst_.end(), milder), badness, index);
    if (worst_.size() > kWorstKept) worst_.pop_back();
  }

  void AddFinite(double actual, double golden, double error, double magnitude) {
    ++clues.finite;
    fit_.Add(golden, actual - golden);
    error_squares_ += error * error;
    golden_squares_ += magnitude * magnitude;
    const double binade = BitCast<double>(BitCast<uint64_t>(magnitude) & 0x7ff0000000000000u);
    const double ulps = error / std::max(binade * spacing_.epsilon, spacing_.smallest);
    clues.max_error = std::max(clues.max_error, error);
    clues.max_ulps = std::max(clues.max_ulps, ulps);
    const int ceiling_log2 = static_cast<int>((BitCast<int64_t>(ulps) - 1) >> 52) - 1022;
    ++bins_[std::clamp(ceiling_log2, 0, kLastUlpBin)];
  }

  Clues Finish() {
    for (const auto& entry : worst_) clues.worst.push_back(entry.second);
    for (int bin = 0; bin <= kLastUlpBin; ++bin) {
      if (bins_[bin]) clues.ulp_histogram[bin] = bins_[bin];
    }
    if (clues.finite) {
      fit_.Report(clues);
      clues.rms_error = std::sqrt(error_squares_ / clues.finite);
      clues.golden_rms = std::sqrt(golden_squares_ / clues.finite);
    }
    return clues;
  }

  Clues clues;

 private:
  const double rtol_, atol_;
  const Spacing spacing_;
  std::vector<std::pair<double, size_t>> worst_;
  std::array<size_t, kLastUlpBin + 1> bins_{};
  LineFit fit_;
  double error_squares_ = 0, golden_squares_ = 0;
};

}  // namespace

Clues GatherClues(const Pair& pair, const uint8_t* wrong, double rtol, double atol, Spacing spacing,
                  const std::vector<uint64_t>& patterns) {
  Gatherer gatherer(rtol, atol, spacing);
  Clues& clues = gatherer.clues;
  clues.holding.resize(patterns.size());
  const size_t lanes = pair.actual.is_complex ? 2 : 1;
  Errors<double> block;
  Buffer<double> actual_buffer, golden_buffer;
  const auto gather_block = [&](size_t start, size_t n) {
    if (!std::memchr(wrong + start, 1, n)) return;
    block.Read(pair, start, n);
    const double* a = Load<double>(pair.actual, start * lanes, n * lanes, actual_buffer);
    const double* g = Load<double>(pair.golden, start * lanes, n * lanes, golden_buffer);
    for (size_t i = 0; i < n; ++i) {
      if (!wrong[start + i]) continue;
      const size_t real = i * lanes, imaginary = real + lanes - 1;
      const bool nan = std::isunordered(a[real], a[imaginary]);
      gatherer.AddPlace(start + i);
      gatherer.Rank(start + i, block.error[i], block.magnitude[i]);
      clues.zero += a[real] == 0 && a[imaginary] == 0;
      clues.nan += nan;
      clues.inf += !nan && (std::isinf(a[real]) || std::isinf(a[imaginary]));
      clues.golden_special += !std::isfinite(g[real]) || !std::isfinite(g[imaginary]);
      const uint64_t bits = BitsAt(pair.actual, start * lanes + real);
      for (size_t p = 0; p < patterns.size(); ++p) clues.holding[p] += bits == patterns[p];
      if (std::isfinite(block.error[i]) && std::isfinite(a[real] - g[real])) {
        gatherer.AddFinite(a[real], g[real], block.error[i], block.magnitude[i]);
      }
    }
  };
  ForEachBlock(pair.count(), gather_block, pair.step());
  return gatherer.Finish();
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
