// Macro-defined tiling data, template tiling keys, and tilings written as steps.

#include "registry.h"
#include "ttk/template_key.h"
#include "ttk/tiling_def.h"
#include "ttk/tiling_steps.h"

namespace optiling {
namespace {

size_t AlignUp(size_t offset, size_t unit) { return (offset + unit - 1) / unit * unit; }

}  // namespace

TilingDef::TilingDef(const char* name) : name_(name), words_(std::make_shared<std::vector<uint64_t>>()) {}

TilingDef::~TilingDef() = default;

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
  OP_CHECK_IF(GetDataSize() > capacity, OP_LOGE(name_, "%s does not fit in %zu bytes", name_, capacity), return);
  if (end_ > 0) std::memmove(buffer, ttk_at(0), GetDataSize());
  for (const auto& field : ttk_fields()) {
    if (field.nested) field.nested->SaveToBuffer(static_cast<char*>(buffer) + field.offset, capacity - field.offset);
  }
  ttk::host::current_call().saved_struct = name_;
}

void TilingDef::SetDataPtr(void* buffer) {
  borrowed_ = buffer;
  for (const auto& field : ttk_fields()) {
    if (field.nested) field.nested->SetDataPtr(ttk_at(field.offset));
  }
}

std::vector<ttk::host::TilingField> TilingDef::ttk_fields() const {
  std::vector<ttk::host::TilingField> fields;
  for (auto [field, nested_at] : entries_) {
    if (nested_at) field.nested = reinterpret_cast<TilingDef*>(reinterpret_cast<intptr_t>(this) + nested_at);
    fields.push_back(field);
  }
  return fields;
}

size_t TilingDef::ttk_add(const char* type, const char* name, size_t item_bytes, size_t count) {
  const size_t offset = AlignUp(end_, item_bytes);
  entries_.push_back({{type, name, offset, count, nullptr}, 0});
  end_ = offset + item_bytes * std::max<size_t>(count, 1);
  words_->resize(GetDataSize() / 8);
  return offset;
}

size_t TilingDef::ttk_nest(const char* name, TilingDef& nested) {
  const size_t offset = ttk_add(nested.name_, name, 8, nested.GetDataSize() / 8);
  entries_.back().field.count = 0;
  entries_.back().nested_at = reinterpret_cast<intptr_t>(&nested) - reinterpret_cast<intptr_t>(this);
  return offset;
}

void* TilingDef::ttk_at(size_t offset) const {
  return static_cast<char*>(borrowed_ ? borrowed_ : words_->data()) + offset;
}

}  // namespace optiling

namespace ttk::host {
namespace {

// The values of an unsigned field, in the order that gives each its index.
std::vector<int64_t> Expand(const std::vector<int64_t>& written) {
  if (written.size() < 2) return {};
  std::vector<int64_t> values;
  size_t at = 1;
  if (written[0] != ASCENDC_TPL_UI_LIST) {
    for (int64_t ranges = written[at++]; ranges > 0 && at + 1 < written.size(); --ranges, at += 2) {
      for (int64_t value = written[at]; value <= written[at + 1]; ++value) values.push_back(value);
    }
  }
  values.insert(values.end(), written.begin() + at, written.end());
  return values;
}

}  // namespace

uint64_t PackKey(const char* file, int line, std::initializer_list<KeyField> fields,
                 std::initializer_list<KeyValue> values) {
  const auto refuse = [&](const char* pattern, const auto&... details) {
    Complain(file, line, pattern, details...);
    return INVALID_TILING_KEY;
  };
  if (values.size() != fields.size()) {
    return refuse("the tiling key is given {} values; its declaration has {} fields", values.size(), fields.size());
  }
  uint64_t key = 0;
  int shift = 0;
  for (size_t i = 0; i < fields.size(); shift += fields.begin()[i++].bits) {
    const KeyField& field = fields.begin()[i];
    const int64_t given = values.begin()[i].value;
    const auto declared = field.stores_index ? Expand(field.values) : std::vector<int64_t>(field.values);
    const auto found =
        std::find_if(declared.begin(), declared.end(), [&](int64_t value) { return value < 0 || value == given; });
    if (found == declared.end()) return refuse("{} is not a declared value of key field {}", given, field.name);
    const uint64_t code = field.stores_index ? found - declared.begin() : given;
    if (shift + field.bits > 64 || (field.bits < 64 && code >> field.bits)) {
      return refuse("value {} of key field {} does not fit in its {} bits", given, field.name, field.bits);
    }
    key |= code << shift;
  }
  return key;
}

}  // namespace ttk::host

ge::graphStatus Ops::Base::TilingBaseClass::DoTiling() {
  using Self = TilingBaseClass;
  for (const auto step : {&Self::GetShapeAttrsInfo, &Self::GetPlatformInfo, &Self::CheckCapable, &Self::DoOpTiling,
                          &Self::DoLibApiTiling, &Self::GetWorkspaceSize, &Self::PostTiling}) {
    if (const ge::graphStatus status = (this->*step)(); status != ge::GRAPH_SUCCESS) return status;
  }
  context_->SetTilingKey(GetTilingKey());
  DumpTilingInfo();
  return ge::GRAPH_SUCCESS;
}
