#include "arithmetic.h"

#include <cmath>
#include <optional>

#include "findings.h"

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

template <typename T, typename Formula>
Data evaluate(const std::vector<Data>& operands, Formula formula) {
  using Result = std::conditional_t<std::is_same_v<decltype(formula(T{}, T{}, T{})), bool>, uint8_t, T>;
  const auto operand = [&](size_t index) { return operands[std::min(index, operands.size() - 1)].as<T>(); };
  const T *a = operand(0), *b = operand(1), *c = operand(2);
  const size_t count = operands[0].size() / sizeof(T);
  Data result(count * sizeof(Result));
  Result* __restrict values = result.as<Result>();
  for (size_t i = 0; i < count; ++i) values[i] = formula(a[i], b[i], c[i]);
  return result;
}

template <typename T>
std::optional<Data> evaluate(Op op, const std::vector<Data>& operands) {
  switch (op) {
#define CASE(name, applies, formula)                                                                         \
  case Op::name:                                                                                             \
    if constexpr (applies)                                                                                   \
      return evaluate<T>(operands, [](T a, [[maybe_unused]] T b, [[maybe_unused]] T c) { return formula; }); \
    break;
#define OP(name, formula) CASE(name, true, formula)
#define TEST_OP OP
#define FLOAT_OP(name, formula) CASE(name, std::is_floating_point_v<T>, formula)
#define INTEGER_OP(name, formula) CASE(name, std::is_integral_v<T>, formula)
#include "ttk/operations.def"
    default:
      break;
  }
  return std::nullopt;
}

[[noreturn]] void reject(const char* api, Dtype dtype) { unsupported(text(api, " on ", name_of(dtype)).c_str()); }

bool is_bitwise(Op op) { return op >= Op::And && op <= Op::Not; }

// A defined 0 settles a bit of And, and a defined 1 a bit of Or, whatever the other operand holds.
void inherit_bits(Data& result, Op op, const Data& a, const Data& b) {
  const auto settled = [&](const Data& operand, size_t i) -> uint8_t {
    return ~operand.undefined(i) & (op == Op::And ? ~operand.bytes()[i] : op == Op::Or ? operand.bytes()[i] : 0);
  };
  const CauseId cause = graver(a.cause(), b.cause());
  for (size_t i = 0; i < result.size(); ++i) {
    result.taint(i, 1, cause, (a.undefined(i) | b.undefined(i)) & ~settled(a, i) & ~settled(b, i));
  }
}

// Undefined bits move with the others.
void inherit_shifted(Data& result, Op op, Dtype dtype, const Data& values, const Data& places) {
  Data marks(values.size());
  for (size_t i = 0; i < marks.size(); ++i) marks.bytes()[i] = values.undefined(i);
  marks = compute("a shift", op, dtype, {marks, places});
  for (size_t i = 0; i < marks.size(); ++i) result.taint(i, 1, values.cause(), marks.bytes()[i]);
}

Data select(const Data& choices, const Data& chosen, const Data& otherwise, size_t size) {
  Data result(chosen.size());
  const bool is_defined = chosen.is_defined() && otherwise.is_defined();
  for (size_t i = 0; i < choices.size(); ++i) {
    const Data& source = choices.bytes()[i] ? chosen : otherwise;
    copy_element(result.bytes() + i * size, source.bytes() + i * size, size);
    for (size_t byte = i * size; !is_defined && byte < (i + 1) * size; ++byte)
      result.taint(byte, 1, source.cause(), source.undefined(byte));
  }
  result.inherit(choices, 8, size * 8);
  return result;
}

}  // namespace

void require_arithmetic(const char* api, Dtype dtype) {
  if (!is_arithmetic_float(dtype) && (!is_integer(dtype) || dtype == Dtype::int4)) reject(api, dtype);
}

Data compute(const char* api, Op op, Dtype dtype, std::vector<Data> operands) {
  if (op == Op::Copy) return std::move(operands[0]);
  if (op == Op::Select) return select(operands[0], operands[1], operands[2], size_of(dtype));
  if (is_bitwise(op)) dtype = operands[0].size() % 8 ? Dtype::uint8 : Dtype::uint64;
  require_arithmetic(api, dtype);

  const bool is_wide = dtype == Dtype::float32 || bits_of(dtype) == 64;
  std::vector<Data> widened;
  for (size_t i = 0; !is_wide && i < operands.size(); ++i) widened.push_back(widen(operands[i], dtype));
  const std::vector<Data>& wide = is_wide ? operands : widened;
  std::optional<Data> result = !is_integer(dtype)   ? evaluate<float>(op, wide)
                               : is_unsigned(dtype) ? evaluate<uint64_t>(op, wide)
                                                    : evaluate<int64_t>(op, wide);
  if (!result) reject(api, dtype);
  if (!is_wide && !is_test(op)) result = narrow(*result, dtype);

  if ((op == Op::ShiftLeft || op == Op::ShiftRight) && !operands[0].is_defined() && operands[1].is_defined()) {
    inherit_shifted(*result, op, dtype, operands[0], operands[1]);
  } else if (!is_bitwise(op)) {
    for (const Data& operand : operands) result->inherit(operand, bits_of(dtype), is_test(op) ? 8 : bits_of(dtype));
  } else if (!operands.front().is_defined() || !operands.back().is_defined()) {
    inherit_bits(*result, op, operands.front(), operands.back());
  }
  return std::move(*result);
}

}  // namespace ttk::emulator
