// Mmad, which sums into L0C, and Fixpipe, which drains it.
#include "cube.h"

#include <cmath>

#include "arithmetic.h"

namespace ttk::emulator {
namespace {

constexpr int64_t kSumFractalSize = kFractalRows * kFractalRows * sizeof(float);
constexpr uint8_t kHoldUnits = 2, kHandOverUnits = 3;
// From this many fractals of sums on, the hardware keeps one Mmad from overtaking another.
constexpr int64_t kSelfOrderingFractals = 10;

// Mmad waits for each fractal to be empty and may leave it full; Fixpipe does the opposite.
void pass_unit_flags(const char* api, const Matrix& sums, uint8_t flag, bool fills) {
  if (flag < kHoldUnits) return;
  Cube& cube = this_cube();
  const int64_t start = sums.start.address - cube.memory(Hardware::L0C).base;
  for (int64_t column = 0; column < sums.columns; column += kFractalRows) {
    for (int64_t row = 0; row < sums.rows; row += kFractalRows) {
      const size_t fractal = (start + sums.part(row, column, 0, 0).first * sizeof(float)) / kSumFractalSize;
      if (fractal >= cube.full_fractals.size()) return;  // the access itself is about to fail
      if (cube.full_fractals[fractal] == fills) {
        fail({"deadlock",
              text(api, " waits for the unit flag at byte ", fractal * kSumFractalSize, " of L0C, which no ",
                   fills ? "Fixpipe has cleared" : "Mmad has set"),
              "Give unitFlag 3 to the last Mmad into each fractal and to the last Fixpipe out of it, and 2 to the "
              "others."});
      }
      if (flag == kHandOverUnits) cube.full_fractals[fractal] = fills;
    }
  }
  this_core().pipes.wait(fills ? PIPE_M : PIPE_FIX, fills ? cube.drained : cube.filled);
}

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

// In HF32 mode a float32 keeps 10 bits of its fraction on Ascend 950, and 11 before.
Dense read_factor(AccessId access, const Matrix& matrix) {
  Dense values = read_matrix(access, matrix);
  const Cube& cube = this_cube();
  if (!cube.uses_hf32 || values.dtype != Dtype::float32) return values;
  const uint32_t unit = this_run().soc.has_registers() ? 1 << 13 : 1 << 12, to_even = !cube.hf32_ties_go_to_zero;
  uint32_t* bits = values.data.as<uint32_t>();
  std::transform(bits, bits + values.rows * values.columns, bits, [=](uint32_t value) {
    const bool is_nan = value << 1 > 0xFF000000;
    return is_nan ? value : (value + unit / 2 - 1 + (to_even & (value / unit))) & -unit;
  });
  return values;
}

void rectify(Dense& sums) {
  const auto clamp = [&](auto* values) {
    std::replace_if(values, values + sums.rows * sums.columns, [](auto value) { return value < 0; }, 0);
  };
  is_integer(sums.dtype) ? clamp(sums.data.as<int32_t>()) : clamp(sums.data.as<float>());
}

// Of a scale's fraction the hardware keeps 10 bits.
void rescale(const char* api, Dense& sums, const Data& scales) {
  constexpr uint64_t kKeptBits = 0xFFFFE000, kShiftsFirst = uint64_t{1} << 36;
  Dense factors{{}, Dtype::float32, 1, sums.columns};
  for (int64_t column = 0; column < sums.columns; ++column) {
    const size_t offset = column * sizeof(uint64_t);
    const uint64_t word = scales.bits(offset, sizeof word);
    const bool is_defined = scales.is_defined(offset, sizeof(float));
    if (is_defined && word & kShiftsFirst && !this_run().soc.has_registers())
      unsupported("a scale that shifts its sums");
    factors.data.append(Data::repeat(word & kKeptBits, sizeof(float), 1));
    if (!is_defined) factors.data.taint(column * sizeof(float), sizeof(float), scales.cause());
  }
  sums = converted(std::move(sums), Dtype::float32);
  sums.data = compute(api, Op::Mul, Dtype::float32, {sums.data, spread_rows(factors, sums.rows).data});
}

// Rounds to 9 bits, adds the offset of the column's scale, and saturates as the scale's sign flag says.
Dense quantised(Dense sums, const Data& scales, Dtype dtype) {
  constexpr int kOffsetAt = 37, kOffsetBits = 9, kIsSignedAt = 46;
  Data bytes(sums.rows * sums.columns);
  for (size_t i = 0; i < bytes.size(); ++i) {
    const uint64_t word = scales.as<uint64_t>()[i % sums.columns];
    const int offset = int64_t(word << (64 - kOffsetAt - kOffsetBits)) >> (64 - kOffsetBits);
    const int lowest = word >> kIsSignedAt & 1 ? -128 : 0;
    const float sum = sums.data.as<float>()[i];
    const int whole = std::isnan(sum) ? 0 : std::lrint(std::clamp(sum, -256.0F, 255.0F));
    bytes.bytes()[i] = std::clamp(whole + offset, lowest, lowest + 255);
  }
  bytes.inherit(sums.data, 32, 8);
  return {std::move(bytes), dtype, sums.rows, sums.columns};
}

Data read_scales(const char* api, AccessId access, const Drain& drain, int64_t columns) {
  if (drain.scaling == Drain::kUnscaled) return {};
  if (drain.scaling == Drain::kByOneScale) return Data::repeat(drain.scale, sizeof drain.scale, columns);
  const Matrix scales = nd_matrix(drain.scales, Dtype::uint64, 1, columns, 0);
  expect_in(api, scales.start, Hardware::L1);
  check_matrix(api, scales);
  return read_matrix(access, scales).data;
}

void check_conversion(const char* api, Dtype to, Dtype from, bool is_scaled) {
  const bool is_byte = to == Dtype::int8 || to == Dtype::uint8;
  const bool is_small_float = to == Dtype::float8_e4m3fn || to == Dtype::hifloat8;
  if (from == Dtype::float32 && (is_arithmetic_float(to) || (is_scaled && (is_byte || is_small_float)))) return;
  if (from == Dtype::int32 && (is_scaled ? is_byte || to == Dtype::float16 || to == Dtype::bfloat16 : to == from))
    return;
  unsupported(
      text(api, " from ", name_of(from), " to ", name_of(to), is_scaled ? " with" : " without", " a scale").c_str());
}

// The same bytes in the UB of one of this block's vector cores; nothing if that core has finished.
std::optional<Matrix> in_vector_core(Matrix matrix, uint32_t sub_block) {
  Run& run = this_run();
  const uint32_t ratio = run.launch.kernel->vectors_per_block;
  if (!run.soc.has_registers() || sub_block >= ratio)
    unsupported("Fixpipe to the UB on this SoC or with this kernel type");
  const auto core = run.cores.find(core_index() * ratio + sub_block);
  if (core == run.cores.end()) return std::nullopt;
  matrix.start = mirrored(matrix.start, core->second);
  return matrix;
}

Matrix half_of(const Matrix& source, Drain::Split split, int64_t half) {
  const bool by_rows = split == Drain::kByRows;
  if (by_rows ? source.rows % 2 : source.columns % (2 * kFractalRows)) {
    fail({"misaligned",
          text("Fixpipe splits ", by_rows ? source.rows : source.columns, by_rows ? " rows" : " columns",
               " between two vector cores"),
          "A split needs an even number of rows, or a multiple of 32 columns."});
  }
  if (by_rows) return source.part(half * source.rows / 2, 0, source.rows / 2, source.columns);
  return source.part(0, half * source.columns / 2, source.rows, source.columns / 2);
}

}  // namespace

void set_hf32(bool enabled) { this_cube().uses_hf32 = enabled; }
void set_hf32_ties(bool go_to_zero) { this_cube().hf32_ties_go_to_zero = go_to_zero; }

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
  pass_unit_flags("Mmad", result, product.unit_flag, true);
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
  if (product.unit_flag == kHandOverUnits) this_cube().filled = this_core().pipes.signal(PIPE_M);
}

