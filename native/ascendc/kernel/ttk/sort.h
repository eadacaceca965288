// Sorting: of plain tensors on Ascend 950, and of 8-byte records (score, index), highest first, on every SoC.
#pragma once

#include "ttk/elementwise.h"
#include "ttk/options.h"

namespace ttk::emulator {
enum { kDescends };  // the bits of the Options in this header
}

namespace AscendC {

enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;

  constexpr operator emu::Options() const { return emu::options_of(isDescend); }
};
constexpr SortConfig DEFAULT_SORT_CONFIG;

template <typename T, bool = false, emu::Options config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  emu::sort(emu::operand(dst), {}, emu::operand(src), {}, count, emu::has(config, emu::kDescends));
}
template <typename T, bool = false, emu::Options config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& src, uint32_t count) {
  emu::sort(emu::operand(dst), emu::operand(dstIndex), emu::operand(src), {}, count, emu::has(config, emu::kDescends));
}
template <typename T, typename U, bool = false, emu::Options config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,
          const LocalTensor<U>& srcIndex, uint32_t count) {
  emu::sort(emu::operand(dst), emu::operand(dstIndex), emu::operand(src), emu::operand(srcIndex), count,
            emu::has(config, emu::kDescends));
}

// The same three, with a scratch tensor.
template <typename T, bool = false, emu::Options config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&, uint32_t count) {
  Sort<T, false, config>(dst, src, count);
}
template <typename T, bool = false, emu::Options config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& src,
          const LocalTensor<uint8_t>&, uint32_t count) {
  Sort<T, false, config>(dst, dstIndex, src, count);
}
template <typename T, typename U, bool = false, emu::Options config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,
          const LocalTensor<U>& srcIndex, const LocalTensor<uint8_t>&, uint32_t count) {
  Sort<T, U, false, config>(dst, dstIndex, src, srcIndex, count);
}

template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * emu::kRecordSize / sizeof(T);
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

template <typename T>
void Concat(LocalTensor<T>& scores, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t) {
  scores = src;
}
template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            int32_t repeats) {
  emu::sort_records("Sort32", dst.at(), emu::operand(scores), indices.at(), repeats * emu::kSortRun, emu::kSortRun);
}
template <typename T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>&, int32_t repeats) {
  const uint32_t count = repeats * emu::kSortRun;
  emu::sort_records("Sort", dst.at(), emu::operand(scores), indices.at(), count, isFullSort ? count : emu::kSortRun);
}
template <typename T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& records,
             int32_t repeats) {
  emu::split_records(emu::operand(scores), emu::operand(indices), records.at(), repeats * emu::kSortRun);
}

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& src1, const LocalTensor<T>& src2, const LocalTensor<T>& src3,
                 const LocalTensor<T>& src4)
      : src1(src1), src2(src2), src3(src3), src4(src4) {}
  LocalTensor<T> src1, src2, src3, src4;
};

struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t lengths[4], bool stopWhenExhausted, uint16_t validBit, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stopWhenExhausted),
        validBit(validBit),
        repeatTimes(repeats) {}
  uint16_t elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0, repeatTimes = 1;
};

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
  for (uint32_t repeat = 0, offset = 0; repeat < params.repeatTimes; ++repeat) {
    const emu::Local lists[] = {src.src1.at(offset), src.src2.at(offset), src.src3.at(offset), src.src4.at(offset)};
    uint32_t* lengths = emu::settings().merged;
    for (int i = 0; i < 4; ++i) lengths[i] = params.validBit >> i & 1 ? params.elementLengths[i] : 0;
    emu::merge_records(emu::operand(dst[offset]), lists, lengths, params.ifExhaustedSuspension);
    offset += GetSortLen<T>(lengths[0] + lengths[1] + lengths[2] + lengths[3]);
  }
}
template <typename T, bool stopWhenExhausted = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t lengths[4], uint32_t taken[4],
             uint16_t validBit, int32_t repeats) {
  MrgSort(dst, src, MrgSort4Info(lengths, stopWhenExhausted, validBit, repeats));
  for (int i = 0; stopWhenExhausted && i < 4; ++i) taken[i] = emu::settings().merged[i];
}
inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  const uint32_t* taken = emu::settings().merged;
  first = taken[0], second = taken[1], third = taken[2], fourth = taken[3];
}

}  // namespace AscendC
