// Into L1 and the bias table: copies that make fractals, and Fill.
#pragma once

#include "ttk/copy.h"
#include "ttk/cube_services.h"

namespace ttk::emulator {

template <typename T>
inline constexpr int64_t kC0 = kIsPacked<T> ? 2 * kBlockSize : kBlockSize / sizeof(T);

constexpr uint32_t capacity_of(Hardware memory) {
#define SOC(name, architecture, version, vector_cores, cube_cores, ub, l1, l0a, l0b, l0c) \
  if (architecture == __NPU_ARCH__)                                                       \
    return std::initializer_list<int>{0, ub, l1, l0a, l0b, l0c}.begin()[int(memory)] << 10;
#include "ttk/socs.def"
  return 0;
}

template <typename T, bool small_c0, typename Params>
void copy_to_fractals(Local target, const Matrix& source, int64_t count, int64_t source_step, const Params& params) {
  if (hardware_of(target) == Hardware::UB) unsupported("DataCopy into fractals in the UB");
  Matrix fractals = nz_matrix(target, kDtype<T>, 0, 0, kC0<T>, params.dstNzC0Stride * kC0<T>);
  fractals.down.outer *= params.dstNzNStride;
  for (int64_t i = 0; i < count; ++i) {
    const Matrix to = fractals.shifted(i * params.dstNzMatrixStride), from = source.shifted(i * source_step);
    small_c0 ? move_narrow_matrix(to, from) : move_matrix("DataCopy", to, from);
  }
}

}  // namespace ttk::emulator

namespace AscendC {

constexpr int32_t BLOCK_CUBE = emu::kFractalRows, BYTE_PER_FRACTAL = emu::kFractalSize, DEFAULT_C0_SIZE = 32;
// CANN's headers leak these, and operators rely on it.
constexpr int32_t HALF_FACTOR = 2;
constexpr uint16_t SYNC_AIC_FLAG = 11, SYNC_AIV_FLAG = 12, SYNC_AIC_AIV_FLAG = 13, SYNC_AIV_ONLY_ALL = 14;
constexpr uint32_t TOTAL_L1_SIZE = emu::capacity_of(Hardware::L1), TOTAL_L0A_SIZE = emu::capacity_of(Hardware::L0A),
                   TOTAL_L0B_SIZE = emu::capacity_of(Hardware::L0B), TOTAL_L0C_SIZE = emu::capacity_of(Hardware::L0C);

struct Nd2NzParams {
  using Distance = std::conditional_t<(__NPU_ARCH__ >= 3510), uint64_t, uint16_t>;
  using Length = std::conditional_t<(__NPU_ARCH__ >= 3510), uint32_t, uint16_t>;
  Nd2NzParams() = default;
  constexpr Nd2NzParams(uint16_t count, uint16_t rows, Length columns, Distance srcMatrixStride, Distance srcDValue,
                        uint16_t dstC0Stride, uint16_t dstNStride, Length dstMatrixStride)
      : ndNum(count),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(srcMatrixStride),
        srcDValue(srcDValue),
        dstNzC0Stride(dstC0Stride),
        dstNzNStride(dstNStride),
        dstNzMatrixStride(dstMatrixStride) {}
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
  InitConstValueParams() = default;
  constexpr InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
  uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
  T initValue{};
};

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
template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, bool> = true>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params) {
  if (!std::is_same_v<T, float> || !SupportType<U, half, bfloat16_t>())
    emu::unsupported("DataCopy between these types");
  emu::copy_bias(dst.at(), emu::kDtype<T>, src.at(), emu::kDtype<U>, emu::rows_of(params), true);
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

}  // namespace AscendC
