// Cooperative tasks on one OS thread, so that cores and SIMT threads run in the same order every time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

namespace ttk::emulator {

struct Fiber;

inline constexpr size_t kStackSize = 256 << 10;
inline constexpr size_t kMaxFibers = 4096;
extern uintptr_t first_stack;

inline bool on_fiber_stack(const void* address) {
  return reinterpret_cast<uintptr_t>(address) - first_stack < kMaxFibers * kStackSize;
}

size_t busy_fibers();

// Members that each run until they finish or suspend. A member may run a team of its own.
class Team {
 public:
  // `on_stall` is called when every unfinished member is suspended. It must wake one, or abandon the work.
  void run(uint32_t size, bool reversed, const std::function<void(uint32_t)>& member,
           const std::function<void()>& on_stall);
  void suspend(uint32_t member);
  void wake(uint32_t member) { ready_.push_back(member); }

 private:
  void resume(uint32_t member);

  std::vector<Fiber*> fibers_;
  std::deque<uint32_t> ready_;
  uint32_t unfinished_ = 0;
};

// Returns when `work` does, or when anything under it calls abandon().
void run_until_abandoned(const std::function<void()>& work);
// Drops every fiber where it stands. No destructor runs, since a crashed kernel's stack cannot be unwound.
[[noreturn]] void abandon();

}  // namespace ttk::emulator
