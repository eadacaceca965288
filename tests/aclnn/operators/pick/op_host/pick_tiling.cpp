#include <cstring>

#include "../op_kernel/pick_tiling_data.h"
#include "register/op_impl_registry.h"

namespace optiling {

static ge::graphStatus TilePick(gert::TilingContext* context) {
  const auto* attributes = context->GetAttrs();
  const int64_t members = *attributes->GetInt(0);
  const float mix = *attributes->GetFloat(1) * attributes->GetListFloat(2)->GetData()[0] +
                    attributes->GetAttrPointer<gert::TypedContinuousVector<bool>>(3)->GetData()[0] +
                    std::strlen(attributes->GetStr(4));
  const int64_t* bounds = context->GetRequiredInputTensor(2)->GetData<int64_t>();
  if (bounds[0] > bounds[1]) return ge::GRAPH_FAILED;
  const int64_t length = context->GetDynamicInputShape(1, 0)->GetStorageShape().GetShapeSize();
  *context->GetTilingData<PickTilingData>() = {members, length, bounds[0], bounds[1], mix};
  context->SetBlockDim(1);
  context->GetWorkspaceSizes(1)[0] = 16 * 1024 * 1024 + 32;
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Pick).Tiling(TilePick).TilingInputsDataDependency({2});

}  // namespace optiling
