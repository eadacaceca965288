// Vector registers on Ascend 950: masks, aligned loads and stores, and element-wise calls.
#pragma once

#include "ttk/system.h"

namespace AscendC::Reg {

struct RegTrait {
  int REG_NUM = 1;
};
constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

// Kernels reinterpret one as another by reference, so all have the same layout.
template <typename T, const RegTrait& trait = RegTraitNumOne>
struct RegTensor : emu::Register {
  static_assert(trait.REG_NUM == 1, "unsupported_api: RegTraitNumTwo");
  using ActualT = T;
};

using MaskReg = emu::Predicate;

struct AddrReg {
  uint32_t bytes = 0;
};

enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class MaskPattern {
  ALLF = 0,
  VL1,
  VL2,
  VL3,
  VL4,
  VL8 = 8,
  VL16 = 16,
  VL32 = 32,
  VL64 = 64,
  VL128 = 128,
  ALL = 256,
  H,
  Q,
  M3,
  M4
};
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

// The hex digits of a distribution: whether it moves a single element, the bytes of a lane, the bytes in memory.
enum class LoadDist {
  DIST_NORM = 0,
  DIST_BRC_B8 = 0x111,
  DIST_BRC_B16 = 0x122,
  DIST_BRC_B32 = 0x144,
  DIST_UNPACK_B8 = 0x21,
  DIST_UNPACK_B16 = 0x42,
  DIST_UNPACK_B32 = 0x84,
  DIST_UNPACK4_B8 = 0x41
};
enum class StoreDist {
  DIST_NORM = 0,
  DIST_NORM_B8 = 0x11,
  DIST_NORM_B16 = 0x22,
  DIST_NORM_B32 = 0x44,
  DIST_FIRST_ELEMENT_B8 = 0x111,
  DIST_FIRST_ELEMENT_B16 = 0x122,
  DIST_FIRST_ELEMENT_B32 = 0x144,
  DIST_PACK_B16 = 0x21,
  DIST_PACK_B32 = 0x42,
  DIST_PACK_B64 = 0x84,
  DIST_PACK4_B32 = 0x41
};

}  // namespace AscendC::Reg

namespace ttk::emulator {

template <typename T, typename Distribution>
constexpr Spread spread_of(Distribution distribution) {
  const uint32_t digits = uint32_t(distribution);
  return digits ? Spread{digits >> 4 & 0xF, digits & 0xF, digits > 0xFF} : Spread{sizeof(T), sizeof(T), false};
}

// The type that a call was given explicitly, or else that of its register.
template <typename T, typename R>
using Element = std::conditional_t<std::is_void_v<T>, typename R::ActualT, T>;

}  // namespace ttk::emulator

namespace AscendC::Reg {

template <typename T, const RegTrait& = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& remaining) {
  const uint32_t lanes = min(remaining, uint32_t{VECTOR_REG_WIDTH / sizeof(T)});
  remaining -= lanes;
  return emu::leading_lanes(sizeof(T), lanes);
}

template <typename T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& = RegTraitNumOne>
MaskReg CreateMask() {
  constexpr uint32_t lanes = VECTOR_REG_WIDTH / sizeof(T);
  if (pattern == MaskPattern::M3 || pattern == MaskPattern::M4)
    return emu::leading_lanes(sizeof(T), lanes, pattern == MaskPattern::M3 ? 3 : 4);
  return emu::leading_lanes(sizeof(T), pattern == MaskPattern::H   ? lanes / 2
                                       : pattern == MaskPattern::Q ? lanes / 4
                                                                   : uint32_t(pattern));
}

template <typename T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0, uint16_t index2 = 0,
                      uint32_t stride2 = 0, uint16_t index3 = 0, uint32_t stride3 = 0) {
  return {uint32_t(emu::bytes_of<T>(index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3))};
}

template <MemType, MemType>
void LocalMemBar() {}

// Each of these has a newer name, and the older name DataCopy.
#define TTK_LOADS(Name)                                                                           \
  template <typename T, LoadDist distribution = LoadDist::DIST_NORM>                              \
  void Name(emu::Register& dst, T* src, AddrReg offset = {}) {                                    \
    emu::load_register(dst, (const uint8_t*)src + offset.bytes, emu::spread_of<T>(distribution)); \
  }                                                                                               \
  template <typename T, PostLiteral mode, LoadDist distribution = LoadDist::DIST_NORM>            \
  void Name(emu::Register& dst, T*& src, int32_t step) {                                          \
    static_assert(mode == PostLiteral::POST_MODE_UPDATE, "unsupported_api: POST_MODE_NORMAL");    \
    Name<T, distribution>(dst, std::exchange(src, src + step));                                   \
  }
