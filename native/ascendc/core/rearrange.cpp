// Vector calls that move elements without changing them.
#include "lanes.h"

namespace ttk::emulator {
namespace {

// The place of the element that the `index`th of these byte offsets points at.
Place addressed(const char* api, const Operand& table, const Data& offsets, size_t index) {
  if (!offsets.is_defined(index * 4, 4))
    fail(explain_use(this_run().causes[offsets.cause()], text(api, " uses the result as an address")));
  const uint32_t offset = offsets.as<uint32_t>()[index];
  const size_t size = size_of(table.dtype);
  check_alignment(api, {table.tensor.address + offset, table.tensor.region}, size);
  return place_of(table.tensor, offset, size);
}

bool is_in_pattern(uint64_t pattern, int64_t lane) {
  if (pattern <= 2) return uint64_t(lane % 2) == pattern - 1;
  return pattern == 7 || uint64_t(lane % 4) == pattern - 3;
}

struct Rearrangement {
  const VectorCall& call;
  const Operand& target;
  const Data& source;
  const Axis* axes;

  void move(int level, int64_t to, int64_t from) const {
    const Axis& axis = axes[level];
    const size_t size = size_of(target.dtype);
    const uint64_t stretch = level == 0 && axis.target_step == 1 ? call.lanes() : 1;
    for (uint64_t first = 0; first < axis.size; first += stretch) {
      if (level > 0) {
        move(level - 1, to + first * axis.target_step, from + first * axis.source_step);
        continue;
      }
      Data elements;
      for (uint64_t i = first; i < std::min(first + stretch, axis.size); ++i) {
        elements.append(source, (from + i * axis.source_step) * size, size);
      }
      call.write(target, to + first * axis.target_step, elements);
    }
  }
};

}  // namespace

void gather(Extent extent, Operand target, Operand source, Operand offsets) {
  check_alignment("Gather", target.tensor);
  check_alignment("Gather", offsets.tensor);
  const VectorCall call("Gather", bits_of(target.dtype));
  call.for_each_step(extent, call.is_contiguous(target), [&](const Step& step) {
    const Data where = call.read(offsets, step);
    Data values;
    for (size_t i = 0; i < where.size() / 4; ++i) load(call.access(), addressed("Gather", source, where, i), values);
    call.write(target, step, values);
  });
}

void scatter(Extent extent, Operand target, Operand source, Operand offsets) {
  check_alignment("Scatter", source.tensor);
  check_alignment("Scatter", offsets.tensor);
  const VectorCall call("Scatter", bits_of(source.dtype));
  call.for_each_step(extent, call.is_contiguous(source), [&](const Step& step) {
    const Data where = call.read(offsets, step), values = call.read(source, step);
    for (size_t i = 0; i < where.size() / 4; ++i)
      store(call.access(), addressed("Scatter", target, where, i), values, i * size_of(source.dtype));
  });
}

uint64_t compress(Operand target, Operand source, Operand pattern, uint32_t lanes, uint32_t repeats) {
  check_alignment("GatherMask", target.tensor);
  check_alignment("GatherMask", source.tensor);
  const VectorCall call("GatherMask", bits_of(source.dtype));
  const size_t size = size_of(source.dtype);
  const bool is_fixed = pattern.form == Operand::kScalar;
  Data kept;
  for (Step step{0, {{0, lanes}}}; lanes && step.repeat < repeats; ++step.repeat) {
    const Data values = call.read(source, step), choices = is_fixed ? Data() : call.read(pattern, step);
    if (!choices.is_defined())
      fail(explain_use(this_run().causes[choices.cause()], "GatherMask uses the result to choose elements"));
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      if (is_fixed ? is_in_pattern(pattern.scalar, lane) : choices.bytes()[lane])
        kept.append(values, lane * size, size);
    }
  }
  call.write(target, 0, kept);
  return kept.size() / size;
}

void interleave(const char* api, std::initializer_list<Operand> sources, uint32_t count, Operand first, Operand second,
                bool undo) {
  const VectorCall call(api, bits_of(first.dtype));
  Data all;
  for (const Operand& source : sources) {
    check_alignment(api, source.tensor);
    all.append(call.read(source, 0, count));
  }
  const size_t size = size_of(first.dtype), half = all.size() / size / 2;
  Data parts[2];
  for (size_t i = 0; i < 2 * half; ++i)
    parts[i / half].append(all, (undo ? i % half * 2 + i / half : i % 2 * half + i / 2) * size, size);
  check_alignment(api, first.tensor);
  check_alignment(api, second.tensor);
  call.write(first, 0, parts[0]);
  call.write(second, 0, parts[1]);
}

void broadcast_blocks(Operand target, Operand source, uint32_t repeats) {
  constexpr int64_t kBlocks = kRepeatSize / kBlockSize;
  check_alignment("Brcb", target.tensor);
  check_alignment("Brcb", source.tensor);
  const VectorCall call("Brcb", bits_of(source.dtype));
  const size_t size = size_of(source.dtype);
  for (Step step{0, {{0, call.lanes()}}}; step.repeat < repeats; ++step.repeat) {
    const Data values = call.read(source, step.repeat * kBlocks, kBlocks);
    Data blocks;
    while (blocks.size() < kRepeatSize) blocks.append(values, blocks.size() / kBlockSize * size, size);
    call.write(target, step, blocks);
  }
}

void rearrange(const char* api, Operand target, Operand source, const Axis* axes, int rank) {
  int64_t last = 0;
  for (int level = 0; level < rank; ++level) {
    if (axes[level].size == 0) return;
    last += (axes[level].size - 1) * axes[level].source_step;
  }
  const VectorCall call(api, bits_of(source.dtype));
  Rearrangement{call, target, call.read(source, 0, last + 1), axes}.move(rank - 1, 0, 0);
}

// Sixteen source blocks are the rows of a matrix. Its columns, 16 elements each, fill the target blocks in turn.
void transpose_blocks(Dtype dtype, const uint64_t targets[16], const uint64_t sources[16], bool target_high,
                      bool source_high) {
  constexpr const char* kApi = "TransDataTo5HD";
  const VectorCall call(kApi, bits_of(dtype));
  const int64_t size = size_of(dtype), used = size == 1 ? kBlockSize / 2 : kBlockSize;
  const auto place = [&](uint64_t address, bool high) {
    const Local block = local_at(reinterpret_cast<const void*>(address));
    check_alignment(kApi, block);
    return place_of(block, high ? kBlockSize - used : 0, used);
  };
  Data rows, columns;
  for (int row = 0; row < 16; ++row) load(call.access(), place(sources[row], source_high), rows);
  for (int64_t i = 0; i < 16 * used / size; ++i) columns.append(rows, i % 16 * used + i / 16 * size, size);
  for (int block = 0; block < 16; ++block)
    store(call.access(), place(targets[block], target_high), columns, block * used);
}

}  // namespace ttk::emulator
