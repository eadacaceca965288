// Device memory between two guard bands.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "launch.h"
#include "runtime.h"

namespace ttk::launcher {

// The first and last changed byte, counted from the start of a buffer's data.
using Span = std::pair<int64_t, int64_t>;

// Laid out as: guard band, data, slack, guard band. Hardware pads its allocations and accepted kernels rely on it, so
// the slack is reported apart from the bands.
class Buffer {
 public:
  Buffer(const Runtime& runtime, size_t size)
      : size(size),
        runtime_(runtime),
        slack_end_(emulator::slack_end(size)),
        memory_(nullptr, ACL(runtime, aclrtFree)) {
    void* memory = nullptr;
    ACL_CHECK(runtime_, aclrtMalloc, &memory, kAlignment + kGuard + slack_end_ + kGuard, ACL_MEM_MALLOC_HUGE_FIRST);
    memory_.reset(memory);
    address = (reinterpret_cast<uintptr_t>(memory) + kAlignment - 1) / kAlignment * kAlignment + kGuard;
    upload(-kGuard, guard_pattern(kGuard));
    upload(size, guard_pattern(slack_end_ - size + kGuard));
  }

  void write(std::string_view bytes) { upload(0, whole(bytes)); }

  void read(char* into, size_t length) const { download(0, into, whole({into, length}).size()); }

  void fill(std::string_view pattern) {
    if (pattern.empty()) throw std::invalid_argument("the pattern is empty");
    if (size == 0) return;
    if (pattern.find_first_not_of(pattern[0]) == pattern.npos)
      return ACL_CHECK(runtime_, aclrtMemset, at(0), size, static_cast<uint8_t>(pattern[0]), size);
    std::string tile(pattern);
    while (tile.size() < std::min(size, kChunk)) tile += tile;
    for (size_t done = 0; done < size; done += tile.size()) upload(done, std::string_view(tile).substr(0, size - done));
  }

  void describe(const std::string& name, ttkRole role, bool defined) const {
    if (runtime_.extension)
      runtime_.check(runtime_.extension->describe_memory(at(0), size, name.c_str(), role, defined), "describe_memory");
  }

  std::optional<Span> changes_from(std::string_view bytes) const { return changes(0, whole(bytes)); }

  std::optional<Span> changes_before() const { return changes(-kGuard, guard_pattern(kGuard)); }

  std::optional<Span> changes_in_slack() const { return changes(size, guard_pattern(slack_end_ - size)); }

  std::optional<Span> changes_after() const {
    return changes(slack_end_, guard_pattern(slack_end_ - size + kGuard).substr(slack_end_ - size));
  }

  void free() { memory_.reset(); }

  const size_t size;
  uintptr_t address;

 private:
  static constexpr size_t kAlignment = 512;
  static constexpr int64_t kGuard = 4096;
  static constexpr size_t kChunk = 256 * 1024;

  // The bytes differ from each other and from buffer to buffer, so that neither a constant nor a copy of another
  // buffer's band can pass for them. All have their high bits set: as floats they are huge or NaN.
  std::string guard_pattern(size_t length) const {
    std::string pattern(length, 0);
    for (size_t i = 0; i < length; ++i) pattern[i] = static_cast<char>(0xE0 + (i + address / kAlignment) % 31);
    return pattern;
  }

  void* at(int64_t offset) const {
    if (!memory_) throw std::invalid_argument("the buffer has been freed");
    return reinterpret_cast<void*>(address + offset);
  }

  std::string_view whole(std::string_view bytes) const {
    if (bytes.size() == size) return bytes;
    throw std::invalid_argument(std::to_string(bytes.size()) + " bytes for a buffer of " + std::to_string(size));
  }

  void upload(int64_t offset, std::string_view bytes) {
    if (bytes.empty()) return;
    ACL_CHECK(runtime_, aclrtMemcpy, at(offset), bytes.size(), bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE);
  }

  void download(int64_t offset, char* into, size_t length) const {
    if (length) ACL_CHECK(runtime_, aclrtMemcpy, into, length, at(offset), length, ACL_MEMCPY_DEVICE_TO_HOST);
  }

  // Goes a chunk at a time, which stays in the cache, rather than through a second copy of a large tensor.
  std::optional<Span> changes(int64_t offset, std::string_view expected) const {
    std::optional<Span> span;
    std::vector<char> found(std::min(expected.size(), kChunk));
    for (size_t done = 0; done < expected.size(); done += kChunk) {
      const std::string_view part = expected.substr(done, kChunk);
      download(offset + done, found.data(), part.size());
      if (std::memcmp(found.data(), part.data(), part.size()) == 0) continue;
      size_t first = 0, last = part.size() - 1;
      while (found[first] == part[first]) ++first;
      while (found[last] == part[last]) --last;
      span = Span{span ? span->first : offset + int64_t(done + first), offset + int64_t(done + last)};
    }
    return span;
  }

  const Runtime runtime_;
  const size_t slack_end_;
  Handle memory_;
};

}  // namespace ttk::launcher
