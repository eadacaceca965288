// Unknown shapes, and the shape inferences that many operators have in common.
#pragma once

#include "ttk/log.h"

namespace Ops::Base {

void SetUnknownRank(gert::Shape& shape);
bool IsUnknownRank(const gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape);

inline bool CheckAxisBounds(int64_t rank, int64_t axis) { return -rank <= axis && axis < rank; }

bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result);
bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result);

// Every output takes the first input's shape.
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
// The output takes the broadcast shape of the first two inputs, or of the first `input_count`.
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t input_count);
// The second input lists the axes, and the first attribute says whether to keep them.
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

ge::graphStatus ReduceShape(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keep, gert::Shape& result);

template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result) {
  return ReduceShape(*shape, {axes, axes + count}, true, *result);
}

template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result) {
  return ReduceShape(*shape, {axes, axes + count}, false, *result);
}

template <class T>
ge::graphStatus ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t count, bool keep,
                           gert::Shape* result) {
  return ReduceShape(*shape, {axes->GetData<T>(), axes->GetData<T>() + count}, keep, *result);
}

}  // namespace Ops::Base
