#include "registry.h"

namespace ttk::host {

Registry& registry() {
  static Registry registry;
  return registry;
}

const std::map<std::string, std::unique_ptr<ops::OpDef>>& definitions() {
  static const auto made = [] {
    std::map<std::string, std::unique_ptr<ops::OpDef>> made;
    for (const auto& [op_type, make] : registry().definitions) made[op_type].reset(make());
    for (const auto& [op_type, soc, make] : registry().soc_configs) {
      if (made.count(op_type)) made[op_type]->AICore().AddConfig(soc.c_str(), make());
    }
    return made;
  }();
  return made;
}

CallState& current_call() {
  static CallState state;
  return state;
}

Implementation& ImplementationOf(const char* op_type) { return registry().implementations[op_type]; }

bool AddDefinition(const char* op_type, ops::OpDef* (*make)()) {
  return registry().definitions.emplace(op_type, make).second;
}

bool AddSocConfig(const char* op_type, const char* soc, ops::OpAICoreConfig (*make)()) {
  registry().soc_configs.push_back({op_type, soc, make});
  return true;
}

bool AddTilingStruct(const char* owner, optiling::TilingDef* (*make)()) {
  return registry().tiling_structs.emplace(owner, make).second;
}

}  // namespace ttk::host

namespace gert {

OpImplRegisterV2& OpImplRegisterV2::Tiling(TilingKernelFunc tiling, size_t) {
  entry_->tiling = tiling;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferShape(InferShapeKernelFunc infer) {
  entry_->infer_shape = infer;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> inputs) {
  entry_->value_dependent_inputs.insert(inputs);
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                                               std::initializer_list<TilingPlacement>) {
  return InputsDataDependency(inputs);
}

OpImplRegisterV2& OpImplRegisterV2::OutputShapeDependOnCompute(std::initializer_list<int32_t> outputs) {
  entry_->data_dependent_outputs.insert(outputs);
  return *this;
}

}  // namespace gert
