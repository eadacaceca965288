// Device memory: host memory that the runtime keeps track of.
#pragma once

#include <cstdlib>
#include <memory>
#include <vector>

#include "launch.h"
#include "ttk/extension.h"

namespace ttk::runtime {

// Poisoned bytes with the slack that kernels may use, far enough from all others that a stray access has one owner.
class Block {
 public:
  explicit Block(size_t size);
  uint8_t* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  std::unique_ptr<void, decltype(&std::free)> memory_;
  uint8_t* data_;
  size_t size_;
};

size_t allocated_bytes(int32_t device);

// What a kernel launched now may touch. From then on all of it counts as defined: the kernel may have written it.
std::vector<emulator::Buffer> lend_buffers(int32_t device);

// Refuses a copy whose ends are not where `kind` says.
void check_copy(void* to, size_t capacity, const void* from, size_t size, aclrtMemcpyKind kind);

aclError describe_memory(void* data, size_t size, const char* name, ttkRole role, bool defined);

}  // namespace ttk::runtime
