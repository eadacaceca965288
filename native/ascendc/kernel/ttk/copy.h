// DataCopy, DataCopyPad and their modes.
#pragma once

#include "ttk/system.h"

namespace AscendC {

struct DataCopyParams {
  DataCopyParams() = default;
  constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t srcStride, uint16_t dstStride)
      : blockCount(count), blockLen(length), srcStride(srcStride), dstStride(dstStride) {}
  uint16_t blockCount = 1, blockLen = 0;
  union {
    uint16_t srcStride = 0, srcGap;
  };
  union {
    uint16_t dstStride = 0, dstGap;
  };
};

struct DataCopyExtParams {
  using Gap = std::conditional_t<(__NPU_ARCH__ >= 3510), int64_t, uint32_t>;
  DataCopyExtParams() = default;
  constexpr DataCopyExtParams(uint16_t count, uint32_t length, Gap srcStride, Gap dstStride, uint32_t)
      : blockCount(count), blockLen(length), srcStride(srcStride), dstStride(dstStride) {}
  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  Gap srcStride = 0, dstStride = 0;
  uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  constexpr DataCopyPadExtParams(bool isPad, uint8_t left, uint8_t right, T value)
      : isPad(isPad), leftPadding(left), rightPadding(right), paddingValue(value) {}
  bool isPad = false;
  uint8_t leftPadding = 0, rightPadding = 0;
  T paddingValue{};
};

// Its value is the element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

enum class PaddingMode : uint8_t { Normal, Compact };

}  // namespace AscendC

namespace ttk::emulator {

template <typename Params>
Strides strides_of(const Params& params) {
  return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

inline Rows rows_of(const AscendC::DataCopyParams& blocks) {
  const int64_t size = blocks.blockLen * kBlockSize;
  return {blocks.blockCount, uint64_t(size), size + blocks.srcStride * kBlockSize, size + blocks.dstStride * kBlockSize,
          strides_of(blocks)};
}

template <typename T>
Rows rows_of(uint32_t count) {
  return {1, cut_to_blocks(bytes_of<T>(count)), 0, 0};
}

// In the UB a padded row takes whole blocks, and its gap counts blocks.
constexpr int64_t local_step(AscendC::PaddingMode mode, int64_t size, int64_t gap) {
  return mode == AscendC::PaddingMode::Compact ? size : round_up(size, kBlockSize) + gap * kBlockSize;
}

template <typename T, AscendC::PaddingMode mode, typename Params, typename PadParams>
void copy_padded_in(Local target, Global source, const Params& params, const PadParams& pad) {
  const bool compact = mode == AscendC::PaddingMode::Compact;
  const Padding padding{sizeof(T),
                        compact ? 0 : uint32_t(bytes_of<T>(pad.leftPadding)),
                        uint32_t(bytes_of<T>(pad.rightPadding)),
                        pad.isPad,
                        to_bits(pad.paddingValue),
                        compact};
  const int64_t size = params.blockLen;
  const int64_t step = local_step(mode, compact ? size : padding.left + size + padding.right, params.dstStride);
  copy_in("DataCopyPad", target, source,
          {params.blockCount, params.blockLen, size + params.srcStride, step, strides_of(params)}, padding);
}

template <AscendC::PaddingMode mode, typename Params>
void copy_padded_out(Global target, Local source, const Params& params) {
  const int64_t size = params.blockLen;
  copy_out("DataCopyPad", target, source,
           {params.blockCount, params.blockLen, local_step(mode, size, params.srcStride), size + params.dstStride,
            strides_of(params)});
}

template <typename T>
void set_atomic(Op op) {
  settings().atomic_op = op;
  settings().atomic_dtype = kDtype<T>;
}

}  // namespace ttk::emulator

namespace AscendC {

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
  emu::copy_in("DataCopy", dst.at(), src.at(), emu::rows_of<T>(count));
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  emu::copy_out("DataCopy", dst.at(), src.at(), emu::rows_of<T>(count));
}
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  emu::copy_local(dst.at(), src.at(), emu::rows_of<T>(count));
}
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params) {
  emu::copy_in("DataCopy", dst.at(), src.at(), emu::rows_of(params));
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
  emu::copy_out("DataCopy", dst.at(), src.at(), emu::rows_of(params));
}
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
  emu::copy_local(dst.at(), src.at(), emu::rows_of(params), true);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<T>& pad) {
  emu::copy_padded_in<T, mode>(dst.at(), src.at(), params, pad);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& pad) {
  emu::copy_padded_in<T, mode>(dst.at(), src.at(), params, pad);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params) {
  emu::copy_padded_out<mode>(dst.at(), src.at(), params);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
  emu::copy_padded_out<mode>(dst.at(), src.at(), params);
}

