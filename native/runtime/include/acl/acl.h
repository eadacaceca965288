// The part of the ACL runtime's binary interface that ttk uses. The CPU runtime defines these functions, and the
// launcher takes their types from here, whichever runtime it loads.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define ACL_FUNC_VISIBILITY __attribute__((visibility("default")))

using aclError = int;
using aclrtStream = void*;
using aclrtEvent = void*;
using aclrtBinHandle = void*;
using aclrtFuncHandle = void*;

constexpr aclError ACL_SUCCESS = 0;
constexpr aclError ACL_ERROR_INVALID_PARAM = 100000;
constexpr aclError ACL_ERROR_UNINITIALIZE = 100001;
constexpr aclError ACL_ERROR_REPEAT_INITIALIZE = 100002;
constexpr aclError ACL_ERROR_RT_PARAM_INVALID = 107000;
constexpr aclError ACL_ERROR_RT_INVALID_DEVICEID = 107001;
constexpr aclError ACL_ERROR_RT_CONTEXT_NULL = 107002;
constexpr aclError ACL_ERROR_RT_STREAM_CONTEXT = 107003;
constexpr aclError ACL_ERROR_RT_INVALID_HANDLE = 107017;
constexpr aclError ACL_ERROR_RT_FEATURE_NOT_SUPPORT = 207000;
constexpr aclError ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
constexpr aclError ACL_ERROR_RT_VECTOR_CORE_EXCEPTION = 507035;

constexpr uint32_t ACL_EVENT_TIME_LINE = 8;
constexpr uint32_t ACL_RT_BINARY_MAGIC_ELF_AICORE = 0x43554245;
constexpr uint32_t ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE = 0x41415246;
constexpr uint32_t ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE = 0x41494343;

// clang-format off
enum aclDataType : int32_t {
  ACL_DT_UNDEFINED = -1, ACL_FLOAT = 0, ACL_FLOAT16 = 1, ACL_INT8 = 2, ACL_INT32 = 3, ACL_UINT8 = 4, ACL_INT16 = 6,
  ACL_UINT16 = 7, ACL_UINT32 = 8, ACL_INT64 = 9, ACL_UINT64 = 10, ACL_DOUBLE = 11, ACL_BOOL = 12, ACL_COMPLEX64 = 16,
  ACL_COMPLEX128 = 17, ACL_BF16 = 27, ACL_INT4 = 29, ACL_UINT1 = 30, ACL_COMPLEX32 = 33, ACL_HIFLOAT8 = 34,
  ACL_FLOAT8_E5M2 = 35, ACL_FLOAT8_E4M3FN = 36, ACL_FLOAT8_E8M0 = 37, ACL_FLOAT4_E2M1 = 40, ACL_FLOAT4_E1M2 = 41,
};
// clang-format on

enum aclFormat : int32_t { ACL_FORMAT_NCHW = 0, ACL_FORMAT_NHWC = 1, ACL_FORMAT_ND = 2, ACL_FORMAT_FRACTAL_NZ = 29 };
enum aclrtMemMallocPolicy : int32_t { ACL_MEM_MALLOC_HUGE_FIRST = 0 };
enum aclrtMemAttr : int32_t { ACL_HBM_MEM = 1 };
enum aclSysParamOpt : int32_t { ACL_OPT_DETERMINISTIC = 0 };
enum aclrtMemcpyKind : int32_t {
  ACL_MEMCPY_HOST_TO_HOST = 0,
  ACL_MEMCPY_HOST_TO_DEVICE = 1,
  ACL_MEMCPY_DEVICE_TO_HOST = 2,
  ACL_MEMCPY_DEVICE_TO_DEVICE = 3,
};

// A load option and a launch attribute have one layout: an id, then 16 bytes whose low ones hold the value.
struct aclrtSetting {
  int32_t id;
  uint32_t value[4];
};

struct aclrtSettings {
  const aclrtSetting* settings;
  size_t count;
};

using aclrtBinaryLoadOptions = aclrtSettings;
using aclrtLaunchKernelCfg = aclrtSettings;

constexpr int32_t ACL_RT_BINARY_LOAD_OPT_MAGIC = 2;
constexpr int32_t ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE = 1;
constexpr int32_t ACL_RT_LAUNCH_KERNEL_ATTR_DYN_UBUF_SIZE = 2;

// Asks for the device address of the argument block's bytes at dataOffset to be stored at addrOffset.
struct aclrtPlaceHolderInfo {
  uint32_t addrOffset;
  uint32_t dataOffset;
};

#pragma GCC visibility push(default)
extern "C" {

aclError aclInit(const char* config_path);
aclError aclFinalize();
const char* aclGetRecentErrMsg();

const char* aclrtGetSocName();
aclError aclrtGetDeviceCount(uint32_t* count);
aclError aclrtSetDevice(int32_t device);
aclError aclrtResetDevice(int32_t device);
aclError aclrtCtxSetSysParamOpt(aclSysParamOpt option, int64_t value);
aclError aclrtGetHardwareSyncAddr(void** address);
aclError aclrtCtxGetFloatOverflowAddr(void** address);

aclError aclrtMalloc(void** address, size_t size, aclrtMemMallocPolicy policy);
aclError aclrtFree(void* address);
aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t size, aclrtMemcpyKind kind);
aclError aclrtMemset(void* to, size_t capacity, int32_t value, size_t size);
aclError aclrtGetMemInfo(aclrtMemAttr kind, size_t* free, size_t* total);

aclError aclrtCreateStream(aclrtStream* stream);
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtSynchronizeStream(aclrtStream stream);
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t milliseconds);
aclError aclrtMemcpyAsync(void* to, size_t capacity, const void* from, size_t size, aclrtMemcpyKind kind,
                          aclrtStream stream);

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags);
aclError aclrtDestroyEvent(aclrtEvent event);
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end);

aclError aclrtBinaryLoadFromData(const void* data, size_t size, const aclrtBinaryLoadOptions* options,
                                 aclrtBinHandle* binary);
aclError aclrtBinaryUnLoad(aclrtBinHandle binary);
aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char* name, aclrtFuncHandle* function);
aclError aclrtBinaryGetFunctionByEntry(aclrtBinHandle binary, uint64_t tiling_key, aclrtFuncHandle* function);
aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg* config, void* arguments, size_t size,
                                       aclrtPlaceHolderInfo* placeholders, size_t placeholder_count);
}
#pragma GCC visibility pop
