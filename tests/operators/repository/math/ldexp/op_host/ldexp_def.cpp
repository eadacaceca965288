// y = +-x * 2^exponent + bias. It has macro-defined tiling data, numeric keys, a value-dependent input, an optional
// input, a workspace, code from a sibling, a tiling for each SoC, and the name of a function in libm.

#include "register/op_def_registry.h"

namespace ops {

class Ldexp : public OpDef {
 public:
  explicit Ldexp(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
    Input("exponent").DataTypeList({ge::DT_INT32, ge::DT_INT64}).ValueDepend(REQUIRED);
    Input("bias").ParamType(OPTIONAL).Follow("x");
    Output("y").Follow("x");
    Attr("negate").AttrType(OPTIONAL).Bool(false);
    OpAICoreConfig floatsOnly;
    floatsOnly.Input("x").DataType({ge::DT_FLOAT});
    AICore().AddConfig("ascend950").AddConfig("ascend910b", floatsOnly);
  }
};

OP_ADD(Ldexp);

}  // namespace ops
