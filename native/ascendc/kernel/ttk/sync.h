// Synchronisation between pipes and between cores.
#pragma once

#include "ttk/tensor.h"

enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
using ttk::emulator::pipe_barrier, ttk::emulator::set_flag, ttk::emulator::wait_flag;

namespace AscendC {

using TEventID = int8_t;

enum class HardEvent : uint8_t {
#define TTK_EVENTS_FROM(source) \
  source##_S = PIPE_##source * 8, source##_V, source##_M, source##_MTE1, source##_MTE2, source##_MTE3, source##_FIX
  TTK_EVENTS_FROM(S),
  TTK_EVENTS_FROM(V),
  TTK_EVENTS_FROM(M),
  TTK_EVENTS_FROM(MTE1),
  TTK_EVENTS_FROM(MTE2),
  TTK_EVENTS_FROM(MTE3),
  TTK_EVENTS_FROM(FIX),
#undef TTK_EVENTS_FROM
  MAX
};

}  // namespace AscendC

namespace ttk::emulator {

constexpr pipe_t source_of(AscendC::HardEvent event) { return pipe_t(int(event) / 8); }
constexpr pipe_t target_of(AscendC::HardEvent event) { return pipe_t(int(event) % 8); }

enum Channel : uint32_t { kSyncAllChannel, kSoftSyncChannel, kMixedSyncChannel, kBlockChannels = 1 << 16 };

inline void meet_cores(Channel channel, uint32_t cores) {
  pipe_barrier(PIPE_ALL);
  signal_cores(channel);
  await_cores("SyncAll", channel, cores);
}

}  // namespace ttk::emulator

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t id) {
  emu::set_flag(emu::source_of(event), emu::target_of(event), id);
}
template <HardEvent event>
void WaitFlag(int32_t id) {
  emu::wait_flag(emu::source_of(event), emu::target_of(event), id);
}
template <pipe_t pipe>
void PipeBarrier() {
  emu::pipe_barrier(pipe);
}

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
template <MemDsbT>
void DataSyncBarrier() {}

template <pipe_t source, pipe_t target>
struct TQueSync {
  void SetFlag(TEventID id) { emu::set_flag(source, target, id); }
  void WaitFlag(TEventID id) { emu::wait_flag(source, target, id); }
};

using MutexID = uint8_t;
inline MutexID AllocMutexID() { return emu::take_mutex(); }
inline void ReleaseMutexID(MutexID id) { emu::release_mutex(id); }
struct Mutex {
  template <pipe_t pipe>
  static void Lock(MutexID id) {
    emu::lock_mutex(pipe, id);
  }
  template <pipe_t pipe>
  static void Unlock(MutexID id) {
    emu::unlock_mutex(pipe, id);
  }
};

struct SyncAllConfig {
  pipe_t triggerPipe, waitPipe;
};
constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG{PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true, const SyncAllConfig& = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll() {
  if (!isAIVOnly) return emu::meet_cores(emu::kMixedSyncChannel, emu::total_core_count());
  if (!emu::is_cube_core()) emu::meet_cores(emu::kSyncAllChannel, emu::vector_core_count());
}
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>&, const LocalTensor<int32_t>&, int32_t usedCores = 0) {
  if (!emu::is_cube_core()) emu::meet_cores(emu::kSoftSyncChannel, usedCores ? usedCores : emu::vector_core_count());
}

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id) {
  if (pipe == PIPE_ALL) PipeBarrier<PIPE_ALL>();
  emu::set_cross_core_flag(mode, pipe == PIPE_ALL ? PIPE_S : pipe, id);
}
template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) {
  // Before Ascend 950 it holds up every pipe, as a wait of the scalar pipe does.
  emu::wait_cross_core_flag(mode, __NPU_ARCH__ >= 3510 && pipe != PIPE_ALL ? pipe : PIPE_S, id);
}

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>&, const LocalTensor<int32_t>&, int32_t block, int32_t id) {
  emu::pipe_barrier(PIPE_ALL);
  emu::signal_cores(emu::kBlockChannels * (block + 1) + id);
}
template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>&, const LocalTensor<int32_t>&, int32_t block, int32_t id) {
  emu::pipe_barrier(PIPE_ALL);
  emu::await_cores("IBWait", emu::kBlockChannels * (block + 1) + id, 1);
}

inline void Barrier() {}

// Launches never overlap here.
inline void SetNextTaskStart() {}
inline void WaitPreTaskEnd() {}

}  // namespace AscendC
