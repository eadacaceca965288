#include "device.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "memory.h"

namespace ttk::runtime {
namespace {

constexpr int kMaxDevices = 64;

bool initialised = false;
std::array<int, kMaxDevices> users{};
thread_local int32_t chosen = -1;
thread_local std::string recent_error;

int device_count() {
  require(initialised, ACL_ERROR_UNINITIALIZE, "aclInit has not been called");
  const char* asked = std::getenv("TTK_EMULATOR_DEVICES");
  return asked && *asked ? std::clamp(std::atoi(asked), 0, kMaxDevices) : kMaxDevices;
}

int& users_of(int32_t device) {
  require(device >= 0 && device < device_count(), ACL_ERROR_RT_INVALID_DEVICEID, "there is no such device");
  return users[device];
}

// Kernels only pass these addresses on, so any that no buffer has will do.
aclError give_register_address(void** address) {
  static uint64_t registers[64];
  return on_device([&](int32_t) { *address = registers; });
}

}  // namespace

int32_t current_device() {
  require(initialised, ACL_ERROR_UNINITIALIZE, "aclInit has not been called");
  require(chosen >= 0 && users[chosen] > 0, ACL_ERROR_RT_CONTEXT_NULL, "this thread has not called aclrtSetDevice");
  return chosen;
}

}  // namespace ttk::runtime

using namespace ttk::runtime;

aclError ttkRefuse(aclError code, const char* message) {
  recent_error = message;
  return code;
}

const char* aclGetRecentErrMsg() {
  thread_local std::string given;
  given = std::exchange(recent_error, {});
  return given.empty() ? nullptr : given.c_str();
}

aclError aclInit(const char*) {
  return checked(runtime_mutex, [] {
    require(!std::exchange(initialised, true), ACL_ERROR_REPEAT_INITIALIZE, "aclInit was called before");
  });
}

aclError aclFinalize() {
  return checked(runtime_mutex, [] {
    require(std::exchange(initialised, false), ACL_ERROR_UNINITIALIZE, "aclInit has not been called");
  });
}

// Only a name: each kernel runs as the SoC that it was built for.
const char* aclrtGetSocName() {
  const char* asked = std::getenv("TTK_EMULATOR_SOC");
  return asked ? asked : "Ascend910B";
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return checked(runtime_mutex, [&] { *count = device_count(); });
}

aclError aclrtSetDevice(int32_t device) {
  return checked(runtime_mutex, [&] {
    ++users_of(device);
    chosen = device;
  });
}

aclError aclrtResetDevice(int32_t device) {
  return checked(runtime_mutex, [&] {
    require(users_of(device) > 0, ACL_ERROR_RT_CONTEXT_NULL, "this device was not set");
    if (--users[device] > 0) return;
    if (const size_t leaked = allocated_bytes(device))
      throw Refusal{ACL_ERROR_RT_PARAM_INVALID, std::to_string(leaked) + " bytes of device memory were never freed"};
  });
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt option, int64_t value) {
  return on_device([&](int32_t) {  // Emulated runs are deterministic at every level.
    require(option == ACL_OPT_DETERMINISTIC && value >= 0 && value <= 3, ACL_ERROR_INVALID_PARAM, "no such setting");
  });
}

aclError aclrtGetHardwareSyncAddr(void** address) { return give_register_address(address); }

aclError aclrtCtxGetFloatOverflowAddr(void** address) { return give_register_address(address); }
