// Turns a kernel's crash or endless loop into a finding.
#pragma once

#include <signal.h>

#include <array>
#include <ctime>
#include <optional>

#include "findings.h"

namespace ttk::emulator {

// While one lives, a fatal signal or the time limit abandons the run. The process's own handlers come back after.
class Traps {
 public:
  explicit Traps(double timeout_seconds);
  ~Traps();
  Traps(const Traps&) = delete;
  Traps& operator=(const Traps&) = delete;

  std::optional<Finding> finding() const;

 private:
  static void handle(int signal, siginfo_t*, void* context);

  const double timeout_seconds_;
  const long thread_;
  const int timer_signal_ = SIGRTMIN + 5;
  const std::array<int, 6> signals_{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, timer_signal_};
  std::array<struct sigaction, 6> previous_;
  stack_t previous_stack_;
  std::optional<timer_t> timer_;
  int caught_ = 0;
  SiteId site_ = 0;
};

}  // namespace ttk::emulator
