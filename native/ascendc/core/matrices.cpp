// Reading, writing and multiplying matrices of any layout, with their undefined bits.
#include <numeric>

#include "arithmetic.h"
#include "cube.h"
#include "shuffles.h"

namespace ttk::emulator {
namespace {

// How many neighbours along an axis are neighbours in memory.
int64_t run_length(const Steps& steps, int64_t count) {
  if (steps.tile == 1) return steps.outer == 1 ? count : 1;
  return steps.inner == 1 ? steps.tile : 1;
}

bool runs_down(const Matrix& matrix) {
  return run_length(matrix.down, matrix.rows) > run_length(matrix.across, matrix.columns);
}

// Calls visit(offset in memory, offset in a Dense, size), all in bytes, on each contiguous piece of a row.
template <typename Visit>
void for_each_run(const Matrix& matrix, Visit visit) {
  const int64_t size = size_of(matrix.dtype), width = run_length(matrix.across, matrix.columns);
  for (int64_t column = 0; column < matrix.columns; column += width) {
    const int64_t top = matrix.first + matrix.across.offset(column), count = std::min(width, matrix.columns - column);
    for (int64_t row = 0; row < matrix.rows; ++row)
      visit((top + matrix.down.offset(row)) * size, (row * matrix.columns + column) * size, count * size);
  }
}

// Calls visit(place) on the same bytes in the same order, with the pieces that touch joined.
template <typename Visit>
void for_each_span(const Matrix& matrix, Visit visit) {
  int64_t begin = 0, end = 0;
  for_each_run(matrix, [&](int64_t offset, int64_t, int64_t size) {
    if (offset != end) {
      if (end > begin) visit(place_of(matrix.start, begin, end - begin));
      begin = offset;
    }
    end = offset + size;
  });
  if (end > begin) visit(place_of(matrix.start, begin, end - begin));
}

template <typename T>
void multiply_into(T* __restrict sums, const T* a, const T* b, int64_t m, int64_t n, int64_t k) {
  for (int64_t i = 0; i < m; ++i, sums += n, a += k) {
    int64_t step = 0;
    for (; step + 4 <= k; step += 4) {
      const T* rows = b + step * n;
      for (int64_t j = 0; j < n; ++j) {
        sums[j] += (a[step] * rows[j] + a[step + 1] * rows[n + j]) +
                   (a[step + 2] * rows[2 * n + j] + a[step + 3] * rows[3 * n + j]);
      }
    }
    for (; step < k; ++step) {
      for (int64_t j = 0; j < n; ++j) sums[j] += a[step] * b[step * n + j];
    }
  }
}

// An integer zero makes any factor harmless.
enum Factor : uint8_t { kZero = 0, kDefined = 1, kUndefined = 3 };

std::vector<uint8_t> factors_of(const Dense& bytes) {
  std::vector<uint8_t> factors(bytes.data.size());
  for (size_t i = 0; i < factors.size(); ++i)
    factors[i] = bytes.data.undefined(i) ? kUndefined : bytes.data.bytes()[i] ? kDefined : kZero;
  return factors;
}

void follow_undefined_integers(Dense& sums, const Dense& a, const Dense& b) {
  const std::vector<uint8_t> left = factors_of(a), right = factors_of(b);
  const CauseId cause = graver(a.data.cause(), b.data.cause());
  const int64_t n = sums.columns, k = a.columns, size = size_of(sums.dtype);
  for (int64_t i = 0; i < sums.rows; ++i) {
    std::vector<uint8_t> row(n);
    for (int64_t step = 0; step < k; ++step) {
      const uint8_t spoiling = left[i * k + step] == kUndefined ? kUndefined : left[i * k + step] << 1;
      for (int64_t j = 0; j < n; ++j) row[j] |= right[step * n + j] & spoiling;
    }
    for (int64_t j = 0; j < n; ++j) sums.data.taint((i * n + j) * size, size, cause, row[j] ? 0xFF : 0);
  }
}

// A float zero does not, since the garbage may be infinite or NaN. So whole rows and columns are spoilt.
void follow_undefined_floats(Dense& sums, const Dense& a, const Dense& b) {
  const size_t size = size_of(sums.dtype), width = sums.columns * size, depth = a.columns * size_of(a.dtype);
  const Dense columns = b.data.is_defined() ? Dense{} : transposed(b);
  Data spoilt(width);
  for (int64_t j = 0; j < columns.rows; ++j) {
    if (!columns.data.is_defined(j * depth, depth)) spoilt.taint(j * size, size, b.data.cause());
  }
  for (int64_t i = 0; i < sums.rows; ++i) {
    sums.data.copy_taint(i * width, spoilt, 0, width);
    if (!a.data.is_defined(i * depth, depth)) sums.data.taint(i * width, width, a.data.cause());
  }
}

// To the type of the sums. Undefined bits are not followed.
Data widened(const Dense& values) {
  if (size_of(values.dtype) > 1) return widen(values.data, values.dtype);
  static std::map<Dtype, Data> tables;
  const auto [table, is_new] = tables.try_emplace(values.dtype, 256);
  if (is_new) {
    std::iota(table->second.bytes(), table->second.bytes() + 256, 0);
    table->second = convert(table->second, {sum_type(values.dtype), values.dtype});
  }
  Data wide(values.data.size() * sizeof(uint32_t));
  std::transform(values.data.bytes(), values.data.bytes() + values.data.size(), wide.as<uint32_t>(),
                 [words = table->second.as<uint32_t>()](uint8_t code) { return words[code]; });
  return wide;
}

}  // namespace

Dense transposed(const Dense& source) {
  Data data = shuffled(source.data, [&](const Data& elements) {
    Data moved = Data::unfilled(elements.size());
    with_word(size_of(source.dtype), [&](auto word) {
      const auto* from = elements.as<decltype(word)>();
      auto* to = moved.as<decltype(word)>();
      for (int64_t column = 0, rows = source.rows, columns = source.columns; column < columns; ++column) {
        for (int64_t row = 0; row < rows; ++row) *to++ = from[row * columns + column];
      }
    });
    return moved;
  });
  return {std::move(data), source.dtype, source.columns, source.rows};
}

Dense read_matrix(AccessId access, const Matrix& matrix) {
  if (runs_down(matrix)) return transposed(read_matrix(access, matrix.transposed()));
  Data packed;
  for_each_span(matrix, [&](const Place& place) { load(access, place, packed); });
  Data data(packed.size());
  size_t from = 0;
  for_each_run(
      matrix, [&](int64_t, int64_t to, int64_t size) { data.put(to, packed, std::exchange(from, from + size), size); });
  return {std::move(data), matrix.dtype, matrix.rows, matrix.columns};
}

void write_matrix(AccessId access, const Matrix& target, const Dense& values, Op atomic) {
  const Matrix matrix = target.part(0, 0, values.rows, values.columns);
  if (runs_down(matrix)) return write_matrix(access, matrix.transposed(), transposed(values), atomic);
  Data packed(values.data.size());
  size_t offset = 0;
  for_each_run(matrix, [&](int64_t, int64_t from, int64_t size) {
    packed.put(std::exchange(offset, offset + size), values.data, from, size);
  });
  offset = 0;
  for_each_span(matrix, [&](const Place& place) {
    const size_t size = place.end - place.begin, start = std::exchange(offset, offset + size);
    if (atomic == Op::Copy) return store(access, place, packed, start);
    const Data part = slice(packed, start, size);
    store(access, place, compute(this_run().accesses[access].api, atomic, matrix.dtype, {load(access, place), part}));
  });
}

Dense padded(const Dense& values, int64_t rows, int64_t columns, CauseId cause) {
  if (rows == values.rows && columns == values.columns) return values;
  const size_t size = size_of(values.dtype), width = values.columns * size, new_width = columns * size;
  Data data(rows * new_width);
  for (int64_t row = 0; row < rows; ++row) {
    const size_t kept = row < values.rows ? width : 0;
    if (kept) data.put(row * new_width, values.data, row * width, kept);
    if (cause) data.taint(row * new_width + kept, new_width - kept, cause);
  }
  return {std::move(data), values.dtype, rows, columns};
}

Dense converted(Dense values, Dtype dtype) {
  if (dtype == values.dtype) return values;
  Conversion conversion{dtype, values.dtype};
  if (dtype == Dtype::hifloat8) conversion.mode = RoundMode::CAST_ROUND;
  conversion.saturate_floats = !(this_core().settings.control & kKeepInfinities);
  return {convert(values.data, conversion), dtype, values.rows, values.columns};
}

Dtype sum_type(Dtype dtype) { return is_integer(dtype) ? Dtype::int32 : Dtype::float32; }

Dense spread_rows(const Dense& bias, int64_t rows) {
  Dense spread{{}, bias.dtype, rows, bias.columns};
  for (int64_t row = 0; row < rows; ++row) spread.data.append(bias.data);
  return spread;
}

void add_product(const char* api, Dense& sums, const Dense& a, const Dense& b) {
  const auto is_fp8 = [](Dtype dtype) { return dtype == Dtype::float8_e4m3fn || dtype == Dtype::float8_e5m2; };
  const bool is_plain =
      a.dtype == b.dtype && (a.dtype == Dtype::int8 || a.dtype == Dtype::hifloat8 || is_arithmetic_float(a.dtype));
  if (!(is_plain || (is_fp8(a.dtype) && is_fp8(b.dtype))) || sums.dtype != sum_type(a.dtype))
    unsupported(text(api, " of ", name_of(a.dtype), " by ", name_of(b.dtype), " into ", name_of(sums.dtype)).c_str());
  const Data left = widened(a), right = widened(b);
  const auto multiply = [&](auto zero) {
    using T = decltype(zero);
    multiply_into(sums.data.as<T>(), left.as<T>(), right.as<T>(), sums.rows, sums.columns, a.columns);
  };
  is_integer(sums.dtype) ? multiply(int32_t{}) : multiply(float{});
  if (a.data.is_defined() && b.data.is_defined()) return;
  is_integer(sums.dtype) ? follow_undefined_integers(sums, a, b) : follow_undefined_floats(sums, a, b);
}

}  // namespace ttk::emulator
