// OpDef: an operator's inputs, outputs, attributes and SoCs. A setter with unnamed parameters has no meaning here.
#pragma once

#include <list>
#include <map>
#include <optional>

#include "ttk/op_impl.h"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
  template <class Number>
  ScalarVar(ScalarType type, Number value) : type(type), value(value) {}

  ScalarType type;
  long double value;  // Holds every 64-bit integer exactly.
};

}  // namespace ops

namespace ttk::host {

// What has been declared, in the form that ttk_describe reports. An empty member was not declared.
struct ParameterFacts {
  std::string name;
  std::optional<ops::Option> presence;
  std::vector<ge::DataType> dtypes;
  std::vector<ge::Format> formats;
  bool any_dtype = false;  // Each of the dtypes goes with every combination of the other parameters.
  bool any_format = false;
  std::string dtype_source;  // The input that it follows.
  std::string format_source;
  bool value_dependent = false;
  bool shape_depends_on_data = false;
  std::vector<ops::ScalarVar> initial_values;
  bool scalar = false;
  bool scalar_list = false;
  std::string scalar_dtype_source;
  std::optional<ge::DataType> scalar_dtype;
};

struct AttributeFacts {
  std::string name;
  bool required = true;
  std::string type;
  std::string default_json = "null";
};

}  // namespace ttk::host

namespace optiling {

using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

#define FUNC_CHECK_SUPPORTED "check_supported"

struct OpCheckFuncHelper {
  OpCheckFuncHelper(const char*, const char*, OP_CHECK_FUNC) {}
};

}  // namespace optiling

namespace ops {

class OpParamDef {
 public:
  OpParamDef& ParamType(Option presence);
  OpParamDef& DataType(std::vector<ge::DataType> dtypes);
  OpParamDef& DataTypeList(std::vector<ge::DataType> dtypes);
  OpParamDef& Format(std::vector<ge::Format> formats);
  OpParamDef& FormatList(std::vector<ge::Format> formats);
  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
  OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL);
  OpParamDef& OutputShapeDependOnCompute();
  OpParamDef& InitValue(uint64_t value);
  OpParamDef& InitValue(const ScalarVar& value);
  OpParamDef& InitValue(const std::vector<ScalarVar>& values);
  OpParamDef& Scalar();
  OpParamDef& ScalarList();
  OpParamDef& To(ge::DataType dtype);
  OpParamDef& To(const char* input);

  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
  OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
  OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
  OpParamDef& AutoContiguous() { return *this; }
  OpParamDef& IgnoreContiguous() { return *this; }
  OpParamDef& Version(uint32_t) { return *this; }
  OpParamDef& Comment(const char*) { return *this; }

  ttk::host::ParameterFacts facts;
};

class OpAttrDef {
 public:
  OpAttrDef& AttrType(Option option);
  OpAttrDef& Bool();
  OpAttrDef& Bool(bool value);
  OpAttrDef& Int();
  OpAttrDef& Int(int64_t value);
  OpAttrDef& Float();
  OpAttrDef& Float(float value);
  OpAttrDef& String();
  OpAttrDef& String(const char* value);
  OpAttrDef& ListBool();
  OpAttrDef& ListBool(std::vector<bool> value);
  OpAttrDef& ListInt();
  OpAttrDef& ListInt(std::vector<int64_t> value);
  OpAttrDef& ListFloat();
  OpAttrDef& ListFloat(std::vector<float> value);
  OpAttrDef& ListListInt();
  OpAttrDef& ListListInt(std::vector<std::vector<int64_t>> value);

  OpAttrDef& Version(uint32_t) { return *this; }
  OpAttrDef& Comment(const char*) { return *this; }

  ttk::host::AttributeFacts facts;

 private:
  OpAttrDef& Typed(const char* type, std::string default_json = "null");
};

// One SoC's settings. Its inputs and outputs override the operator's of the same name.
class OpAICoreConfig {
 public:
  OpAICoreConfig(const char* soc = nullptr);
  OpAICoreConfig(const OpAICoreConfig&);
  OpAICoreConfig& operator=(const OpAICoreConfig&);
  ~OpAICoreConfig();

  OpParamDef& Input(const char* name);
  OpParamDef& Output(const char* name);
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);

  OpAICoreConfig& DynamicCompileStaticFlag(bool) { return *this; }
  OpAICoreConfig& DynamicFormatFlag(bool) { return *this; }
  OpAICoreConfig& DynamicRankSupportFlag(bool) { return *this; }
  OpAICoreConfig& DynamicShapeSupportFlag(bool) { return *this; }
  OpAICoreConfig& NeedCheckSupportFlag(bool) { return *this; }
  OpAICoreConfig& PrecisionReduceFlag(bool) { return *this; }

  std::list<OpParamDef> inputs;
  std::list<OpParamDef> outputs;
  std::map<std::string, std::string> settings;
};

class OpAICoreDef {
 public:
  explicit OpAICoreDef(const char* op_type) : registration_(op_type) {}

  OpAICoreDef& AddConfig(const char* soc);
  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config);
  OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc tiling);

  OpAICoreDef& SetCheckSupport(optiling::OP_CHECK_FUNC) { return *this; }
  optiling::OP_CHECK_FUNC GetCheckSupport() const { return nullptr; }
  OpAICoreDef& SetOpSelectFormat(optiling::OP_CHECK_FUNC) { return *this; }
  OpAICoreDef& SetOpSupportInfo(optiling::OP_CHECK_FUNC) { return *this; }
  OpAICoreDef& SetOpSpecInfo(optiling::OP_CHECK_FUNC) { return *this; }
  OpAICoreDef& LaunchWithZeroEleOutputTensors(bool) { return *this; }

  std::map<std::string, OpAICoreConfig> configs;

 private:
  gert::OpImplRegisterV2 registration_;
};

class OpDef {
 public:
  explicit OpDef(const char* op_type);
  virtual ~OpDef();

  OpParamDef& Input(const char* name) { return common_.Input(name); }
  OpParamDef& Output(const char* name) { return common_.Output(name); }
  OpAttrDef& Attr(const char* name);
  OpAICoreDef& AICore() { return ai_core_; }
  OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc infer);

  OpDef& SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc) { return *this; }
  OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc) { return *this; }
  OpDef& FormatMatchMode(FormatCheckOption) { return *this; }
  OpDef& EnableFallBack() { return *this; }
  template <class Section>
  OpDef& Comment(Section, const char*) {
    return *this;
  }

  const OpAICoreConfig& common_config() const { return common_; }
  const std::list<OpAttrDef>& declared_attributes() const { return attributes_; }

 private:
  gert::OpImplRegisterV2 registration_;
  OpAICoreConfig common_;
  std::list<OpAttrDef> attributes_;
  OpAICoreDef ai_core_;
};

enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };

}  // namespace ops

namespace ttk::host {

// These keep a function to call later: the tables that a definition reads may not be initialised yet.
bool AddDefinition(const char* op_type, ops::OpDef* (*make)());
bool AddSocConfig(const char* op_type, const char* soc, ops::OpAICoreConfig (*make)());

}  // namespace ttk::host

#define OP_ADD(op_type, ...)          \
  static const bool TTK_UNIQUE_NAME = \
      ::ttk::host::AddDefinition(#op_type, []() -> ::ops::OpDef* { return new op_type(#op_type); })

#define REGISTER_OP_AICORE_CONFIG(op_type, soc, ...) \
  static const bool TTK_UNIQUE_NAME = ::ttk::host::AddSocConfig(#op_type, #soc, __VA_ARGS__)
