// c = a @ b + bias. With `transpose_b`, b is given as (n, k).

#include "register/op_def_registry.h"

namespace ops {

class MatmulObject : public OpDef {
 public:
  explicit MatmulObject(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT};
    const std::vector<ge::DataType> biases(dtypes.size(), ge::DT_FLOAT);
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    Input("a").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Input("b").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Input("bias").ParamType(OPTIONAL).DataType(biases).Format(formats).AutoContiguous();
    Output("c").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Attr("transpose_b").AttrType(OPTIONAL).Bool(false);
    AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend950");
  }
};

OP_ADD(MatmulObject);

}  // namespace ops
