#include "arithmetic.h"

#include <cmath>
#include <complex>

#include "findings.h"
#include "shuffles.h"

namespace ttk::emulator {
namespace {

// What operations.def is written in. Integers arrive as 64 bits wide and wrap on the way back.

template <typename T>
T larger(T a, T b) {
  return a > b || a != a ? a : b;
}

template <typename T>
T smaller(T a, T b) {
  return a < b || a != a ? a : b;
}

// Of the two zeros, the negative one is the smaller.
float larger(float a, float b) { return a == b && !std::signbit(a) ? a : larger<float>(a, b); }
float smaller(float a, float b) { return a == b && std::signbit(a) ? a : smaller<float>(a, b); }

template <typename T>
T relu(T a) {
  return larger(a, T{0});
}

template <typename T>
T sign(T a) {
  return T(a > 0) - T(a < T{0});
}

template <typename T>
T magnitude(T a) {
  return a * sign(a);
}
float magnitude(float a) { return std::fabs(a); }

template <typename T>
T quotient(T a, T b) {
  return b == 0 ? T(-1) : std::is_signed_v<T> && b == T(-1) ? -a : a / b;
}
float quotient(float a, float b) { return a / b; }

template <typename T>
T multiply_add(T a, T b, T c) {
  return a * b + c;
}
float multiply_add(float a, float b, float c) { return double{a} * b + c; }

template <typename T>
T power(T base, T exponent) {
  if (exponent < T{0} && magnitude(base) != 1) return 0;
  T result = 1;
  for (uint64_t bits = magnitude(exponent); bits; bits /= 2, base *= base) result *= bits % 2 ? base : 1;
  return result;
}
float power(float base, float exponent) { return std::pow(base, exponent); }

template <typename T>
T shift_left(T a, T places) {
  return uint64_t(places) < 64 ? uint64_t(a) << places : 0;
}

template <typename T>
T shift_right(T a, T places) {
  return uint64_t(places) < 64 ? a >> places : a >> 63 >> 1;
}

float logistic(float a) { return 1 / (1 + std::exp(-a)); }

[[noreturn]] void reject(const char* api, Dtype dtype) { unsupported(text(api, " on ", name_of(dtype)).c_str()); }

// Elements are stored as S, and worked on as T.
template <typename T, typename S, typename Formula>
Data evaluate(const Arguments& operands, Formula formula) {
  using Result = std::conditional_t<std::is_same_v<decltype(formula(T{}, T{}, T{})), bool>, uint8_t, S>;
  const S *a = operands[0].as<S>(), *b = operands[1].as<S>(), *c = operands[2].as<S>();
  const size_t count = operands[0].size() / sizeof(S);
  Data result = Data::unfilled(count * sizeof(Result));
  Result* __restrict values = result.as<Result>();
  for (size_t i = 0; i < count; ++i) values[i] = formula(a[i], b[i], c[i]);
  return result;
}

template <typename T, typename S = T>
Data evaluate(const char* api, Op op, Dtype dtype, const Arguments& operands) {
  switch (op) {
#define CASE(name, applies, formula)                                                                            \
  case Op::name:                                                                                                \
    if constexpr (applies)                                                                                      \
      return evaluate<T, S>(operands, [](T a, [[maybe_unused]] T b, [[maybe_unused]] T c) { return formula; }); \
    break;
#define OP(name, formula) CASE(name, true, formula)
#define TEST_OP OP
#define FLOAT_OP(name, formula) CASE(name, std::is_floating_point_v<T>, formula)
#define INTEGER_OP(name, formula) CASE(name, std::is_integral_v<T>, formula)
#include "ttk/operations.def"
    default:
      break;
  }
  reject(api, dtype);
}

// The operands have been widened, if their dtype has fewer than 32 bits.
Data evaluate_wide(const char* api, Op op, Dtype dtype, const Arguments& operands) {
  if (!is_integer(dtype)) return evaluate<float>(api, op, dtype, operands);
  if (dtype == Dtype::int32) return evaluate<int64_t, int32_t>(api, op, dtype, operands);
  if (dtype == Dtype::uint32) return evaluate<uint64_t, uint32_t>(api, op, dtype, operands);
  return is_unsigned(dtype) ? evaluate<uint64_t>(api, op, dtype, operands)
                            : evaluate<int64_t>(api, op, dtype, operands);
}

Data evaluate(const char* api, Op op, Dtype dtype, const Arguments& operands) {
  if (bits_of(dtype) >= 32) return evaluate_wide(api, op, dtype, operands);
  const auto widened = [&](size_t index) { return index < operands.size() ? widen(operands[index], dtype) : Data(); };
  const Data wide[] = {widened(0), widened(1), widened(2)};
  if (is_test(op)) return evaluate_wide(api, op, dtype, Arguments(wide, operands.size()));
  return narrow(evaluate_wide(api, op, dtype, Arguments(wide, operands.size())), dtype);
}

bool is_bitwise(Op op) { return op >= Op::And && op <= Op::Not; }

// A defined 0 settles a bit of And, and a defined 1 a bit of Or, whatever the other operand holds.
void inherit_bits(Data& result, Op op, const Data& a, const Data& b) {
  const auto settled = [op](uint8_t bits, uint8_t undefined) -> uint8_t {
    return ~undefined & (op == Op::And ? ~bits : op == Op::Or ? bits : 0);
  };
  Data marks = a.marks();
  const Data others = b.marks();
  uint8_t* __restrict in_a = marks.bytes();
  const uint8_t *in_b = others.bytes(), *a_bits = a.bytes(), *b_bits = b.bytes();
  for (size_t i = 0, size = marks.size(); i < size; ++i)
    in_a[i] = (in_a[i] | in_b[i]) & ~settled(a_bits[i], in_a[i]) & ~settled(b_bits[i], in_b[i]);
  result.taint(marks, graver(a.cause(), b.cause()));
}

void follow_undefined_bits(Data& result, Op op, Dtype dtype, const Arguments& operands) {
  const Data &a = operands[0], &b = operands[1];
  if (is_bitwise(op)) return inherit_bits(result, op, a, b);
  if ((op == Op::ShiftLeft || op == Op::ShiftRight) && b.is_defined())
    return result.taint(evaluate("a shift", op, dtype, {a.marks(), b}), a.cause());
  for (size_t i = 0; i < operands.size(); ++i)
    result.inherit(operands[i], bits_of(dtype), is_test(op) ? 8 : bits_of(dtype));
}

Data compute_numbers(const char* api, Op op, Dtype dtype, const Arguments& operands) {
  require_arithmetic(api, dtype);
  Data result = evaluate(api, op, dtype, operands);
  if (!operands[0].is_defined() || !operands[1].is_defined() || !operands[2].is_defined())
    follow_undefined_bits(result, op, dtype, operands);
  return result;
}

// Worked out in float32, and rounded once.
Data compute_complex(const char* api, Op op, Dtype dtype, const Arguments& operands) {
  if (op != Op::Add && op != Op::Sub && op != Op::Mul && op != Op::Div) reject(api, dtype);
  const Dtype part = dtype == Dtype::complex32 ? Dtype::float16 : Dtype::float32;
  using Complex = std::complex<float>;
  const Data left = widen(operands[0], part), right = widen(operands[1], part);
  Data result(left.size());
  for (size_t i = 0; i < result.size() / sizeof(Complex); ++i) {
    const Complex a = left.as<Complex>()[i], b = right.as<Complex>()[i];
    result.as<Complex>()[i] = op == Op::Add ? a + b : op == Op::Sub ? a - b : op == Op::Mul ? a * b : a / b;
  }
  result = narrow(result, part);
  follow_undefined_bits(result, op, dtype, operands);
  return result;
}

}  // namespace

void require_arithmetic(const char* api, Dtype dtype) {
  if (!is_arithmetic_float(dtype) && (!is_integer(dtype) || dtype == Dtype::int4)) reject(api, dtype);
}

Data compute(const char* api, Op op, Dtype dtype, const Arguments& operands) {
  if (op == Op::Copy) return operands[0];
  if (op == Op::Select) return choose(operands[0], operands[1], &operands[2]);
  if (is_bitwise(op)) dtype = operands[0].size() % 8 ? Dtype::uint8 : Dtype::uint64;
  if (dtype == Dtype::complex32 || dtype == Dtype::complex64) return compute_complex(api, op, dtype, operands);
  return compute_numbers(api, op, dtype, operands);
}

Data fold(const char* api, Op op, Dtype dtype, Data values, size_t count) {
  const size_t size = size_of(dtype);
  while (values.size() > count * size) {
    const size_t odd = values.size() % (2 * size);
    Data folded = compute(api, op, dtype, {thin_out(values, size, 2, 0), thin_out(values, size, 2, 1)});
    folded.append(values, values.size() - odd, odd);
    values = std::move(folded);
  }
  return values;
}

}  // namespace ttk::emulator
