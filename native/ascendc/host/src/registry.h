// What the operator's files have registered, and the state of the call in progress.
#pragma once

#include "ttk/op_def.h"
#include "ttk/tiling_def.h"

namespace ttk::host {

struct SocConfig {
  std::string op_type;
  std::string soc;
  ops::OpAICoreConfig (*make)();
};

struct Registry {
  std::map<std::string, ops::OpDef* (*)()> definitions;
  std::vector<SocConfig> soc_configs;
  std::map<std::string, Implementation> implementations;
  std::map<std::string, optiling::TilingDef* (*)()> tiling_structs;
};

Registry& registry();

// By operator type. Making them is what registers the functions that they name with SetTiling or SetInferShape.
const std::map<std::string, std::unique_ptr<ops::OpDef>>& definitions();

struct CallState {
  fe::PlatFormInfos* platform = nullptr;
  std::string errors;        // Those logged so far, a line each.
  std::string saved_struct;  // The last macro-defined one that was written out.
};

CallState& current_call();

}  // namespace ttk::host
