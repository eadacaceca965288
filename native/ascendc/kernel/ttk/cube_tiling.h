// TCubeTiling: what a host's Matmul tiling tells the kernel's Matmul object.
#pragma once

#include <cstdint>

// clang-format off
#define TTK_CUBE_TILING_FIELDS(FIELD)                                                                                 \
  FIELD(usedCoreNum) FIELD(M) FIELD(N) FIELD(Ka) FIELD(Kb) FIELD(singleCoreM) FIELD(singleCoreN) FIELD(singleCoreK)   \
  FIELD(baseM) FIELD(baseN) FIELD(baseK) FIELD(depthA1) FIELD(depthB1) FIELD(stepM) FIELD(stepN) FIELD(stepKa)        \
  FIELD(stepKb) FIELD(isBias) FIELD(transLength) FIELD(iterateOrder) FIELD(dbL0A) FIELD(dbL0B) FIELD(dbL0C)           \
  FIELD(shareMode) FIELD(shareL1Size) FIELD(shareL0CSize) FIELD(shareUbSize) FIELD(batchM) FIELD(batchN)              \
  FIELD(singleBatchM) FIELD(singleBatchN) FIELD(BatchNum) FIELD(mxTypePara)
// clang-format on

namespace AscendC::tiling {

struct alignas(8) TCubeTiling {
#define TTK_FIELD(name) int32_t name = 0;
  TTK_CUBE_TILING_FIELDS(TTK_FIELD)
#undef TTK_FIELD
};

}  // namespace AscendC::tiling

using AscendC::tiling::TCubeTiling;
