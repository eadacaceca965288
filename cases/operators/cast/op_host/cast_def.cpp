// y is x in the dtype `dst_type`. Floats round to the nearest value, ties to even; integers are reached by truncation.

#include "register/op_def_registry.h"

namespace ops {

class Cast : public OpDef {
 public:
  explicit Cast(const char* name) : OpDef(name) {
    const std::pair<ge::DataType, ge::DataType> pairs[] = {
        {ge::DT_FLOAT, ge::DT_FLOAT16}, {ge::DT_FLOAT16, ge::DT_FLOAT},  // One step on every SoC.
        {ge::DT_FLOAT, ge::DT_BF16},    {ge::DT_FLOAT, ge::DT_INT32},    // Likewise.
        {ge::DT_BF16, ge::DT_FLOAT16},  {ge::DT_FLOAT16, ge::DT_BF16},   // Two steps, except on Ascend 950.
        {ge::DT_INT8, ge::DT_FLOAT},    {ge::DT_FLOAT, ge::DT_INT8},     // Two steps on every SoC.
    };
    std::vector<ge::DataType> sources;
    std::vector<ge::DataType> targets;
    for (const auto& [source, target] : pairs) {
      sources.push_back(source);
      targets.push_back(target);
    }
    const std::vector<ge::Format> formats(sources.size(), ge::FORMAT_ND);
    Input("x").ParamType(REQUIRED).DataType(sources).Format(formats).AutoContiguous();
    Output("y").ParamType(REQUIRED).DataType(targets).Format(formats).AutoContiguous();
    Attr("dst_type").AttrType(REQUIRED).Int();  // A ge::DataType.
    AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend950");
  }
};

OP_ADD(Cast);

}  // namespace ops
