// Has a parameter of each kind that a generated wrapper treats in its own way. It picks from the tensors `xs` the
// values between two `bounds`, as scale * x + bias. To `total` it adds their number, and a mix of the other parameters.
#include "register/op_def_registry.h"

namespace ops {

class Pick : public OpDef {
 public:
  explicit Pick(const char* name) : OpDef(name) {
    Input("total").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("xs").ParamType(DYNAMIC).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("bounds").ParamType(REQUIRED).DataType({ge::DT_INT64}).Format({ge::FORMAT_ND}).ValueDepend(REQUIRED);
    Input("scale").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).Scalar().To("total");
    Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("shifts").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND}).ScalarList().To(ge::DT_INT32);
    Output("total").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("picked").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).OutputShapeDependOnCompute();
    Attr("list_size").AttrType(REQUIRED).Int();
    Attr("gain").AttrType(OPTIONAL).Float(0);
    Attr("weights").AttrType(OPTIONAL).ListFloat({1});
    Attr("flags").AttrType(OPTIONAL).ListBool({false});
    Attr("label").AttrType(OPTIONAL).String("abc");
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(Pick);

}  // namespace ops
