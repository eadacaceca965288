// Indices may repeat, so two updates can meet in one row of var. There are two ways to keep both, and the host
// chooses between them with a numeric tiling key.

#include "scatter_max_atomic.h"
#include "scatter_max_owned_rows.h"

extern "C" __global__ __aicore__ void scatter_max(GM_ADDR var, GM_ADDR indices, GM_ADDR updates, GM_ADDR varOut,
                                                  GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  GET_TILING_DATA(tilingData, tiling);
  TPipe pipe;
  const Operands<DTYPE_VAR, DTYPE_INDICES> operands(var, indices, updates, tilingData);
  if (TILING_KEY_IS(1)) {
#if ORIG_DTYPE_VAR != DT_UINT8
    AtomicScatter<DTYPE_VAR, DTYPE_INDICES>(operands, pipe).Process();
#endif
  } else if (TILING_KEY_IS(2)) {
    OwnedRowsScatter<DTYPE_VAR, DTYPE_INDICES>(operands, pipe).Process();
  }
}
