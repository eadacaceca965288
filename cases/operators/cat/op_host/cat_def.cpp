// y is the tensors of the list x, joined along the axis `dim`. They agree in every other axis.

#include "register/op_def_registry.h"

namespace ops {

class Cat : public OpDef {
 public:
  explicit Cat(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16, ge::DT_INT8, ge::DT_INT64};
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    Input("x").ParamType(DYNAMIC).DataType(dtypes).Format(formats).AutoContiguous();
    Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Attr("dim").AttrType(OPTIONAL).Int(0);
    AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend950");
  }
};

OP_ADD(Cat);

}  // namespace ops
