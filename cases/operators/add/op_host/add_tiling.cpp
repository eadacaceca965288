#include <algorithm>

#include "../op_kernel/add_tiling_data.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
namespace {

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kQueueBuffers = 6;  // Two each for x1, x2 and y, so that copies overlap the arithmetic.
constexpr int64_t kFloatBuffers = 2;  // bfloat16 is added as float.
constexpr int64_t kLeastBytesPerCore = 4096;

// The size of an axis of a shape that is right-aligned to `rank` axes.
int64_t AlignedDim(const gert::Shape& shape, size_t rank, size_t axis) {
  const size_t missing = rank - shape.GetDimNum();
  return axis < missing ? 1 : shape.GetDim(axis - missing);
}

ge::graphStatus MergeAxes(gert::TilingContext* context, AddTilingData& tiling) {
  const gert::Shape& x1 = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& x2 = context->GetInputShape(1)->GetStorageShape();
  const size_t rank = std::max(x1.GetDimNum(), x2.GetDimNum());
  OP_CHECK_IF(rank > kAddMaxRank, OP_LOGE(context, "rank %zu is above the limit of %d", rank, kAddMaxRank),
              return ge::GRAPH_FAILED);

  // At first a stride only says whether the input advances along the axis.
  tiling = {1, {1}, {1}, {1}};
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t dim1 = AlignedDim(x1, rank, axis);
    const int64_t dim2 = AlignedDim(x2, rank, axis);
    OP_CHECK_IF(dim1 != dim2 && dim1 != 1 && dim2 != 1,
                OP_LOGE(context, "shapes %s and %s do not broadcast", Ops::Base::ToString(x1).c_str(),
                        Ops::Base::ToString(x2).c_str()),
                return ge::GRAPH_FAILED);
    const int64_t dim = dim1 == 1 ? dim2 : dim1;
    if (dim == 1) continue;
    int64_t last = tiling.rank - 1;
    const bool alike = tiling.x1Strides[last] == (dim1 == dim) && tiling.x2Strides[last] == (dim2 == dim);
    if (!alike && tiling.shape[last] != 1) {
      last = tiling.rank++;
      tiling.shape[last] = 1;
    }
    tiling.shape[last] *= dim;
    tiling.x1Strides[last] = dim1 == dim;
    tiling.x2Strides[last] = dim2 == dim;
  }

  for (int64_t* strides : {tiling.x1Strides, tiling.x2Strides}) {
    int64_t stride = 1;
    for (int64_t axis = tiling.rank - 1; axis >= 0; --axis) {
      if (strides[axis] == 0) continue;
      strides[axis] = stride;
      stride *= tiling.shape[axis];
    }
  }
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus TileAdd(gert::TilingContext* context) {
  AddTilingData* tiling = context->GetTilingData<AddTilingData>();
  OP_CHECK_NULL_WITH_CONTEXT(context, tiling);
  if (MergeAxes(context, *tiling) != ge::GRAPH_SUCCESS) return ge::GRAPH_FAILED;

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
  const int64_t cores = platform.GetCoreNumAiv();
  const ge::DataType dtype = context->GetInputDesc(0)->GetDataType();
  const int64_t elementBytes = ge::GetSizeByDataType(dtype);
  const int64_t blockLength = kBlockBytes / elementBytes;

  int64_t rows = 1;
  for (int64_t axis = 0; axis < tiling->rank - 1; ++axis) rows *= tiling->shape[axis];
  const int64_t rowLength = tiling->shape[tiling->rank - 1];

  // A tile is as long as the unified buffer allows, unless that would leave cores idle.
  const int64_t ubBytesPerElement = kQueueBuffers * elementBytes + (dtype == ge::DT_BF16 ? kFloatBuffers * 4 : 0);
  const int64_t longest = Ops::Base::FloorAlign<int64_t>(ubBytes / ubBytesPerElement, blockLength);
  const int64_t share = std::max(Ops::Base::CeilDiv(rows * rowLength, cores), kLeastBytesPerCore / elementBytes);
  tiling->tileLength = std::min(longest, Ops::Base::CeilAlign(share, blockLength));
  tiling->tilesPerRow = Ops::Base::CeilDiv(rowLength, tiling->tileLength);
  tiling->tileCount = rows * tiling->tilesPerRow;
  tiling->tilesPerCore = std::max<int64_t>(Ops::Base::CeilDiv(tiling->tileCount, cores), 1);

  context->SetBlockDim(std::max<int64_t>(Ops::Base::CeilDiv(tiling->tileCount, tiling->tilesPerCore), 1));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(Add).Tiling(TileAdd);

}  // namespace optiling
