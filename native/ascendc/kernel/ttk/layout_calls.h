// The Tensor API's Copy and Mmad.
#pragma once

#include "ttk/layout_tensor.h"

namespace ttk::layouts {

template <typename Shape, typename Stride>
constexpr emulator::Steps steps_of(const Shape& shape, const Stride& stride) {
  if constexpr (kIsTuple<Shape>) {
    static_assert(rank_of<Shape>() == 2 && kDepth<Shape> == 1,
                  "unsupported_api: Copy of an axis with more than two levels");
    return {int64_t(std::get<0>(shape)), int64_t(std::get<0>(stride)), int64_t(std::get<1>(stride))};
  } else {
    return {1, 0, int64_t(stride)};
  }
}

struct Batch {
  emulator::Matrix first;
  int64_t count = 1, step = 0;

  emulator::Matrix operator[](int64_t index) const { return first.shifted(index * step); }
};

template <typename Shape, typename Stride>
Batch batch_of(emulator::Local start, emulator::Dtype dtype, const Shape& shape, const Stride& stride) {
  static_assert(kIsTuple<Shape> && rank_of<Shape>() == 2,
                "unsupported_api: Copy of a tensor that is no matrix or batch");
  const auto& [rows, columns] = shape;
  const auto& [down, across] = stride;
  if constexpr (!kIsTuple<std::tuple_element_t<0, Shape>> && kIsTuple<std::tuple_element_t<1, Shape>>) {
    return {batch_of(start, dtype, columns, across).first, int64_t(rows), int64_t(down)};
  } else {
    return {{start, dtype, int64_t(size_of(rows)), int64_t(size_of(columns)), steps_of(rows, down),
             steps_of(columns, across)}};
  }
}

template <typename Tensor>
Batch batch_of(const Tensor& tensor) {
  return batch_of(tensor.Data().start, emulator::kDtype<typename Tensor::valueType>, tensor.Shape(), tensor.Stride());
}

template <emulator::Hardware source, emulator::Hardware target>
struct Path {
  static constexpr emulator::Hardware from = source, to = target;
};

template <typename Trait>
struct DefaultOf {
  using TraitType = Trait;
  static constexpr Trait value{};
};

struct NoTrait {};

// A copy out of GM takes the source's size. Elsewhere fractals overstate sizes, so the smaller counts.
inline void copy(emulator::Hardware from, emulator::Hardware to, const Batch& target, const Batch& source,
                 emulator::Drain drain, int64_t scales_step) {
  emulator::expect_in("Copy", source.first.start, from);
  emulator::expect_in("Copy", target.first.start, to);
  for (int64_t i = 0; i < (from == emulator::Hardware::GM ? source.count : least_of(source.count, target.count)); ++i) {
    emulator::Matrix part = source[i];
    if (from != emulator::Hardware::GM) {
      part.rows = least_of(part.rows, target.first.rows * (drain.split == drain.kByRows ? 2 : 1));
      part.columns = least_of(part.columns, target.first.columns * (drain.split == drain.kByColumns ? 2 : 1));
    }
    from == emulator::Hardware::L0C ? emulator::fixpipe("Copy", target[i], part, drain)
                                    : emulator::move_matrix("Copy", target[i], part);
    drain.scales.address += scales_step * sizeof drain.scale;
  }
}

}  // namespace ttk::layouts

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };

struct CopyL0C2GMTrait {
  RoundMode roundMode = RoundMode::DEFAULT;
  bool enableRelu = false, enableChannelSplit = false;
};

struct CopyL0C2UBTrait {
  RoundMode roundMode = RoundMode::DEFAULT;
  bool enableRelu = false, enableChannelSplit = false;
  DualDstMode dualDstCtl = DUAL_DST_DISABLE;
};

struct FixpipeParams {
  constexpr FixpipeParams(uint8_t unitFlag = 0, bool subBlockId = false) : unitFlag(unitFlag), subBlockId(subBlockId) {}
  uint8_t unitFlag;
  bool subBlockId;
};

#define TTK_COPY(Name, source, target, Trait)                       \
  using Name##TraitDefault = layouts::DefaultOf<Trait>;             \
  struct Name : layouts::Path<Hardware::source, Hardware::target> { \
    using Default = Name##TraitDefault;                             \
  };
TTK_COPY(CopyGM2L1, GM, L1, layouts::NoTrait)
TTK_COPY(CopyGM2UB, GM, UB, layouts::NoTrait)
TTK_COPY(CopyUB2GM, UB, GM, layouts::NoTrait)
TTK_COPY(CopyL12L0A, L1, L0A, layouts::NoTrait)
TTK_COPY(CopyL12L0B, L1, L0B, layouts::NoTrait)
TTK_COPY(CopyL12BT, L1, BIAS, layouts::NoTrait)
TTK_COPY(CopyL0C2GM, L0C, GM, CopyL0C2GMTrait)
TTK_COPY(CopyL0C2UB, L0C, UB, CopyL0C2UBTrait)
#undef TTK_COPY

