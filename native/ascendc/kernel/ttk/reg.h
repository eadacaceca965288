// Reg, formerly MicroAPI: computing in the vector registers of Ascend 950. Where a call has two names, the older is
// given second.
#pragma once

#include "ttk/reg/casts.h"
#include "ttk/reg/elementwise.h"
#include "ttk/reg/intrinsics.h"
#include "ttk/reg/loads.h"
#include "ttk/reg/masks.h"
#include "ttk/reg/rearrange.h"
#include "ttk/reg/reduce.h"
#include "ttk/reg/stores.h"
