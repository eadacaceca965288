// Mmad, which sums into L0C.
#include "cube.h"

namespace ttk::emulator {
namespace {

// From this many fractals of sums on, the hardware keeps one Mmad from overtaking another.
constexpr int64_t kSelfOrderingFractals = 10;

Matrix left_operand(Local a, const Product& product) {
  const int64_t c0 = kBlockSize / size_of(product.a), m = product.m, k = product.k;
  if (m == 1 && product.allows_gemv) return nd_matrix(a, product.a, m, k, 0);
  if (this_run().soc.has_registers()) return nz_matrix(a, product.a, m, k, c0, whole_fractals(m) * c0);
  // ZZ: the fractals run along the rows.
  const int64_t width = round_up(k, product.aligns_k ? std::max(c0, kFractalRows) : c0);
  return {a, product.a, m, k, {kFractalRows, c0, kFractalRows * width}, {c0, 1, kFractalRows * c0}};
}

Matrix right_operand(Local b, const Product& product) {
  const int64_t c0 = kBlockSize / size_of(product.b);
  return nz_matrix(b, product.b, product.n, product.k, c0, whole_fractals(product.n) * c0).transposed();
}

Dense first_sums(AccessId access, const Matrix& c, Local bias, Product::Start start) {
  if (start == Product::kAccumulate) return read_matrix(access, c);
  if (start == Product::kZero) return {Data(c.rows * c.columns * size_of(c.dtype)), c.dtype, c.rows, c.columns};
  if (hardware_of(bias) == Hardware::L0C) unsupported("Mmad with a bias in L0C");
  expect_in("Mmad", bias, Hardware::BIAS);
  const Matrix row = nd_matrix(bias, c.dtype, 1, c.columns, 0);
  check_matrix("Mmad", row);
  return spread_rows(read_matrix(access, row), c.rows);
}

}  // namespace

void set_hf32(bool enabled) { this_cube().uses_hf32 = enabled; }
void set_hf32_ties(Ties ties) { this_cube().hf32_ties = ties; }

// In HF32 mode a float32 keeps 10 bits of its fraction on Ascend 950, and 11 before.
Dense read_factor(AccessId access, const Matrix& matrix) {
  Dense values = read_matrix(access, matrix);
  const Cube& cube = this_cube();
  if (!cube.uses_hf32 || values.dtype != Dtype::float32) return values;
  const uint32_t unit = this_run().soc.has_registers() ? 1 << 13 : 1 << 12;
  const uint32_t bias = unit / 2 - (cube.hf32_ties != Ties::kFromZero), to_even = cube.hf32_ties == Ties::kToEven;
  uint32_t* bits = values.data.as<uint32_t>();
  std::transform(bits, bits + values.rows * values.columns, bits, [=](uint32_t value) {
    const bool is_nan = value << 1 > 0xFF000000;
    return is_nan ? value : (value + bias + (to_even & (value / unit))) & -unit;
  });
  return values;
}

void mmad(Local c, Local a, Local b, Local bias, const Product& product) {
  require_cube_core("Mmad");
  const int64_t m = product.m, n = product.n;
  if (m == 0 || n == 0 || product.k == 0) return;
  const Matrix left = left_operand(a, product), right = right_operand(b, product);
  const Matrix result = nz_matrix(c, product.c, m, n, kFractalRows, whole_fractals(m) * kFractalRows);
  for (const auto& [operand, hardware] :
       {std::pair(left, Hardware::L0A), {right, Hardware::L0B}, {result, Hardware::L0C}}) {
    expect_in("Mmad", operand.start, hardware);
    check_matrix("Mmad", operand);
  }
  take_units("Mmad", PIPE_M, result, product.unit_flag);
  const bool orders_itself = m / kFractalRows * (n / kFractalRows) >= kSelfOrderingFractals;
  if (orders_itself) pipe_barrier(PIPE_M);
  const AccessId access = begin_access("Mmad", PIPE_M);
  Dense sums = first_sums(access, result, bias, product.start);
  add_product("Mmad", sums, read_factor(access, left), read_factor(access, right));
  // Whole fractals are written, and what lies beyond m and n in them means nothing.
  const int64_t rows = whole_fractals(m), columns = whole_fractals(n);
  const Place written = place_of(c, 0, rows * columns * size_of(product.c));
  const CauseId cause = rows * columns > m * n ? note({Cause::kPadding, written, access, 0, true}) : 0;
  write_matrix(access, result, padded(sums, rows, columns, cause));
  if (cause && !sums.data.is_defined()) write_matrix(access, result, sums);  // again, with their own cause
  if (orders_itself) pipe_barrier(PIPE_M);
  release_units(PIPE_M, product.unit_flag);
}

}  // namespace ttk::emulator
