// What the host's tiling tells the kernel.
//
// The output is seen as rows: its last axis, after neighbouring axes that broadcast alike have been merged.
// Each row is cut into tiles that fit in the unified buffer, and each core takes a run of tiles.
#pragma once

#include <cstdint>

constexpr int kAddMaxRank = 8;

struct AddTilingData {
  int64_t rank;
  int64_t shape[kAddMaxRank];      // The output's, merged.
  int64_t x1Strides[kAddMaxRank];  // In elements; 0 along an axis where the input is repeated.
  int64_t x2Strides[kAddMaxRank];
  int64_t tileLength;  // In elements; the last tile of a row may be shorter.
  int64_t tilesPerRow;
  int64_t tileCount;
  int64_t tilesPerCore;
};
