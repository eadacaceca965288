// REG_OP declares an operator to graph mode. Host files include such declarations, but only the OpDef counts here.
#pragma once

#include "ttk/host.h"

namespace ttk::host {

struct Prototype {
  constexpr Prototype Clause() const { return {}; }
};

}  // namespace ttk::host

#define REG_OP(op_type) [[maybe_unused]] constexpr auto TTK_UNIQUE_NAME = ::ttk::host::Prototype()
#define OP_END_FACTORY_REG(op_type) Clause();

#define ATTR(...) Clause()
#define DATATYPE(...) Clause()
#define DYNAMIC_INPUT(...) Clause()
#define DYNAMIC_OUTPUT(...) Clause()
#define INPUT(...) Clause()
#define OPTIONAL_INPUT(...) Clause()
#define OUTPUT(...) Clause()
#define REQUIRED_ATTR(...) Clause()
