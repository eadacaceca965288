#include "../op_kernel/pick_tiling_data.h"
#include "register/op_impl_registry.h"

namespace optiling {

static ge::graphStatus TilePick(gert::TilingContext* context) {
  const int64_t members = *context->GetAttrs()->GetInt(0);
  const int64_t* bounds = context->GetRequiredInputTensor(2)->GetData<int64_t>();
  if (bounds[0] > bounds[1]) return ge::GRAPH_FAILED;
  const int64_t length = context->GetDynamicInputShape(1, 0)->GetStorageShape().GetShapeSize();
  *context->GetTilingData<PickTilingData>() = {members, length, bounds[0], bounds[1]};
  context->SetBlockDim(1);
  context->GetWorkspaceSizes(1)[0] = 16 * 1024 * 1024 + 32;
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Pick).Tiling(TilePick).TilingInputsDataDependency({2});

}  // namespace optiling
