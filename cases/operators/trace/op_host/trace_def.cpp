// y is the sum of the main diagonal of the matrix x, which need not be square.

#include "register/op_def_registry.h"

namespace ops {

class Trace : public OpDef {
 public:
  explicit Trace(const char* name) : OpDef(name) {
    // These four keep their dtype, and integers give int64.
    std::vector<ge::DataType> dtypes = {ge::DT_BF16, ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_COMPLEX64};
    std::vector<ge::DataType> sums = dtypes;
    dtypes.insert(dtypes.end(), {ge::DT_INT8, ge::DT_UINT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64, ge::DT_BOOL});
    sums.resize(dtypes.size(), ge::DT_INT64);
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Output("y").ParamType(REQUIRED).DataType(sums).Format(formats).AutoContiguous();
    AICore().AddConfig("ascend950");  // The only SoC with SIMT.
  }
};

OP_ADD(Trace);

}  // namespace ops
