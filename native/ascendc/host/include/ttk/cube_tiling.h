// The plain TCubeTiling, which the host shares with kernels.
#include "../../../kernel/ttk/cube_tiling.h"
