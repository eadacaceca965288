#include "crashes.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>

#include <cstdint>
#include <sstream>

namespace ttk::host {
namespace {

constexpr uintptr_t kNullPageEnd = 4096;
constexpr int kMostFrames = 16;

struct sigaction previous_fpe, previous_segv;
thread_local sigjmp_buf* escape = nullptr;
void* frames[kMostFrames];
int frame_count;

void Handle(int signal, siginfo_t* info, void*) {
  if (!escape || (signal == SIGSEGV && reinterpret_cast<uintptr_t>(info->si_addr) >= kNullPageEnd)) {
    // The fault happens again on return, and then meets the handler that was meant for it.
    sigaction(signal, signal == SIGFPE ? &previous_fpe : &previous_segv, nullptr);
    return;
  }
  frame_count = backtrace(frames, kMostFrames);
  siglongjmp(*escape, signal);
}

class Handlers {
 public:
  explicit Handlers(sigjmp_buf& target) {
    struct sigaction action{};
    action.sa_sigaction = Handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGFPE, &action, &previous_fpe);
    sigaction(SIGSEGV, &action, &previous_segv);
    escape = &target;
  }
  ~Handlers() {
    escape = nullptr;
    sigaction(SIGFPE, &previous_fpe, nullptr);
    sigaction(SIGSEGV, &previous_segv, nullptr);
  }
};

std::string Report(const char* what) {
  Dl_info own, found;
  dladdr(frames, &own);
  std::ostringstream report;
  report << what << '\n' << std::hex;
  for (int i = 0; i < frame_count; ++i) {
    if (dladdr(frames[i], &found) && found.dli_fbase == own.dli_fbase)
      report << static_cast<char*>(frames[i]) - static_cast<char*>(own.dli_fbase) << ' ';
  }
  return report.str();
}

}  // namespace

std::optional<std::string> CrashOf(const std::function<void()>& action) {
  sigjmp_buf target;
  const Handlers handlers(target);
  switch (sigsetjmp(target, 1)) {
    case SIGFPE:
      return Report("divided an integer by zero");
    case SIGSEGV:
      return Report("used a null pointer");
  }
  action();
  return std::nullopt;
}

}  // namespace ttk::host