void fixpipe(const char* api, const Matrix& target, const Matrix& source, const Drain& drain) {
  require_cube_core(api);
  if (source.rows <= 0 || source.columns <= 0) return;
  expect_in(api, source.start, Hardware::L0C);
  const Hardware to = hardware_of(target.start);
  if (to > Hardware::L1) expect_in(api, target.start, Hardware::GM);
  check_conversion(api, target.dtype, source.dtype, drain.scaling);
  if (drain.scaling && drain.split) unsupported("Fixpipe that both scales and splits");
  check_matrix(api, target);
  check_matrix(api, source);
  pass_unit_flags(api, source, drain.unit_flag, false);
  const Op atomic = to == Hardware::GM ? this_core().settings.atomic_op : Op::Copy;
  const AccessId read = begin_access(api, PIPE_FIX),
                 write = atomic == Op::Copy ? read : begin_access(api, PIPE_FIX, true);
  const Data scales = read_scales(api, read, drain, source.columns);
  const auto send = [&](const std::optional<Matrix>& destination, const Matrix& part) {
    Dense sums = read_matrix(read, part);
    if (drain.relu) rectify(sums);
    if (drain.scaling) rescale(api, sums, scales);
    if (drain.scaling && is_integer(target.dtype)) sums = quantised(std::move(sums), scales, target.dtype);
    if (destination) write_matrix(write, *destination, converted(std::move(sums), target.dtype), atomic);
  };
  if (to != Hardware::UB) {
    send(target, source);
  } else if (drain.split == Drain::kWhole) {
    send(in_vector_core(target, drain.sub_block), source);
  } else {
    for (const uint32_t half : {0, 1}) send(in_vector_core(target, half), half_of(source, drain.split, half));
  }
  if (drain.unit_flag == kHandOverUnits) this_cube().drained = this_core().pipes.signal(PIPE_FIX);
}

}  // namespace ttk::emulator
