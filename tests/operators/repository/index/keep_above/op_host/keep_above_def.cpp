// Keeps the elements of a list of tensors that are above a threshold. It has a template key, a nested plain tiling
// struct, a tensor list, an in-place output, an initial value, a data-dependent shape, and each type of attribute.

#include "register/op_def_registry.h"

namespace ops {

class KeepAbove : public OpDef {
 public:
  explicit KeepAbove(const char* name) : OpDef(name) {
    Input("xs").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32});
    Input("total").DataType({ge::DT_INT64, ge::DT_INT64});
    Output("kept").Follow("xs").OutputShapeDependOnCompute();
    Output("total").Follow("total");
    Output("dropped").Follow("xs").InitValue({{ScalarType::FLOAT32, 0.5}, {ScalarType::INT32, -7}});
    Attr("threshold").AttrType(REQUIRED).Float();
    Attr("step").AttrType(OPTIONAL).Int(1);
    Attr("label").AttrType(OPTIONAL).String("a \"b\"");
    Attr("ints").AttrType(OPTIONAL).ListInt({4, 5});
    Attr("floats").AttrType(OPTIONAL).ListFloat({-INFINITY});
    Attr("flags").AttrType(OPTIONAL).ListBool({false, true});
    Attr("pairs").AttrType(OPTIONAL).ListListInt({{1, 2}, {3}});
    AICore().AddConfig("ascend950", OpAICoreConfig().ExtendCfgInfo("opFile.value", "entry"));
  }
};

OP_ADD(KeepAbove);

}  // namespace ops
