// SIMT's functions of integers.
#pragma once

#include "ttk/scalar.h"

inline uint32_t __umulhi(uint32_t a, uint32_t b) { return uint64_t{a} * b >> 32; }
inline int32_t __mulhi(int32_t a, int32_t b) { return int64_t{a} * b >> 32; }
inline uint64_t __umul64hi(uint64_t a, uint64_t b) { return __uint128_t{a} * b >> 64; }
inline int64_t __mul64hi(int64_t a, int64_t b) { return __int128_t{a} * b >> 64; }
inline int64_t __mul_i32toi64(int32_t a, int32_t b) { return int64_t{a} * b; }
inline uint64_t __mul_i32toi64(uint32_t a, uint32_t b) { return uint64_t{a} * b; }
inline uint32_t __umul24(uint32_t a, uint32_t b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
inline int32_t __hadd(int32_t a, int32_t b) { return (int64_t{a} + b) >> 1; }
inline int32_t __rhadd(int32_t a, int32_t b) { return (int64_t{a} + b + 1) >> 1; }
inline uint32_t __uhadd(uint32_t a, uint32_t b) { return (uint64_t{a} + b) >> 1; }
inline uint32_t __urhadd(uint32_t a, uint32_t b) { return (uint64_t{a} + b + 1) >> 1; }
inline uint32_t __sad(int32_t a, int32_t b, uint32_t c) { return max(a, b) - min(a, b) + c; }
inline uint32_t __usad(uint32_t a, uint32_t b, uint32_t c) { return max(a, b) - min(a, b) + c; }
inline uint32_t umax(uint32_t a, uint32_t b) { return max(a, b); }
inline uint32_t umin(uint32_t a, uint32_t b) { return min(a, b); }
inline int64_t llmax(int64_t a, int64_t b) { return max(a, b); }
inline int64_t llmin(int64_t a, int64_t b) { return min(a, b); }
inline uint64_t ullmax(uint64_t a, uint64_t b) { return max(a, b); }
inline uint64_t ullmin(uint64_t a, uint64_t b) { return min(a, b); }

// Of 32 or 64 bits: `+` promotes what is narrower.
template <typename T>
int32_t __popc(T bits) {
  return AscendC::GetBitCount<1>(ttk::emulator::to_bits(+bits));
}
template <typename T>
int32_t __ffs(T bits) {
  return __builtin_ffsll(bits);
}
template <typename T>
int32_t __clz(T bits) {
  return AscendC::CountLeadingZero(ttk::emulator::to_bits(+bits)) - (64 - 8 * sizeof(+bits));
}
template <typename T>
T __brev(T bits) {
  T reversed = 0;
  for (size_t i = 0; i < sizeof(T) * 8; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

// Each digit of the selector, in base 16, chooses one of the eight bytes of `low` and `high`.
inline uint32_t __byte_perm(uint32_t low, uint32_t high, uint32_t selector) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  uint32_t chosen = 0;
  for (int digit = 0; digit < 4; ++digit)
    chosen |= uint32_t{uint8_t(bytes >> (selector >> 4 * digit & 7) * 8)} << 8 * digit;
  return chosen;
}
