// The contexts that an operator's tiling and inference functions are called with.
//
// Tensors have two kinds of index. A plain one counts the tensors that are present, with each member of a list;
// the Optional, Required and Dynamic forms take the parameter's position in the definition.
#pragma once

#include <cstring>
#include <memory>
#include <typeinfo>

#include "ttk/platform.h"
#include "ttk/tensors.h"

namespace gert {

// Which of the present tensors belong to one parameter.
struct AnchorInstanceInfo {
  size_t GetInstanceStart() const { return start; }
  size_t GetInstanceNum() const { return count; }

  size_t start = 0;
  size_t count = 0;
};

}  // namespace gert

namespace ttk::host {

// The inputs, or the outputs, of a call. Every look-up gives null for a tensor that is not there.
class Tensors {
 public:
  Tensors(const TtkTensor* tensors, size_t count, size_t parameter_count);

  size_t size() const;
  size_t parameter_count() const;
  gert::Tensor* At(size_t index) const;
  gert::Tensor* Member(size_t parameter, size_t member) const;
  const gert::AnchorInstanceInfo* Parameter(size_t parameter) const;

 private:
  mutable std::vector<gert::Tensor> tensors_;
  std::vector<gert::AnchorInstanceInfo> parameters_;
};

struct Node {
  const char* op_type;
  Tensors inputs;
  Tensors outputs;
  gert::RuntimeAttrs attributes;
};

inline const gert::StorageShape* ShapeOf(const gert::Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }
inline gert::Shape* OriginOf(gert::Tensor* tensor) { return tensor ? &tensor->GetShape().MutableShape() : nullptr; }
inline ge::DataType DtypeOf(const gert::Tensor* tensor) { return tensor ? tensor->GetDataType() : ge::DT_UNDEFINED; }

}  // namespace ttk::host

// The four ways to name an input, for one of its aspects. `read` takes that aspect from a tensor, or from null.
#define TTK_INPUT_GETTERS(Type, Aspect, read)                                                               \
  Type GetInput##Aspect(size_t index) const { return read(node_.inputs.At(index)); }                        \
  Type GetOptionalInput##Aspect(size_t parameter) const { return read(node_.inputs.Member(parameter, 0)); } \
  Type GetRequiredInput##Aspect(size_t parameter) const { return read(node_.inputs.Member(parameter, 0)); } \
  Type GetDynamicInput##Aspect(size_t parameter, size_t member) const {                                     \
    return read(node_.inputs.Member(parameter, member));                                                    \
  }

namespace gert {

class ComputeNodeInfo {
 public:
  explicit ComputeNodeInfo(const ttk::host::Node& node) : node_(node) {}

  const char* GetNodeType() const { return node_.op_type; }
  const char* GetNodeName() const { return node_.op_type; }
  const RuntimeAttrs* GetAttrs() const { return &node_.attributes; }
  size_t GetInputsNum() const { return node_.inputs.size(); }
  size_t GetOutputsNum() const { return node_.outputs.size(); }
  size_t GetIrInputsNum() const { return node_.inputs.parameter_count(); }
  size_t GetIrOutputsNum() const { return node_.outputs.parameter_count(); }
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t index) const { return node_.inputs.Parameter(index); }
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t index) const { return node_.outputs.Parameter(index); }
  const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return node_.inputs.At(index); }
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return node_.outputs.At(index); }
  CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const { return node_.outputs.At(index); }

 protected:
  const ttk::host::Node& node_;
};

class ExtendedKernelContext : public ComputeNodeInfo {
 public:
  using ComputeNodeInfo::ComputeNodeInfo;

  TTK_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, )
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return GetOutputTdInfo(index); }
  const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
  size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t index) const { return GetInputInstanceInfo(index); }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t index) const { return GetOutputInstanceInfo(index); }
};

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  TTK_INPUT_GETTERS(const Shape*, Shape, ttk::host::OriginOf)
  TTK_INPUT_GETTERS(const Tensor*, Tensor, )
  Shape* GetOutputShape(size_t index) const { return ttk::host::OriginOf(node_.outputs.At(index)); }
};

// Graph mode alone infers dtypes and ranges. Functions that take these two contexts are built and never called.
class InferDataTypeContext : public ExtendedKernelContext {
 public:
  TTK_INPUT_GETTERS(ge::DataType, DataType, ttk::host::DtypeOf)
  ge::DataType GetOutputDataType(size_t index) const { return ttk::host::DtypeOf(node_.outputs.At(index)); }
  ge::graphStatus SetOutputDataType(size_t, ge::DataType) { return ge::GRAPH_FAILED; }
};

class InferShapeRangeContext : public ExtendedKernelContext {
  static std::nullptr_t Absent(const Tensor*) { return nullptr; }

 public:
  TTK_INPUT_GETTERS(const Range<Shape>*, ShapeRange, Absent)
  TTK_INPUT_GETTERS(const TensorRange*, TensorRange, Absent)
  Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(const ttk::host::Node& node, fe::PlatFormInfos& platform, void* compile_info)
      : ExtendedKernelContext(node), platform_(platform), compile_info_(compile_info) {}

  fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
  const char* GetCompiledJson() const { return "{}"; }
  template <class T>
  T* GetCompiledInfo() const {
    return static_cast<T*>(compile_info_);
  }

