#include "memory.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "device.h"

namespace ttk::runtime {
namespace {

constexpr size_t kAlignment = 512;
constexpr size_t kSpacing = 64 * 1024;
constexpr int kPoison = 0xFF;  // NaN in every wide float

struct Allocation {
  Block block;
  int32_t device;
  emulator::Buffer usable;
};

std::map<const uint8_t*, Allocation> allocations;

size_t capacity() { return size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

// The allocation that holds these bytes, or null for host memory.
Allocation* owner(const void* address, size_t size) {
  const auto* first = static_cast<const uint8_t*>(address);
  auto after = allocations.upper_bound(first);
  if (after == allocations.begin()) return nullptr;
  auto& [start, allocation] = *--after;
  const size_t offset = first - start;
  if (offset >= allocation.block.size()) return nullptr;
  require(size <= allocation.block.size() - offset, ACL_ERROR_RT_PARAM_INVALID, "the range runs past its allocation");
  return &allocation;
}

Allocation& device_range(const void* address, size_t size) {
  Allocation* allocation = owner(address, size);
  require(allocation, ACL_ERROR_RT_PARAM_INVALID, "the address is not in device memory");
  return *allocation;
}

}  // namespace

Block::Block(size_t size) : memory_(nullptr, std::free), size_(size) {
  if (size < capacity()) memory_.reset(std::malloc(kSpacing + emulator::slack_end(size) + kSpacing));
  require(memory_ != nullptr, ACL_ERROR_RT_MEMORY_ALLOCATION, "out of memory");
  data_ = reinterpret_cast<uint8_t*>((reinterpret_cast<uintptr_t>(memory_.get()) + kSpacing) / kAlignment * kAlignment);
  std::memset(data_, kPoison, emulator::slack_end(size));
}

size_t allocated_bytes(int32_t device) {
  size_t bytes = 0;
  for (const auto& [_, allocation] : allocations) bytes += allocation.device == device ? allocation.block.size() : 0;
  return bytes;
}

std::vector<emulator::Buffer> lend_buffers(int32_t device) {
  std::vector<emulator::Buffer> buffers;
  for (auto& [_, allocation] : allocations) {
    if (allocation.device != device) continue;
    buffers.push_back(allocation.usable);
    allocation.usable.defined = true;
  }
  return buffers;
}

void check_copy(void* to, size_t capacity, const void* from, size_t size, aclrtMemcpyKind kind) {
  require(to && from, ACL_ERROR_INVALID_PARAM, "a copy's address is null");
  require(size <= capacity, ACL_ERROR_INVALID_PARAM, "the copy is longer than its destination");
  const int found =
      (owner(to, size) ? ACL_MEMCPY_HOST_TO_DEVICE : 0) | (owner(from, size) ? ACL_MEMCPY_DEVICE_TO_HOST : 0);
  require(found == kind, ACL_ERROR_RT_PARAM_INVALID, "the copy's direction does not match its addresses");
}

aclError describe_memory(void* data, size_t size, const char* name, ttkRole role, bool defined) {
  constexpr emulator::Role kRoles[] = {emulator::Role::kInput, emulator::Role::kOutput, emulator::Role::kWorkspace};
  return on_device(
      [&](int32_t) { device_range(data, size).usable = {name, data, size, kRoles[static_cast<int>(role)], defined}; });
}

}  // namespace ttk::runtime

using namespace ttk::runtime;

aclError aclrtMalloc(void** address, size_t size, aclrtMemMallocPolicy) {
  return on_device([&](int32_t device) {
    require(address && size > 0, ACL_ERROR_INVALID_PARAM, "aclrtMalloc needs a size above 0");
    Block block(size);
    uint8_t* data = block.data();
    const ttk::emulator::Buffer whole{"device memory", data, size, ttk::emulator::Role::kWorkspace, true};
    allocations.emplace(data, Allocation{std::move(block), device, whole});
    *address = data;
  });
}

aclError aclrtFree(void* address) {
  return on_device([&](int32_t) {
    require(allocations.erase(static_cast<uint8_t*>(address)), ACL_ERROR_RT_PARAM_INVALID,
            "the address is not the start of a live allocation");
  });
}

aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t size, aclrtMemcpyKind kind) {
  return on_device([&](int32_t) {
    check_copy(to, capacity, from, size, kind);
    std::memmove(to, from, size);
    if (Allocation* written = owner(to, size)) written->usable.defined = true;
  });
}

aclError aclrtMemset(void* to, size_t capacity, int32_t value, size_t size) {
  return on_device([&](int32_t) {
    require(size <= capacity, ACL_ERROR_INVALID_PARAM, "the fill is longer than its destination");
    device_range(to, size).usable.defined = true;
    std::memset(to, value, size);
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free, size_t* total) {
  return on_device([&](int32_t device) {
    *total = capacity();
    *free = *total - std::min(*total, allocated_bytes(device));
  });
}
