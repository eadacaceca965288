// Reading the integers of a value-dependent input.
#pragma once

#include "ttk/log.h"

namespace ttk::host {

// False, with the reason logged, unless the tensor holds 32- or 64-bit integers whose values are on the host.
bool ReadIntegers(const gert::Tensor* tensor, std::vector<int64_t>& values);
bool ToShape(const std::vector<int64_t>& dims, gert::Shape& shape);

}  // namespace ttk::host

namespace Ops::Base {

using namespace ge;  // Operators that include this header rely on it.

template <class Context, class T>
bool GetConstInt(const Context* context, int64_t input, T& value) {
  std::vector<int64_t> values;
  if (!ttk::host::ReadIntegers(context->GetInputTensor(input), values) || values.empty()) return false;
  value = static_cast<T>(values[0]);
  return true;
}

template <class Context>
bool GetConstIntToShape(const Context* context, int64_t input, gert::Shape& shape) {
  std::vector<int64_t> dims;
  return ttk::host::ReadIntegers(context->GetInputTensor(input), dims) && ttk::host::ToShape(dims, shape);
}

template <class T>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
  const T* dims = tensor->GetData<T>();
  return dims && ttk::host::ToShape({dims, dims + tensor->GetShapeSize()}, shape);
}

}  // namespace Ops::Base
