// The Tensor API's standard layouts of a matrix.
#pragma once

#include "ttk/layout.h"

namespace ttk::layouts {

template <typename Down, typename Across>
constexpr auto side_by_side(const Down& down, const Across& across) {
  using namespace AscendC::Te;
  return MakeLayout(MakeShape(down.shape, across.shape), MakeStride(down.stride, across.stride));
}

template <typename Count, typename Tile, typename Inner, typename Outer>
constexpr auto tiled(Count count, Tile tile, Inner inner, Outer outer) {
  return AscendC::Te::MakeLayout(std::make_tuple(tile, tiles(count, tile)), std::make_tuple(inner, outer));
}

template <typename Pattern>
struct Transposed {
  template <typename Rows, typename Columns, typename C0>
  static constexpr auto make(Rows rows, Columns columns, C0 c0) {
    return AscendC::Te::Select<1, 0>(Pattern::make(columns, rows, c0));
  }
};

}  // namespace ttk::layouts

namespace AscendC::Te {

constexpr size_t C0_SIZE = 32;
template <typename T>
constexpr size_t C0_ELEMENT = emu::kC0<T>;

template <typename T = half, typename C0 = Std::Int<C0_ELEMENT<T>>>
struct LayoutTrait {
  static constexpr C0 C0_ELEMENT{};
};
template <typename T = half>
using LayoutTraitDefault = LayoutTrait<T>;

struct NDLayoutPtn {
  template <typename Rows, typename Columns, typename C0>
  static constexpr auto make(Rows rows, Columns columns, C0) {
    return MakeLayout(MakeShape(rows, columns), MakeStride(columns, _1{}));
  }
};

// The same offsets, with the two levels that fractals have.
struct NDExtLayoutPtn {
  template <typename Rows, typename Columns, typename C0>
  static constexpr auto make(Rows rows, Columns columns, C0) {
    return layouts::side_by_side(layouts::tiled(rows, _1{}, _0{}, columns), layouts::tiled(columns, _1{}, _0{}, _1{}));
  }
};

struct NZLayoutPtn {
  template <typename Rows, typename Columns, typename C0>
  static constexpr auto make(Rows rows, Columns columns, C0 c0) {
    using namespace layouts;
    return side_by_side(tiled(rows, _16{}, c0, times(c0, _16{})),
                        tiled(columns, c0, _1{}, times(c0, aligned(rows, _16{}))));
  }
};

struct ZZLayoutPtn {
  template <typename Rows, typename Columns, typename C0>
  static constexpr auto make(Rows rows, Columns columns, C0 c0) {
    using namespace layouts;
    return side_by_side(tiled(rows, _16{}, c0, times(_16{}, aligned(columns, c0))),
                        tiled(columns, c0, _1{}, times(c0, _16{})));
  }
};

struct DNLayoutPtn : layouts::Transposed<NDLayoutPtn> {};
struct DNExtLayoutPtn : layouts::Transposed<NDExtLayoutPtn> {};
struct ZNLayoutPtn : layouts::Transposed<NZLayoutPtn> {};

}  // namespace AscendC::Te

namespace ttk::layouts {

// A trait is a C0, an element type, or a type that has a C0_ELEMENT.
template <typename Trait, typename = void>
inline constexpr size_t kC0Of = emulator::kC0<Trait>;
template <typename T, T value>
inline constexpr size_t kC0Of<std::integral_constant<T, value>> = value;
template <typename Trait>
inline constexpr size_t kC0Of<Trait, std::void_t<decltype(Trait::C0_ELEMENT)>> = Trait::C0_ELEMENT;

template <typename Layout>
struct PatternOf {
  static_assert(sizeof(Layout) == 0, "unsupported_api: GetLayoutPattern of a layout from MakeLayout");
};
template <typename T, typename U, typename Pattern, typename Trait>
struct PatternOf<AscendC::Te::Layout<T, U, std::tuple<Pattern, Trait>>> : emulator::Identity<Pattern> {};

}  // namespace ttk::layouts

namespace AscendC::Te {

template <typename T>
using GetLayoutPattern = typename layouts::PatternOf<std::decay_t<T>>::type;

template <typename Pattern, typename Trait, typename T, typename U>
constexpr Layout<T, U, std::tuple<Pattern, Trait>> MakePatternLayout(const T& shape, const U& stride) {
  return {shape, stride};
}

template <typename Pattern, typename Trait = _16, typename Rows, typename Columns>
constexpr auto MakeFrameLayout(Rows rows, Columns columns) {
  static_assert(!std::is_same_v<Trait, fp8_e8m0_t>, "unsupported_api: layouts of scales");
  const auto plain = Pattern::make(rows, columns, Std::Int<layouts::kC0Of<Trait>>{});
  return MakePatternLayout<Pattern, Trait>(plain.shape, plain.stride);
}
template <typename Pattern, typename Trait = _16, typename Batch, typename Rows, typename Columns>
constexpr auto MakeFrameLayout(Batch batch, Rows rows, Columns columns) {
  const auto one = MakeFrameLayout<Pattern, Trait>(rows, columns);
  return MakePatternLayout<Pattern, Trait>(MakeShape(batch, one.shape), MakeStride(one.Capacity(), one.stride));
}
template <typename Pattern, size_t c0, typename... Sizes>
constexpr auto MakeFrameLayout(Sizes... sizes) {
  return MakeFrameLayout<Pattern, Std::Int<c0>>(sizes...);
}

}  // namespace AscendC::Te
