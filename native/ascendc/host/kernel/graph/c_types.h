#include "../../include/ttk/c_types.h"
