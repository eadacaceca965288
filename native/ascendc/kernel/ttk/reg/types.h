// The registers, and the options that several families of Reg calls share.
#pragma once

#include "ttk/reg/services.h"
#include "ttk/system.h"

#undef __VEC_SCOPE__
#define __VEC_SCOPE__                                  \
  if (::ttk::emulator::VectorScope ttk_scope; false) { \
  } else

namespace AscendC::Reg {

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

// Kernels reinterpret one as another by reference, so the layout does not depend on T.
template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  using RegType = emu::Register;
  static constexpr RegTrait trait = regTrait;
  static constexpr int REG_NUM = regTrait.REG_NUM;

  RegTensor() {}
  operator emu::Vector() const { return {const_cast<RegType*>(reg), emu::kDtype<T>, REG_NUM == 2}; }

  RegType reg[REG_NUM];
};

struct MaskReg : emu::Predicate {
  MaskReg() {}
};

struct UnalignReg : emu::Stream {
  UnalignReg() {}
};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

struct AddrReg {
  uint32_t bytes = 0;
};

template <typename T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0, uint16_t index2 = 0,
                      uint32_t stride2 = 0, uint16_t index3 = 0, uint32_t stride3 = 0) {
  return {(index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3) * uint32_t{sizeof(T)}};
}

struct DefaultType {};
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

template <MemType, MemType>
void LocalMemBar() {}

}  // namespace AscendC::Reg

namespace AscendC {
namespace MicroAPI = Reg;
}

namespace ttk::emulator {

// As a default template argument, this also keeps a call from matching anything but a RegTensor.
template <typename R>
using Element = typename R::ActualT;

template <typename T>
Vector as_lanes_of(const Register& source) {
  return {const_cast<Register*>(&source), kDtype<T>};
}

template <typename R, typename Scalar>
R splat(Scalar value) {
  R filled;
  fill_lanes(filled, to_bits(static_cast<Element<R>>(value)));
  return filled;
}

constexpr bool merges(AscendC::Reg::MaskMergeMode mode) { return mode == AscendC::Reg::MaskMergeMode::MERGING; }
template <typename SpecificMode>
constexpr bool merges(const SpecificMode* mode) {
  return merges(mode->mrgMode);
}

template <typename T>
T* displaced(T* address, int64_t bytes) {
  return (T*)((const uint8_t*)address + bytes);
}

template <typename T>
T* displaced(T* address, AscendC::Reg::AddrReg offset) {
  return displaced(address, int32_t(offset.bytes));
}

// The address of an access with a step, which either moves the pointer afterwards or is only an offset.
template <AscendC::Reg::PostLiteral mode, typename T>
T* stepped(T*& address, int64_t bytes) {
  T* const moved = displaced(address, bytes);
  if (mode == AscendC::Reg::PostLiteral::POST_MODE_NORMAL) return moved;
  restore_after_scope(&address, sizeof address);
  return std::exchange(address, moved);
}

// The enumerators of LoadDist and StoreDist are each a Spread in one number, or 0 for the register's own elements.
constexpr int spread_code(int lane_size, int size, int count) { return lane_size | size << 8 | count << 16; }
constexpr int each_lane(int lane_size, int size) { return spread_code(lane_size, size, kRegisterSize / lane_size); }
constexpr int two_registers(int size) { return spread_code(0, size, 2 * kRegisterSize / size); }

template <typename R, auto distribution, int registers = 1>
constexpr Spread spread_of() {
  constexpr uint32_t code = uint32_t(distribution), size = sizeof(Element<R>);
  static_assert((code && !(code & 0xFF)) == (registers == 2), "the distribution is for another number of registers");
  if (!code) return {size, size, R::REG_NUM * kRegisterSize / size};
  return {code & 0xFF, code >> 8 & 0xFF, code >> 16};
}

}  // namespace ttk::emulator
