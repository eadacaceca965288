#include "ttk/contexts.h"

namespace ge {
namespace {

struct DtypeFacts {
  const char* name;
  int bits;  // 0 where there is no fixed size.
};

DtypeFacts FactsOf(DataType dtype) {
  switch (dtype) {
#define TTK_DTYPE(name, number, bits) \
  case number:                        \
    return {"DT_" #name, bits};
#include "ttk/codes.def"
  }
  return {"UNDEFINED", 0};
}

}  // namespace

int GetSizeByDataType(DataType dtype) {
  const int bits = FactsOf(dtype).bits;
  if (bits == 0) return -1;
  return bits % 8 == 0 ? bits / 8 : kDataTypeSizeBitOffset + bits;
}

int64_t GetSizeInBytes(int64_t count, DataType dtype) {
  const int bits = FactsOf(dtype).bits;
  return bits == 0 || count < 0 ? -1 : (count * bits + 7) / 8;
}

const char* GetFormatName(Format format) {
  switch (GetPrimaryFormat(format)) {
#define TTK_FORMAT(name, number) \
  case number:                   \
    return #name;
#include "ttk/codes.def"
  }
  return "UNKNOWN";
}

std::string TypeUtils::DataTypeToSerialString(DataType dtype) {
  return dtype == DT_BF16 ? "DT_BFLOAT16" : FactsOf(dtype).name;
}

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }

bool TypeUtils::GetDataTypeLength(DataType dtype, uint32_t& length) {
  const int size = GetSizeByDataType(dtype);
  if (size > 0) length = size;
  return size > 0;
}

int64_t Shape::GetShapeSize() const {
  int64_t size = dims_.empty() ? 0 : 1;
  for (const int64_t dim : dims_) {
    if (dim < 0 || MulOverflow(size, dim, size)) return UNKNOWN_DIM;
  }
  return size;
}

}  // namespace ge

namespace gert {

Shape::Shape(const std::initializer_list<int64_t>& dims) {
  for (const int64_t dim : dims) AppendDim(dim);
}

void Shape::SetDim(size_t index, int64_t value) {
  if (index >= kMaxDimNum) return;
  dims_[index] = value;
  rank_ = std::max(rank_, index);
}

Shape& Shape::AppendDim(int64_t value) {
  if (rank_ < kMaxDimNum) dims_[rank_++] = value;
  return *this;
}

int64_t Shape::GetShapeSize() const {
  int64_t size = 1;
  for (size_t i = 0; i < rank_; ++i) {
    if (ge::MulOverflow(size, dims_[i], size)) return kInvalidDimValue;
  }
  return size;
}

bool Shape::operator==(const Shape& other) const {
  return std::equal(dims_, dims_ + rank_, other.dims_, other.dims_ + other.rank_);
}

Tensor::Tensor(const TtkTensor& tensor)
    : CompileTimeTensorDesc(static_cast<ge::DataType>(tensor.dtype),
                            {static_cast<ge::Format>(tensor.origin_format), static_cast<ge::Format>(tensor.format)}),
      data_(tensor.data) {
  const auto import = [](const TtkShape& from, Shape& to) {
    for (int64_t i = 0; i < from.rank; ++i) to.AppendDim(from.dims[i]);
  };
  import(tensor.shape, shape_.MutableStorageShape());
  import(tensor.origin_shape, shape_.MutableOriginShape());
}

const void* RuntimeAttrs::Find(size_t index) const { return index < values_.size() ? values_[index] : nullptr; }

}  // namespace gert

namespace ttk::host {

Tensors::Tensors(const TtkTensor* tensors, size_t count, size_t parameter_count) : parameters_(parameter_count) {
  for (const TtkTensor* tensor = tensors; tensor != tensors + count; ++tensor) {
    tensors_.emplace_back(*tensor);
    parameters_.resize(std::max<size_t>(parameters_.size(), tensor->parameter + 1));
    ++parameters_[tensor->parameter].count;
  }
  for (size_t i = 1; i < parameters_.size(); ++i) {
    parameters_[i].start = parameters_[i - 1].start + parameters_[i - 1].count;
  }
}

size_t Tensors::size() const { return tensors_.size(); }

size_t Tensors::parameter_count() const { return parameters_.size(); }

gert::Tensor* Tensors::At(size_t index) const { return index < size() ? &tensors_[index] : nullptr; }

gert::Tensor* Tensors::Member(size_t parameter, size_t member) const {
  const auto* members = Parameter(parameter);
  return members && member < members->count ? At(members->start + member) : nullptr;
}

const gert::AnchorInstanceInfo* Tensors::Parameter(size_t parameter) const {
  return parameter < parameter_count() ? &parameters_[parameter] : nullptr;
}

}  // namespace ttk::host
