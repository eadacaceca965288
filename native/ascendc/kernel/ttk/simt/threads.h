// SIMT's threads, barriers, warps and atomics.
#pragma once

#include "ttk/scalar.h"
#include "ttk/simt/services.h"

using dim3 = ttk::emulator::Dim3;
constexpr int32_t warpSize = ttk::emulator::kWarpSize;

// References to variables that the core library sets as it switches between threads.
constexpr const dim3 &threadIdx = ttk::emulator::thread_place.thread, &blockDim = ttk::emulator::thread_place.threads;
constexpr const dim3 &blockIdx = ttk::emulator::thread_place.core, &gridDim = ttk::emulator::thread_place.cores;

// With a dim3 first, the function runs once in each thread. Without, it is a function of vector registers.
template <auto function>
void asc_vf_call() {
  function();
}
template <auto function, typename First, typename... Rest>
void asc_vf_call(First&& first, Rest&&... rest) {
  if constexpr (std::is_same_v<std::decay_t<First>, dim3>) {
    auto body = [&] { function(rest...); };
    ttk::emulator::run_threads(first, [](void* context) { (*static_cast<decltype(body)*>(context))(); }, &body);
  } else {
    function(first, rest...);
  }
}

namespace ttk::emulator {

// The value of another lane in this thread's group of `width`, or its own if there is no such lane.
template <typename T>
T shuffle(T value, int64_t lane, int32_t width, bool may_look_back = false) {
  const int64_t first = lane_index() / width * width;
  const bool exists = lane >= (may_look_back ? 0 : first) && lane < first + width;
  return from_bits<T>(exchange_with_lane(to_bits(value), exists ? lane : lane_index()));
}

template <typename T, typename Combine>
T reduce_in_warp(T value, Combine combine) {
  const WarpValues warp = exchange_in_warp(to_bits(value));
  T result = from_bits<T>(warp.values[__builtin_ctz(warp.active)]);
  for (uint32_t rest = warp.active; rest &= rest - 1;)
    result = combine(result, from_bits<T>(warp.values[__builtin_ctz(rest)]));
  return result;
}

}  // namespace ttk::emulator

inline void asc_syncthreads() { ttk::emulator::sync_threads(); }
inline void __syncthreads() { asc_syncthreads(); }
inline void asc_threadfence() {}
inline void asc_threadfence_block() {}
inline void __threadfence() {}
inline void asc_nop() {}
inline void asc_dcci_single(void*) {}
inline void asc_dcci_entire(void*) {}
inline int32_t laneid() { return ttk::emulator::lane_index(); }
inline uint32_t lanemask_eq() { return 1U << laneid(); }
inline uint32_t lanemask_lt() { return lanemask_eq() - 1; }
inline uint32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline uint32_t lanemask_gt() { return ~lanemask_le(); }
inline uint32_t lanemask_ge() { return ~lanemask_lt(); }

template <typename T>
T asc_shfl(T value, int32_t lane, int32_t width = warpSize) {
  return ttk::emulator::shuffle(value, laneid() / width * width + (lane & (width - 1)), width);
}
template <typename T>
T asc_shfl_up(T value, uint32_t delta, int32_t width = warpSize) {
  return ttk::emulator::shuffle(value, int64_t{laneid()} - delta, width);
}
template <typename T>
T asc_shfl_down(T value, uint32_t delta, int32_t width = warpSize) {
  return ttk::emulator::shuffle(value, int64_t{laneid()} + delta, width);
}
template <typename T>
T asc_shfl_xor(T value, int32_t mask, int32_t width = warpSize) {
  return ttk::emulator::shuffle(value, laneid() ^ mask, width, true);
}
template <typename T>
T asc_reduce_add(T value) {
  return ttk::emulator::reduce_in_warp(value, [](T a, T b) { return a + b; });
}
template <typename T>
T asc_reduce_max(T value) {
  return ttk::emulator::reduce_in_warp(value, [](T a, T b) { return max(a, b); });
}
template <typename T>
T asc_reduce_min(T value) {
  return ttk::emulator::reduce_in_warp(value, [](T a, T b) { return min(a, b); });
}
inline uint32_t asc_ballot(int32_t vote) { return asc_reduce_add(uint32_t{vote != 0} << laneid()); }
inline uint32_t asc_activemask() { return asc_ballot(1); }
inline int32_t asc_any(int32_t vote) { return asc_ballot(vote) != 0; }
inline int32_t asc_all(int32_t vote) { return !asc_any(!vote); }

TTK_ATOMIC(asc_atomic_add, Add)
TTK_ATOMIC(asc_atomic_sub, Sub)
TTK_ATOMIC(asc_atomic_max, Max)
TTK_ATOMIC(asc_atomic_min, Min)
TTK_ATOMIC(asc_atomic_and, And)
TTK_ATOMIC(asc_atomic_or, Or)
TTK_ATOMIC(asc_atomic_xor, Xor)
TTK_ATOMIC(asc_atomic_inc, CountUp)
TTK_ATOMIC(asc_atomic_dec, CountDown)
TTK_ATOMIC(asc_atomic_exch, Copy)
TTK_COMPARE_AND_SWAP(asc_atomic_cas)

template <typename T>
T asc_ldcg(const T* address) {
  return *address;
}
template <typename T>
void asc_stcg(T* address, ttk::emulator::Converted<T> value) {
  *address = value;
}
template <typename T>
T asc_ldca(const T* address) {
  return *address;
}
template <typename T>
void asc_stwt(T* address, ttk::emulator::Converted<T> value) {
  *address = value;
}

// The older spelling of the same.
namespace AscendC {

using ::asc_vf_call;

template <auto function, typename... Arguments>
void VF_CALL(Arguments&&... arguments) {
  asc_vf_call<function>(arguments...);
}

namespace Simt {

using Dim3 = dim3;
using AscendC::AtomicAdd, AscendC::AtomicCas, AscendC::AtomicExch, AscendC::AtomicMax, AscendC::AtomicMin;
using AscendC::VF_CALL;
TTK_ATOMIC(AtomicSub, Sub)
TTK_ATOMIC(AtomicAnd, And)
TTK_ATOMIC(AtomicOr, Or)
TTK_ATOMIC(AtomicXor, Xor)

template <int32_t axis = 0>
uint32_t GetThreadIdx() {
  return axis == 0 ? threadIdx.x : axis == 1 ? threadIdx.y : threadIdx.z;
}
template <int32_t axis = 0>
uint32_t GetThreadNum() {
  return axis == 0 ? blockDim.x : axis == 1 ? blockDim.y : blockDim.z;
}
inline uint32_t GetBlockIdx() { return blockIdx.x; }
inline uint32_t GetBlockNum() { return gridDim.x; }
inline int32_t GetWarpSize() { return warpSize; }
inline void ThreadBarrier() { asc_syncthreads(); }
inline void ThreadFence() {}

template <typename T>
T UintDiv(T dividend, T magic, T shift) {
  return (T(__uint128_t{dividend} * magic >> sizeof(T) * 8) + dividend) >> shift;
}

}  // namespace Simt
}  // namespace AscendC
