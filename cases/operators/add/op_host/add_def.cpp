// y = x1 + x2, where the inputs broadcast against each other as in NumPy.

#include "register/op_def_registry.h"

namespace ops {

class Add : public OpDef {
 public:
  explicit Add(const char* name) : OpDef(name) {
    // Position i of every list is one legal combination, so the three tensors always share a dtype.
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16, ge::DT_INT32};
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    Input("x1").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Input("x2").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend950");
  }
};

OP_ADD(Add);

}  // namespace ops
