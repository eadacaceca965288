// What the core library does for the cube. LoadData, Fixpipe, the Tensor API and Matmul all come down to these.
#pragma once

#include "ttk/services.h"

#pragma GCC visibility push(default)
namespace ttk::emulator {

inline constexpr int64_t kFractalRows = 16;
inline constexpr int64_t kFractalSize = 512;

constexpr int64_t whole_fractals(int64_t rows) { return (rows + kFractalRows - 1) / kFractalRows * kFractalRows; }

// How one axis of a matrix lies in memory: in tiles of `tile` elements that are `inner` apart, a tile every `outer`.
struct Steps {
  int64_t tile, inner, outer;

  constexpr int64_t offset(int64_t index) const { return index % tile * inner + index / tile * outer; }
};

// Its start may be in GM too. Everything counts elements.
struct Matrix {
  Local start;
  Dtype dtype;
  int64_t rows, columns;
  Steps down, across;
  int64_t first = 0;

  Matrix transposed() const { return {start, dtype, columns, rows, across, down, first}; }
  Matrix shifted(int64_t elements) const { return {start, dtype, rows, columns, down, across, first + elements}; }
  // The corner lies on a tile's.
  Matrix part(int64_t row, int64_t column, int64_t height, int64_t width) const {
    return {start, dtype, height, width, down, across, first + down.offset(row) + across.offset(column)};
  }
};

inline Matrix nd_matrix(Local start, Dtype dtype, int64_t rows, int64_t columns, int64_t row_step) {
  return {start, dtype, rows, columns, {1, 0, row_step}, {1, 0, 1}};
}

// Strips of `c0` columns, each row-major. ZN is this transposed.
inline Matrix nz_matrix(Local start, Dtype dtype, int64_t rows, int64_t columns, int64_t c0, int64_t strip_step) {
  return {start, dtype, rows, columns, {1, 0, c0}, {c0, 1, strip_step}};
}

// ---- Addresses

Local locate(const void* address);
Local locate(Global tensor);
// From the offset to the memory's end. GetPhyAddr, an offset on a device, gives an address here, and that works too.
Local chip_address(Hardware hardware, uint64_t offset);
void* declare_array(Hardware hardware, uint32_t declaration, uint64_t size);
// Stands for `__cbuf__ half name[count]` and the like, which the build rewrites.
template <typename Array>
Array& array_on_chip(Hardware hardware, uint32_t declaration) {
  return *static_cast<Array*>(declare_array(hardware, declaration, sizeof(Array)));
}
Hardware hardware_of(Local operand);
// Fails unless the operand lies in that memory.
void expect_in(const char* api, Local operand, Hardware hardware);

// ---- Instructions

void require_cube_core(const char* api);
// Fractals are transposed in squares, which take two of them unless elements have 16 bits.
void check_transposable(const Matrix& source);

// Copies the source's rows and columns. On the way into fractals in L1, each last tile is filled up with zeros.
void move_matrix(const char* api, const Matrix& target, const Matrix& source);
// Into L1, as rows of four elements with no gaps, and then zeros up to a whole block. Only the target's start counts.
void move_narrow_matrix(const Matrix& target, const Matrix& source);
void copy_bias(Local target, Dtype to, Local source, Dtype from, Rows rows, bool given_in_blocks);
// The sizes count the memory's unit of alignment.
void fill_cube(Local target, uint32_t element_size, uint64_t bits, uint32_t repeats, uint32_t size, uint32_t gap);

// In L1 it lies in strips of C0 channels, each of them pixel by pixel. The last strip may be narrower.
struct FeatureMap {
  struct Side {
    int64_t size, before, after;  // its padding
  } down, across;
};

// A part of the matrix that has a row for each window, and in it each strip's channels under each tap of the filter.
struct Windows {
  struct Taps {
    int64_t count, stride, dilation;
  } down, across;
  int64_t channels;
  struct Span {
    int64_t start, size;
  } rows, columns;
  bool transposes;
  bool uses_second_map;
};

// Further parts, which are put below the first or beside it. The steps count fractals.
struct WindowRepeats {
  int64_t count = 1, source_step = 0;
  bool go_across = false;
  int64_t target_strip_step = 0;  // on Ascend 950
};

void set_feature_map(const FeatureMap& map, bool is_second);
void set_window_padding(uint64_t bits);
void set_window_repeats(const WindowRepeats& repeats);
void load_windows(Local target, Local source, Dtype dtype, const Windows& windows);

enum class Ties : uint8_t { kToEven, kToZero, kFromZero };
void set_hf32(bool enabled);
void set_hf32_ties(Ties ties);

struct Product {
  enum Start : uint8_t { kZero, kAccumulate, kBias };
  Dtype a, b, c;
  int64_t m, n, k;
  Start start;
  uint8_t unit_flag;
  bool allows_gemv;  // a single row of A is then read as a plain vector
  bool aligns_k = false;
};

void mmad(Local c, Local a, Local b, Local bias, const Product& product);

struct Drain {
  enum Split : uint8_t { kWhole, kByRows, kByColumns };
  bool relu = false;
  uint8_t unit_flag = 0;
  Split split = kWhole;   // between the UBs of the block's two vector cores
  uint8_t sub_block = 0;  // whose UB gets the whole
  // A scale is a word of 64 bits, with a float in its lower half. For 8-bit integers it has an offset and a sign too.
  enum Scaling : uint8_t { kUnscaled, kByOneScale, kByColumn } scaling = kUnscaled;
  uint64_t scale = 0;
  Local scales = {};
};

// Copies the source's rows and columns out of L0C.
void fixpipe(const char* api, const Matrix& target, const Matrix& source, const Drain& drain);
// Whether channels are split decides how wide the strips of a float32 result are, so the target's layout must agree.
void check_channel_split(const Matrix& target, bool splits_channels, uint8_t unit_flag);

// ---- The Matmul object, which keeps a block of sums from Iterate to GetTensorC

struct Sums;
struct Blocking {
  int64_t m, n, k;
  int64_t a_buffers, b_buffers, c_buffers;  // in L0
  int64_t a_depth, b_depth;                 // in L1
};

// `sums` is null unless the object has been started before.
Sums* start_matmul(Sums* sums, Dtype dtype, const Blocking& blocking);
// A bias of no columns is absent.
void multiply_block(Sums* sums, const Matrix& a, const Matrix& b, const Matrix& bias, bool accumulate);
void store_block(Sums* sums, const Matrix& target, const Drain& drain, Op atomic);
[[noreturn]] void misuse_matmul(const char* message, const char* next_step);

}  // namespace ttk::emulator
#pragma GCC visibility pop
