// The plain tiling structs, which the host shares with kernels.
#include "../../../kernel/ttk/cube_tiling.h"
#include "../../../kernel/ttk/row_tilings.h"
