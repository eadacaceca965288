// What the host's tiling tells the kernel. All are in elements.
#pragma once

#include <cstdint>

constexpr uint32_t kTraceThreads = 128;    // On each core; a power of two.
constexpr uint32_t kTraceSlotBytes = 128;  // Each core's partial sum has a cache line of the workspace to itself.

struct TraceTilingData {
  int64_t length;         // Of the diagonal.
  int64_t stride;         // From one of its elements to the next.
  int64_t lengthPerCore;  // The last core may have less.
};
