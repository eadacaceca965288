// Shorthands for what tiling code asks about the SoC.
#pragma once

#include "ttk/log.h"

namespace ttk::host {

template <class Context>
platform_ascendc::PlatformAscendC PlatformOf(const Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
}

}  // namespace ttk::host

namespace Ops::Base {

template <class Context>
uint32_t GetAivCoreNum(const Context* context) {
  return ttk::host::PlatformOf(context).GetCoreNumAiv();
}

template <class Context>
uint32_t GetAicCoreNum(const Context* context) {
  return ttk::host::PlatformOf(context).GetCoreNumAic();
}

template <class Context>
uint32_t GetWorkspaceSize(const Context* context) {
  return ttk::host::PlatformOf(context).GetLibApiWorkSpaceSize();
}

template <class Context>
uint32_t GetUbSize(const Context* context) {
  uint64_t bytes = 0;
  ttk::host::PlatformOf(context).GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  return bytes;
}

inline uint32_t GetUbBlockSize(const void*) { return 32; }
inline uint32_t GetVRegSize(const void*) { return 256; }
inline uint32_t GetCacheLineSize(const void*) { return 256; }
inline uint32_t GetSectorCacheLineSize(const void*) { return 128; }
inline uint32_t GetSimtMaxThreadNum(const void*) { return 2048; }
inline uint32_t GetSimtMaxDCacheSize(const void*) { return 128 * 1024; }
inline uint32_t GetNddmaDcacheSize(const void*) { return 8 * 1024; }

}  // namespace Ops::Base
