// Template tiling keys on the host: the kernel entry's template arguments, packed from bit 0 upwards.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ttk/template_constants.h"

inline constexpr uint64_t INVALID_TILING_KEY = ~uint64_t{0};

namespace ttk::host {

struct KeyField {
  const char* name;
  int bits;
  bool stores_index;                      // An unsigned field stores the position of its value among the declared ones.
  std::initializer_list<int64_t> values;  // As written: an unsigned field's begin with the ASCENDC_TPL_UI_* mode.
};

struct KeyValue {
  template <class T>
  KeyValue(T value) : value(static_cast<int64_t>(value)) {}

  int64_t value;
};

// Logs the reason and gives INVALID_TILING_KEY when the values do not fit the declaration.
uint64_t PackKey(const char* file, int line, std::initializer_list<KeyField> fields,
                 std::initializer_list<KeyValue> values);

}  // namespace ttk::host

#define ASCENDC_TPL_ARGS_DECL(op_type, ...) \
  static const std::initializer_list<::ttk::host::KeyField> ttk_key_fields { __VA_ARGS__ }
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
  {                                            \
    #name, bits, true, { __VA_ARGS__ }         \
  }
#define ASCENDC_TPL_BOOL_DECL(name, ...) \
  {                                      \
    #name, 1, false, { __VA_ARGS__ }     \
  }
#define ASCENDC_TPL_DTYPE_DECL(name, ...) \
  {                                       \
    #name, 8, false, { __VA_ARGS__ }      \
  }
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL

// The legal combinations are checked when the kernel is built.
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::ttk::host::PackKey(__FILE__, __LINE__, ttk_key_fields, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
