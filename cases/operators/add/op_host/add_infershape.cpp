#include "op_host/infershape_broadcast_util.h"
#include "register/op_impl_registry.h"

namespace ops {

IMPL_OP_INFERSHAPE(Add).InferShape(Ops::Base::InferShape4Broadcast);

}  // namespace ops