#define TTK_STORES(Name)                                                                           \
  template <typename T, StoreDist distribution = StoreDist::DIST_NORM>                             \
  void Name(T* dst, const emu::Register& src, AddrReg offset, const MaskReg& mask) {               \
    emu::store_register((uint8_t*)dst + offset.bytes, src, emu::spread_of<T>(distribution), mask); \
  }                                                                                                \
  template <typename T, StoreDist distribution = StoreDist::DIST_NORM>                             \
  void Name(T* dst, const emu::Register& src, const MaskReg& mask) {                               \
    Name<T, distribution>(dst, src, AddrReg{}, mask);                                              \
  }                                                                                                \
  template <typename T, PostLiteral mode, StoreDist distribution = StoreDist::DIST_NORM>           \
  void Name(T*& dst, const emu::Register& src, int32_t step, const MaskReg& mask) {                \
    static_assert(mode == PostLiteral::POST_MODE_UPDATE, "unsupported_api: POST_MODE_NORMAL");     \
    Name<T, distribution>(std::exchange(dst, dst + step), src, mask);                              \
  }
TTK_LOADS(LoadAlign)
TTK_LOADS(DataCopy)
TTK_STORES(StoreAlign)
TTK_STORES(DataCopy)

#define TTK_REGISTER_CALL(Name, op, parameters, ...)                                                     \
  template <typename T = void, MaskMergeMode mode = MaskMergeMode::ZEROING, typename R>                  \
  void Name(R& dst, TTK_UNWRAP parameters, const MaskReg& mask) {                                        \
    emu::compute_register(#Name, emu::Op::op, emu::kDtype<emu::Element<T, R>>, dst, {__VA_ARGS__}, mask, \
                          mode == MaskMergeMode::MERGING);                                               \
  }
#define TTK_UNWRAP(...) __VA_ARGS__
#define TTK_UNARY(Name, op) TTK_REGISTER_CALL(Name, op, (const R& a), &a)
#define TTK_BINARY(Name, op) TTK_REGISTER_CALL(Name, op, (const R& a, const R& b), &a, &b)
#define TTK_WITH_SCALAR(Name, op)                                                                                   \
  template <typename T = void, typename Scalar, MaskMergeMode mode = MaskMergeMode::ZEROING, typename R>            \
  void Name(R& dst, const R& a, Scalar value, const MaskReg& mask) {                                                \
    using E = emu::Element<T, R>;                                                                                   \
    const emu::Register b = emu::splat(emu::kDtype<E>, emu::to_bits(static_cast<E>(value)));                        \
    emu::compute_register(#Name, emu::Op::op, emu::kDtype<E>, dst, {&a, &b}, mask, mode == MaskMergeMode::MERGING); \
  }

TTK_UNARY(Abs, Abs)
TTK_UNARY(Exp, Exp)
TTK_UNARY(Ln, Ln)
TTK_UNARY(Log, Ln)
TTK_UNARY(Neg, Neg)
TTK_UNARY(Not, Not)
TTK_UNARY(Relu, Relu)
TTK_UNARY(Sqrt, Sqrt)
TTK_BINARY(Add, Add)
TTK_BINARY(Sub, Sub)
TTK_BINARY(Mul, Mul)
TTK_BINARY(Div, Div)
TTK_BINARY(Max, Max)
TTK_BINARY(Min, Min)
TTK_BINARY(And, And)
TTK_BINARY(Or, Or)
TTK_BINARY(Xor, Xor)
TTK_WITH_SCALAR(Adds, Add)
TTK_WITH_SCALAR(Muls, Mul)
TTK_WITH_SCALAR(Maxs, Max)
TTK_WITH_SCALAR(Mins, Min)
TTK_WITH_SCALAR(ShiftLefts, ShiftLeft)
TTK_WITH_SCALAR(ShiftRights, ShiftRight)

template <typename T = void, MaskMergeMode mode = MaskMergeMode::ZEROING, typename R, typename Scalar,
          std::enable_if_t<!std::is_base_of_v<emu::Register, Scalar>, bool> = true>
void Duplicate(R& dst, Scalar value, const MaskReg& mask = CreateMask<uint8_t>()) {
  using E = emu::Element<T, R>;
  const emu::Register filled = emu::splat(emu::kDtype<E>, emu::to_bits(static_cast<E>(value)));
  emu::compute_register("Duplicate", emu::Op::Copy, emu::kDtype<E>, dst, {&filled}, mask,
                        mode == MaskMergeMode::MERGING);
}

#undef TTK_LOADS
#undef TTK_STORES
#undef TTK_REGISTER_CALL
#undef TTK_UNWRAP
#undef TTK_UNARY
#undef TTK_BINARY
#undef TTK_WITH_SCALAR

}  // namespace AscendC::Reg

namespace AscendC {
namespace MicroAPI = Reg;
}
