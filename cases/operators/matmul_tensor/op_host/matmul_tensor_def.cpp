// c = a @ b, for matrices of any size.

#include "register/op_def_registry.h"

namespace ops {

class MatmulTensor : public OpDef {
 public:
  explicit MatmulTensor(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> factors = {ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_INT8};
    const std::vector<ge::DataType> products = {ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_INT32};
    const std::vector<ge::Format> formats(factors.size(), ge::FORMAT_ND);
    Input("a").ParamType(REQUIRED).DataType(factors).Format(formats).AutoContiguous();
    Input("b").ParamType(REQUIRED).DataType(factors).Format(formats).AutoContiguous();
    Output("c").ParamType(REQUIRED).DataType(products).Format(formats).AutoContiguous();
    AICore().AddConfig("ascend950");  // The only SoC with the Tensor API.
  }
};

OP_ADD(MatmulTensor);

}  // namespace ops
