// An ACL runtime, with its streams and events.
#pragma once

#include <memory>
#include <utility>

#include "aclnn/acl_meta.h"
#include "library.h"
#include "ttk/extension.h"

// A function of the runtime, typed by its declaration.
#define ACL(runtime, name) (runtime).acl.get<decltype(name)>(#name)
// Calls it, and throws if it fails.
#define ACL_CHECK(runtime, name, ...) (runtime).check(ACL(runtime, name)(__VA_ARGS__), #name)

namespace ttk::launcher {

class Runtime {
 public:
  // Global, because operators' libraries expect to find the runtime's symbols without linking to it.
  explicit Runtime(const std::string& path)
      : acl(path, RTLD_NOW | RTLD_GLOBAL), extension(static_cast<const ttkExtension*>(acl.find("ttk_extension"))) {
    const aclError status = ACL(*this, aclInit)(nullptr);
    if (status == ACL_ERROR_REPEAT_INITIALIZE)
      take_message();
    else
      check(status, "aclInit");
  }

  void check(int status, const std::string& call) const {
    if (status != ACL_SUCCESS) throw Error(call + " returned " + std::to_string(status) + take_message(), status);
  }

  // What the runtime has to say about its last failure, as the end of a sentence.
  std::string take_message() const {
    const char* message = ACL(*this, aclGetRecentErrMsg)();
    return message && *message ? std::string(": ") + message : "";
  }

  uint32_t device_count() const {
    uint32_t count = 0;
    ACL_CHECK(*this, aclrtGetDeviceCount, &count);
    return count;
  }

  std::string soc_name() const {
    const char* name = ACL(*this, aclrtGetSocName)();
    if (!name) throw Error("aclrtGetSocName failed" + take_message());
    return name;
  }

  void set_device(int32_t device) const { ACL_CHECK(*this, aclrtSetDevice, device); }

  void set_deterministic(int64_t level) const {
    ACL_CHECK(*this, aclrtCtxSetSysParamOpt, ACL_OPT_DETERMINISTIC, level);
  }

  std::pair<size_t, size_t> free_and_total_memory() const {
    std::pair<size_t, size_t> bytes;
    ACL_CHECK(*this, aclrtGetMemInfo, ACL_HBM_MEM, &bytes.first, &bytes.second);
    return bytes;
  }

  uintptr_t sync_address() const {
    void* address = nullptr;
    ACL_CHECK(*this, aclrtGetHardwareSyncAddr, &address);
    return reinterpret_cast<uintptr_t>(address);
  }

  uintptr_t overflow_address() const {
    void* address = nullptr;
    ACL_CHECK(*this, aclrtCtxGetFloatOverflowAddr, &address);
    return reinterpret_cast<uintptr_t>(address);
  }

  void preset_unified_buffer(const std::string& pattern) const {
    if (extension) extension->preset_unified_buffer(pattern.data(), pattern.size());
  }

  std::string take_reports() const { return extension ? extension->take_reports() : "[]"; }

  const Library acl;
  const ttkExtension* const extension;
};

// A runtime's handle, with the function that releases it.
using Handle = std::unique_ptr<void, aclError (*)(void*)>;

class Stream {
 public:
  explicit Stream(const Runtime& runtime) : runtime(runtime), handle_(nullptr, ACL(runtime, aclrtDestroyStream)) {
    aclrtStream stream = nullptr;
    ACL_CHECK(runtime, aclrtCreateStream, &stream);
    handle_.reset(stream);
  }

  aclrtStream get() const { return handle_.get(); }

  // A kernel's faults show up here, not at its launch. 0 waits without limit.
  void synchronize(int32_t timeout_ms) const {
    ACL_CHECK(runtime, aclrtSynchronizeStreamWithTimeout, get(), timeout_ms > 0 ? timeout_ms : -1);
  }

  const Runtime runtime;

 private:
  Handle handle_;
};

// The moment at which a stream gets to the end of what is queued on it now.
class Event {
 public:
  explicit Event(const Stream& stream) : runtime_(stream.runtime), handle_(nullptr, ACL(runtime_, aclrtDestroyEvent)) {
    aclrtEvent event = nullptr;
    ACL_CHECK(runtime_, aclrtCreateEventWithFlag, &event, ACL_EVENT_TIME_LINE);
    handle_.reset(event);
    ACL_CHECK(runtime_, aclrtRecordEvent, event, stream.get());
  }

  double microseconds_since(const Event& start) const {
    float milliseconds = 0;
    ACL_CHECK(runtime_, aclrtEventElapsedTime, &milliseconds, start.handle_.get(), handle_.get());
    return milliseconds * 1e3;
  }

 private:
  const Runtime runtime_;
  Handle handle_;
};

}  // namespace ttk::launcher
