#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferTraceShape(gert::InferShapeContext* context) {
  context->GetOutputShape(0)->SetDimNum(0);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(Trace).InferShape(InferTraceShape);

}  // namespace ops
