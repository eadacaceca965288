#include "sites.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <tuple>

#include "fibers.h"

namespace ttk::emulator {
namespace {

struct Image {
  uintptr_t symbol, begin, size;
  std::string path;
};

int find_image(dl_phdr_info* library, size_t, void* context) {
  Image& image = *static_cast<Image*>(context);
  uintptr_t size = 0;
  for (int i = 0; i < library->dlpi_phnum; ++i) {
    const auto& segment = library->dlpi_phdr[i];
    if (segment.p_type == PT_LOAD) size = std::max<uintptr_t>(size, segment.p_vaddr + segment.p_memsz);
  }
  if (library->dlpi_addr == 0 || image.symbol - library->dlpi_addr >= size) return 0;
  image = {image.symbol, library->dlpi_addr, size, library->dlpi_name};
  return 1;
}

// Our own headers and the system's are of no use to the kernel's author.
bool is_authored(const SourceLine& source) {
  const auto within = [&](const char* folder) { return source.file.find(folder) != std::string::npos; };
  return source.line > 0 && !within("/_native/ascendc/") && !within("/include/c++/");
}

// The library is handed over as an inherited descriptor, since it may have no name that another process can open.
std::vector<SourceLine> run_addr2line(int library, const std::string& offsets) {
  const std::string command = "addr2line -i -e /proc/self/fd/" + std::to_string(library) + offsets + " 2>/dev/null";
  std::vector<SourceLine> lines;
  FILE* output = popen(command.c_str(), "r");
  if (!output) return lines;
  for (char buffer[4352]; fgets(buffer, sizeof buffer, output);) {
    const std::string text = buffer;
    const size_t colon = text.rfind(':');
    const SourceLine source{text.substr(0, colon), std::atoi(text.c_str() + colon + 1)};
    if (is_authored(source)) lines.push_back(source);
  }
  pclose(output);
  if (lines.size() > 1) lines.pop_back();  // the generated caller of the entry
  return lines;
}

}  // namespace

std::string SourceLine::brief() const {
  return line ? file.substr(file.rfind('/') + 1) + ":" + std::to_string(line) : "an unknown line";
}

std::string SourceLine::text() const {
  std::ifstream source(file);
  std::string text;
  for (int i = 0; i < line; ++i) std::getline(source, text);
  text.erase(0, text.find_first_not_of(" \t"));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

Sites::Sites(const void* symbol) : stacks_(1), ids_{{Stack{}, 0}} {
  Image image{reinterpret_cast<uintptr_t>(symbol), 0, 0, ""};
  dl_iterate_phdr(find_image, &image);
  std::tie(begin_, size_, path_) = std::tie(image.begin, image.size, image.path);
}

size_t Sites::Hash::operator()(const Stack& stack) const {
  size_t hash = 0;
  for (uint32_t offset : stack) hash = hash * 31 + offset;
  return hash;
}

SiteId Sites::capture(const void* frame, uintptr_t instruction) {
  // The same on x86-64 and aarch64.
  struct Frame {
    const Frame* caller;
    uintptr_t return_address;
  };
  // Taken here, since a tail call would have given up a frame that the caller passed.
  if (!frame) frame = __builtin_frame_address(0);
  Stack stack{};
  size_t depth = 0, hash = 0;
  const auto push = [&](uintptr_t address) { hash = hash * 31 + (stack[depth++] = address - begin_); };
  if (in_kernel(instruction)) push(instruction);
  for (auto* at = static_cast<const Frame*>(frame); on_fiber_stack(at) && depth < stack.size(); at = at->caller) {
    if (in_kernel(at->return_address)) {
      push(at->return_address - 1);
    } else if (depth > 0) {
      break;
    }
    if (at->caller <= at) break;
  }
  SiteId& recent = recent_[hash % recent_.size()];
  // Entry by entry: reading the whole array at once would have to wait for the writes above.
  const Stack& known = stacks_[recent];
  size_t same = 0;
  while (same < depth && known[same] == stack[same]) ++same;
  if (same < depth || (depth < stack.size() && known[depth])) {
    const auto [entry, is_new] = ids_.try_emplace(stack, stacks_.size());
    if (is_new) stacks_.push_back(stack);
    recent = entry->second;
  }
  return recent;
}

bool Sites::precedes(SiteId first, SiteId second) {
  const auto position = [&](SiteId site) -> const std::vector<int>& {
    const auto [entry, is_new] = positions_.try_emplace(site);
    if (is_new) {
      for (const SourceLine& source : lines(site)) entry->second.insert(entry->second.begin(), source.line);
    }
    return entry->second;
  };
  return first != second && position(first) < position(second);
}

std::vector<SourceLine> Sites::lines(SiteId site) const {
  // A warning repeats in case after case, and addr2line takes longer than most of them.
  static std::map<std::tuple<ino_t, time_t, long, Stack>, std::vector<SourceLine>> known;
  const int library = site ? open(path_.c_str(), O_RDONLY) : -1;
  if (library < 0) return {};
  struct stat status;
  fstat(library, &status);
  const auto [entry, is_new] =
      known.try_emplace({status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec, stacks_[site]});
  if (is_new) {
    std::string offsets;
    for (uint32_t offset : stacks_[site]) {
      char hex[16];
      snprintf(hex, sizeof hex, " %x", offset);
      if (offset) offsets += hex;
    }
    entry->second = run_addr2line(library, offsets);
  }
  close(library);
  return entry->second;
}

SourceLine Sites::line(SiteId site) const {
  const auto all = lines(site);
  return all.empty() ? SourceLine{} : all.front();
}

}  // namespace ttk::emulator
