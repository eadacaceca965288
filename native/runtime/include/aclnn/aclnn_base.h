// The name by which operators' headers include the aclnn objects.
#pragma once

#include "aclnn/acl_meta.h"
