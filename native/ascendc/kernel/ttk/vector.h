// What all vector calls share: masks, strides, and the two ways to say which elements a call covers.
#pragma once

#include "ttk/options.h"
#include "ttk/system.h"

namespace AscendC {

struct UnaryRepeatParams {
  UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat)
      : dstBlkStride(dstBlock), srcBlkStride(srcBlock), dstRepStride(dstRepeat), srcRepStride(srcRepeat) {}
  uint16_t dstBlkStride = 1, srcBlkStride = 1;
  uint8_t dstRepStride = 8, srcRepStride = 8;
};

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat,
                               uint8_t src0Repeat, uint8_t src1Repeat)
      : dstBlkStride(dstBlock),
        src0BlkStride(src0Block),
        src1BlkStride(src1Block),
        dstRepStride(dstRepeat),
        src0RepStride(src0Repeat),
        src1RepStride(src1Repeat) {}
  uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
  uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
};

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};
constexpr uint64_t FULL_MASK = ~uint64_t{0};
enum class MaskMode : uint8_t { NORMAL, COUNTER };

inline void SetMaskCount() { emu::settings().counter_mode = true; }
inline void SetMaskNorm() { emu::settings().counter_mode = false; }
inline void ResetMask() { emu::settings().mask = {}; }
template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  emu::settings().mask = {low, high};
}
template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length) {
  emu::settings().mask = mode == MaskMode::COUNTER ? emu::Mask{uint64_t(length), 0} : emu::leading_mask(length);
}

struct AscendCUtils {
  template <typename T, typename... Mask>
  static void SetMask(Mask... mask) {
    SetVectorMask<T>(mask...);
  }
  static void ResetMask() { AscendC::ResetMask(); }
  static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * 8; }
  static constexpr int32_t GetC0Count(int32_t elementBytes) { return 32 / elementBytes; }
};

}  // namespace AscendC

namespace ttk::emulator {

// A call's `mask` argument: a number of leading lanes, or an array with a bit for each lane.
class MaskArgument {
 public:
  template <typename T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, bool> = true>
  MaskArgument(T lanes) : form_(Extent::kLeadingLanes), mask_{uint64_t(lanes), 0} {}
  MaskArgument(const uint64_t* bits) : form_(Extent::kLaneBits), mask_{bits[0], bits[1]} {}

  Extent repeated(int32_t repeats, bool is_set = true) const {
    return {is_set ? form_ : Extent::kCurrentMask, repeats, mask_};
  }

 private:
  Extent::Form form_;
  Mask mask_;
};

// With `is_set` false the count comes from the mask register, except on SoCs that have vector registers.
inline Extent counted(uint32_t count, bool is_set = true) {
  return is_set || __NPU_ARCH__ >= 3510 ? Extent{Extent::kCount, count} : Extent{Extent::kCurrentMask, 1};
}

template <typename T>
Operand operand(const AscendC::LocalTensor<T>& tensor, int32_t block_stride = 1, int32_t repeat_stride = -1) {
  return {Operand::kTensor, kDtype<T>, tensor.at(), 0, block_stride, repeat_stride};
}

template <typename T>
Operand scalar(Converted<T> value) {
  return {Operand::kScalar, kDtype<T>, {}, to_bits(value)};
}

template <typename T>
Operand bits(const AscendC::LocalTensor<T>& tensor, Operand::Form form = Operand::kBits) {
  return {form, Dtype::uint8, tensor.at()};
}

template <typename T>
Operand target(const AscendC::LocalTensor<T>& tensor, const AscendC::UnaryRepeatParams& strides) {
  return operand(tensor, strides.dstBlkStride, strides.dstRepStride);
}
template <typename T>
Operand source(const AscendC::LocalTensor<T>& tensor, const AscendC::UnaryRepeatParams& strides) {
  return operand(tensor, strides.srcBlkStride, strides.srcRepStride);
}
template <typename T>
Operand target(const AscendC::LocalTensor<T>& tensor, const AscendC::BinaryRepeatParams& strides) {
  return operand(tensor, strides.dstBlkStride, strides.dstRepStride);
}
template <typename T>
Operand first(const AscendC::LocalTensor<T>& tensor, const AscendC::BinaryRepeatParams& strides) {
  return operand(tensor, strides.src0BlkStride, strides.src0RepStride);
}
template <typename T>
Operand second(const AscendC::LocalTensor<T>& tensor, const AscendC::BinaryRepeatParams& strides) {
  return operand(tensor, strides.src1BlkStride, strides.src1RepStride);
}

}  // namespace ttk::emulator
