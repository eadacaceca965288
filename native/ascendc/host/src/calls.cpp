// ttk_tile and ttk_infer_shapes: calling the operator's functions with the contexts that they expect.

#include <cxxabi.h>

#include <deque>

#include "crashes.h"
#include "registry.h"
#include "ttk/log.h"

namespace ttk::host {
namespace {

// Holds attribute values in the form that the operator reads them through.
class AttributeStore {
 public:
  gert::RuntimeAttrs Hold(const std::list<ops::OpAttrDef>& declared, const TtkAttribute* given) {
    std::vector<const void*> values;
    for (const auto& attribute : declared) values.push_back(HoldOne(attribute.facts.type, *given++));
    return gert::RuntimeAttrs(std::move(values));
  }

 private:
  const void* HoldOne(const std::string& type, const TtkAttribute& given) {
    if (type.rfind("list_", 0) == 0) return &lists_.emplace_back(given);
    if (!given.items && type != "string") return nullptr;
    const size_t bytes = type == "string" ? given.count : type == "int" ? 8 : type == "float" ? 4 : 1;
    // The spare zeros end a string, and serve code that reads a value as a wider type.
    auto& words = scalars_.emplace_back(bytes / 8 + 1);
    std::copy_n(static_cast<const char*>(given.items), bytes, reinterpret_cast<char*>(words.data()));
    return words.data();
  }

  std::deque<gert::ContinuousVector> lists_;
  std::deque<std::vector<uint64_t>> scalars_;
};

// Gives `body` the call's node, and turns its outcome into a status.
template <class Body>
TtkStatus Run(const TtkCall& call, Body body) {
  const ops::OpDef& definition = *definitions().at(call.op_type);
  const ops::OpAICoreConfig& common = definition.common_config();
  AttributeStore attributes;
  const Node node{call.op_type, Tensors(call.inputs, call.input_count, common.inputs.size()),
                  Tensors(call.outputs, call.output_count, common.outputs.size()),
                  attributes.Hold(definition.declared_attributes(), call.attributes)};
  fe::PlatFormInfos infos(*call.platform);
  current_call() = {&infos, "", ""};
  try {
    ge::graphStatus status = ge::GRAPH_FAILED;
    if (const auto crash = CrashOf([&] { status = body(node, infos); })) {
      current_call().errors = *crash;
      return kTtkCrashed;
    }
    return status == ge::GRAPH_SUCCESS ? kTtkDone : kTtkRefused;
  } catch (const std::exception& exception) {
    current_call().errors += std::string("it threw an exception: ") + exception.what() + '\n';
    return kTtkRefused;
  }
}

const Implementation& ImplementationFor(const TtkCall& call) {
  definitions();
  return ImplementationOf(call.op_type);
}

ge::graphStatus Tile(const Implementation& implementation, const Node& node, fe::PlatFormInfos& platform,
                     int32_t deterministic, TilingChoices& choices) {
  std::shared_ptr<void> compile_info;
  if (implementation.parse) {
    compile_info.reset(implementation.new_compile_info(), implementation.delete_compile_info);
    gert::TilingParseContext context(node, platform, compile_info.get());
    if (const auto status = implementation.parse(&context); status != ge::GRAPH_SUCCESS) return status;
  }
  gert::TilingContext context(node, platform, compile_info.get(), deterministic, choices);
  return implementation.tiling(&context);
}

std::string Demangle(const char* mangled) {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : "";
}

TtkShape Export(const gert::Shape& shape) {
  TtkShape exported{static_cast<int64_t>(shape.GetDimNum()), {}};
  std::copy_n(&shape[0], shape.GetDimNum(), exported.dims);
  return exported;
}

}  // namespace
}  // namespace ttk::host

[[gnu::visibility("default")]] const TtkTiling* ttk_tile(const TtkCall* call) {
  using namespace ttk::host;
  static std::unique_ptr<TilingChoices> choices;
  static std::string data_type;
  static TtkTiling reply;

  const Implementation& implementation = ImplementationFor(*call);
  choices = std::make_unique<TilingChoices>();
  const auto tile = [&](const Node& node, fe::PlatFormInfos& platform) {
    return Tile(implementation, node, platform, call->deterministic, *choices);
  };
  reply.status = implementation.tiling ? Run(*call, tile) : kTtkNotRegistered;
  data_type = choices->mangled_data_type ? Demangle(choices->mangled_data_type) : current_call().saved_struct;
  reply.log = current_call().errors.c_str();
  reply.key = choices->key;
  reply.block_dim = choices->block_dim;
  reply.data = choices->data.GetData();
  reply.data_bytes = std::min(choices->data.GetDataSize(), choices->data.GetCapacity());
  reply.data_type = data_type.c_str();
  reply.workspaces = choices->workspaces;
  reply.workspace_count = choices->workspace_count;
  reply.schedule_mode = choices->schedule_mode;
  reply.local_memory_size = choices->local_memory_size;
  reply.clear_atomic = choices->need_atomic;
  return &reply;
}

[[gnu::visibility("default")]] const TtkInference* ttk_infer_shapes(const TtkCall* call) {
  using namespace ttk::host;
  static std::vector<TtkShape> shapes;
  static TtkInference reply;

  const Implementation& implementation = ImplementationFor(*call);
  shapes.clear();
  const auto infer = [&](const Node& node, fe::PlatFormInfos&) {
    gert::InferShapeContext context(node);
    for (size_t i = 0; i < node.outputs.size(); ++i) *context.GetOutputShape(i) = gert::Shape();
    const ge::graphStatus status = implementation.infer_shape(&context);
    for (size_t i = 0; i < node.outputs.size(); ++i) shapes.push_back(Export(*context.GetOutputShape(i)));
    return status;
  };
  reply.status = implementation.infer_shape ? Run(*call, infer) : kTtkNotRegistered;
  reply.log = current_call().errors.c_str();
  reply.shapes = shapes.data();
  return &reply;
}
