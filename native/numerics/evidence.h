// What the wrong elements of a failed comparison have in common, gathered without copying them.
#pragma once

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "errors.h"

namespace ttk {

// The spacing of a dtype's values near x is max(2^floor(log2 |x|) * epsilon, smallest).
struct Spacing {
  double epsilon, smallest;
};

struct Clues {
  size_t wrong = 0, first = 0, last = 0, run_count = 0;
  std::vector<std::pair<size_t, size_t>> runs;  // The first few, as start and length.
  std::vector<size_t> worst;                    // By error as a share of atol + rtol * |g|, largest first.
  std::vector<size_t> holding;                  // For each pattern, how many hold it.
  size_t zero = 0, nan = 0, inf = 0, golden_special = 0;

  // The rest covers the wrong elements whose error is finite.
  size_t finite = 0;
  double max_error = 0, rms_error = 0, golden_rms = 0, max_ulps = 0;
  double scale = 1, offset = 0, rms_residual = 0;  // Of the least-squares line; for complex values, of the real parts.
  std::map<int, size_t> ulp_histogram;
};

// `patterns` are bits of one scalar; a complex element is known by its real part.
Clues GatherClues(const Pair& pair, uint8_t* wrong, double rtol, double atol, Spacing spacing,
                  const std::vector<uint64_t>& patterns);

// Rising from 0: where each stretch of an axis starts, and last the axis's length.
using Edges = std::vector<size_t>;

// The wrong elements in each cell of a grid, row by row. The mask is read as a matrix, whose last row may be short.
std::vector<size_t> CountCells(const Elements& wrong, const Edges& rows, const Edges& columns);

// Scalars of `actual`, which has 16 bits or more, that hold `pattern` where the golden does not hold `golden_pattern`.
size_t CountPattern(const Pair& pair, uint64_t pattern, uint64_t golden_pattern, uint8_t* wrong);

}  // namespace ttk
