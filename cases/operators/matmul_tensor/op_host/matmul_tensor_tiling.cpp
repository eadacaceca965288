#include <algorithm>

#include "../op_kernel/matmul_tensor_tiling_data.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
namespace {

ge::graphStatus TileMatmulTensor(gert::TilingContext* context) {
  const gert::Shape& a = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& b = context->GetInputShape(1)->GetStorageShape();
  OP_CHECK_IF(
      a.GetDimNum() != 2 || b.GetDimNum() != 2 || a[1] != b[0] || a[1] == 0,
      OP_LOGE(context, "cannot multiply %s by %s", Ops::Base::ToString(a).c_str(), Ops::Base::ToString(b).c_str()),
      return ge::GRAPH_FAILED);

  MatmulTensorTilingData* tiling = context->GetTilingData<MatmulTensorTilingData>();
  OP_CHECK_NULL_WITH_CONTEXT(context, tiling);
  *tiling = {a[0], b[1], a[1]};
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const int64_t blocks = Ops::Base::CeilDiv(tiling->m, kBlockM) * Ops::Base::CeilDiv(tiling->n, kBlockN);
  context->SetBlockDim(std::clamp<int64_t>(blocks, 1, platform.GetCoreNumAic()));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(MatmulTensor).Tiling(TileMatmulTensor);

}  // namespace optiling
