// The Tensor API's layouts: nested tuples of integers, known when compiling or when running, that map a coordinate
// to an offset.
#pragma once

#include "ttk/cube.h"

namespace AscendC::Std {
template <size_t value>
using Int = std::integral_constant<size_t, value>;
using ignore_t = std::decay_t<decltype(std::ignore)>;
}  // namespace AscendC::Std

namespace ttk::layouts {

using AscendC::Std::Int;

template <typename T>
inline constexpr bool kIsStatic = false;
template <typename T, T value>
inline constexpr bool kIsStatic<std::integral_constant<T, value>> = true;
template <typename T>
inline constexpr bool kIsTuple = false;
template <typename... Items>
inline constexpr bool kIsTuple<std::tuple<Items...>> = true;

// Arithmetic whose result is static if both operands are.
#define TTK_ARITHMETIC(name, formula)                                   \
  constexpr int64_t name##_of(int64_t a, int64_t b) { return formula; } \
  template <typename A, typename B>                                     \
  constexpr auto name(A a, B b) {                                       \
    if constexpr (kIsStatic<A> && kIsStatic<B>) {                       \
      return Int<size_t(name##_of(A::value, B::value))>{};              \
    } else {                                                            \
      return name##_of(a, b);                                           \
    }                                                                   \
  }
// clang-format off
TTK_ARITHMETIC(plus, a + b)
TTK_ARITHMETIC(minus, a - b)
TTK_ARITHMETIC(times, a * b)
TTK_ARITHMETIC(quotient, a / b)
TTK_ARITHMETIC(rest, a % b)
TTK_ARITHMETIC(tiles, (a + b - 1) / b)
TTK_ARITHMETIC(aligned, (a + b - 1) / b * b)
TTK_ARITHMETIC(least, a < b ? a : b)
TTK_ARITHMETIC(most, a < b ? b : a)
// clang-format on
#undef TTK_ARITHMETIC

template <typename T>
constexpr int rank_of() {
  if constexpr (kIsTuple<T>) {
    return std::tuple_size_v<T>;
  } else {
    return 1;
  }
}

template <typename T>
inline constexpr int kDepth = 0;
template <typename... Items>
inline constexpr int kDepth<std::tuple<Items...>> = [] {
  int deepest = 0;
  ((deepest = most_of(deepest, kDepth<Items>)), ...);
  return deepest + 1;
}();

// Follows the indexes inwards.
template <typename T>
constexpr T nested(const T& whole) {
  return whole;
}
template <size_t index, size_t... inner, typename T>
constexpr auto nested(const T& whole) {
  return nested<inner...>(std::get<index>(whole));
}

// Takes the indexes side by side.
template <size_t... indexes, typename T>
constexpr auto picked(const T& whole) {
  if constexpr (sizeof...(indexes) <= 1) {
    return nested<indexes...>(whole);
  } else {
    return std::make_tuple(std::get<indexes>(whole)...);
  }
}

// Calls step(total, extent, stride) on each innermost pair, in order.
template <size_t index = 0, typename Total, typename Shape, typename Stride, typename Step>
constexpr auto fold(Total total, const Shape& shape, const Stride& stride, Step step) {
  if constexpr (!kIsTuple<Shape>) {
    return step(total, shape, stride);
  } else if constexpr (index == rank_of<Shape>()) {
    return total;
  } else {
    return fold<index + 1>(fold(total, std::get<index>(shape), std::get<index>(stride), step), shape, stride, step);
  }
}

template <size_t index = 0, typename Shape>
constexpr auto size_of(const Shape& shape) {
  if constexpr (!kIsTuple<Shape>) {
    return shape;
  } else if constexpr (index == rank_of<Shape>()) {
    return Int<1>{};
  } else {
    return times(size_of(std::get<index>(shape)), size_of<index + 1>(shape));
  }
}

template <typename Shape, typename Stride>
constexpr auto capacity_of(const Shape& shape, const Stride& stride) {
  return fold(Int<0>{}, shape, stride,
              [](auto total, auto extent, auto step) { return most(total, times(extent, step)); });
}

template <typename Shape, typename Stride>
constexpr auto span_of(const Shape& shape, const Stride& stride) {
  return fold(Int<1>{}, shape, stride,
              [](auto total, auto extent, auto step) { return plus(total, times(minus(extent, Int<1>{}), step)); });
}

// A single number that meets a nested shape counts through it, first entry fastest.
template <size_t index = 0, typename Coord, typename Shape, typename Stride>
constexpr auto offset_of(const Coord& coord, const Shape& shape, const Stride& stride) {
  if constexpr (!kIsTuple<Shape>) {
    return times(coord, stride);
  } else {
    const auto offset_at = [&](auto here) { return offset_of(here, std::get<index>(shape), std::get<index>(stride)); };
    constexpr bool is_last = index + 1 == rank_of<Shape>();
    if constexpr (kIsTuple<Coord>) {
      static_assert(rank_of<Coord>() == rank_of<Shape>(), "a coordinate needs one entry for each entry of the shape");
      if constexpr (is_last) {
        return offset_at(std::get<index>(coord));
      } else {
        return plus(offset_at(std::get<index>(coord)), offset_of<index + 1>(coord, shape, stride));
      }
    } else if constexpr (is_last) {
      return offset_at(coord);
    } else {
      const auto size = size_of(std::get<index>(shape));
      return plus(offset_at(rest(coord, size)), offset_of<index + 1>(quotient(coord, size), shape, stride));
    }
  }
}

template <size_t index = 0, typename Shape>
constexpr auto row_major_strides(const Shape& shape) {
  static_assert(kDepth<Shape> == 1, "unsupported_api: MakeLayout of a nested shape without strides");
  if constexpr (index == rank_of<Shape>()) {
    return std::tuple<>{};
  } else {
    return std::tuple_cat(std::make_tuple(size_of<index + 1>(shape)), row_major_strides<index + 1>(shape));
  }
}

// The shape of a slice at `coord`: as much of `wanted` as is left, in whole tiles.
template <size_t index = 0, typename Shape, typename Coord, typename Wanted>
constexpr auto sliced(const Shape& shape, const Coord& coord, const Wanted& wanted) {
  if constexpr (!kIsTuple<Coord>) {
    const auto size = least(size_of(wanted), minus(size_of(shape), coord));
    if constexpr (kIsTuple<Shape>) {
      static_assert(rank_of<Shape>() == 2, "unsupported_api: Slice of an axis with more than two levels");
      return std::make_tuple(std::get<0>(shape), tiles(size, size_of(std::get<0>(shape))));
    } else {
      return size;
    }
  } else if constexpr (index == rank_of<Shape>()) {
    return std::tuple<>{};
  } else {
    auto entry = sliced(std::get<index>(shape), std::get<index>(coord), std::get<index>(wanted));
    return std::tuple_cat(std::tuple<decltype(entry)>(entry), sliced<index + 1>(shape, coord, wanted));
  }
}

}  // namespace ttk::layouts

namespace AscendC::Te {

namespace layouts = ttk::layouts;

using _0 = Std::Int<0>;
using _1 = Std::Int<1>;
using _2 = Std::Int<2>;
using _4 = Std::Int<4>;
using _8 = Std::Int<8>;
using _16 = Std::Int<16>;
using _32 = Std::Int<32>;
using _64 = Std::Int<64>;
using _128 = Std::Int<128>;
using _256 = Std::Int<256>;
using _512 = Std::Int<512>;
using _1024 = Std::Int<1024>;

#define TTK_TUPLE(Name)                                        \
  template <typename... Items>                                 \
  using Name = std::tuple<Items...>;                           \
  template <typename... Items>                                 \
  constexpr Name<Items...> Make##Name(const Items&... items) { \
    return Name<Items...>(items...);                           \
  }
TTK_TUPLE(Shape)
TTK_TUPLE(Stride)
TTK_TUPLE(Coord)
#undef TTK_TUPLE

template <typename T, typename U, typename Info = Std::ignore_t>
struct Layout {
  static constexpr int depth = layouts::kDepth<T>, rank = layouts::rank_of<T>();

