// BEGIN_TILING_DATA_DEF: tiling data that describes its own fields. The kernel's struct is generated from them.
#pragma once

#include "ttk/op_impl.h"

namespace optiling {
class TilingDef;
}

namespace ttk::host {

struct TilingField {
  const char* type;
  const char* name;
  size_t offset;
  size_t count;                 // 0 for a single value.
  optiling::TilingDef* nested;  // Null for a number.
};

template <class T>
constexpr const char* NumberTypeName() {
  constexpr const char* kSigned[] = {"int8_t", "int16_t", "int32_t", "int64_t"};
  constexpr const char* kUnsigned[] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t"};
  if (std::is_same_v<T, bool>) return "bool";
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? "float" : "double";
  return (std::is_signed_v<T> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(T))];
}

bool AddTilingStruct(const char* owner, optiling::TilingDef* (*make)());

}  // namespace ttk::host

namespace optiling {

// The fields lie in one block of bytes, each aligned to its size; a struct is aligned and padded to 8.
// As in CANN, an object is a handle: a copy writes to the same bytes.
class TilingDef {
 public:
  explicit TilingDef(const char* name);
  virtual ~TilingDef();

  size_t GetDataSize() const { return (end_ + 7) / 8 * 8; }
  void SaveToBuffer(void* buffer, size_t capacity) const;
  void SetDataPtr(void* buffer);  // From now on, the fields live in `buffer`.

  const char* ttk_name() const { return name_; }
  std::vector<ttk::host::TilingField> ttk_fields() const;

 protected:
  // Each returns the new field's offset.
  size_t ttk_add(const char* type, const char* name, size_t item_bytes, size_t count);
  size_t ttk_nest(const char* name, TilingDef& nested);
  void* ttk_at(size_t offset) const;

 private:
  struct Entry {
    ttk::host::TilingField field;
    ptrdiff_t nested_at;  // From `this`, so that it also holds in a copy. 0 for a number.
  };

  const char* name_;
  std::vector<Entry> entries_;
  size_t end_ = 0;
  std::shared_ptr<std::vector<uint64_t>> words_;
  void* borrowed_ = nullptr;
};

}  // namespace optiling

#define BEGIN_TILING_DATA_DEF(name)           \
  class name : public ::optiling::TilingDef { \
   public:                                    \
    name() : ::optiling::TilingDef(#name) {}  \
    explicit name(void* buffer) : name() { SetDataPtr(buffer); }

#define TILING_DATA_FIELD_DEF(type, name)                                                 \
  void set_##name(type value) { *static_cast<type*>(ttk_at(ttk_offset_##name)) = value; } \
  type get_##name() const { return *static_cast<type*>(ttk_at(ttk_offset_##name)); }      \
  size_t ttk_offset_##name = ttk_add(::ttk::host::NumberTypeName<type>(), #name, sizeof(type), 0);

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                                  \
  void set_##name(const type* values) { std::memmove(get_##name(), values, sizeof(type) * (count)); } \
  type* get_##name() const { return static_cast<type*>(ttk_at(ttk_offset_##name)); }                  \
  size_t ttk_offset_##name = ttk_add(::ttk::host::NumberTypeName<type>(), #name, sizeof(type), count);

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
  type name;                                     \
  size_t ttk_offset_##name = ttk_nest(#name, name);

#define END_TILING_DATA_DEF \
  }                         \
  ;

// `owner` is an operator type, that type and a tiling key as `Type_key`, or `StructOp` for a nested struct.
#define REGISTER_TILING_DATA_CLASS(owner, name) \
  static const bool TTK_UNIQUE_NAME =           \
      ::ttk::host::AddTilingStruct(#owner, []() -> ::optiling::TilingDef* { return new name(); });
