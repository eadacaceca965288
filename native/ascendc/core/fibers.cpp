#include "fibers.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <new>

namespace ttk::emulator {

// ucontext starts a fiber, and setjmp switches from then on, because swapcontext makes a system call each time.
struct Fiber {
  char* stack = nullptr;
  bool started = false;
  const std::function<void(uint32_t)>* task = nullptr;  // null while idle
  uint32_t member = 0;
  jmp_buf inside, outside;
};

uintptr_t first_stack = 0;

namespace {

std::deque<Fiber> fibers;
std::vector<Fiber*> idle;
Fiber* starting = nullptr;
jmp_buf root;

void leave(Fiber& fiber) {
  if (!_setjmp(fiber.inside)) _longjmp(fiber.outside, 1);
}

void serve() {
  Fiber& fiber = *starting;
  while (true) {
    (*fiber.task)(fiber.member);
    fiber.task = nullptr;
    leave(fiber);
  }
}

[[noreturn, gnu::noinline]] void start(Fiber& fiber) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = fiber.stack;
  context.uc_stack.ss_size = kStackSize;
  context.uc_link = nullptr;
  makecontext(&context, serve, 0);
  fiber.started = true;
  starting = &fiber;
  setcontext(&context);
  __builtin_unreachable();
}

void enter(Fiber& fiber) {
  if (_setjmp(fiber.outside)) return;
  if (fiber.started) _longjmp(fiber.inside, 1);
  start(fiber);
}

// All stacks share one reservation, so that one comparison tells a local variable from device memory.
char* new_stack() {
  if (!first_stack) {
    void* stacks =
        mmap(nullptr, kMaxFibers * kStackSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stacks == MAP_FAILED) throw std::bad_alloc();
    first_stack = reinterpret_cast<uintptr_t>(stacks);
  }
  char* stack = reinterpret_cast<char*>(first_stack) + fibers.size() * kStackSize;
  const size_t guard = getpagesize();
  if (fibers.size() == kMaxFibers || mprotect(stack + guard, kStackSize - guard, PROT_READ | PROT_WRITE) != 0) {
    throw std::bad_alloc();
  }
  return stack;
}

Fiber* take_fiber() {
  if (idle.empty()) {
    char* stack = new_stack();
    fibers.emplace_back().stack = stack;
    return &fibers.back();
  }
  Fiber* fiber = idle.back();
  idle.pop_back();
  return fiber;
}

}  // namespace

size_t busy_fibers() { return fibers.size() - idle.size(); }

void Team::run(uint32_t size, bool reversed, const std::function<void(uint32_t)>& member,
               const std::function<void()>& on_stall) {
  fibers_.assign(size, nullptr);
  unfinished_ = size;
  for (uint32_t turn = 0; turn < size; ++turn) {
    const uint32_t index = reversed ? size - 1 - turn : turn;
    fibers_[index] = take_fiber();
    fibers_[index]->task = &member;
    fibers_[index]->member = index;
    resume(index);
  }
  while (unfinished_ > 0) {
    if (ready_.empty()) on_stall();
    const uint32_t index = ready_.front();
    ready_.pop_front();
    resume(index);
  }
}

void Team::resume(uint32_t member) {
  Fiber* fiber = fibers_[member];
  enter(*fiber);
  if (fiber->task) return;
  idle.push_back(fiber);
  --unfinished_;
}

void Team::suspend(uint32_t member) { leave(*fibers_[member]); }

void run_until_abandoned(const std::function<void()>& work) {
  if (!_setjmp(root)) return work();
  for (Fiber& fiber : fibers) {
    if (!fiber.task) continue;
    fiber.task = nullptr;
    fiber.started = false;
    idle.push_back(&fiber);
  }
}

void abandon() { _longjmp(root, 1); }

}  // namespace ttk::emulator
