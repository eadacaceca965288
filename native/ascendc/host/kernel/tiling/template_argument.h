#include "../ascendc/host_api/tiling/template_argument.h"
