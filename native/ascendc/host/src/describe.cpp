// ttk_describe: what the operator's files have declared, as JSON. A member that was not declared is left out.

#include "json.h"
#include "registry.h"

namespace ttk::host {
namespace {

using json::Array;
using json::Object;
using json::Write;

std::string DescribeParameter(const ops::OpParamDef& parameter) {
  static const char* const kPresences[] = {"optional", "optional", "required", "dynamic", "optional"};
  const ParameterFacts& facts = parameter.facts;
  std::vector<std::pair<std::string, std::string>> members = {{"name", Write(facts.name)}};
  const auto add = [&](bool declared, const char* name, const auto& value) {
    if (declared) members.emplace_back(name, Write(value));
  };
  std::vector<long double> initial_values;
  for (const auto& initial : facts.initial_values) initial_values.push_back(initial.value);

  add(facts.presence.has_value(), "presence", kPresences[facts.presence.value_or(ops::REQUIRED)]);
  add(!facts.dtypes.empty(), "dtypes", facts.dtypes);
  add(!facts.dtypes.empty(), "any_dtypes", facts.any_dtype);
  add(!facts.dtype_source.empty(), "dtypes_source", facts.dtype_source);
  add(!facts.formats.empty(), "formats", facts.formats);
  add(!facts.formats.empty(), "any_formats", facts.any_format);
  add(!facts.format_source.empty(), "formats_source", facts.format_source);
  add(facts.value_dependent, "value_dependent", true);
  add(facts.shape_depends_on_data, "shape_depends_on_data", true);
  add(!initial_values.empty(), "initial_values", initial_values);
  add(facts.scalar, "scalar", true);
  add(facts.scalar_list, "scalar_list", true);
  add(facts.scalar_dtype.has_value(), "scalar_dtype", facts.scalar_dtype.value_or(ge::DT_UNDEFINED));
  add(!facts.scalar_dtype_source.empty(), "scalar_dtype_source", facts.scalar_dtype_source);
  return Object(members);
}

std::string DescribeAttribute(const ops::OpAttrDef& attribute) {
  const AttributeFacts& facts = attribute.facts;
  return Object({{"name", Write(facts.name)},
                 {"type", Write(facts.type)},
                 {"required", Write(facts.required)},
                 {"default", facts.default_json}});
}

std::string DescribeConfig(const ops::OpAICoreConfig& config) {
  return Object({{"inputs", Array(config.inputs, DescribeParameter)},
                 {"outputs", Array(config.outputs, DescribeParameter)},
                 {"settings", Object(config.settings, [](const std::string& value) { return Write(value); })}});
}

std::string DescribeDefinition(const std::unique_ptr<ops::OpDef>& definition) {
  return Object({{"common", DescribeConfig(definition->common_config())},
                 {"attributes", Array(definition->declared_attributes(), DescribeAttribute)},
                 {"socs", Object(definition->AICore().configs, DescribeConfig)}});
}

std::string DescribeImplementation(const Implementation& implementation) {
  return Object({{"value_dependent_inputs", Array(implementation.value_dependent_inputs, Write<int32_t, void>)},
                 {"data_dependent_outputs", Array(implementation.data_dependent_outputs, Write<int32_t, void>)}});
}

std::string DescribeStruct(const optiling::TilingDef& tiling) {
  const auto describe_field = [](const TilingField& field) {
    return Object({{"name", Write(field.name)},
                   {"type", field.nested ? DescribeStruct(*field.nested) : Write(field.type)},
                   {"offset", Write(field.offset)},
                   {"count", Write(field.count)}});
  };
  return Object({{"name", Write(tiling.ttk_name())},
                 {"size", Write(tiling.GetDataSize())},
                 {"fields", Array(tiling.ttk_fields(), describe_field)}});
}

std::string Describe() {
  const auto describe_made = [](auto make) { return DescribeStruct(*std::unique_ptr<optiling::TilingDef>(make())); };
  return Object({{"definitions", Object(definitions(), DescribeDefinition)},
                 {"implementations", Object(registry().implementations, DescribeImplementation)},
                 {"tiling_structs", Object(registry().tiling_structs, describe_made)}});
}

}  // namespace
}  // namespace ttk::host

[[gnu::visibility("default")]] const char* ttk_describe() {
  static const std::string description = ttk::host::Describe();
  return description.c_str();
}
