// Tiling data that is defined by macros. The kernel does not include this file: the build generates its struct.
//
// Every tensor is seen as rows of bytes: the axes before `dim` count the rows, and the others make up one row.
// A row of y is then the same row of each input, side by side.
#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(CatTilingData)
TILING_DATA_FIELD_DEF(uint32_t, dim);
TILING_DATA_FIELD_DEF(uint32_t, tileBytes);
TILING_DATA_FIELD_DEF(uint64_t, rows);
TILING_DATA_FIELD_DEF(uint64_t, sliceBytes);  // What each step along `dim` adds to a row.
TILING_DATA_FIELD_DEF(uint64_t, yRowBytes);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Cat, CatTilingData)

}  // namespace optiling
