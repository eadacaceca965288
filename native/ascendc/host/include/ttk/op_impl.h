// IMPL_OP and its kin: how an operator registers its tiling and inference functions.
#pragma once

#include <set>

#include "ttk/contexts.h"

namespace ttk::host {

struct Implementation {
  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
  void* (*new_compile_info)() = nullptr;
  void (*delete_compile_info)(void*) = nullptr;
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  std::set<int32_t> value_dependent_inputs;
  std::set<int32_t> data_dependent_outputs;
};

// The one entry for an operator type, which every registration adds to.
Implementation& ImplementationOf(const char* op_type);

}  // namespace ttk::host

namespace gert {

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
 public:
  using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
  using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
  using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
  using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
  using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);

  explicit OpImplRegisterV2(const char* op_type) : entry_(&ttk::host::ImplementationOf(op_type)) {}

  OpImplRegisterV2& Tiling(TilingKernelFunc tiling, size_t max_data_bytes = 0);
  OpImplRegisterV2& InferShape(InferShapeKernelFunc infer);
  OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs);
  OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                               std::initializer_list<TilingPlacement> placements = {});
  OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> outputs);

  template <class CompileInfo>
  OpImplRegisterV2& TilingParse(TilingParseFunc parse) {
    entry_->parse = parse;
    entry_->new_compile_info = []() -> void* { return new CompileInfo(); };
    entry_->delete_compile_info = [](void* info) { delete static_cast<CompileInfo*>(info); };
    return *this;
  }

  // Graph mode's.
  OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc) { return *this; }
  OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc) { return *this; }
  OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() { return *this; }
  OpImplRegisterV2& HostInputs(std::initializer_list<int32_t>) { return *this; }
  OpImplRegisterV2& GenSimplifiedKey(ge::graphStatus (*)(TilingContext*, ge::char_t*)) { return *this; }
  template <class... Default>
  OpImplRegisterV2& PrivateAttr(const char*, const Default&...) {
    return *this;
  }

 private:
  ttk::host::Implementation* entry_;
};

}  // namespace gert

#define TTK_JOIN_TOKENS(a, b) a##b
#define TTK_JOIN(a, b) TTK_JOIN_TOKENS(a, b)
#define TTK_UNIQUE_NAME TTK_JOIN(ttk_registration_, __COUNTER__)

#define IMPL_OP(op_type) static ::gert::OpImplRegisterV2 TTK_UNIQUE_NAME = ::gert::OpImplRegisterV2(#op_type)
#define IMPL_OP_OPTILING IMPL_OP
#define IMPL_OP_INFERSHAPE IMPL_OP
