#include "traps.h"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "state.h"

namespace ttk::emulator {
namespace {

Traps* active = nullptr;
alignas(16) char handler_stack[128 << 10];

struct Interrupted {
  uintptr_t instruction, frame;
};

Interrupted interrupted(void* context) {
  const mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
  return {machine.pc, machine.regs[29]};
#else
  return {uintptr_t(machine.gregs[REG_RIP]), uintptr_t(machine.gregs[REG_RBP])};
#endif
}

}  // namespace

Traps::Traps(double timeout_seconds) : timeout_seconds_(timeout_seconds), thread_(syscall(SYS_gettid)) {
  active = this;
  const stack_t stack{handler_stack, 0, sizeof handler_stack};
  sigaltstack(&stack, &previous_stack_);
  struct sigaction action{};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (size_t i = 0; i < signals_.size(); ++i) sigaction(signals_[i], &action, &previous_[i]);
  if (timeout_seconds <= 0) return;

  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = timer_signal_;
  event._sigev_un._tid = thread_;
  if (timer_t timer; timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) {
    // It repeats until it finds the kernel in its own code, where stopping cannot leave the allocator locked.
    const time_t seconds = timeout_seconds;
    const itimerspec schedule{{0, 200'000}, {seconds, long((timeout_seconds - seconds) * 1e9)}};
    timer_settime(timer, 0, &schedule, nullptr);
    timer_ = timer;
  }
}

Traps::~Traps() {
  if (timer_) timer_delete(*timer_);
  for (size_t i = 0; i < signals_.size(); ++i) sigaction(signals_[i], &previous_[i], nullptr);
  sigaltstack(&previous_stack_, nullptr);
}

void Traps::handle(int signal, siginfo_t*, void* context) {
  Traps& traps = *active;
  if (syscall(SYS_gettid) != traps.thread_) {
    // Another thread's fault happens again on return, and then meets the handler that was meant for it.
    const size_t index = std::find(traps.signals_.begin(), traps.signals_.end(), signal) - traps.signals_.begin();
    sigaction(signal, &traps.previous_[index], nullptr);
    return;
  }
  const auto [instruction, frame] = interrupted(context);
  if (signal == traps.timer_signal_ && !this_run().sites.in_kernel(instruction)) return;
  traps.caught_ = signal;
  traps.site_ = this_run().sites.capture(reinterpret_cast<void*>(frame), instruction);
  abandon();
}

std::optional<Finding> Traps::finding() const {
  if (!caught_) return std::nullopt;
  Finding finding{"crash", text("the kernel crashed: ", strsignal(caught_)),
                  "Look for a wild pointer, an overrun of a local array, endless recursion or a function that ends "
                  "without its return."};
  if (caught_ == SIGFPE) {
    finding = {"crash", "the kernel divided an integer by zero",
               "Check the divisor; a field of the tiling data may be 0 for this shape."};
  } else if (caught_ == timer_signal_) {
    finding = {"timeout", text("the kernel was still running after ", timeout_seconds_, " s"),
               "Look for a loop whose bound never comes, such as an unsigned count that went below 0. "
               "If the kernel is only slow, raise --npu-timeout."};
  }
  finding.site = site_;
  finding.core = this_core().index;
  return finding;
}

}  // namespace ttk::emulator
