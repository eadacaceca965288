// The cube's basic calls: copies into fractals, LoadData, Mmad and Fixpipe.
#pragma once

#include "ttk/copy.h"
#include "ttk/cube_services.h"

// clang-format off
enum QuantMode_t {
  NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8, QF322FP8_PRE, VQF322FP8_PRE,
  QF322HIF8_PRE, VQF322HIF8_PRE, QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID, QS322BF16_PRE, VQS322BF16_PRE,
  QF322F16_PRE, VQF322F16_PRE, QF322BF16_PRE, VQF322BF16_PRE, QF322F32_PRE, VQF322F32_PRE
};
// clang-format on

namespace AscendC {

constexpr int32_t BLOCK_CUBE = emu::kFractalRows;

struct Nd2NzParams {
  using Distance = std::conditional_t<(__NPU_ARCH__ >= 3510), uint64_t, uint16_t>;
  using Length = std::conditional_t<(__NPU_ARCH__ >= 3510), uint32_t, uint16_t>;
  uint16_t ndNum = 0, nValue = 0;
  Length dValue = 0;
  Distance srcNdMatrixStride = 0, srcDValue = 0;
  uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
  Length dstNzMatrixStride = 0;
};

struct Dn2NzParams {
  uint16_t dnNum = 0, nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0, srcDValue = 0;
  uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
};

template <typename T>
struct InitConstValueParams {
  uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
  T initValue{};
};

struct LoadData2DParams {
  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  uint32_t mStartPosition = 0, kStartPosition = 0;
  uint16_t mStep = 0, kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

struct MmadParams {
  uint16_t m = 0, n = 0, k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixSource = false, cmatrixInitVal = true;
  bool kDirectionAlign = false, disableGemv = false, isBias = false;
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR},
    CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
  uint16_t nSize = 0, mSize = 0, srcStride = 0;
  uint32_t dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

struct Nz2NdParams {
  uint16_t ndNum = 1, srcNdStride = 0;
  uint32_t dstNdStride = 0;
};

struct Nz2DnParams {
  uint16_t dnNum = 1, srcNzMatrixStride = 0;
  uint32_t dstDnMatrixStride = 0;
  uint16_t srcNzC0Stride = 0;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
  uint16_t nSize = 0, mSize = 0, srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0, dualDstCtl = 0;
  bool subBlockId = false, isChannelSplit = false;
  std::conditional_t<format == CO2Layout::COLUMN_MAJOR, Nz2DnParams, Nz2NdParams> params;
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

}  // namespace AscendC

namespace ttk::emulator {

template <typename T>
inline constexpr int64_t kC0 = kIsPacked<T> ? 64 : 32 / sizeof(T);

inline Local locate(Local tensor) { return tensor; }

template <typename T, bool small_c0, typename Params>
void copy_to_fractals(Local target, const Matrix& source, int64_t count, int64_t source_step, const Params& params) {
  static_assert(!small_c0, "unsupported_api: DataCopy with enableSmallC0");
  if (hardware_of(target) == Hardware::UB) unsupported("DataCopy into fractals in the UB");
  Matrix fractals = nz_matrix(target, kDtype<T>, 0, 0, kC0<T>, params.dstNzC0Stride * kC0<T>);
  fractals.down.outer *= params.dstNzNStride;
  for (int64_t i = 0; i < count; ++i)
    move_matrix("DataCopy", fractals.shifted(i * params.dstNzMatrixStride), source.shifted(i * source_step));
}

template <typename T, typename U, typename S>
Product product_of(const AscendC::MmadParams& params, Product::Start start) {
  if (params.cmatrixInitVal && !params.isBias) start = Product::kZero;
  const bool allows_gemv = __NPU_ARCH__ < 3510 || !params.disableGemv;
  return {kDtype<U>, kDtype<S>, kDtype<T>,       params.m,    params.n,
          params.k,  start,     params.unitFlag, allows_gemv, params.kDirectionAlign};
}

// What the parameters of either SoC come to, in elements.
struct Results {
  int64_t count, source_step, target_step;  // of whole matrices
  int64_t strip_step;                       // in a target of fractals
  int64_t source_row_step = kFractalRows;
  Drain::Split split = Drain::kWhole;
  uint8_t sub_block = 0;
};

template <typename T, AscendC::CO2Layout format>
Results results_of(const AscendC::FixpipeParamsV220& params) {
  return {format == AscendC::CO2Layout::NZ ? 1 : params.ndNum, params.srcNdStride * kFractalRows * kFractalRows,
          params.dstNdStride, params.dstStride * kC0<T>};
}

template <typename T, AscendC::CO2Layout format>
Results results_of(const AscendC::FixpipeParamsArch3510<format>& params) {
  const auto& many = params.params;
  if constexpr (format == AscendC::CO2Layout::COLUMN_MAJOR) {
    return {many.dnNum,
            many.srcNzMatrixStride * kFractalRows,
            many.dstDnMatrixStride,
            0,
            many.srcNzC0Stride * kFractalRows,
            Drain::kWhole,
            params.subBlockId};
  } else {
    return {many.ndNum,   many.srcNdStride * kFractalRows, many.dstNdStride, params.dstStride,
            kFractalRows, Drain::Split(params.dualDstCtl), params.subBlockId};
  }
}

// The mode has to be the one for these types, since a device obeys the mode alone.
template <typename T, typename U>
Drain::Scaling scaling_of(QuantMode_t mode) {
  constexpr bool is_half = std::is_same_v<T, half>, is_bfloat16 = std::is_same_v<T, bfloat16_t>;
  constexpr QuantMode_t cast = is_half ? F322F16 : is_bfloat16 ? F322BF16 : NoQuant;
  constexpr QuantMode_t scaled = std::is_same_v<U, int32_t> ? (is_half ? DEQF16 : QS322BF16_PRE)
                                 : is_half                  ? QF322F16_PRE
                                 : is_bfloat16              ? QF322BF16_PRE
                                                            : QF322F32_PRE;
  if (mode == cast) return Drain::kUnscaled;
  if (mode != scaled && mode != scaled + 1) unsupported("Fixpipe with this quantPre for these types");
  return mode == scaled ? Drain::kByOneScale : Drain::kByColumn;
}

template <typename T, typename U, AscendC::CO2Layout format, typename Params>
void drain_sums(Local target, Local source, const Params& params, Local scales = {}) {
  const Drain::Scaling scaling = scaling_of<T, U>(params.quantPre);
  const Results results = results_of<T, format>(params);
  Matrix sums = nz_matrix(source, kDtype<U>, params.mSize, params.nSize, kFractalRows, params.srcStride * kFractalRows);
  sums.down.outer = results.source_row_step;
  Matrix result = nd_matrix(target, kDtype<T>, 0, 0, params.dstStride);
  if (format == AscendC::CO2Layout::COLUMN_MAJOR) result = result.transposed();
  if (format == AscendC::CO2Layout::NZ)
    result = nz_matrix(target, kDtype<T>, 0, 0, params.isChannelSplit ? kC0<T> : kFractalRows, results.strip_step);
  for (int64_t i = 0; i < results.count; ++i) {
    fixpipe("Fixpipe", result.shifted(i * results.target_step), sums.shifted(i * results.source_step),
            {params.reluEn, params.unitFlag, results.split, results.sub_block, scaling, params.deqScalar, scales});
  }
}

}  // namespace ttk::emulator

namespace AscendC {

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
  const auto rows =
      emu::nd_matrix(emu::locate(src.at()), emu::kDtype<T>, params.nValue, params.dValue, params.srcDValue);
  emu::copy_to_fractals<T, enableSmallC0>(dst.at(), rows, params.ndNum, params.srcNdMatrixStride, params);
}
template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params) {
  const auto columns =
      emu::nd_matrix(emu::locate(src.at()), emu::kDtype<T>, params.dValue, params.nValue, params.srcDValue);
  emu::copy_to_fractals<T, enableSmallC0>(dst.at(), columns.transposed(), params.dnNum, params.srcDnMatrixStride,
                                          params);
}
// Into the bias table, which widens.
template <typename T, std::enable_if_t<std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>, bool> = true>
void DataCopy(const LocalTensor<float>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
  emu::copy_bias(dst.at(), emu::Dtype::float32, src.at(), emu::kDtype<T>, emu::rows_of(params), true);
}

template <typename T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<emu::Converted<T>>& params) {
  emu::fill_cube(dst.at(), sizeof(T), emu::to_bits(params.initValue), params.repeatTimes, params.blockNum,
                 params.dstGap);
}
template <typename T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<emu::Converted<T>>& params) {
  Fill(dst, params);
}

