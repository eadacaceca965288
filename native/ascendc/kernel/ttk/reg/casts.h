// Reg calls that change the dtype or round.
#pragma once

#include "ttk/reg/masks.h"

// Two elements in a byte.
struct int4x2_t {
  uint8_t data;
};
template <>
inline constexpr ttk::emulator::Dtype ttk::emulator::kDtype<int4x2_t> = Dtype::int4;

namespace AscendC {
using ::int4x2_t;
}

namespace AscendC::Reg {

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };

// Cast takes its trait by value, as a number: g++ 12 crashes on a reference to a constant that belongs to a template.
enum class CastCode : uint32_t {};

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;

  constexpr operator CastCode() const {
    const uint8_t place = layoutMode == RegLayout::UNKNOWN ? 0 : uint8_t(layoutMode);
    return __builtin_bit_cast(CastCode,
                              emu::LaneCast{place, roundMode, satMode != SatMode::NO_SAT, emu::merges(mrgMode)});
  }
};

template <typename T = DefaultType, typename U = DefaultType, CastCode trait = CastTrait{}, typename R, typename S,
          typename = emu::Element<R>>
void Cast(R& dst, const S& src, const MaskReg& mask) {
  emu::cast_lanes(dst, src, __builtin_bit_cast(emu::LaneCast, trait), mask);
}

template <typename T = DefaultType, RoundMode rounding = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename R, typename = emu::Element<R>>
void Truncate(R& dst, const R& src, const MaskReg& mask) {
  emu::compute_lanes("Reg::Truncate", emu::rounding_of(rounding), dst, {src}, mask, emu::merges(mode));
}

#define TTK_MULS_CAST(Name)                                                                                          \
  template <typename T = DefaultType, typename U = DefaultType, typename Scalar, RegLayout layout = RegLayout::ZERO, \
            typename R, typename S, typename = emu::Element<R>>                                                      \
  void Name(R& dst, const S& src, Scalar value, const MaskReg& mask) {                                               \
    S product;                                                                                                       \
    emu::compute_lanes("Reg::" #Name, emu::Op::Mul, product, {src, emu::splat<S>(value)}, mask);                     \
    emu::cast_lanes(dst, product, {uint8_t(layout), RoundMode::CAST_ROUND}, mask);                                   \
  }
TTK_MULS_CAST(MulsCast)
TTK_MULS_CAST(FusedMulsCast)

#define TTK_EXP_SUB(Name)                                                                                    \
  template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO,          \
            MaskMergeMode mode = MaskMergeMode::ZEROING, typename R, typename S, typename = emu::Element<R>> \
  void Name(R& dst, const S& a, const S& b, const MaskReg& mask) {                                           \
    if constexpr (std::is_same_v<R, S>) {                                                                    \
      emu::compute_lanes("Reg::" #Name, emu::Op::ExpSub, dst, {a, b}, mask, emu::merges(mode));              \
    } else {                                                                                                 \
      R wideA, wideB;                                                                                        \
      MaskReg lanes[2];                                                                                      \
      emu::cast_lanes(wideA, a, {uint8_t(layout), RoundMode::CAST_NONE}, mask);                              \
      emu::cast_lanes(wideB, b, {uint8_t(layout), RoundMode::CAST_NONE}, mask);                              \
      DeInterleave<half>(lanes[0], lanes[1], mask, mask);                                                    \
      UnPack(lanes[0], lanes[int(layout)]);                                                                  \
      Name<T, T, layout, mode>(dst, wideA, wideB, lanes[0]);                                                 \
    }                                                                                                        \
  }
TTK_EXP_SUB(ExpSub)
TTK_EXP_SUB(FusedExpSub)

#undef TTK_MULS_CAST
#undef TTK_EXP_SUB

}  // namespace AscendC::Reg
