// The Tensor API's tensors: a pointer and a layout.
#pragma once

#include "ttk/layout_patterns.h"

namespace AscendC::Te {

struct Location {
  template <Hardware hardware>
  using In = std::integral_constant<Hardware, hardware>;
  using GM = In<Hardware::GM>;
  using UB = In<Hardware::UB>;
  using L1 = In<Hardware::L1>;
  using L0A = In<Hardware::L0A>;
  using L0B = In<Hardware::L0B>;
  using L0C = In<Hardware::L0C>;
  using BIAS = In<Hardware::BIAS>;
  using FIXBUF = In<Hardware::FIXBUF>;
};

using AscendC::CacheMode;

// g++ has no address spaces, so the memory that it points into is checked when a call is made.
template <typename T>
struct MemPtr {
  T* Get() const { return reinterpret_cast<T*>(start.address); }
  T& operator*() const { return *Get(); }
  T& operator[](int64_t offset) const { return Get()[offset]; }
  MemPtr operator+(int64_t offset) const { return {{start.address + emu::bytes_of<T>(offset), start.region}}; }

  emu::Local start;
};

// The empty pack keeps a second template argument for the form that takes a number.
template <typename Place = void, int..., typename T>
MemPtr<T> MakeMemPtr(T* address) {
  return {emu::locate(address)};
}
template <typename Place = void, typename T>
MemPtr<T> MakeMemPtr(MemPtr<T> pointer) {
  return pointer;
}
template <typename Place, typename T, typename Address>
MemPtr<T> MakeMemPtr(Address address) {
  if constexpr (Place::value == Hardware::GM || std::is_pointer_v<Address>) {
    return MakeMemPtr((T*)address);
  } else {
    return {emu::chip_address(Place::value, address)};
  }
}

template <typename T, typename LayoutType>
class BaseTensor {
 public:
  using elementType = T;
  using valueType = std::remove_cv_t<T>;
  using layoutType = LayoutType;
  static constexpr int rank = LayoutType::rank;

  BaseTensor() = default;
  BaseTensor(MemPtr<T> data, const LayoutType& layout) : data_(data), layout_(layout) {}

  const BaseTensor& Tensor() const { return *this; }
  const LayoutType& Layout() const { return layout_; }
  MemPtr<T> Data() const { return data_; }
  auto Shape() const { return layout_.shape; }
  auto Stride() const { return layout_.stride; }
  auto Size() const { return layout_.Size(); }
  auto Capacity() const { return layout_.Capacity(); }
  void SetL2CacheHint(CacheMode) {}

  template <typename Position>
  T& operator[](const Position& coord) const {
    return data_[layout_(coord)];
  }
  template <typename... Items>
  auto operator()(const Coord<Items...>& coord) const {
    return Slice(coord, layout_);
  }
  template <typename First, typename Second, typename... Others>
  auto operator()(const First& first, const Second& second, const Others&... others) const {
    return (*this)(MakeCoord(first, second, others...));
  }
  template <typename Position, typename... Items>
  auto Slice(const Position& coord, const std::tuple<Items...>& shape) const {
    const auto part = reshaped(layout_, layouts::sliced(layout_.shape, coord, shape));
    return BaseTensor<T, std::decay_t<decltype(part)>>(data_ + layout_(coord), part);
  }
  template <typename Position, typename... Parameters>
  auto Slice(const Position& coord, const Te::Layout<Parameters...>& layout) const {
    return Slice(coord, layout.shape);
  }

 private:
  template <typename Old, typename U, typename Info, typename New>
  static Te::Layout<New, U, Info> reshaped(const Te::Layout<Old, U, Info>& layout, const New& shape) {
    return {shape, layout.stride};
  }

  MemPtr<T> data_;
  LayoutType layout_;
};

template <typename T, typename LayoutType>
BaseTensor<T, LayoutType> MakeTensor(MemPtr<T> data, const LayoutType& layout) {
  return {data, layout};
}
template <typename T, typename ShapeType, typename StrideType>
auto MakeTensor(MemPtr<T> data, const ShapeType& shape, const StrideType& stride) {
  return MakeTensor(data, MakeLayout(shape, stride));
}
template <typename Tensor, typename Position, typename Wanted>
auto Slice(const Tensor& tensor, const Position& coord, const Wanted& wanted) {
  return tensor.Slice(coord, wanted);
}

}  // namespace AscendC::Te