// The fractals are taken as the rows of one tall matrix.
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params) {
  if (params.addrMode) emu::unsupported("LoadData with addrMode");
  if (params.ifTranspose && sizeof(T) != 2)
    emu::unsupported("LoadData2DParams::ifTranspose on elements not of 16 bits");
  if (params.dstGap && __NPU_ARCH__ >= 3510) emu::unsupported("LoadData2DParams::dstGap on Ascend 950");
  constexpr int64_t c0 = emu::kC0<T>, rows = emu::kFractalRows, fractal = rows * c0;
  const emu::Matrix source{src.at(),
                           emu::kDtype<T>,
                           params.repeatTimes * rows,
                           c0,
                           {rows, c0, params.srcStride * fractal},
                           {1, 0, 1},
                           params.startIndex * fractal};
  const emu::Matrix target{dst.at(),
                           emu::kDtype<T>,
                           0,
                           0,
                           {rows, params.ifTranspose ? 1 : c0, (params.dstGap + 1) * fractal},
                           {1, 0, params.ifTranspose ? rows : 1}};
  emu::move_matrix("LoadData", target, source);
}
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& params) {
  constexpr int64_t c0 = emu::kC0<T>, rows = emu::kFractalRows, fractal = rows * c0;
  if (params.srcStride < 0) emu::unsupported("LoadData with a negative srcStride");
  const emu::Matrix source =
      emu::nz_matrix(src.at(), emu::kDtype<T>, 0, 0, c0, params.srcStride * fractal)
          .part(params.mStartPosition * rows, params.kStartPosition * c0, params.mStep * rows, params.kStep * c0);
  const emu::Matrix target = emu::nz_matrix(dst.at(), emu::kDtype<T>, 0, 0, c0, params.dstStride * fractal);
  if (params.ifTranspose) emu::check_transposable(source);
  emu::move_matrix("LoadData", params.ifTranspose ? target.transposed() : target, source);
}
template <typename T, typename Params>
void LoadData(const LocalTensor<T>&, const GlobalTensor<T>&, const Params&) {
  emu::unsupported("LoadData from GM");
}

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params) {
  if (params.cmatrixSource && (!params.cmatrixInitVal || params.isBias))
    emu::unsupported("MmadParams::cmatrixSource without a bias tensor");
  emu::mmad(dst.at(), fm.at(), filter.at(), {}, emu::product_of<T, U, S>(params, emu::Product::kAccumulate));
}
template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const LocalTensor<T>& bias,
          const MmadParams& params) {
  emu::mmad(dst.at(), fm.at(), filter.at(), bias.at(), emu::product_of<T, U, S>(params, emu::Product::kBias));
}
// The order in which fractals are summed changes no value.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> typename Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params) {
  emu::drain_sums<T, U, config.format>(emu::locate(dst.at()), src.at(), params);
}
template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> typename Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsArch3510<config.format>& params) {
  emu::drain_sums<T, U, config.format>(emu::locate(dst.at()), src.at(), params);
}
template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> typename Tensor,
          typename Params>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales,
             const Params& params) {
  emu::drain_sums<T, U, config.format>(emu::locate(dst.at()), src.at(), params, scales.at());
}

}  // namespace AscendC
