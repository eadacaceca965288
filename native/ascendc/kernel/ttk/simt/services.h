// What the core library does for SIMT.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
namespace ttk::emulator {

struct Dim3 {
  constexpr Dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
  uint32_t x, y, z;
};

inline constexpr uint32_t kWarpSize = 32;

struct ThreadPlace {
  Dim3 thread, threads, core, cores;
};
extern ThreadPlace thread_place;

struct WarpValues {
  uint32_t active;  // a bit for each lane that took part
  uint64_t values[kWarpSize];
};

void run_threads(Dim3 shape, void (*body)(void*), void* context);
uint32_t lane_index();
void sync_threads();
WarpValues exchange_in_warp(uint64_t value);
// What one lane brings to an exchange, which is undefined if that lane takes no part.
uint64_t exchange_with_lane(uint64_t value, uint32_t lane);

}  // namespace ttk::emulator
#pragma GCC visibility pop
