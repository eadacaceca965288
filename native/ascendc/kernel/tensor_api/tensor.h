// The Tensor API. Few kernels use it, so it is not precompiled with the rest.
#pragma once

#include "kernel_operator.h"

#if __NPU_ARCH__ >= 3510
#include "ttk/layout_calls.h"
#else
#error "only Ascend 950 has the Tensor API"
#endif
