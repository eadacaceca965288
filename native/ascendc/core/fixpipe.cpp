// Fixpipe, which takes the sums out of L0C, and rectifies, scales and converts them on the way.
#include <cmath>

#include "arithmetic.h"
#include "cube.h"

namespace ttk::emulator {
namespace {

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
  if (drain.scaling == Drain::kByOneScale) return Data::repeat(drain.scale, sizeof drain.scale, columns);
  const Matrix scales = nd_matrix(drain.scales, Dtype::uint64, 1, columns, 0);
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

Dense drained(const char* api, AccessId access, Dense sums, const Drain& drain, Dtype dtype) {
  check_conversion(api, dtype, sums.dtype, drain.scaling);
  if (drain.relu) rectify(sums);
  if (drain.scaling == Drain::kUnscaled) return converted(std::move(sums), dtype);
  const Data scales = read_scales(api, access, drain, sums.columns);
  rescale(api, sums, scales);
  return is_integer(dtype) ? quantised(std::move(sums), scales, dtype) : converted(std::move(sums), dtype);
}

void check_channel_split(const Matrix& target, bool splits_channels, uint8_t unit_flag) {
  const bool is_in_strips = target.across.tile > 1 && target.across.inner == 1;
  if (target.dtype != Dtype::float32 || !is_in_strips) return;
  const int64_t width = splits_channels ? kFractalRows / 2 : kFractalRows;
  if (target.across.tile != width) {
    fail({"misaligned",
          text("Copy ", splits_channels ? "with" : "without", " enableChannelSplit writes strips of ", width,
               " columns, and its target's layout has strips of ", target.across.tile),
          "Set enableChannelSplit in the Copy's trait for an NZ layout with a C0 of 8, and clear it for one of 16."});
  }
  if (splits_channels && unit_flag)
    fail({"crash", "Copy has both enableChannelSplit and a unitFlag", "Order it after the Mmad with a flag instead."});
}

void fixpipe(const char* api, const Matrix& target, const Matrix& source, const Drain& drain) {
  require_cube_core(api);
  if (source.rows <= 0 || source.columns <= 0) return;
  expect_in(api, source.start, Hardware::L0C);
  const Hardware to = hardware_of(target.start);
  if (to > Hardware::L1) expect_in(api, target.start, Hardware::GM);
  if (drain.scaling == Drain::kByColumn) expect_in(api, drain.scales, Hardware::L1);
  if (drain.scaling && drain.split) unsupported("Fixpipe that both scales and splits");
  check_matrix(api, target);
  check_matrix(api, source);
  take_units(api, PIPE_FIX, source, drain.unit_flag);
  const Op atomic = to == Hardware::GM ? this_core().settings.atomic_op : Op::Copy;
  const AccessId read = begin_access(api, PIPE_FIX),
                 write = atomic == Op::Copy ? read : begin_access(api, PIPE_FIX, true);
  const auto send = [&](const std::optional<Matrix>& destination, const Matrix& part) {
    const Dense results = drained(api, read, read_matrix(read, part), drain, target.dtype);
    if (destination) write_matrix(write, *destination, results, atomic);
  };
  if (to != Hardware::UB) {
    send(target, source);
  } else if (drain.split == Drain::kWhole) {
    send(in_vector_core(target, drain.sub_block), source);
  } else {
    for (const uint32_t half : {0, 1}) send(in_vector_core(target, half), half_of(source, drain.split, half));
  }
  release_units(PIPE_FIX, drain.unit_flag);
}

}  // namespace ttk::emulator
