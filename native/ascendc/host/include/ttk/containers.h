// The containers that nearly every host file uses. They are compiled once, into our library, and not into each file.
#pragma once

#include <string>
#include <vector>

#include "ttk/graph_types.h"

#ifndef TTK_INSTANCE
#define TTK_INSTANCE extern template
#endif

TTK_INSTANCE class std::vector<int64_t>;
TTK_INSTANCE class std::vector<uint64_t>;
TTK_INSTANCE class std::vector<std::vector<int64_t>>;
TTK_INSTANCE class std::vector<std::string>;
TTK_INSTANCE class std::vector<const void*>;
TTK_INSTANCE class std::vector<ge::DataType>;
TTK_INSTANCE class std::vector<ge::Format>;
