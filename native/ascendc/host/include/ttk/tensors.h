// Shapes, tensors and attribute values, as tiling and inference functions see them.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <limits>

#include "ttk/graph_types.h"
#include "ttk/host_abi.h"

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = kTtkMaxRank;
  static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& dims);

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = std::min(rank, kMaxDimNum); }
  int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
  void SetDim(size_t index, int64_t value);  // Raises the rank only to `index`: operators write past the end.
  Shape& AppendDim(int64_t value);
  int64_t GetShapeSize() const;  // kInvalidDimValue on overflow.
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }
  const int64_t& operator[](size_t index) const { return dims_[index]; }
  int64_t& operator[](size_t index) { return dims_[index]; }
  bool operator==(const Shape& other) const;
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

class Stride : public Shape {
 public:
  using Shape::Shape;
  int64_t GetStride(size_t index) const { return GetDim(index); }
  void SetStride(size_t index, int64_t value) { SetDim(index, value); }
  void AppendStride(int64_t value) { AppendDim(value); }
};

class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }
  bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

class StorageFormat {
 public:
  StorageFormat(ge::Format origin = ge::FORMAT_ND, ge::Format storage = ge::FORMAT_ND)
      : origin_(origin), storage_(storage) {}
  ge::Format GetOriginFormat() const { return origin_; }
  ge::Format GetStorageFormat() const { return storage_; }

 private:
  ge::Format origin_;
  ge::Format storage_;
};

class CompileTimeTensorDesc {
 public:
  CompileTimeTensorDesc(ge::DataType dtype, StorageFormat format) : dtype_(dtype), format_(format) {}
  ge::DataType GetDataType() const { return dtype_; }
  void SetDataType(ge::DataType dtype) { dtype_ = dtype; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }

 private:
  ge::DataType dtype_;
  StorageFormat format_;
};

class Tensor : public CompileTimeTensorDesc {
 public:
  explicit Tensor(const TtkTensor& tensor);

  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }

  // Null unless the input is declared value-dependent: on a card, its data would not be on the host.
  const void* GetAddr() const { return data_; }
  template <class T>
  const T* GetData() const {
    return static_cast<const T*>(data_);
  }

 private:
  StorageShape shape_;
  const void* data_;
};

template <class T>
class Range {
 public:
  explicit Range(T* both = nullptr) : Range(both, both) {}
  Range(T* min, T* max) : min_(min), max_(max) {}
  T* GetMin() const { return min_; }
  T* GetMax() const { return max_; }
  void SetMin(T* min) { min_ = min; }
  void SetMax(T* max) { max_ = max; }

 private:
  T* min_;
  T* max_;
};

using TensorRange = Range<Tensor>;

class ContinuousVector {
 public:
  explicit ContinuousVector(const TtkAttribute& list) : list_(list) {}
  size_t GetSize() const { return list_.count; }
  size_t GetCapacity() const { return list_.count; }
  const void* GetData() const { return list_.items; }

 private:
  TtkAttribute list_;
};

template <class T>
class TypedContinuousVector : public ContinuousVector {
 public:
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

class ContinuousVectorVector : public ContinuousVector {
 public:
  const ContinuousVector* Get(size_t index) const {
    return index < GetSize() ? static_cast<const ContinuousVector*>(GetData()) + index : nullptr;
  }
};

class RuntimeAttrs {
 public:
  RuntimeAttrs() = default;
  explicit RuntimeAttrs(std::vector<const void*> values) : values_(std::move(values)) {}

  size_t GetAttrNum() const { return values_.size(); }
  template <class T>
  const T* GetAttrPointer(size_t index) const {
    return static_cast<const T*>(Find(index));
  }
  auto GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  auto GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  auto GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  auto GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  auto GetListInt(size_t index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
  auto GetListFloat(size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }
  auto GetListListInt(size_t index) const { return GetAttrPointer<ContinuousVectorVector>(index); }

 private:
  const void* Find(size_t index) const;

  std::vector<const void*> values_;
};

}  // namespace gert
