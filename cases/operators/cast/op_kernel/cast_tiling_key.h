// A template tiling key: the host picks the template argument of the kernel's entry.
#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

// The dtype that a value passes through, where the SoC cannot cast it in one step.
#define CAST_DIRECT 0
#define CAST_VIA_HALF 1
#define CAST_VIA_FLOAT 2

ASCENDC_TPL_ARGS_DECL(Cast, ASCENDC_TPL_UINT_DECL(route, ASCENDC_TPL_2_BW, ASCENDC_TPL_UI_LIST, CAST_DIRECT,
                                                  CAST_VIA_HALF, CAST_VIA_FLOAT));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(route, ASCENDC_TPL_UI_LIST, CAST_DIRECT, CAST_VIA_HALF,
                                                          CAST_VIA_FLOAT)));
