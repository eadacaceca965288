// Runs a plain loop with the widest instructions that this processor has.
#pragma once

namespace ttk {

enum class Isa { kBaseline, kAvx2, kAvx512 };

#if defined(__x86_64__)

inline Isa BestIsa() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("f16c")) return Isa::kBaseline;
  const bool wide =
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return wide ? Isa::kAvx512 : Isa::kAvx2;
}

// `flatten` inlines the loop, so that the compiler vectorises it for the wrapper's target.
template <class Loop>
__attribute__((target("avx2"), flatten)) auto WithAvx2(Loop loop) {
  return loop();
}

template <class Loop>
__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl"), flatten)) auto WithAvx512(Loop loop) {
  return loop();
}

#else

inline Isa BestIsa() { return Isa::kBaseline; }

#endif

// Only tests lower it, to show that every instruction set gives the same answers.
inline Isa active_isa = BestIsa();

// `loop` should capture by value: the compiler must see that its stores leave the captures alone.
template <class Loop>
auto Vectorised(Loop loop) {
#if defined(__x86_64__)
  if (active_isa == Isa::kAvx512) return WithAvx512(loop);
  if (active_isa == Isa::kAvx2) return WithAvx2(loop);
#endif
  return loop();
}

}  // namespace ttk