  constexpr Layout(const T& shape = {}, const U& stride = {}) : shape(shape), stride(stride) {}

  constexpr const Layout& layout() const { return *this; }
  template <size_t... path>
  constexpr auto Shape() const {
    return layouts::nested<path...>(shape);
  }
  template <size_t... path>
  constexpr auto Stride() const {
    return layouts::nested<path...>(stride);
  }
  template <size_t... path>
  constexpr auto Get() const {
    return layouts::nested<path...>(std::make_tuple(shape, stride));
  }
  template <size_t... path>
  constexpr int Rank() const {
    return layouts::rank_of<decltype(Shape<path...>())>();
  }
  template <size_t... path>
  constexpr auto Size() const {
    return layouts::size_of(Shape<path...>());
  }
  template <size_t... axes>
  constexpr auto Capacity() const {
    return layouts::capacity_of(layouts::picked<axes...>(shape), layouts::picked<axes...>(stride));
  }
  template <typename Position>
  constexpr auto operator()(const Position& coord) const {
    return layouts::offset_of(coord, shape, stride);
  }

  T shape;
  U stride;
};

template <typename T, typename U>
constexpr Layout<T, U> MakeLayout(const T& shape, const U& stride) {
  return {shape, stride};
}
template <typename T>
constexpr auto MakeLayout(const T& shape) {
  return MakeLayout(shape, layouts::row_major_strides(shape));
}

template <size_t... path, typename... Items>
constexpr auto Get(const std::tuple<Items...>& tuple) {
  return layouts::nested<path...>(tuple);
}

#define TTK_QUERY(Name, result)                                 \
  template <size_t... I, typename T, typename U, typename Info> \
  constexpr auto Name(const Layout<T, U, Info>& layout) {       \
    return result;                                              \
  }
TTK_QUERY(GetShape, layouts::picked<I...>(layout.shape))
TTK_QUERY(GetStride, layouts::picked<I...>(layout.stride))
TTK_QUERY(Get, MakeLayout(layouts::nested<I...>(layout.shape), layouts::nested<I...>(layout.stride)))
TTK_QUERY(Select, MakeLayout(GetShape<I...>(layout), GetStride<I...>(layout)))
TTK_QUERY(Rank, layout.template Rank<I...>())
TTK_QUERY(Size, layout.template Size<I...>())
TTK_QUERY(Capacity, layout.template Capacity<I...>())
TTK_QUERY(Coshape, layouts::span_of(GetShape<I...>(layout), GetStride<I...>(layout)))
TTK_QUERY(Cosize, Coshape<I...>(layout))
#undef TTK_QUERY

}  // namespace AscendC::Te
