// A core's cube: its memories, and matrices on their way between them.
#pragma once

#include <bitset>

#include "memory.h"
#include "numbers.h"
#include "ttk/cube_services.h"

namespace ttk::emulator {

// A row-major matrix that is in no memory.
struct Dense {
  Data data;
  Dtype dtype;
  int64_t rows = 0, columns = 0;
};

struct Sums : Dense {};

struct Cube {
  explicit Cube(const Soc& soc);
  Memory& memory(Hardware hardware) { return memories[int(hardware) - int(Hardware::L1)]; }

  std::unique_ptr<uint8_t[]> storage;
  std::deque<Memory> memories;                              // L1 to BIAS
  std::map<std::pair<Region*, uint32_t>, Region*> mirrors;  // of this core's buffers, by the core that has the bytes
  std::deque<Sums> sums;

  // Special registers.
  std::array<FeatureMap, 2> feature_maps{};
  uint64_t window_padding = 0;
  WindowRepeats window_repeats;
  bool uses_hf32 = false;
  Ties hf32_ties = Ties::kToEven;

  // The unit flags, which let Mmad and Fixpipe hand over each fractal of L0C without an event.
  std::bitset<256> full_fractals;
  PipeClock filled{}, drained{};
};

Cube& cube_of(Core& core);
inline Cube& this_cube() { return cube_of(this_core()); }
// The same bytes in the same memory of another core.
Local mirrored(Local operand, Core& other);
// A vector core writes to the L1 of its block's cube core.
void copy_to_cube(Local target, Local source, const Rows& rows);
const char* name_of(Hardware hardware);
int64_t alignment_in(Hardware hardware);
void check_matrix(const char* api, const Matrix& matrix);

// Before and after a call with a unit flag. Mmad waits for each fractal to be empty and may leave it full; Fixpipe does
// the opposite.
void take_units(const char* api, pipe_t pipe, const Matrix& sums, uint8_t flag);
void release_units(pipe_t pipe, uint8_t flag);

Dense read_matrix(AccessId access, const Matrix& matrix);
// Writes the rows and columns of `values`, whatever the target's are.
void write_matrix(AccessId access, const Matrix& target, const Dense& values, Op atomic = Op::Copy);
// With zeros, or with bytes that are undefined for that cause.
Dense padded(const Dense& values, int64_t rows, int64_t columns, CauseId cause = 0);
Dense transposed(const Dense& values);
Dense converted(Dense values, Dtype dtype);

// Rounded, if HF32 is on.
Dense read_factor(AccessId access, const Matrix& matrix);
// What leaves the cube for these sums. `access` reads the scales.
Dense drained(const char* api, AccessId access, Dense sums, const Drain& drain, Dtype dtype);

Dtype sum_type(Dtype dtype);
// Each of its rows is the bias.
Dense spread_rows(const Dense& bias, int64_t rows);
void add_product(const char* api, Dense& sums, const Dense& a, const Dense& b);

}  // namespace ttk::emulator
