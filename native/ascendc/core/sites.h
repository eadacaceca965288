// Where in a kernel something happened. Noting a site is cheap; its source lines are looked up only for a finding.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace ttk::emulator {

using SiteId = uint32_t;

struct SourceLine {
  std::string file;
  int line = 0;

  std::string brief() const;  // name.cpp:12
  std::string text() const;
};

class Sites {
 public:
  // `symbol` is any address in the kernel's library.
  explicit Sites(const void* symbol);

  bool in_kernel(uintptr_t address) const { return address - begin_ < size_; }
  SiteId here() { return capture(nullptr, 0); }
  // From the frame pointer and the instruction that a signal interrupted.
  SiteId capture(const void* frame, uintptr_t instruction);
  // In the source, since the compiler reorders and duplicates code.
  bool precedes(SiteId first, SiteId second);
  // The kernel's own lines, innermost first.
  std::vector<SourceLine> lines(SiteId site) const;
  SourceLine line(SiteId site) const;

 private:
  using Stack = std::array<uint32_t, 8>;  // offsets into the library, innermost first
  struct Hash {
    size_t operator()(const Stack& stack) const;
  };

  std::string path_;
  uintptr_t begin_ = 0, size_ = 0;
  std::vector<Stack> stacks_;
  std::unordered_map<Stack, SiteId, Hash> ids_;
  std::array<SiteId, 1024> recent_{};
  std::unordered_map<SiteId, std::vector<int>> positions_;  // line numbers, outermost first
};

}  // namespace ttk::emulator