template <typename T, TPosition = TPosition::MAX>
void SetPadValue(T value) {
  emu::settings().has_pad_value = true;
  emu::settings().pad_value = emu::to_bits(value);
}

// Copies to global memory add, or keep the larger or the smaller, until SetAtomicNone.
template <typename T>
void SetAtomicAdd() {
  emu::set_atomic<T>(emu::Op::Add);
}
template <typename T>
void SetAtomicMax() {
  emu::set_atomic<T>(emu::Op::Max);
}
template <typename T>
void SetAtomicMin() {
  emu::set_atomic<T>(emu::Op::Min);
}
template <typename T>
void SetAtomicType() {
  emu::settings().atomic_dtype = emu::kDtype<T>;
}
inline void SetAtomicNone() { emu::settings().atomic_op = emu::Op::Copy; }
inline void DisableDmaAtomic() { SetAtomicNone(); }

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, emu::Converted<T> value) {
  emu::fill_global("InitGlobalMemory", dst.at(), sizeof(T), count, emu::to_bits(value));
}
template <typename T>
void Fill(const GlobalTensor<T>& dst, uint64_t count, emu::Converted<T> value) {
  InitGlobalMemory(dst, count, value);
}
template <typename T>
void InitOutput(const GlobalTensor<T>& dst, uint32_t count, emu::Converted<T> value = 0) {
  InitGlobalMemory(dst, count, value);
}

// ---- Ascend 950: two loops around a copy, and copies of up to five dimensions.

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
  uint32_t loop1Size = 0, loop2Size = 0;
  uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

inline void SetLoopModePara(const LoopModeParams& loops, DataCopyMVType direction) {
  (direction == DataCopyMVType::OUT_TO_UB ? emu::settings().loops_in : emu::settings().loops_out) = {
      {loops.loop1Size, loops.loop2Size},
      {loops.loop1SrcStride, loops.loop2SrcStride},
      {loops.loop1DstStride, loops.loop2DstStride}};
}
inline void ResetLoopModePara(DataCopyMVType direction) { SetLoopModePara({1, 1}, direction); }

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xFFFF;
  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
  bool ascOptimize = false;
};
constexpr NdDmaConfig kDefaultNdDmaConfig, kDefaultMultiCopyConfig;

template <uint8_t rank>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[rank] = {};
  uint32_t loopDstStride[rank] = {}, loopSize[rank] = {};
  uint8_t loopLpSize[rank] = {}, loopRpSize[rank] = {};
};

template <typename T, uint8_t rank>
struct NdDmaParams {
  NdDmaLoopInfo<rank> loopInfo;
  T constantValue;
};

using MultiCopyConfig = NdDmaConfig;
template <uint8_t rank>
using MultiCopyLoopInfo = NdDmaLoopInfo<rank>;
template <typename T, uint8_t rank>
using MultiCopyParams = NdDmaParams<T, rank>;

template <typename T, uint8_t rank, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, rank>& params) {
  const auto pad = [](uint16_t everywhere, uint8_t here) -> uint32_t {
    return everywhere == NdDmaConfig::unsetPad ? here : everywhere;
  };
  const NdDmaLoopInfo<rank>& loops = params.loopInfo;
  emu::Axis axes[rank];
  for (int i = 0; i < rank; ++i) {
    axes[i] = {loops.loopSize[i], loops.loopSrcStride[i], loops.loopDstStride[i],
               pad(config.loopLpSize, loops.loopLpSize[i]), pad(config.loopRpSize, loops.loopRpSize[i])};
  }
  emu::copy_axes(dst.at(), src.at(), axes, rank,
                 {sizeof(T), 0, 0, !config.isNearestValueMode, emu::to_bits(params.constantValue)});
}
inline void NdDmaDci() {}

}  // namespace AscendC
