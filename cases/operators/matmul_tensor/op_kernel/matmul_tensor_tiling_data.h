// What the host's tiling tells the kernel. All are in elements.
#pragma once

#include <cstdint>

// One Mmad multiplies a block of this size. For float32, two such blocks of a or of b just fill L0A or L0B.
constexpr int64_t kBlockM = 128, kBlockN = 128, kBlockK = 64;

struct MatmulTensorTilingData {
  int64_t m, n, k;
};
