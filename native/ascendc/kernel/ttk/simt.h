// SIMT: scalar code in many threads, on Ascend 950.
#pragma once

#include "ttk/simt/casts.h"
#include "ttk/simt/half.h"
#include "ttk/simt/integers.h"
#include "ttk/simt/math.h"
#include "ttk/simt/threads.h"
