// The emulated devices, and the one that the calling thread has chosen.
#pragma once

#include "strict.h"

namespace ttk::runtime {

inline std::recursive_mutex runtime_mutex;

// Refuses unless the runtime is initialised and the thread has set a device.
int32_t current_device();

template <typename Body>
aclError on_device(Body body) {
  return checked(runtime_mutex, [&] { body(current_device()); });
}

}  // namespace ttk::runtime
