#include "scatter_max_tiling.h"

#include <algorithm>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
namespace {

constexpr uint64_t kAtomicKey = 1;
constexpr uint64_t kOwnedRowsKey = 2;
constexpr int64_t kBlockBytes = 32;
constexpr int64_t kQueueBuffers = 3;  // Key 2 has one each for var, updates and the result; key 1 needs fewer.
constexpr int64_t kHalfBuffers = 2;   // Key 2 compares bytes as float16.

ge::graphStatus TileScatterMax(gert::TilingContext* context) {
  const gert::Shape& var = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& indices = context->GetInputShape(1)->GetStorageShape();
  OP_CHECK_IF(var.GetDimNum() == 0, OP_LOGE(context, "var needs at least one axis"), return ge::GRAPH_FAILED);
  gert::Shape updates = indices;
  int64_t rowLength = 1;
  for (size_t axis = 1; axis < var.GetDimNum(); ++axis) {
    updates.AppendDim(var[axis]);
    rowLength *= var[axis];
  }
  OP_CHECK_IF(updates != context->GetInputShape(2)->GetStorageShape(),
              OP_LOGE(context, "updates must have the shape %s", Ops::Base::ToString(updates).c_str()),
              return ge::GRAPH_FAILED);

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
  const ge::DataType dtype = context->GetInputDesc(0)->GetDataType();
  const int64_t elementBytes = ge::GetSizeByDataType(dtype);
  const int64_t blockLength = kBlockBytes / elementBytes;
  const int64_t ubBytesPerElement = kQueueBuffers * elementBytes + (elementBytes == 1 ? kHalfBuffers * 2 : 0);
  const int64_t longest = Ops::Base::FloorAlign<int64_t>(ubBytes / ubBytesPerElement, blockLength);

  const bool useLocking = *context->GetAttrs()->GetBool(0);
  const bool atomic = !useLocking && dtype != ge::DT_UINT8;  // No SoC has an atomic copy for uint8.
  const int64_t rows = std::max<int64_t>(atomic ? indices.GetShapeSize() : var[0], 1);
  const int64_t rowsPerCore = Ops::Base::CeilDiv<int64_t>(rows, platform.GetCoreNumAiv());

  ScatterMaxTilingData tiling;
  tiling.set_varRows(var[0]);
  tiling.set_indexCount(indices.GetShapeSize());
  tiling.set_rowLength(rowLength);
  tiling.set_tileLength(std::clamp(Ops::Base::CeilAlign(rowLength, blockLength), blockLength, longest));
  tiling.set_rowsPerCore(rowsPerCore);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetTilingKey(atomic ? kAtomicKey : kOwnedRowsKey);
  context->SetBlockDim(Ops::Base::CeilDiv(rows, rowsPerCore));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(ScatterMax).Tiling(TileScatterMax);

}  // namespace optiling
