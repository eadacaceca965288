// Precompiled, and included before every host file: the core API, and the standard headers that CANN's bring along.
#ifndef TTK_HOST_H_
#define TTK_HOST_H_

#include <algorithm>
#include <array>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <functional>
#include <iostream>
#include <mutex>
#include <numeric>
#include <sstream>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "ttk/containers.h"
#include "ttk/op_def.h"
#include "ttk/secure_c.h"
#include "ttk/tiling_def.h"

// CANN's headers make these global, and operators rely on it.
using std::map;
using std::string;
using std::vector;

// Headers that host and kernel share open this namespace.
namespace AscendC {}

#endif
