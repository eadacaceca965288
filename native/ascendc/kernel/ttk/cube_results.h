// Fixpipe, which takes the sums out of L0C.
#pragma once

#include "ttk/cube_copies.h"

// clang-format off
enum QuantMode_t {
  NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8, QF322FP8_PRE, VQF322FP8_PRE,
  QF322HIF8_PRE, VQF322HIF8_PRE, QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID, QS322BF16_PRE, VQS322BF16_PRE,
  QF322F16_PRE, VQF322F16_PRE, QF322BF16_PRE, VQF322BF16_PRE, QF322F32_PRE, VQF322F32_PRE
};
// clang-format on

namespace AscendC {

enum class ReluMode : uint8_t { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode : uint8_t { NOCLIP_RELU, CLIP_RELU };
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

inline Local locate(Local tensor) { return tensor; }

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

// The mode that multiplies by one scale. The next one takes a scale for each column.
template <typename T, typename U>
constexpr QuantMode_t scaling_mode() {
  constexpr bool from_integers = std::is_same_v<U, int32_t>;
  switch (kDtype<T>) {
    case Dtype::int8:
    case Dtype::uint8:
      return from_integers ? REQ8 : QF322B8_PRE;
    case Dtype::float16:
      return from_integers ? DEQF16 : QF322F16_PRE;
    case Dtype::bfloat16:
      return from_integers ? QS322BF16_PRE : QF322BF16_PRE;
    case Dtype::float8_e4m3fn:
      return QF322FP8_PRE;
    case Dtype::hifloat8:
      return QF322HIF8_PRE;
    default:
      return QF322F32_PRE;
  }
}

// The mode has to be the one for these types, since a device obeys the mode alone.
template <typename T, typename U>
Drain::Scaling scaling_of(QuantMode_t mode) {
  constexpr QuantMode_t cast = std::is_same_v<T, half> ? F322F16 : std::is_same_v<T, bfloat16_t> ? F322BF16 : NoQuant;
  constexpr QuantMode_t scaled = scaling_mode<T, U>();
  if (mode == cast) return Drain::kUnscaled;
  if (mode != scaled && mode != scaled + 1) unsupported("Fixpipe with this quantPre for these types");
  return mode == scaled ? Drain::kByOneScale : Drain::kByColumn;
}

template <typename T, typename U, AscendC::CO2Layout format, typename Params>
void drain_sums(Local target, Local source, const Params& params, Local scales = {}) {
  const Results results = results_of<T, format>(params);
  const Drain drain{
      params.reluEn,    params.unitFlag, results.split, results.sub_block, scaling_of<T, U>(params.quantPre),
      params.deqScalar, scales};
  Matrix sums = nz_matrix(source, kDtype<U>, params.mSize, params.nSize, kFractalRows, params.srcStride * kFractalRows);
  sums.down.outer = results.source_row_step;
  Matrix result = nd_matrix(target, kDtype<T>, 0, 0, params.dstStride);
  if (format == AscendC::CO2Layout::COLUMN_MAJOR) result = result.transposed();
  if (format == AscendC::CO2Layout::NZ) {
    // Strips of 8-bit results are merged in pairs.
    if (sizeof(T) == 1 && params.nSize % kC0<T>) unsupported("Fixpipe of an odd number of strips to 8-bit fractals");
    const int64_t c0 = params.isChannelSplit || sizeof(T) == 1 ? kC0<T> : kFractalRows;
    result = nz_matrix(target, kDtype<T>, 0, 0, c0, results.strip_step);
  }
  for (int64_t i = 0; i < results.count; ++i)
    fixpipe("Fixpipe", result.shifted(i * results.target_step), sums.shifted(i * results.source_step), drain);
}

}  // namespace ttk::emulator

namespace AscendC {

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> typename Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params) {
  emu::drain_sums<T, U, config.format>(emu::locate(dst.at()), src.at(), params);
}
// The format comes from the parameters, since g++ 12 cannot read it from a config that a template declares.
template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> typename Tensor,
          CO2Layout format>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsArch3510<format>& params) {
  if (format != config.format) emu::unsupported("Fixpipe whose config and parameters name different formats");
  emu::drain_sums<T, U, format>(emu::locate(dst.at()), src.at(), params);
}
template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> typename Tensor,
          typename Params>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales,
             const Params& params) {
  emu::drain_sums<T, U, config.format>(emu::locate(dst.at()), src.at(), params, scales.at());
}

}  // namespace AscendC
