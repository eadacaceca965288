// Built-in functions of the vendor's compiler, which kernels use in place of the AscendC calls that wrap them.
#pragma once

#include "ttk/system.h"

inline uint64_t sbitset0(uint64_t bits, int64_t place) { return bits & ~(uint64_t{1} << place); }
inline uint64_t sbitset1(uint64_t bits, int64_t place) { return bits | uint64_t{1} << place; }

inline int64_t get_ctrl() { return AscendC::GetCtrlSpr<0, 63>(); }
inline void set_ctrl(uint64_t bits) { ttk::emulator::set_control(bits); }

// The emulator has no caches to fill or to flush.
#define PRELOAD(length)
inline void __builtin_cce_dcci(const void*, uint64_t, uint64_t) {}

#if __NPU_ARCH__ >= 3510
#include "ttk/simt.h"

namespace cce {
using ::dim3;
}

template <typename T>
T __shfl(T value, int32_t lane, int32_t width = warpSize) {
  return asc_shfl(value, lane, width);
}

// glibc declares these names, and does not export them.
extern "C" {
inline float __expf(float x) noexcept { return expf(x); }
inline float __floorf(float x) noexcept { return floorf(x); }
inline float __logf(float x) noexcept { return logf(x); }
}
#endif
