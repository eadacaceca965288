// The Matmul tiling API. It keeps to the documented limits but is not CANN's algorithm, so it may choose other blocks
// and another split between cores than a card gets.
#pragma once

#include <algorithm>

#include "ttk/cube_tiling.h"
#include "ttk/platform.h"
#include "ttk/tiling_def.h"

namespace optiling {

#define TTK_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
BEGIN_TILING_DATA_DEF(TCubeTiling)
TTK_CUBE_TILING_FIELDS(TTK_FIELD)
END_TILING_DATA_DEF
#undef TTK_FIELD

}  // namespace optiling

namespace AscendC {
inline constexpr uint32_t BLOCK_CUBE = 16;
}

namespace matmul_tiling {

enum class TPosition {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM
};
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class MatrixTraverse { NOSET, FIRSTM, FIRSTN };
enum class DequantType { SCALAR, TENSOR };

// Numbered as ge::DataType, since operators cast between the two.
enum class DataType {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_BF16 = 27,
  DT_BFLOAT16 = DT_BF16,
  DT_INT4 = 29,
  DT_HIFLOAT8 = 34,
  DT_FLOAT8_E5M2 = 35,
  DT_FLOAT8_E4M3FN = 36,
};

// Each setter returns 0, and GetTiling -1 if nothing fits.
class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase() : MatmulApiTilingBase(*platform_ascendc::PlatformAscendCManager::GetInstance()) {}
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform);

  int32_t SetAType(TPosition, CubeFormat, DataType dtype, bool = false) { return dtype_ = dtype, 0; }
  int32_t SetBType(TPosition, CubeFormat, DataType, bool = false) { return 0; }
  int32_t SetCType(TPosition, CubeFormat, DataType) { return 0; }
  int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
  int32_t EnableBias(bool enabled = false) { return chosen_.isBias = enabled, 0; }
  int32_t SetBias(bool enabled = false) { return EnableBias(enabled); }
  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return shape_ = {m, n, k}, 0; }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) { return original_ = {m, n, ka}, kb_ = kb, 0; }
  int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return base_ = {m, n, k}, 0; }
  int32_t SetTraverse(MatrixTraverse order) { return chosen_.iterateOrder = order == MatrixTraverse::FIRSTN, 0; }
  int32_t SetDequantType(DequantType) { return 0; }
  int32_t SetBatchInfoForNormal(int32_t batches_a, int32_t batches_b, int32_t, int32_t, int32_t) {
    return SetBatchNum(std::max(batches_a, batches_b));
  }
  int32_t SetBatchNum(int32_t batches) { return chosen_.BatchNum = batches, 0; }
  int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t bias_table = -1);

  int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling);
  int64_t GetTiling(optiling::TCubeTiling& tiling);
  int32_t GetBaseM() const { return chosen_.baseM; }
  int32_t GetBaseN() const { return chosen_.baseN; }
  int32_t GetBaseK() const { return chosen_.baseK; }

 protected:
  struct Sizes {
    int32_t m = -1, n = -1, k = -1;  // -1 for not set
  };

  Sizes shape_, single_;
  int32_t cores_ = 1, cores_down_ = 0, cores_across_ = 0;
  AscendC::tiling::TCubeTiling chosen_;

 private:
  bool SplitBetweenCores(const Sizes& shape);
  bool ChooseBaseBlock();

  DataType dtype_ = DataType::DT_FLOAT16;
  Sizes original_, base_;
  int32_t kb_ = -1;
  uint64_t l1_, l0a_, l0b_, l0c_, bias_table_;
};

class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetDim(int32_t cores) { return cores_ = cores, 0; }
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return single_ = {m, n, k}, 0; }
  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    return m = chosen_.singleCoreM, n = chosen_.singleCoreN, k = chosen_.singleCoreK, 0;
  }
  int32_t GetCoreNum(int32_t& cores, int32_t& down, int32_t& across) const {
    return cores = chosen_.usedCoreNum, down = cores_down_, across = cores_across_, 0;
  }
};

}  // namespace matmul_tiling
