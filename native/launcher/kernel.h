// Kernel binaries, and the packing of their arguments.
#pragma once

#include <optional>
#include <vector>

#include "runtime.h"

namespace ttk::launcher {

// 8-byte slots, followed by the inline data that some of them point to.
class Arguments {
 public:
  using ListMember = std::pair<uintptr_t, std::vector<int64_t>>;  // its address and its shape

  void add_pointer(uintptr_t address) { slots_.push_back(address); }

  void add_inline(const std::string& bytes) {
    placeholders_.push_back({uint32_t(slots_.size() * kSlot), uint32_t(inline_.size())});
    add_pointer(0);
    inline_ += bytes;
    inline_.resize((inline_.size() + (bytes.empty() ? kPadding : kPadding - 1)) / kPadding * kPadding);
  }

  // The byte offset of the pointer table; each member's rank and dims; the table.
  void add_list(const std::vector<ListMember>& members) {
    std::vector<uint64_t> words(1);
    for (const auto& [_, shape] : members) {
      words.push_back(uint64_t{1} << 32 | shape.size());
      words.insert(words.end(), shape.begin(), shape.end());
    }
    words[0] = words.size() * kSlot;
    for (const auto& [address, _] : members) words.push_back(address);
    add_inline(bytes_of(words));
  }

  std::string block() const { return bytes_of(slots_) + inline_; }

  std::vector<aclrtPlaceHolderInfo> placeholders() const {
    auto placeholders = placeholders_;
    for (auto& placeholder : placeholders) placeholder.dataOffset += slots_.size() * kSlot;
    return placeholders;
  }

 private:
  static constexpr size_t kSlot = 8;
  static constexpr size_t kPadding = 32;

  static std::string bytes_of(const std::vector<uint64_t>& words) {
    return {reinterpret_cast<const char*>(words.data()), words.size() * kSlot};
  }

  std::vector<uint64_t> slots_;
  std::string inline_;
  std::vector<aclrtPlaceHolderInfo> placeholders_;  // their data offsets count from the start of inline_
};

struct LaunchOptions {
  uint32_t block_dim;
  std::optional<uint32_t> schedule_mode;
  std::optional<uint32_t> local_memory_size;
};

// Loaded on the current device.
class Binary {
 public:
  Binary(const Runtime& runtime, std::string bytes, uint32_t magic)
      : runtime_(runtime), bytes_(std::move(bytes)), handle_(nullptr, ACL(runtime, aclrtBinaryUnLoad)) {
    const aclrtSetting setting{ACL_RT_BINARY_LOAD_OPT_MAGIC, {magic}};
    const aclrtBinaryLoadOptions options{&setting, 1};
    aclrtBinHandle binary = nullptr;
    ACL_CHECK(runtime_, aclrtBinaryLoadFromData, bytes_.data(), bytes_.size(), &options, &binary);
    handle_.reset(binary);
  }

  // A binary with several kernels finds one by its tiling key, and any other by its name.
  void launch(const std::string& name, std::optional<uint64_t> key, const Stream& stream, const Arguments& arguments,
              const LaunchOptions& options) const {
    aclrtFuncHandle function = nullptr;
    if (key)
      ACL_CHECK(runtime_, aclrtBinaryGetFunctionByEntry, handle_.get(), *key, &function);
    else
      ACL_CHECK(runtime_, aclrtBinaryGetFunction, handle_.get(), name.c_str(), &function);

    std::vector<aclrtSetting> settings;
    if (options.schedule_mode) settings.push_back({ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE, {*options.schedule_mode}});
    if (options.local_memory_size)
      settings.push_back({ACL_RT_LAUNCH_KERNEL_ATTR_DYN_UBUF_SIZE, {*options.local_memory_size}});
    aclrtLaunchKernelCfg config{settings.data(), settings.size()};

    auto block = arguments.block();
    auto placeholders = arguments.placeholders();
    ACL_CHECK(runtime_, aclrtLaunchKernelWithHostArgs, function, options.block_dim, stream.get(),
              settings.empty() ? nullptr : &config, block.data(), block.size(), placeholders.data(),
              placeholders.size());
  }

 private:
  const Runtime runtime_;
  const std::string bytes_;  // the runtime may read them until the binary is unloaded
  Handle handle_;
};

}  // namespace ttk::launcher
