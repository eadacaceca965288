#include "log/log.h"
#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/tiling_api.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(MatmulObjectTilingData)
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube)
END_TILING_DATA_DEF

REGISTER_TILING_DATA_CLASS(MatmulObject, MatmulObjectTilingData)

namespace {

using matmul_tiling::CubeFormat;
using matmul_tiling::TPosition;

ge::graphStatus TileMatmulObject(gert::TilingContext* context) {
  const gert::Shape& a = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& b = context->GetInputShape(1)->GetStorageShape();
  const gert::StorageShape* bias = context->GetOptionalInputShape(2);
  const bool transposeB = *context->GetAttrs()->GetBool(0);
  OP_CHECK_IF(
      a.GetDimNum() != 2 || b.GetDimNum() != 2 || a[1] != b[transposeB],
      OP_LOGE(context, "cannot multiply %s by %s", Ops::Base::ToString(a).c_str(), Ops::Base::ToString(b).c_str()),
      return ge::GRAPH_FAILED);
  const int64_t m = a[0], n = b[!transposeB], k = a[1];
  OP_CHECK_IF(bias && bias->GetStorageShape().GetShapeSize() != n,
              OP_LOGE(context, "bias must have one element for each of the %ld columns", n), return ge::GRAPH_FAILED);

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const auto dtype = static_cast<matmul_tiling::DataType>(context->GetInputDesc(0)->GetDataType());
  matmul_tiling::MultiCoreMatmulTiling matmul(platform);
  matmul.SetDim(platform.GetCoreNumAiv());  // The vector cores ask for the work, two of them from each cube core.
  matmul.SetAType(TPosition::GM, CubeFormat::ND, dtype);
  matmul.SetBType(TPosition::GM, CubeFormat::ND, dtype, transposeB);
  matmul.SetCType(TPosition::GM, CubeFormat::ND, dtype);
  matmul.SetBiasType(TPosition::GM, CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT);
  matmul.EnableBias(bias != nullptr);
  matmul.SetShape(m, n, k);
  matmul.SetOrgShape(m, n, k);
  MatmulObjectTilingData tiling;
  OP_CHECK_IF(matmul.GetTiling(tiling.cube) == -1, OP_LOGE(context, "there is no tiling for an empty matrix"),
              return ge::GRAPH_FAILED);

  gert::TilingData* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  context->SetTilingKey(transposeB);
  context->SetBlockDim((tiling.cube.get_usedCoreNum() + 1) / 2);
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(MatmulObject).Tiling(TileMatmulObject);

}  // namespace optiling
