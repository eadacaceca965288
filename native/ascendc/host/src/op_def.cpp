#include "ttk/op_def.h"

#include "json.h"

namespace ops {
namespace {

using ttk::host::json::Write;

template <class Item>
Item& Named(std::list<Item>& items, const char* name) {
  for (Item& item : items) {
    if (item.facts.name == name) return item;
  }
  items.emplace_back().facts.name = name;
  return items.back();
}

}  // namespace

OpParamDef& OpParamDef::ParamType(Option presence) {
  facts.presence = presence;
  return *this;
}

OpParamDef& OpParamDef::DataType(std::vector<ge::DataType> dtypes) {
  facts.dtypes = std::move(dtypes);
  return *this;
}

OpParamDef& OpParamDef::DataTypeList(std::vector<ge::DataType> dtypes) {
  facts.any_dtype = true;
  return DataType(std::move(dtypes));
}

OpParamDef& OpParamDef::Format(std::vector<ge::Format> formats) {
  facts.formats = std::move(formats);
  return *this;
}

OpParamDef& OpParamDef::FormatList(std::vector<ge::Format> formats) {
  facts.any_format = true;
  return Format(std::move(formats));
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
  if (what == FollowType::ALL || what == FollowType::DTYPE) facts.dtype_source = input;
  if (what == FollowType::ALL || what == FollowType::FORMAT) facts.format_source = input;
  return *this;
}

OpParamDef& OpParamDef::ValueDepend(Option option, DependScope) {
  facts.value_dependent = option != IGNORE;
  return *this;
}

OpParamDef& OpParamDef::OutputShapeDependOnCompute() {
  facts.shape_depends_on_data = true;
  return *this;
}

// This form clears the output, whatever the value.
OpParamDef& OpParamDef::InitValue(uint64_t) { return InitValue(ScalarVar(ScalarType::UINT64, 0)); }

OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>{value}); }

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values) {
  facts.initial_values = values;
  return *this;
}

OpParamDef& OpParamDef::Scalar() {
  facts.scalar = true;
  return *this;
}

OpParamDef& OpParamDef::ScalarList() {
  facts.scalar_list = true;
  return Scalar();
}

OpParamDef& OpParamDef::To(ge::DataType dtype) {
  facts.scalar_dtype = dtype;
  return *this;
}

OpParamDef& OpParamDef::To(const char* input) {
  facts.scalar_dtype_source = input;
  return *this;
}

OpAttrDef& OpAttrDef::AttrType(Option option) {
  facts.required = option == REQUIRED;
  return *this;
}

OpAttrDef& OpAttrDef::Typed(const char* type, std::string default_json) {
  facts.type = type;
  facts.default_json = std::move(default_json);
  return *this;
}

OpAttrDef& OpAttrDef::Bool() { return Typed("bool"); }
OpAttrDef& OpAttrDef::Bool(bool value) { return Typed("bool", Write(value)); }
OpAttrDef& OpAttrDef::Int() { return Typed("int"); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return Typed("int", Write(value)); }
OpAttrDef& OpAttrDef::Float() { return Typed("float"); }
OpAttrDef& OpAttrDef::Float(float value) { return Typed("float", Write(value)); }
OpAttrDef& OpAttrDef::String() { return Typed("string"); }
OpAttrDef& OpAttrDef::String(const char* value) { return Typed("string", Write(value)); }
OpAttrDef& OpAttrDef::ListBool() { return Typed("list_bool"); }
OpAttrDef& OpAttrDef::ListBool(std::vector<bool> value) { return Typed("list_bool", Write(value)); }
OpAttrDef& OpAttrDef::ListInt() { return Typed("list_int"); }
OpAttrDef& OpAttrDef::ListInt(std::vector<int64_t> value) { return Typed("list_int", Write(value)); }
OpAttrDef& OpAttrDef::ListFloat() { return Typed("list_float"); }
OpAttrDef& OpAttrDef::ListFloat(std::vector<float> value) { return Typed("list_float", Write(value)); }
OpAttrDef& OpAttrDef::ListListInt() { return Typed("list_list_int"); }
OpAttrDef& OpAttrDef::ListListInt(std::vector<std::vector<int64_t>> value) {
  return Typed("list_list_int", Write(value));
}

// Defined here so that an operator's build does not compile the containers.
OpAICoreConfig::OpAICoreConfig(const char*) {}
OpAICoreConfig::OpAICoreConfig(const OpAICoreConfig&) = default;
OpAICoreConfig& OpAICoreConfig::operator=(const OpAICoreConfig&) = default;
OpAICoreConfig::~OpAICoreConfig() = default;

OpParamDef& OpAICoreConfig::Input(const char* name) { return Named(inputs, name); }
OpParamDef& OpAICoreConfig::Output(const char* name) { return Named(outputs, name); }

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
  settings[key] = value;
  return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc) { return AddConfig(soc, OpAICoreConfig()); }

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config) {
  configs[soc] = config;
  return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplRegisterV2::TilingKernelFunc tiling) {
  registration_.Tiling(tiling);
  return *this;
}

OpDef::OpDef(const char* op_type) : registration_(op_type), ai_core_(op_type) {}
OpDef::~OpDef() = default;

OpAttrDef& OpDef::Attr(const char* name) { return Named(attributes_, name); }

OpDef& OpDef::SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc infer) {
  registration_.InferShape(infer);
  return *this;
}

}  // namespace ops
