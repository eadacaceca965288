// Vector calls that fold elements into fewer.
#include "arithmetic.h"
#include "lanes.h"
#include "shuffles.h"

namespace ttk::emulator {
namespace {

using AscendC::ReduceOrder;

// Elements, each with the index that the call would report for it.
struct Indexed {
  Data values;
  std::vector<uint32_t> indexes;
};

uint32_t index_of(const char* api, const Data& extreme, Dtype dtype, const Indexed& group) {
  const size_t size = size_of(dtype), count = group.indexes.size();
  const Data equal = compute(api, Op::Equal, dtype, {group.values, Data::repeat(extreme.bits(0, size), size, count)});
  const Data is_number = compute(api, Op::Equal, dtype, {group.values, group.values});
  size_t first = 0;
  while (first + 1 < count && !equal.bytes()[first] && is_number.bytes()[first]) ++first;
  return group.indexes[first];
}

Data result_of(const char* api, Op op, Dtype dtype, const Indexed& group, ReduceOrder order) {
  Data value = fold(api, op, dtype, group.values);
  if (order == ReduceOrder::ORDER_ONLY_VALUE) return value;
  Data index =
      Data::repeat(index_of(api, value, dtype, group), order == ReduceOrder::ORDER_ONLY_INDEX ? 4 : value.size(), 1);
  if (!value.is_defined()) index.taint(0, index.size(), value.cause());
  if (order == ReduceOrder::ORDER_INDEX_VALUE) index.append(value);
  if (order != ReduceOrder::ORDER_VALUE_INDEX) return index;
  value.append(index);
  return value;
}

// Splits a step's elements into groups of `width` lanes, by group number.
std::map<int64_t, Indexed> split(const Data& values, const Step& step, int64_t width, size_t size) {
  std::map<int64_t, Indexed> groups;
  size_t offset = 0;
  for (const Step::Lanes& run : step.runs) {
    for (int64_t lane = run.begin, stop; lane < run.end; offset += (stop - lane) * size, lane = stop) {
      stop = std::min(run.end, round_up(lane + 1, width));
      Indexed& group = groups[lane / width];
      group.values.append(values, offset, (stop - lane) * size);
      for (int64_t index = lane; index < stop; ++index) group.indexes.push_back(index);
    }
  }
  return groups;
}

// ReduceSum adds up each repeat of `lanes` elements as a tree. How it joins them depends on the SoC and the call.
Data sum_of_repeats(const char* api, Dtype dtype, const Data& values, size_t lanes, bool is_counted) {
  const size_t repeat_size = lanes * size_of(dtype);
  const auto repeat = [&](size_t offset) {
    return slice(values, offset, std::min(repeat_size, values.size() - offset));
  };
  const bool has_registers = this_run().soc.has_registers();
  const bool is_lane_by_lane = has_registers && is_counted && values.size() <= 4 * kRepeatSize;
  const bool is_in_turn = !has_registers && is_counted;
  Data sums = is_lane_by_lane ? repeat(0) : fold(api, Op::Add, dtype, repeat(0));
  for (size_t offset = repeat_size; offset < values.size(); offset += repeat_size) {
    Data next = is_lane_by_lane ? repeat(offset) : fold(api, Op::Add, dtype, repeat(offset));
    if (is_lane_by_lane || is_in_turn) {
      next.pad_to(sums.size());
      sums = compute(api, Op::Add, dtype, {sums, next});
    } else {
      sums.append(next);
    }
  }
  return fold(api, Op::Add, dtype, std::move(sums));
}

void reduce_all(const char* api, Op op, const Extent& extent, const Operand& target, const Operand& source,
                ReduceOrder order) {
  const VectorCall call(api, bits_of(source.dtype));
  Indexed all;
  int64_t lanes = 0;
  call.for_each_step(extent, call.is_contiguous(source), [&](const Step& step) {
    all.values.append(call.read(source, step));
    lanes = std::max(lanes, std::min(step.count(), call.lanes()));
    if (order == ReduceOrder::ORDER_ONLY_VALUE) return;
    for (const Step::Lanes& run : step.runs) {
      for (int64_t lane = run.begin; lane < run.end; ++lane) all.indexes.push_back(step.repeat * call.lanes() + lane);
    }
  });
  if (!all.values.size()) return;
  const bool is_counted = extent.form == Extent::kCount || settings().counter_mode;
  const Data result = op == Op::Add && order == ReduceOrder::ORDER_ONLY_VALUE
                          ? sum_of_repeats(api, source.dtype, all.values, lanes, is_counted)
                          : result_of(api, op, source.dtype, all, order);
  call.write(target, 0, result);
  if (op == Op::Add) this_core().last_sum = slice(result, 0, size_of(source.dtype));
}

}  // namespace

void reduce(const char* api, Op op, Group group, Extent extent, Operand target, Operand source, ReduceOrder order) {
  const int64_t size = size_of(source.dtype);
  require_arithmetic(api, source.dtype);
  check_alignment(api, source.tensor);
  check_alignment(api, target.tensor,
                  group == Group::kBlock  ? std::min(8 * size, kBlockSize)
                  : group == Group::kPair ? kBlockSize
                                          : size);
  if (group == Group::kAll) return reduce_all(api, op, extent, target, source, order);
  const VectorCall call(api, bits_of(source.dtype));
  const int64_t width = group == Group::kRepeat ? call.lanes() : group == Group::kBlock ? kBlockSize / size : 2;
  call.for_each_step(extent, false, [&](const Step& step) {
    const int64_t first_slot = step.repeat * target.repeat_stride * (call.lanes() / width);
    if (order == ReduceOrder::ORDER_ONLY_VALUE && step.count() == call.lanes())
      return call.write(target, first_slot, fold(api, op, source.dtype, call.read(source, step), call.lanes() / width));
    for (const auto& [number, members] : split(call.read(source, step), step, width, size)) {
      const Data result = result_of(api, op, source.dtype, members, order);
      store(call.access(), place_of(target.tensor, (first_slot + number) * result.size(), result.size()), result);
    }
  });
}

uint64_t last_sum() {
  const Data& sum = this_core().last_sum;
  if (!sum.is_defined()) doubt_scalar(sum.cause());
  return sum.bits(0, sum.size());
}

void reduce_matrix(const char* api, Op op, Operand target, Operand source, const uint32_t shape[2], int axis,
                   bool padded_rows) {
  check_alignment(api, target.tensor);
  check_alignment(api, source.tensor);
  const VectorCall call(api, bits_of(source.dtype));
  const int64_t size = size_of(source.dtype),
                pitch = padded_rows ? round_up(shape[1] * size, kBlockSize) / size : shape[1];
  std::vector<Data> rows;
  for (int64_t row = 0; row < shape[0] && shape[1]; ++row) rows.push_back(call.read(source, row * pitch, shape[1]));
  Data result;
  if (axis == 1) {
    for (Data& row : rows) result.append(fold(api, op, source.dtype, std::move(row)));
  } else if (!rows.empty()) {
    for (size_t gap = 1; gap < rows.size(); gap *= 2) {
      for (size_t i = 0; i + gap < rows.size(); i += 2 * gap)
        rows[i] = compute(api, op, source.dtype, {rows[i], rows[i + gap]});
    }
    result = std::move(rows[0]);
  }
  call.write(target, 0, result);
}

void accumulate(Operand target, Operand source, uint32_t rows, uint32_t columns, int axis) {
  check_alignment("CumSum", target.tensor);
  check_alignment("CumSum", source.tensor);
  const VectorCall call("CumSum", bits_of(source.dtype));
  const Data values = as_dtype(call.read(source, 0, int64_t{rows} * columns), Dtype::float32, source.dtype);
  const size_t size = sizeof(float);
  const size_t step = axis == 0 ? columns * size : size, line = axis == 0 ? values.size() : columns * size;
  Data sums, sum;
  for (size_t offset = 0; offset < values.size(); offset += step) {
    const Data next = slice(values, offset, step);
    sum = offset % line == 0 ? next : compute("CumSum", Op::Add, Dtype::float32, {sum, next});
    sums.append(sum);
  }
  call.write(target, 0, as_dtype(sums, target.dtype, Dtype::float32));
}

}  // namespace ttk::emulator
