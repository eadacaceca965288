#define TTK_INSTANCE template
#include "ttk/containers.h"
