// The Matmul object's work. Its own L1, L0 and events are the library's business, so a block goes straight from its
// operands to its sums, on the core that asked and before the call returns.
#include "cube.h"

namespace ttk::emulator {
namespace {

void check_fits(const char* what, int64_t size, Hardware hardware) {
  const int64_t room = this_cube().memory(hardware).size;
  if (size <= room) return;
  fail({"ub_overflow",
        text("Matmul's tiling needs ", size, " bytes of ", name_of(hardware), " for ", what, ", but ",
             this_run().soc.name, " has ", room),
        "Make the base block smaller, or take the TCubeTiling from GetTiling."});
}

}  // namespace

void misuse_matmul(const char* message, const char* next_step) { fail({"tiling_error", message, next_step}); }

Sums* start_matmul(Sums* sums, Dtype dtype, const Blocking& blocking) {
  if (!this_run().launch.kernel->cube_entry) require_cube_core("Matmul");
  const auto [m, n, k, a_buffers, b_buffers, c_buffers, a_depth, b_depth] = blocking;
  const int64_t size = size_of(dtype);
  if (std::min({m, n, k}) <= 0 || m % kFractalRows || n % kFractalRows ||
      k % std::min(kFractalRows, kBlockSize / size)) {
    fail({"misaligned",
          text("Matmul's tiling has baseM ", m, ", baseN ", n, " and baseK ", k, ", which are not whole fractals"),
          "Make each a positive multiple of 16, or take the TCubeTiling from GetTiling."});
  }
  check_fits("baseM * baseK * dbL0A", m * k * size * a_buffers, Hardware::L0A);
  check_fits("baseK * baseN * dbL0B", k * n * size * b_buffers, Hardware::L0B);
  check_fits("baseM * baseN * dbL0C", m * n * sizeof(float) * c_buffers, Hardware::L0C);
  check_fits("depthA1 and depthB1 base blocks", (m * a_depth + n * b_depth) * k * size, Hardware::L1);
  return sums ? sums : &this_cube().sums.emplace_back(Sums{{{}, sum_type(dtype)}});
}

void multiply_block(Sums* sums, const Matrix& a, const Matrix& b, const Matrix& bias, bool accumulate) {
  check_matrix("Matmul", a);
  check_matrix("Matmul", b);
  const AccessId access = begin_access("Matmul", PIPE_S);
  Dense& block = *sums;
  if (accumulate && (block.rows != a.rows || block.columns != b.columns)) {
    misuse_matmul("Iterate is asked to add to sums of another shape, or to none",
                  "Set enPartialSum only after a first Iterate, with singleCoreM and singleCoreN of one base block.");
  }
  if (!accumulate && bias.columns) {
    block = spread_rows(converted(read_matrix(access, bias), block.dtype), a.rows);
  } else if (!accumulate) {
    block = {Data(a.rows * b.columns * size_of(block.dtype)), block.dtype, a.rows, b.columns};
  }
  add_product("Matmul", block, read_factor(access, a), read_factor(access, b));
}

void store_block(Sums* sums, const Matrix& target, const Drain& drain, Op atomic) {
  check_matrix("Matmul", target);
  const Dense results = drained("Matmul", begin_access("Matmul", PIPE_S), *sums, drain, target.dtype);
  write_matrix(begin_access("Matmul", PIPE_S, atomic != Op::Copy), target, results, atomic);
}

}  // namespace ttk::emulator
