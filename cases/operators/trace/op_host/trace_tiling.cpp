#include <algorithm>

#include "../op_kernel/trace_tiling_data.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
namespace {

constexpr int64_t kLeastLengthPerCore = 2 * kTraceThreads;
constexpr uint32_t kAllCoresAtOnce = 1;
constexpr uint32_t kUbBytes = 8 * 1024;  // The rest of the unified buffer becomes the threads' data cache.

ge::graphStatus TileTrace(gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  OP_CHECK_IF(x.GetDimNum() != 2, OP_LOGE(context, "x must be a matrix, not %s", Ops::Base::ToString(x).c_str()),
              return ge::GRAPH_FAILED);

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  TraceTilingData* tiling = context->GetTilingData<TraceTilingData>();
  OP_CHECK_NULL_WITH_CONTEXT(context, tiling);
  tiling->length = std::min(x[0], x[1]);
  tiling->stride = x[1] + 1;
  const int64_t share = Ops::Base::CeilDiv<int64_t>(tiling->length, platform.GetCoreNumAiv());
  tiling->lengthPerCore = std::max(share, kLeastLengthPerCore);
  const int64_t cores = std::max<int64_t>(Ops::Base::CeilDiv(tiling->length, tiling->lengthPerCore), 1);

  context->SetBlockDim(cores);
  context->SetScheduleMode(kAllCoresAtOnce);  // SyncAll would wait for ever for a core that has not started.
  context->SetLocalMemorySize(kUbBytes);
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + cores * kTraceSlotBytes;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(Trace).Tiling(TileTrace);

}  // namespace optiling
