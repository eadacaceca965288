#include "../../powers/op_host/powers.h"
#include "log/log.h"
#include "register/tilingdata_base.h"
#include "util/const_util.h"
#include "util/shape_util.h"

uint8_t Generation();

namespace optiling {

BEGIN_TILING_DATA_DEF(Factors)
TILING_DATA_FIELD_DEF_ARR(float, 3, values);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(FactorsOp, Factors)

BEGIN_TILING_DATA_DEF(LdexpTiling)
TILING_DATA_FIELD_DEF(uint8_t, generation);
TILING_DATA_FIELD_DEF_STRUCT(Factors, factors);
TILING_DATA_FIELD_DEF(uint8_t, hasBias);
TILING_DATA_FIELD_DEF(int64_t, count);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Ldexp, LdexpTiling)

struct CompileInfo {
  uint32_t systemWorkspace;
};

static ge::graphStatus Parse(gert::TilingParseContext* context) {
  platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->GetCompiledInfo<CompileInfo>()->systemWorkspace = platform.GetLibApiWorkSpaceSize();
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
  int64_t exponent = 0;
  if (!Ops::Base::GetConstInt(context, 1, exponent)) return ge::GRAPH_FAILED;
  OP_CHECK_IF(exponent > 100, OP_LOGE(context, "exponent %ld is too large", exponent), return ge::GRAPH_FAILED);
  const float factors[] = {0, PowerOfTwo(exponent), -PowerOfTwo(exponent)};
  LdexpTiling tiling;
  tiling.set_generation(Generation());
  Factors handle;
  handle = tiling.factors;
  handle.set_values(factors);
  tiling.set_hasBias(context->GetOptionalInputShape(2) != nullptr);
  tiling.set_count(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
  const LdexpTiling copy = tiling;
  copy.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(copy.GetDataSize());
  context->GetWorkspaceSizes(1)[0] = context->GetCompileInfo<CompileInfo>()->systemWorkspace + sizeof(float);
  context->SetTilingKey(exponent < -100 ? 3 : *context->GetAttrs()->GetBool(0) ? 2 : 1);
  return context->SetBlockDim(1);
}

// Writing one dimension past the end must leave the rank alone.
static ge::graphStatus Infer(gert::InferShapeContext* context) {
  const ge::graphStatus status = Ops::Base::InferShape4Elewise(context);
  gert::Shape* shape = context->GetOutputShape(0);
  shape->SetDim(shape->GetDimNum(), 7);
  return status;
}

IMPL_OP_OPTILING(Ldexp).Tiling(Tile).TilingParse<CompileInfo>(Parse);
IMPL_OP_INFERSHAPE(Ldexp).InferShape(Infer);

}  // namespace optiling
