// What the host's tiling tells the kernel. All are in elements.
#pragma once

#include <cstdint>

struct CastTilingData {
  int64_t length;
  int64_t lengthPerCore;  // The last core may have less.
  int64_t tileLength;     // The last tile of a core may be shorter.
};
