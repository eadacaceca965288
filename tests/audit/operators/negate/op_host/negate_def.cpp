#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"

namespace ops {

class Negate : public OpDef {
 public:
  explicit Negate(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_INT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_INT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(Negate);

static ge::graphStatus Tile(gert::TilingContext* context) {
  const int64_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  if (length > 100000) return ge::GRAPH_FAILED;
  *context->GetTilingData<int64_t>() = length;
  context->SetTilingKey(length > 100 && context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT ? 2 : 1);
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Negate).Tiling(Tile);

}  // namespace ops
