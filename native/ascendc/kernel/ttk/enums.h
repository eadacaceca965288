// The enumerations that kernels and the core library share.
#pragma once

#include <cstdint>

enum pipe_t : uint8_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };

namespace AscendC {

enum class TPosition : uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX
};
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_EVEN = CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
  UNKNOWN = 0xFF
};
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace ttk::emulator {

// MAX for a position that is not emulated.
constexpr AscendC::Hardware hardware_of(AscendC::TPosition position) {
  using H = AscendC::Hardware;
  constexpr H kInOrder[] = {H::GM, H::L1, H::L0A, H::L1, H::L0B, H::L1, H::BIAS, H::L0C, H::MAX, H::UB, H::UB, H::UB};
  return position <= AscendC::TPosition::VECCALC ? kInOrder[int(position)] : H::MAX;
}

constexpr AscendC::TPosition position_in(AscendC::Hardware hardware) {
  using P = AscendC::TPosition;
  constexpr P kInOrder[] = {P::GM, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM, P::MAX};
  return kInOrder[int(hardware)];
}

// Named as in case files and socs.def.
enum class Dtype : uint8_t {
  int4,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  float8_e4m3fn,
  float8_e5m2,
  float8_e8m0,
  hifloat8,
  float4_e2m1,
  float4_e1m2,
  complex32,
  complex64
};

// What is done to each element, whether in a tensor, in a register or atomically.
enum class Op : uint8_t {
#define OP(name, ...) name,
#define FLOAT_OP OP
#define INTEGER_OP OP
#define TEST_OP OP
#include "ttk/operations.def"
  Copy,
  Select,
  CompareAndSwap,
};

// To a whole number.
constexpr Op rounding_of(AscendC::RoundMode mode) {
  using R = AscendC::RoundMode;
  return mode == R::CAST_FLOOR   ? Op::Floor
         : mode == R::CAST_CEIL  ? Op::Ceil
         : mode == R::CAST_ROUND ? Op::RoundAway
         : mode == R::CAST_TRUNC ? Op::Trunc
                                 : Op::Rint;
}

}  // namespace ttk::emulator