template <typename Operation, typename Trait>
struct CopyAtom {
  constexpr CopyAtom with(const FixpipeParams& others) const { return {others}; }
  FixpipeParams params;
};

template <typename Operation, typename Trait = typename Operation::Default>
constexpr CopyAtom<Operation, Trait> MakeCopy(const Operation&, const Trait& = {}) {
  return {};
}

// Out of L0C, `scales` may be one word for all sums, or a tensor in L1 with one for each column.
template <typename Operation, typename Trait, typename Target, typename Source, typename Scales = std::nullptr_t>
void Copy(const CopyAtom<Operation, Trait>& atom, const Target& dst, const Source& src, const Scales& scales = {}) {
  constexpr Hardware from = Operation::from, to = Operation::to;
  static_assert(from == Hardware::L0C || to == Hardware::BIAS ||
                    std::is_same_v<typename Target::valueType, typename Source::valueType>,
                "this Copy cannot change the element type");
  emu::Drain drain{false, atom.params.unitFlag, emu::Drain::kWhole, atom.params.subBlockId};
  if constexpr (from == Hardware::L0C) {
    if (Trait::value.roundMode == RoundMode::HYBRID) emu::unsupported("Copy with RoundMode::HYBRID");
    drain.relu = Trait::value.enableRelu;
    emu::check_channel_split(layouts::batch_of(dst).first, Trait::value.enableChannelSplit, drain.unit_flag);
  }
  if constexpr (from == Hardware::L0C && to == Hardware::UB) drain.split = emu::Drain::Split(Trait::value.dualDstCtl);
  static_assert(from == Hardware::L0C || std::is_null_pointer_v<Scales>, "only a Copy out of L0C takes scales");
  int64_t scales_step = 0;
  if constexpr (std::is_integral_v<Scales>) {
    drain.scaling = drain.kByOneScale, drain.scale = scales;
  } else if constexpr (!std::is_null_pointer_v<Scales>) {
    drain.scaling = drain.kByColumn, drain.scales = scales.Data().start;
    scales_step = layouts::batch_of(scales).step;
  }
  layouts::copy(from, to, layouts::batch_of(dst), layouts::batch_of(src), drain, scales_step);
}

enum class MmadType : uint8_t { NORMAL, MX };

struct MmadTrait {
  constexpr MmadTrait(int32_t fmOffset = 0, bool kDirectionAlign = false, bool cmatrixSource = false,
                      bool disableGemv = true, MmadType mmadType = MmadType::NORMAL)
      : fmOffset(fmOffset),
        kDirectionAlign(kDirectionAlign),
        cmatrixSource(cmatrixSource),
        disableGemv(disableGemv),
        mmadType(mmadType) {}
  int32_t fmOffset;
  bool kDirectionAlign, cmatrixSource, disableGemv;
  MmadType mmadType;
};
using MmadTraitDefault = layouts::DefaultOf<MmadTrait>;

struct MmadParams {
  constexpr MmadParams(uint16_t m = 0, uint16_t n = 0, uint16_t k = 0, uint8_t unitFlag = 0,
                       bool cmatrixInitVal = false)
      : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixInitVal(cmatrixInitVal) {}
  uint16_t m, n, k;
  uint8_t unitFlag;
  bool cmatrixInitVal;
};

struct MmadOperation {};

template <typename Trait>
struct MmadAtom {
  static_assert(Trait::value.mmadType == MmadType::NORMAL, "unsupported_api: MmadType::MX");

  constexpr MmadAtom with(const MmadParams& others) const { return {others}; }

  // As on a device, the sizes come from the parameters, and the layouts are taken for granted.
  template <typename C, typename A, typename B>
  void run(MemPtr<C> c, MemPtr<A> a, MemPtr<B> b, emu::Local bias, emu::Product::Start start) const {
    emu::mmad(c.start, a.start, b.start, bias,
              {emu::kDtype<A>, emu::kDtype<B>, emu::kDtype<C>, params.m, params.n, params.k, start, params.unitFlag,
               !Trait::value.disableGemv});
  }

  MmadParams params;
};

template <typename Trait = MmadTraitDefault>
constexpr MmadAtom<Trait> MakeMmad(const MmadOperation&, const Trait& = {}) {
  return {};
}

template <typename Trait, typename C, typename A, typename B>
void Mmad(const MmadAtom<Trait>& atom, const C& dst, const A& fm, const B& filter) {
  static_assert(!Trait::value.cmatrixSource, "unsupported_api: MmadTrait::cmatrixSource without a bias tensor");
  atom.run(dst.Data(), fm.Data(), filter.Data(), {},
           atom.params.cmatrixInitVal ? emu::Product::kZero : emu::Product::kAccumulate);
}
template <typename Trait, typename C, typename A, typename B, typename Bias>
void Mmad(const MmadAtom<Trait>& atom, const C& dst, const A& fm, const B& filter, const Bias& bias) {
  static_assert(std::is_same_v<typename Bias::valueType, typename C::valueType>,
                "the bias must have the result's type");
  atom.run(dst.Data(), fm.Data(), filter.Data(), bias.Data().start, emu::Product::kBias);
}

}  // namespace AscendC::Te
