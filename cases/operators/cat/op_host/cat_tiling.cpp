#include "cat_tiling.h"

#include <algorithm>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
namespace {

constexpr uint64_t kBlockBytes = 32;
constexpr uint64_t kQueueBuffers = 2;
constexpr uint64_t kLeastBytesPerCore = 4096;
constexpr int64_t kMaxRank = 8;

// Checks the list, and gives the axis counted from the front and the shape of y.
ge::graphStatus JoinShapes(gert::TilingContext* context, int64_t& dim, gert::Shape& joined) {
  const size_t count = context->GetComputeNodeInputNum();
  OP_CHECK_IF(count == 0, OP_LOGE(context, "the list is empty"), return ge::GRAPH_FAILED);
  joined = context->GetDynamicInputShape(0, 0)->GetStorageShape();
  const int64_t rank = joined.GetDimNum();
  OP_CHECK_IF(rank > kMaxRank, OP_LOGE(context, "rank %ld is above the limit of %ld", rank, kMaxRank),
              return ge::GRAPH_FAILED);
  dim = *context->GetAttrs()->GetInt(0);
  OP_CHECK_IF(dim < -rank || dim >= rank, OP_LOGE(context, "dim %ld is out of range for rank %ld", dim, rank),
              return ge::GRAPH_FAILED);
  if (dim < 0) dim += rank;

  for (size_t index = 1; index < count; ++index) {
    const gert::Shape& shape = context->GetDynamicInputShape(0, index)->GetStorageShape();
    bool agrees = shape.GetDimNum() == joined.GetDimNum();
    for (int64_t axis = 0; agrees && axis < rank; ++axis) agrees = axis == dim || shape[axis] == joined[axis];
    OP_CHECK_IF(!agrees, OP_LOGE(context, "tensor %zu differs from the first outside dim %ld", index, dim),
                return ge::GRAPH_FAILED);
    joined[dim] += shape[dim];
  }
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus TileCat(gert::TilingContext* context) {
  int64_t dim = 0;
  gert::Shape shape;
  if (JoinShapes(context, dim, shape) != ge::GRAPH_SUCCESS) return ge::GRAPH_FAILED;
  OP_CHECK_IF(shape != context->GetOutputShape(0)->GetStorageShape(),
              OP_LOGE(context, "y must have the shape %s", Ops::Base::ToString(shape).c_str()),
              return ge::GRAPH_FAILED);

  uint64_t rows = 1;
  uint64_t sliceBytes = ge::GetSizeByDataType(context->GetOutputDesc(0)->GetDataType());
  for (int64_t axis = 0; axis < dim; ++axis) rows *= shape[axis];
  for (size_t axis = dim + 1; axis < shape.GetDimNum(); ++axis) sliceBytes *= shape[axis];
  const uint64_t yRowBytes = shape[dim] * sliceBytes;
  OP_CHECK_IF(rows > 1 && yRowBytes > UINT32_MAX, OP_LOGE(context, "a row of y is too long for a strided copy"),
              return ge::GRAPH_FAILED);

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
  const uint64_t yBytes = std::max<uint64_t>(rows * yRowBytes, 1);
  const uint64_t cores = std::min<uint64_t>(Ops::Base::CeilDiv(yBytes, kLeastBytesPerCore), platform.GetCoreNumAiv());
  const uint64_t share = Ops::Base::CeilAlign(Ops::Base::CeilDiv(yBytes, cores), kBlockBytes);

  CatTilingData tiling;
  tiling.set_dim(dim);
  tiling.set_tileBytes(std::min(share, Ops::Base::FloorAlign(ubBytes / kQueueBuffers, kBlockBytes)));
  tiling.set_rows(rows);
  tiling.set_sliceBytes(sliceBytes);
  tiling.set_yRowBytes(yRowBytes);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(cores);
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(Cat).Tiling(TileCat);

}  // namespace optiling
