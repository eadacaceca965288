// Uniform 16-bit floats with AVX2, where hashing and rounding in separate passes take twice as long as a copy.
#pragma once

#include "elements.h"
#include "hash.h"

namespace ttk {

// From signed random bits to `middle + step * bits`, which is kept within [low, high] if it `clamps`.
struct Line {
  float middle, step, low, high;
  bool clamps;
};

// Stores in the whole block at `start` what FillHalvesWith would. Gives false where it cannot, and the block must then
// be filled in that way.
bool FillHalvesAtOnce(const Elements& out, size_t start, BlockHash hash, const Line& line);

}  // namespace ttk
