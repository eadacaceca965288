#include "ttk/const_util.h"
#include "ttk/shape_util.h"
#include "ttk/tiling_util.h"

namespace ttk::host {

bool ReadIntegers(const gert::Tensor* tensor, std::vector<int64_t>& values) {
  const auto read = [&](auto zero) {
    const auto* first = tensor->GetData<decltype(zero)>();
    values.assign(first, first + tensor->GetShapeSize());
    return true;
  };
  OP_CHECK_IF(!tensor || !tensor->GetAddr(), OP_LOGE("", "an input is omitted or not declared value-dependent"),
              return false);
  switch (tensor->GetDataType()) {
    case ge::DT_INT32:
      return read(int32_t{});
    case ge::DT_UINT32:
      return read(uint32_t{});
    case ge::DT_INT64:
    case ge::DT_UINT64:
      return read(int64_t{});
    default:
      TTK_COMPLAIN("expected 32- or 64-bit integers, not {}", Ops::Base::ToString(tensor->GetDataType()));
      return false;
  }
}

bool ToShape(const std::vector<int64_t>& dims, gert::Shape& shape) {
  shape.SetScalar();
  for (const int64_t dim : dims) shape.AppendDim(dim);
  return shape.GetDimNum() == dims.size();
}

}  // namespace ttk::host

namespace Ops::Base {

const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape kOneElement = {1};
  return shape.IsScalar() ? kOneElement : shape;
}

void SetUnknownRank(gert::Shape& shape) { shape = {UNKNOWN_DIM_NUM}; }

bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{UNKNOWN_DIM_NUM}; }

void SetUnknownShape(int64_t rank, gert::Shape& shape) { ttk::host::ToShape(std::vector(rank, UNKNOWN_DIM), shape); }

bool IsUnknownShape(const gert::Shape& shape) {
  return std::count(&shape[0], &shape[0] + shape.GetDimNum(), UNKNOWN_DIM) > 0;
}

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
  std::vector<int64_t> dims;
  for (const gert::Shape* shape : shapes) {
    OP_CHECK_IF(!shape, OP_LOGE("", "an input to broadcast is omitted"), return false);
    if (shape->GetDimNum() > dims.size()) dims.insert(dims.begin(), shape->GetDimNum() - dims.size(), 1);
    auto dim = dims.end() - shape->GetDimNum();
    for (size_t i = 0; i < shape->GetDimNum(); ++i, ++dim) {
      if (*dim == 1) *dim = shape->GetDim(i);
      OP_CHECK_IF(shape->GetDim(i) != 1 && shape->GetDim(i) != *dim,
                  TTK_COMPLAIN("shapes {} do not broadcast", ToString(shapes)), return false);
    }
  }
  return ttk::host::ToShape(dims, *result);
}

bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result) {
  return BroadcastShape({a, b}, result);
}

graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputShape(0));
  for (size_t i = 0; i < context->GetOutputsNum(); ++i) *context->GetOutputShape(i) = *context->GetInputShape(0);
  return GRAPH_SUCCESS;
}

graphStatus InferShape4Broadcast(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 2); }

graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t input_count) {
  OP_CHECK_NULL_WITH_CONTEXT(context, context->GetOutputShape(0));
  std::vector<const gert::Shape*> shapes;
  for (size_t i = 0; i < input_count; ++i) shapes.push_back(context->GetInputShape(i));
  return BroadcastShape(shapes, context->GetOutputShape(0)) ? GRAPH_SUCCESS : GRAPH_FAILED;
}

graphStatus ReduceShape(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keep, gert::Shape& result) {
  const int64_t rank = shape.GetDimNum();
  std::vector<bool> reduced(rank + 1);
  for (const int64_t axis : axes) {
    OP_CHECK_IF(!CheckAxisBounds(std::max<int64_t>(rank, 1), axis),
                TTK_COMPLAIN("axis {} is outside shape {}", axis, ToString(shape)), return GRAPH_FAILED);
    reduced[axis < 0 ? std::max<int64_t>(axis + rank, 0) : axis] = true;
  }
  std::vector<int64_t> dims;
  for (int64_t i = 0; i < rank; ++i) {
    if (keep || !reduced[i]) dims.push_back(reduced[i] ? 1 : shape[i]);
  }
  ttk::host::ToShape(dims, result);
  return GRAPH_SUCCESS;
}

graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
  const bool* keep = context->GetAttrs()->GetBool(0);
  std::vector<int64_t> axes;
  OP_CHECK_NULL_WITH_CONTEXT(context, keep);
  if (!ttk::host::ReadIntegers(context->GetInputTensor(1), axes)) return GRAPH_FAILED;
  return ReduceShape(*context->GetInputShape(0), axes, *keep, *context->GetOutputShape(0));
}

}  // namespace Ops::Base
