// var and updates are seen as rows of the same length: updates has one for each index.
#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ScatterMaxTilingData)
TILING_DATA_FIELD_DEF(int64_t, varRows);
TILING_DATA_FIELD_DEF(int64_t, indexCount);
TILING_DATA_FIELD_DEF(int64_t, rowLength);
TILING_DATA_FIELD_DEF(int64_t, tileLength);   // In elements; the last tile of a row may be shorter.
TILING_DATA_FIELD_DEF(int64_t, rowsPerCore);  // Rows of updates under key 1, and of var under key 2.
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ScatterMax, ScatterMaxTilingData)

}  // namespace optiling
