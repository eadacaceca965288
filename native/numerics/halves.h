// Uniform 16-bit floats with AVX2, where hashing and rounding in separate passes take twice as long as a copy.
#pragma once

#include "elements.h"
#include "hash.h"

namespace ttk {

// Stores in the whole block at `start` what FillHalvesWith would for `middle + step * bits`, the bits being signed.
// Gives false where it cannot, and the block must then be filled in the plain way.
bool FillHalvesAtOnce(const Elements& out, size_t start, BlockHash hash, float middle, float step);

}  // namespace ttk
