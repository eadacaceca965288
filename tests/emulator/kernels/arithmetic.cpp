// n[0] chooses the dtype and n[1] the call, in the order of test_arithmetic.py.
#include "harness.h"

template <typename T>
void Calculate(Calculation<T>&& c) {
  const auto &out = c.out, &a = c.a, &b = c.b;
  const int count = c.count;
  // clang-format off
  switch (c.n[1]) {
    case 0: return Add(out, a, b, count);
    case 1: return Sub(out, a, b, count);
    case 2: return Mul(out, a, b, count);
    case 3: return Max(out, a, b, count);
    case 4: return Min(out, a, b, count);
    case 5: return Abs(out, a, count);
    case 6: return Neg(out, a, count);
    case 7: return Muls(out, a, 3, count);
    case 8: return Subs(out, 3, a, count);
    case 9: return Adds(out, a, b[0], count);
    case 10: return Div(out, a, b, count);
    case 11: return Sqrt(out, a, count);
    case 12: return Floor(out, a, count);
    case 13: return Round(out, a, count);
    case 14: return And(out, a, b, count);
    case 15: return Not(out, a, count);
    case 16: return ShiftLeft(out, a, 3, count);
    case 17: return ShiftRight(out, a, 3, count);
  }
  // clang-format on
}

Entry calculate("calculate", [](uint8_t* const* slots) {
  WithType<half, bfloat16_t, float, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t>(
      reinterpret_cast<Request*>(slots[4])->n[0], [&](auto type) { Calculate(Calculation<decltype(type)>(slots)); });
});

constexpr TanhConfig kTanh{TanhAlgo::SUBSECTION_COMPENSATION};

CALCULATION(function, float) {
  auto scratch = Allocate<uint8_t>(32);
  // clang-format off
  switch (n[0]) {
    case 0: return Exp(out, a, count);
    case 1: return Ln(out, a, count);
    case 2: return Rsqrt(out, a, count);
    case 3: return Sin(out, a, scratch, count);
    case 4: return Tanh<float, false, kTanh>(out, a);
    case 5: return Atan(out, a, scratch);
    case 6: return Sigmoid(out, a, count);
    case 7: return Power(out, a, b, count);
    case 8: return Power(out, 2.0F, a, scratch, count);
    case 9: return Fmod(out, a, b, count);
    case 10: return Gelu(out, a, count);
    case 11: return Adds(out, a, -1, count), LeakyRelu(out, out, 0.5F, count);
    case 12: return Copy(out, b, count), Axpy(out, a, 2, count);
    case 13: return Copy(out, b, count), FusedMulAdd(out, a, a, count);
    case 14: return Copy(out, b, count), MulAddDst(out, a, a, count);
    case 15: return Clamp(out, a, 0.5F, 1.5F, count);
    case 16: return Arange(out, 2, 0.5F, count);
  }
  // clang-format on
}

template <typename Visit>
void WithCastType(int64_t index, Visit visit) {
  WithType<half, bfloat16_t, float, double, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t,
           fp8_e4m3fn_t, fp8_e5m2_t>(index, visit);
}

CALCULATION(cast, uint8_t) {
  WithCastType(n[0], [&](auto from) {
    WithCastType(n[1], [&](auto to) {
      Cast(out.ReinterpretCast<decltype(to)>(), a.ReinterpretCast<decltype(from)>(), RoundMode(n[2]),
           count / sizeof from);
    });
  });
}

CALCULATION(through_int4, half) {
  auto packed = Allocate<int4b_t>(count / 2);
  Cast(packed, a, RoundMode::CAST_RINT, count);
  Cast(out, packed, RoundMode::CAST_NONE, count);
}

CALCULATION(saturating_cast, float, half) {
  SetSaturationFlag<SaturationMode::FLOAT>(true);
  Cast(out, a, RoundMode::CAST_RINT, count);
}

CALCULATION(complex_maximum, complex64) { Max(out, a, b, count); }
