#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct Extent {
  int64_t count;
};

// The last item of each list attribute, and the label's length.
struct Echo {
  int64_t ints;
  float floats;
  bool flags;
  int16_t pairs[2];
  uint8_t label;
};

struct Threshold {
  float threshold;
};

struct KeepAboveTiling : Threshold {
  uint32_t tensors;
  Extent extents[4];
  Echo echo;
};

// clang-format off
ASCENDC_TPL_ARGS_DECL(KeepAbove,
  ASCENDC_TPL_DATATYPE_DECL(T, ASCENDC_TPL_INPUT(0)),
  ASCENDC_TPL_UINT_DECL(kStep, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 1, 3, 10, 7),
  ASCENDC_TPL_BOOL_DECL(kSeveral, 0, 1),
);

ASCENDC_TPL_SEL(
  ASCENDC_TPL_ARGS_SEL(
    ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
    ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_INT32),
    ASCENDC_TPL_UINT_SEL(kStep, ASCENDC_TPL_UI_LIST, 1, 2, 7),
    ASCENDC_TPL_BOOL_SEL(kSeveral, 0, 1),
    ASCENDC_TPL_TILING_STRUCT_SEL(KeepAboveTiling),
  ),
);
// clang-format on
