#include <algorithm>

#include "../op_kernel/cast_tiling_data.h"
#include "../op_kernel/cast_tiling_key.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
namespace {

constexpr int64_t kBlockLength = 32;  // Whole blocks of 32 bytes, whatever the dtype.
constexpr int64_t kQueueBuffers = 2;
constexpr int64_t kLeastLengthPerCore = 2048;

// `ttk casts --plat 910b bf16 f16` shows what a SoC can do.
uint64_t ChooseRoute(ge::DataType source, ge::DataType target, NpuArch architecture) {
  if (source == ge::DT_INT8 || target == ge::DT_INT8) return CAST_VIA_HALF;
  const bool betweenNarrowFloats = source != ge::DT_FLOAT && target != ge::DT_FLOAT;
  return betweenNarrowFloats && architecture != NpuArch::DAV_3510 ? CAST_VIA_FLOAT : CAST_DIRECT;
}

ge::graphStatus TileCast(gert::TilingContext* context) {
  const ge::DataType source = context->GetInputDesc(0)->GetDataType();
  const ge::DataType target = context->GetOutputDesc(0)->GetDataType();
  const int64_t asked = *context->GetAttrs()->GetInt(0);
  OP_CHECK_IF(asked != target, OP_LOGE(context, "dst_type is %ld, but the dtype of y is %d", asked, target),
              return ge::GRAPH_FAILED);

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
  const uint64_t route = ChooseRoute(source, target, platform.GetCurNpuArch());
  const int64_t viaBytes = route == CAST_DIRECT ? 0 : route == CAST_VIA_HALF ? 2 : 4;
  const int64_t queueBytes = kQueueBuffers * (ge::GetSizeByDataType(source) + ge::GetSizeByDataType(target));
  const int64_t longest = Ops::Base::FloorAlign<int64_t>(ubBytes / (queueBytes + viaBytes), kBlockLength);

  CastTilingData* tiling = context->GetTilingData<CastTilingData>();
  OP_CHECK_NULL_WITH_CONTEXT(context, tiling);
  tiling->length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  const int64_t share = Ops::Base::CeilDiv<int64_t>(tiling->length, platform.GetCoreNumAiv());
  tiling->lengthPerCore = Ops::Base::CeilAlign(std::max(share, kLeastLengthPerCore), kBlockLength);
  tiling->tileLength = std::min(longest, tiling->lengthPerCore);

  context->SetTilingKey(GET_TPL_TILING_KEY(route));
  context->SetBlockDim(std::max<int64_t>(Ops::Base::CeilDiv(tiling->length, tiling->lengthPerCore), 1));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(Cast).Tiling(TileCast);

}  // namespace optiling
