// In place: var[indices[i], ...] = max(var[indices[i], ...], updates[i, ...]).
// updates.shape is indices.shape + var.shape[1:]. Indices may repeat, and one outside var is ignored.

#include "register/op_def_registry.h"

namespace ops {

class ScatterMax : public OpDef {
 public:
  explicit ScatterMax(const char* name) : OpDef(name) {
    std::vector<ge::DataType> dtypes;
    std::vector<ge::DataType> indexDtypes;
    for (const ge::DataType indexDtype : {ge::DT_INT32, ge::DT_INT64}) {
      dtypes.insert(dtypes.end(), {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_INT32, ge::DT_INT8, ge::DT_UINT8});
      indexDtypes.resize(dtypes.size(), indexDtype);
    }
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    Input("var").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Input("indices").ParamType(REQUIRED).DataType(indexDtypes).Format(formats).AutoContiguous();
    Input("updates").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    // An output with the name of an input is the same memory.
    Output("var").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    // When true, no two cores touch the same row of var.
    Attr("use_locking").AttrType(OPTIONAL).Bool(false);
    AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend950");
  }
};

OP_ADD(ScatterMax);

}  // namespace ops
