// Calls that move elements within the UB: gathers, broadcasts and transposes.
#pragma once

#include "ttk/vector.h"

namespace ttk::emulator {

template <typename T>
Operand table(const AscendC::LocalTensor<T>& tensor, uint32_t byte_offset) {
  return {Operand::kTensor, kDtype<T>, {tensor.at().address + byte_offset, tensor.at().region}};
}

}  // namespace ttk::emulator

namespace AscendC {

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
            uint32_t count) {
  emu::gather(emu::counted(count), emu::operand(dst), emu::table(src, base), emu::operand(offsets));
}
template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
            emu::MaskArgument mask, uint8_t repeats, uint16_t repeatStride) {
  emu::gather(mask.repeated(repeats), emu::operand(dst, 1, repeatStride), emu::table(src, base), emu::operand(offsets));
}
template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
             uint32_t count) {
  emu::scatter(emu::counted(count), emu::table(dst, base), emu::operand(src), emu::operand(offsets));
}
template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
             emu::MaskArgument mask, uint8_t repeats, uint8_t repeatStride) {
  emu::scatter(mask.repeated(repeats), emu::table(dst, base), emu::operand(src, 1, repeatStride),
               emu::operand(offsets));
}

struct GatherMaskParams {
  GatherMaskParams() = default;
  constexpr GatherMaskParams(uint8_t blockStride, uint16_t repeats, uint16_t repeatStride, uint8_t patternStride)
      : src0BlockStride(blockStride),
        repeatTimes(repeats),
        src0RepeatStride(repeatStride),
        src1RepeatStride(patternStride) {}
  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 0, src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

template <typename T, typename U>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern, bool counted,
                uint32_t count, const GatherMaskParams& params, uint64_t& kept) {
  emu::Operand bits = emu::bits(pattern);
  bits.repeat_stride = params.src1RepeatStride;
  kept = emu::compress(emu::operand(dst), emu::operand(src, params.src0BlockStride, params.src0RepeatStride), bits,
                       counted ? count : ONE_REPEAT_BYTE_SIZE / sizeof(T), params.repeatTimes);
}
template <typename T>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool counted, uint32_t count,
                const GatherMaskParams& params, uint64_t& kept) {
  kept = emu::compress(emu::operand(dst), emu::operand(src, params.src0BlockStride, params.src0RepeatStride),
                       emu::scalar<uint8_t>(pattern), counted ? count : ONE_REPEAT_BYTE_SIZE / sizeof(T),
                       params.repeatTimes);
}

template <typename T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int32_t count) {
  emu::interleave_tensors(emu::operand(dst0), emu::operand(dst1), emu::operand(src0), emu::operand(src1), count);
}
template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                  const LocalTensor<T>& src1, int32_t count) {
  emu::deinterleave_tensors(emu::operand(dst0), emu::operand(dst1), {emu::operand(src0), emu::operand(src1)}, count);
}
template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t count) {
  emu::deinterleave_tensors(emu::operand(dst0), emu::operand(dst1), {emu::operand(src)}, count);
}

struct BrcbRepeatParams {
  uint16_t dstBlkStride = 1, dstRepStride = 8;
  BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(uint16_t blockStride, uint16_t repeatStride)
      : dstBlkStride(blockStride), dstRepStride(repeatStride) {}
};

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeats, const BrcbRepeatParams& strides) {
  emu::broadcast_blocks(emu::operand(dst, strides.dstBlkStride, strides.dstRepStride), emu::operand(src), repeats);
}

template <typename T, int32_t rank, int32_t axis, bool = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[],
               const uint32_t srcShape[], const LocalTensor<uint8_t>& = {}) {
  emu::broadcast(emu::operand(dst), emu::operand(src), dstShape, srcShape, rank, false);
}
template <typename T, int32_t rank, int32_t axis, bool = false>
void BroadCast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[],
               const uint32_t srcShape[], const LocalTensor<uint8_t>& = {}) {
  emu::broadcast(emu::operand(dst), emu::operand(src), dstShape, srcShape, rank, false);
}

struct BroadcastTiling {
  uint32_t rank;
  bool paddedRows;
};
template <typename T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t*, const uint32_t*, bool paddedRows, BroadcastTiling& tiling) {
  tiling = {rank, paddedRows};
}
template <typename T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, const uint32_t* srcShape,
               BroadcastTiling* tiling) {
  emu::broadcast(emu::operand(dst), emu::operand(src), dstShape, srcShape, tiling->rank, tiling->paddedRows);
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  constexpr emu::Axis kAxes[] = {{16, 16, 1}, {16, 1, 16}};
  emu::rearrange("Transpose", emu::operand(dst), emu::operand(src), kAxes, 2);
}

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
  uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

  TransposeParamsExt() = default;
  constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}
};

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&,
               const TransposeParamsExt& params) {
  if (params.transposeType == TransposeType::TRANSPOSE_TYPE_NONE) return;
  if (params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) return Transpose(dst, src);
  uint64_t rows = params.cSize, columns = params.hSize * params.wSize;
  if (params.transposeType == TransposeType::TRANSPOSE_NHWC2NCHW) std::swap(rows, columns);
  const emu::Axis axes[] = {{rows, columns, 1}, {columns, 1, rows}, {params.nSize, rows * columns, rows * columns}};
  emu::rearrange("Transpose", emu::operand(dst), emu::operand(src), axes, 3);
}

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstStride, uint16_t srcStride)
      : dstHighHalf(dstHigh),
        srcHighHalf(srcHigh),
        repeatTimes(repeats),
        dstRepStride(dstStride),
        srcRepStride(srcStride) {}
  bool dstHighHalf = false, srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0, srcRepStride = 0;
};

template <typename T>
void TransDataTo5HD(const uint64_t dstList[16], const uint64_t srcList[16], const TransDataTo5HDParams& params) {
  for (uint64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
    // A lone repeat already starts one stride in.
    const uint64_t bytes = (params.repeatTimes == 1 ? 1 : repeat) * ONE_BLK_SIZE;
    uint64_t targets[16], sources[16];
    for (int i = 0; i < 16; ++i)
      targets[i] = dstList[i] + bytes * params.dstRepStride, sources[i] = srcList[i] + bytes * params.srcRepStride;
    emu::transpose_blocks(emu::kDtype<T>, targets, sources, params.dstHighHalf, params.srcHighHalf);
  }
}
template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[16], const LocalTensor<T> (&srcList)[16],
                    const TransDataTo5HDParams& params) {
  uint64_t targets[16], sources[16];
  for (int i = 0; i < 16; ++i) targets[i] = dstList[i].GetPhyAddr(), sources[i] = srcList[i].GetPhyAddr();
  TransDataTo5HD<T>(targets, sources, params);
}

}  // namespace AscendC
