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

// Kernels call these with template arguments and no `Reg::`, which the vendor's compiler resolves through the
// arguments. Before C++20, g++ does so only if some function template of that name is in scope.
namespace AscendC {
#define TTK_VISIBLE(Name)   \
  template <emu::Register*> \
  void Name() = delete;
TTK_VISIBLE(DataCopyGather)
TTK_VISIBLE(DataCopyScatter)
TTK_VISIBLE(DataCopyUnAlign)
TTK_VISIBLE(DataCopyUnAlignPost)
TTK_VISIBLE(LoadAlign)
TTK_VISIBLE(LoadUnAlign)
TTK_VISIBLE(Move)
TTK_VISIBLE(Reduce)
TTK_VISIBLE(StoreAlign)
TTK_VISIBLE(StoreUnAlign)
TTK_VISIBLE(StoreUnAlignPost)
TTK_VISIBLE(UnPack)
#undef TTK_VISIBLE
}  // namespace AscendC
