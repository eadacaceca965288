#include "ttk/matmul_tiling.h"

#include <algorithm>

#include "ttk/math_util.h"

namespace matmul_tiling {
namespace {

using Ops::Base::CeilAlign, Ops::Base::CeilDiv;

constexpr int64_t kFractalRows = 16, kBlockBytes = 32, kSumBytes = 4;
constexpr int64_t kBestM = 128, kBestN = 256, kBestKBytes = 128;

int32_t Or(int32_t set, int64_t otherwise) { return set == -1 ? otherwise : set; }

}  // namespace

MatmulApiTilingBase::MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform) {
  using platform_ascendc::CoreMemType;
  platform.GetCoreMemSize(CoreMemType::L1, l1_);
  platform.GetCoreMemSize(CoreMemType::L0_A, l0a_);
  platform.GetCoreMemSize(CoreMemType::L0_B, l0b_);
  platform.GetCoreMemSize(CoreMemType::L0_C, l0c_);
  bias_table_ = platform.GetCurNpuArch() == NpuArch::DAV_3510 ? 4096 : 1024;
}

int32_t MatmulApiTilingBase::SetBufferSpace(int32_t l1, int32_t l0c, int32_t, int32_t bias_table) {
  l1_ = Or(l1, l1_), l0c_ = Or(l0c, l0c_), bias_table_ = Or(bias_table, bias_table_);
  return 0;
}

// The least work for the busiest core, in whole fractals or fixed base blocks. K is never split.
bool MatmulApiTilingBase::SplitBetweenCores(const Sizes& shape) {
  chosen_.usedCoreNum = 0;
  chosen_.singleCoreK = Or(single_.k, shape.k);
  const auto share = [](int64_t size, int64_t cores, int32_t base) {
    return std::min(size, CeilAlign(CeilDiv(size, cores), std::max<int64_t>(base, kFractalRows)));
  };
  for (int64_t down = 1; down <= cores_; ++down) {
    const int64_t m = Or(single_.m, share(shape.m, down, base_.m)),
                  n = Or(single_.n, share(shape.n, cores_ / down, base_.n));
    const int64_t old_m = chosen_.singleCoreM, old_n = chosen_.singleCoreN;
    if (m <= 0 || n <= 0 || (chosen_.usedCoreNum && std::pair(m * n, m + n) >= std::pair(old_m * old_n, old_m + old_n)))
      continue;
    chosen_.singleCoreM = m, chosen_.singleCoreN = n;
    cores_down_ = CeilDiv<int64_t>(shape.m, m), cores_across_ = CeilDiv<int64_t>(shape.n, n);
    chosen_.usedCoreNum = std::min<int64_t>(int64_t{cores_down_} * cores_across_, cores_);
  }
  return chosen_.usedCoreNum > 0 && chosen_.singleCoreK > 0;
}

// Starts from the recommended block, and halves what is not fixed until it fits.
bool MatmulApiTilingBase::ChooseBaseBlock() {
  const int64_t size = std::max(1, ge::GetSizeByDataType(ge::DataType(dtype_)) % ge::kDataTypeSizeBitOffset);
  const int64_t unit = std::max(kFractalRows, kBlockBytes / size);
  const int64_t most_m = CeilAlign<int64_t>(chosen_.singleCoreM, kFractalRows),
                most_n = CeilAlign<int64_t>(chosen_.singleCoreN, unit);
  int64_t m = Or(base_.m, std::min(kBestM, most_m)), n = Or(base_.n, std::min(kBestN, most_n));
  int64_t k = Or(base_.k, std::min(kBestKBytes / size, CeilAlign<int64_t>(chosen_.singleCoreK, unit)));
  if (std::min({m, n, k}) <= 0 || m % kFractalRows || n % kFractalRows || m > most_m || n > most_n) return false;
  const auto halve = [&](int64_t& length, int32_t fixed) {
    return fixed == -1 && length > unit && (length = CeilAlign(length / 2, unit));
  };
  const auto fits = [](int64_t bytes, uint64_t room) { return uint64_t(bytes) <= room; };
  while (!fits(m * n * kSumBytes, l0c_) || !fits(chosen_.isBias * n * kSumBytes, bias_table_)) {
    if (!halve(n, base_.n) && !halve(m, base_.m)) return false;
  }
  while (!fits(2 * m * k * size, l0a_) || !fits(2 * n * k * size, l0b_) ||
         !fits(2 * (m + n) * k * size + chosen_.isBias * n * kSumBytes, l1_)) {
    if (!halve(k, base_.k) && !halve(n, base_.n) && !halve(m, base_.m)) return false;
  }
  chosen_.baseM = m, chosen_.baseN = n, chosen_.baseK = k;
  chosen_.stepM = chosen_.stepN = chosen_.stepKa = chosen_.stepKb = chosen_.dbL0C = 1;
  chosen_.depthA1 = chosen_.depthB1 = chosen_.dbL0A = chosen_.dbL0B = 2;
  return true;
}

int64_t MatmulApiTilingBase::GetTiling(AscendC::tiling::TCubeTiling& tiling) {
  const Sizes shape{Or(shape_.m, original_.m), Or(shape_.n, original_.n), Or(shape_.k, original_.k)};
  if (std::min({shape.m, shape.n, shape.k}) <= 0 || !SplitBetweenCores(shape) || !ChooseBaseBlock()) return -1;
  chosen_.M = Or(original_.m, shape.m), chosen_.N = Or(original_.n, shape.n);
  chosen_.Ka = Or(original_.k, shape.k), chosen_.Kb = Or(kb_, shape.k);
  tiling = chosen_;
  return 0;
}

int64_t MatmulApiTilingBase::GetTiling(optiling::TCubeTiling& tiling) {
  AscendC::tiling::TCubeTiling plain;
  if (GetTiling(plain) != 0) return -1;
#define TTK_FIELD(name) tiling.set_##name(plain.name);
  TTK_CUBE_TILING_FIELDS(TTK_FIELD)
#undef TTK_FIELD
  return 0;
}

}  // namespace matmul_tiling
