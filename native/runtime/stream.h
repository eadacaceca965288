// Streams. Nothing queued runs before its stream is synchronised, so a caller that forgets to wait sees no result.
#pragma once

#include <functional>

#include "acl/acl.h"

namespace ttk::runtime {

// Takes the seconds that it may run for, or 0 for no limit. A Refusal that it throws is the synchronisation's error.
using Task = std::function<void(double)>;

void enqueue(aclrtStream stream, Task task);

}  // namespace ttk::runtime