 private:
  fe::PlatFormInfos& platform_;
  void* compile_info_;
};

class TilingData {
 public:
  size_t GetCapacity() const { return sizeof bytes_; }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }
  void* GetData() { return bytes_; }
  const void* GetData() const { return bytes_; }

  template <class T>
  ge::graphStatus Append(const T* items, size_t count) {
    if (size_ + sizeof(T) * count > GetCapacity()) return ge::GRAPH_FAILED;
    std::memcpy(bytes_ + size_, items, sizeof(T) * count);
    size_ += sizeof(T) * count;
    return ge::GRAPH_SUCCESS;
  }
  template <class T>
  ge::graphStatus Append(const T& item) {
    return Append(&item, 1);
  }

 private:
  size_t size_ = 0;
  alignas(64) uint8_t bytes_[64 * 1024] = {};
};

}  // namespace gert

namespace ttk::host {

// What a tiling function has decided so far.
struct TilingChoices {
  static constexpr size_t kMaxWorkspaces = 16;

  gert::TilingData data;
  const char* mangled_data_type = nullptr;
  uint64_t key = 0;
  uint32_t block_dim = 0;
  size_t workspaces[kMaxWorkspaces] = {};
  size_t workspace_count = 0;
  int64_t schedule_mode = -1;
  int64_t local_memory_size = -1;
  bool need_atomic = true;
};

}  // namespace ttk::host

namespace gert {

class TilingContext : public ExtendedKernelContext {
  static std::nullptr_t Absent(const Tensor*) { return nullptr; }

 public:
  TilingContext(const ttk::host::Node& node, fe::PlatFormInfos& platform, const void* compile_info,
                int32_t deterministic, ttk::host::TilingChoices& choices)
      : ExtendedKernelContext(node),
        platform_(platform),
        compile_info_(compile_info),
        deterministic_(deterministic),
        choices_(choices) {}

  TTK_INPUT_GETTERS(const StorageShape*, Shape, ttk::host::ShapeOf)
  TTK_INPUT_GETTERS(const Tensor*, Tensor, )
  const StorageShape* GetOutputShape(size_t index) const { return ttk::host::ShapeOf(node_.outputs.At(index)); }

  // A kernel is always given contiguous tensors.
  TTK_INPUT_GETTERS(const Stride*, Stride, Absent)
  const Stride* GetOutputStride(size_t) const { return nullptr; }
  int64_t GetInputOffset(size_t) const { return 0; }
  bool InputIsView(size_t) const { return false; }
  bool OptionalInputIsView(size_t) const { return false; }
  bool RequiredInputIsView(size_t) const { return false; }
  bool DynamicInputIsView(size_t, size_t) const { return false; }
  bool OutputIsView(size_t) const { return false; }

  fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
  int32_t GetDeterministic() const { return deterministic_ > 0; }
  int32_t GetDeterministicLevel() const { return deterministic_; }
  const void* GetCompileInfo() const { return compile_info_; }
  template <class T>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info_);
  }

  TilingData* GetRawTilingData() const { return &choices_.data; }
  template <class T>
  T* GetTilingData() {
    if (sizeof(T) > choices_.data.GetCapacity()) return nullptr;
    choices_.data.SetDataSize(sizeof(T));
    choices_.mangled_data_type = typeid(T).name();
    return static_cast<T*>(choices_.data.GetData());
  }

  size_t* GetWorkspaceSizes(size_t count) {
    if (count > choices_.kMaxWorkspaces) return nullptr;
    choices_.workspace_count = count;
    return choices_.workspaces;
  }
  size_t GetWorkspaceNum() const { return choices_.workspace_count; }

  ge::graphStatus SetTilingKey(uint64_t key) { return Set(choices_.key, key); }
  ge::graphStatus SetBlockDim(uint32_t count) { return Set(choices_.block_dim, count); }
  ge::graphStatus SetSimdNumBlocks(uint32_t count) { return SetBlockDim(count); }
  ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(choices_.schedule_mode, mode); }
  ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return Set(choices_.local_memory_size, bytes); }
  ge::graphStatus SetDynUBufSize(uint32_t bytes) { return SetLocalMemorySize(bytes); }
  ge::graphStatus SetNeedAtomic(bool need) { return Set(choices_.need_atomic, need); }
  uint64_t GetTilingKey() const { return choices_.key; }
  uint32_t GetBlockDim() const { return choices_.block_dim; }
  uint32_t GetSimdNumBlocks() const { return choices_.block_dim; }
  uint32_t GetScheduleMode() const { return std::max<int64_t>(choices_.schedule_mode, 0); }
  uint32_t GetLocalMemorySize() const { return std::max<int64_t>(choices_.local_memory_size, 0); }
  bool NeedAtomic() const { return choices_.need_atomic; }

 private:
  template <class Choice, class Value>
  static ge::graphStatus Set(Choice& choice, Value value) {
    choice = value;
    return ge::GRAPH_SUCCESS;
  }

  fe::PlatFormInfos& platform_;
  const void* compile_info_;
  int32_t deterministic_;
  ttk::host::TilingChoices& choices_;
};

}  // namespace gert

#undef TTK_INPUT_GETTERS
