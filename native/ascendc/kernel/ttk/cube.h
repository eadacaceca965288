// The cube's basic calls, in the order that data takes through them.
#pragma once

#include "ttk/cube_copies.h"
#include "ttk/cube_loads.h"
#include "ttk/cube_mmad.h"
#include "ttk/cube_results.h"
#include "ttk/cube_windows.h"
