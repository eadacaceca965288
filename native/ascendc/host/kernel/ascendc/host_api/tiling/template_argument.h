// Template tiling keys in a kernel. The build reads the declarations from the preprocessed source, decodes the key
// and instantiates the entry, so the compiler proper has nothing to do with them.
#pragma once

#include "../../../../include/ttk/template_constants.h"

#ifndef TTK_SURVEY
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#endif
