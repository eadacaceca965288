#include "../op_kernel/arch35/keep_above_tiling.h"

#include "register/op_impl_registry.h"

template <typename T>
static T Last(const gert::ContinuousVector* list) {
  return static_cast<const T*>(list->GetData())[list->GetSize() - 1];
}

static ge::graphStatus Tile(gert::TilingContext* context) {
  auto* tiling = context->GetTilingData<KeepAboveTiling>();
  const gert::RuntimeAttrs* attrs = context->GetAttrs();
  tiling->threshold = *attrs->GetFloat(0);
  tiling->tensors = context->GetComputeNodeInfo()->GetInputInstanceInfo(0)->GetInstanceNum();
  if (tiling->tensors > 4) return ge::GRAPH_FAILED;
  for (uint32_t i = 0; i < tiling->tensors; ++i) {
    tiling->extents[i].count = context->GetDynamicInputShape(0, i)->GetStorageShape().GetShapeSize();
  }
  tiling->echo.label = std::strlen(attrs->GetStr(2));
  tiling->echo.ints = Last<int64_t>(attrs->GetListInt(3));
  tiling->echo.floats = Last<float>(attrs->GetListFloat(4));
  tiling->echo.flags = Last<bool>(attrs->GetAttrPointer<gert::ContinuousVector>(5));
  for (int i = 0; i < 2; ++i) tiling->echo.pairs[i] = Last<int64_t>(attrs->GetListListInt(6)->Get(i));
  ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), *attrs->GetInt(1), tiling->tensors > 1);
  return context->SetBlockDim(1);
}

IMPL_OP_OPTILING(KeepAbove).Tiling(Tile);
