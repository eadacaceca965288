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

#define TTK_PLATFORM_CONSTANT(Name, value) \
  template <class Context>                 \
  uint32_t Get##Name(const Context*) {     \
    return value;                          \
  }
TTK_PLATFORM_CONSTANT(UbBlockSize, 32)
TTK_PLATFORM_CONSTANT(VRegSize, 256)
TTK_PLATFORM_CONSTANT(CacheLineSize, 256)
TTK_PLATFORM_CONSTANT(SectorCacheLineSize, 128)
TTK_PLATFORM_CONSTANT(SimtMaxThreadNum, 2048)
TTK_PLATFORM_CONSTANT(SimtMaxDCacheSize, 128 * 1024)
TTK_PLATFORM_CONSTANT(NddmaDcacheSize, 8 * 1024)
#undef TTK_PLATFORM_CONSTANT

}  // namespace Ops::Base
