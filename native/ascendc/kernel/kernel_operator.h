// AscendC on a CPU.
#pragma once

#include "ttk/builtins.h"
#include "ttk/copy.h"
#include "ttk/cube.h"
#include "ttk/cube_tiling.h"
#include "ttk/debug.h"
#include "ttk/elementwise.h"
#include "ttk/kernel.h"
#include "ttk/limits.h"
#include "ttk/math.h"
#include "ttk/normalization.h"
#include "ttk/queue.h"
#include "ttk/rearrange.h"
#include "ttk/reduce.h"
#include "ttk/scalar.h"
#include "ttk/select.h"
#include "ttk/softmax.h"
#include "ttk/sort.h"
#include "ttk/sync.h"
#include "ttk/system.h"
#include "ttk/tensor_list.h"
#include "ttk/top_k.h"

#if __NPU_ARCH__ >= 3510
#include "ttk/logic.h"
#include "ttk/random.h"
#include "ttk/reg.h"
#include "ttk/simt.h"
#endif
