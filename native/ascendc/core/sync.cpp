// Events, barriers and mutexes between the pipes of a core, and signals between cores. Every call runs at once, so
// these only move the clocks that tell whether two accesses are ordered.
#include "memory.h"

namespace ttk::emulator {
namespace {

constexpr int kEventIds = 8;
constexpr int kUserMutexes = 28;

std::string event_name(pipe_t source, pipe_t target, int id) {
  return text("HardEvent::", name_of(source), "_", name_of(target), " with id ", id);
}

std::deque<Flag>& flags_of(pipe_t source, pipe_t target, int id) {
  if (id < 0 || id >= kEventIds) {
    fail({"queue_misuse", text("there is no ", event_name(source, target, id)),
          "Event ids run from 0 to 7; take one from FetchEventID."});
  }
  return this_core().flags[{source, target, id}];
}

Mutex& mutex_of(int id) {
  auto& mutexes = this_core().mutexes;
  if (size_t(id) >= mutexes.size())
    fail({"queue_misuse", text("there is no mutex ", id), "Take the id from AllocMutexID."});
  return mutexes[id];
}

void suspend_core() {
  Core& core = this_core();
  settle_pending_store();
  this_run().team.suspend(core.index);
  this_run().core = &core;
}

void learn(std::map<uint32_t, uint32_t>& times, const std::map<uint32_t, uint32_t>& news) {
  for (const auto& [core, time] : news) times[core] = std::max(times[core], time);
}

void check_all_can_run(const char* api, uint32_t cores) {
  const Run& run = this_run();
  const Kernel& kernel = *run.launch.kernel;
  const uint32_t most = kernel.cube_entry ? run.soc.cube_cores * (1 + kernel.vectors_per_block) : run.soc.vector_cores;
  if (cores <= most) return;
  fail({"deadlock", text(api, " waits for ", cores, " cores, but ", run.soc.name, " runs only ", most, " at a time"),
        text("Keep the block dim within the SoC's number of ", kernel.cube_entry ? "cube" : "vector", " cores.")});
}

struct Cores {
  uint32_t first, count;
};

// A cross-core flag reaches its receivers, under this id, once all its senders have set it.
struct FlagRoute {
  Cores senders, receivers;
  uint32_t id;
};

FlagRoute route_of_flag(int mode, uint32_t id) {
  const uint32_t ratio = this_run().launch.kernel->vectors_per_block, block = core_index() / cores_in_block();
  if (mode == 0) {
    check_all_can_run("CrossCoreSetFlag", total_core_count());
    const Cores all = is_cube_core() ? Cores{vector_core_count(), core_count()} : Cores{0, vector_core_count()};
    return {all, all, id % 16};
  }
  const Cores cube{vector_core_count() + block, 1}, vectors{block * ratio, ratio};
  const bool is_mixed = this_run().launch.kernel->cube_entry && ratio > 0;
  if (is_mixed && mode == 1 && !is_cube_core()) return {vectors, vectors, id % 16};
  if (is_mixed && mode == 2)
    return is_cube_core() ? FlagRoute{cube, vectors, id % 16} : FlagRoute{vectors, cube, id % 16};
  if (ratio != 2 || mode != 4) unsupported(text("CrossCoreSetFlag in mode ", mode, " with this kernel type").c_str());
  if (is_cube_core()) return {cube, {vectors.first + id / 16 % 2, 1}, id % 16};
  return {{this_core().index, 1}, cube, id % 16 + core_index() % 2 * 16};
}

// Above the channels that the headers name. Each core has one for each id, and so has each group of senders.
uint32_t flag_channel(uint32_t kind, uint32_t core, uint32_t id) { return 1U << 31 | kind << 24 | core << 8 | id; }
constexpr uint32_t kInbox = 0x7F;

}  // namespace

const char* name_of(pipe_t pipe) {
  static constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
  return kNames[pipe];
}

void set_flag(pipe_t source, pipe_t target, int id) {
  std::deque<Flag>& flags = flags_of(source, target, id);
  if (!flags.empty() && is_new_warning("deadlock")) {
    warn({"deadlock",
          text("SetFlag sets ", event_name(source, target, id),
               " again before it was waited for, which can hang a device"),
          "Give each pending event its own id, from AllocEventID."});
  }
  flags.push_back({this_core().pipes.signal(source), this_run().sites.here()});
}

void wait_flag(pipe_t source, pipe_t target, int id) {
  std::deque<Flag>& flags = flags_of(source, target, id);
  if (flags.empty()) {
    fail({"deadlock", text("WaitFlag waits for ", event_name(source, target, id), ", which no SetFlag has set"),
          "Pair each WaitFlag with an earlier SetFlag of the same event and id, on every path and in the first round "
          "of a loop."});
  }
  this_core().pipes.wait(target, flags.front().clock);
  flags.pop_front();
}

void check_flags_at_exit() {
  for (const auto& [event, flags] : this_core().flags) {
    if (flags.empty() || !is_new_warning("missing_sync", flags.front().site)) continue;
    warn({"missing_sync",
          text("SetFlag sets ", std::apply(event_name, event), ", which is never waited for"),
          "Add the WaitFlag: a flag left set can release a wait in the next kernel too early.",
          {},
          {},
          flags.front().site});
  }
}

int take_event_id(pipe_t source, pipe_t target, bool reserve) {
  uint32_t& reserved = this_core().reserved_events[{source, target}];
  const int id = __builtin_ctz(~reserved);
  if (id >= kEventIds) {
    fail({"queue_misuse", text("all 8 ids of HardEvent::", name_of(source), "_", name_of(target), " are taken"),
          "Call ReleaseEventID after each AllocEventID."});
  }
  if (reserve) reserved |= 1U << id;
  return id;
}

void release_event_id(pipe_t source, pipe_t target, int id) {
  this_core().reserved_events[{source, target}] &= ~(1U << id % kEventIds);
}

void pipe_barrier(pipe_t pipe) {
  Pipes& pipes = this_core().pipes;
  if (pipe != PIPE_ALL) return pipes.wait(pipe, pipes.signal(pipe));
  for (int each = 0; each < PIPE_ALL; ++each) pipes.wait(PIPE_S, pipes.signal(pipe_t(each)));
}

int take_mutex() {
  for (int id = 0; id < kUserMutexes; ++id) {
    if (!std::exchange(mutex_of(id).taken, true)) return id;
  }
  fail({"queue_misuse", "every mutex id is taken", "Call ReleaseMutexID after each AllocMutexID."});
}

void release_mutex(int id) { mutex_of(id).taken = false; }

void lock_mutex(pipe_t pipe, int id) {
  Mutex& mutex = mutex_of(id);
  if (std::exchange(mutex.locked, true)) {
    fail({"deadlock", text("mutex ", id, " is locked again before it was unlocked"),
          "Pair each Mutex::Lock with a Mutex::Unlock on the same pipe."});
  }
  this_core().pipes.wait(pipe, mutex.released);
}

void unlock_mutex(pipe_t pipe, int id) {
  Mutex& mutex = mutex_of(id);
  mutex.locked = false;
  mutex.released = this_core().pipes.signal(pipe);
}

void signal_cores(uint32_t channel) {
  Run& run = this_run();
  Core& core = this_core();
  Meeting& meeting = run.meetings[{channel, core.signals_sent[channel]++}];
  core.known_times[core.index] = core.time++;
  learn(meeting.times, core.known_times);
  if (++meeting.signals < meeting.needed) return;
  for (const uint32_t waiting : std::exchange(meeting.waiting, {})) run.team.wake(waiting);
}

void await_cores(const char* api, uint32_t channel, uint32_t signals) {
  Run& run = this_run();
  Core& core = this_core();
  check_all_can_run(api, signals);
  Meeting& meeting = run.meetings[{channel, core.waits_done[channel]++}];
  meeting.needed = signals;
  core.waiting_in = begin_access(api, PIPE_S);
  if (meeting.signals < signals) {
    meeting.waiting.push_back(core.index);
    suspend_core();
  } else if (signals > 1) {
    // The last to arrive takes its turn like the others, so that the order of cores holds in every phase.
    yield_core();
  }
  learn(core.known_times, meeting.times);
}

void set_cross_core_flag(int mode, uint32_t id) {
  Run& run = this_run();
  const FlagRoute route = route_of_flag(mode, id);
  const uint32_t channel = flag_channel(mode, route.senders.first, route.id);
  signal_cores(channel);
  const Meeting& senders = run.meetings[{channel, this_core().signals_sent[channel] - 1}];
  if (senders.signals < route.senders.count) return;
  for (uint32_t i = 0; i < route.receivers.count; ++i) {
    const uint32_t inbox = flag_channel(kInbox, route.receivers.first + i, route.id);
    Meeting& delivery = run.meetings[{inbox, run.flags_delivered[inbox]++}];
    delivery.signals = 1;
    delivery.times = senders.times;
    for (const uint32_t waiting : std::exchange(delivery.waiting, {})) run.team.wake(waiting);
  }
}

void wait_cross_core_flag(int mode, uint32_t id) {
  yield_core();  // so that the last to arrive does not overtake the others
  await_cores("CrossCoreWaitFlag", flag_channel(kInbox, this_core().index, id % (mode == 4 ? 32 : 16)), 1);
}

void report_deadlock() {
  const Run& run = this_run();
  const Core& core = run.cores.begin()->second;
  const Access& wait = run.accesses[core.waiting_in];
  uint32_t absent = 0;
  while (run.cores.count(absent)) ++absent;
  const std::string reason = absent < total_core_count() ? text("core ", absent, " has finished without arriving")
                                                         : "every core is waiting for another";
  fail({"deadlock",
        text(wait.api, " never returns: ", reason),
        "Every launched core must reach each barrier the same number of times, also a core that has no work.",
        {},
        {},
        wait.site,
        core.index});
}

void yield_core() {
  // The next core may need a fiber for itself and for each of its threads.
  if (busy_fibers() + 1 + kMaxThreads > kMaxFibers) return;
  this_run().team.wake(this_core().index);
  suspend_core();
}

void yield() { this_core().threads.current == kNoThread ? yield_core() : yield_thread(); }

}  // namespace ttk::emulator
