// Stable sorts and merges.
#include <numeric>

#include "arithmetic.h"
#include "lanes.h"
#include "shuffles.h"
#include "ttk/row_services.h"

namespace ttk::emulator {
namespace {

constexpr int64_t kIndexSize = kRecordSize / 2;

// An unsigned number that orders as the element does, with NaN above everything.
uint64_t rank_of(uint64_t bits, Dtype dtype) {
  const uint64_t sign = uint64_t{1} << (bits_of(dtype) - 1);
  if (is_integer(dtype)) return is_unsigned(dtype) ? bits : bits ^ sign;
  const Data wide = widen(Data::repeat(bits, size_of(dtype), 1), dtype);
  if (*wide.as<float>() != *wide.as<float>()) return sign * 2;
  return bits & sign ? sign - (bits ^ sign) : sign + bits;
}

// The order of keys that lie `pitch` bytes apart, sorted in runs.
std::vector<uint32_t> order_of(const Data& keys, size_t pitch, Dtype dtype, bool descending, size_t run) {
  const size_t count = keys.size() / pitch;
  std::vector<uint64_t> ranks(count);
  for (size_t i = 0; i < count; ++i)
    ranks[i] = rank_of(keys.bits(i * pitch, size_of(dtype)), dtype) ^ -uint64_t(descending);
  std::vector<uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (size_t begin = 0; begin < count; begin += run) {
    std::stable_sort(order.begin() + begin, order.begin() + std::min(begin + run, count),
                     [&](uint32_t a, uint32_t b) { return ranks[a] < ranks[b]; });
  }
  return order;
}

void require_scores(const char* api, Dtype dtype) {
  require_arithmetic(api, dtype);
  if (size_of(dtype) > kIndexSize) unsupported(text(api, " on ", name_of(dtype)).c_str());
}

Data counting(size_t count) {
  Data numbers(count * sizeof(uint32_t));
  std::iota(numbers.as<uint32_t>(), numbers.as<uint32_t>() + count, 0);
  return numbers;
}

// One undefined key could land anywhere in its run.
Data permute(const Data& items, size_t size, const std::vector<uint32_t>& order, const Data& keys, size_t pitch,
             size_t key_size, size_t run) {
  Data permuted;
  for (const uint32_t index : order) permuted.append(items, index * size, size);
  for (size_t i = 0; !keys.is_defined() && i < order.size(); ++i) {
    if (keys.is_defined(i * pitch, key_size)) continue;
    const size_t begin = i / run * run, end = std::min(begin + run, order.size());
    permuted.taint(begin * size, (end - begin) * size, keys.cause());
    i = end - 1;
  }
  return permuted;
}

}  // namespace

void sort(Operand values, Operand indices, Operand source, Operand source_indices, uint32_t count, bool descending) {
  require_arithmetic("Sort", source.dtype);
  check_alignment("Sort", values.tensor);
  check_alignment("Sort", source.tensor);
  const VectorCall call("Sort", bits_of(source.dtype));
  const size_t size = size_of(source.dtype);
  const Data keys = call.read(source, 0, count);
  const auto order = order_of(keys, size, source.dtype, descending, count);
  if (indices.tensor.address) {
    const Data labels = source_indices.tensor.address ? call.read(source_indices, 0, count) : counting(count);
    call.write(indices, 0, permute(labels, size_of(indices.dtype), order, keys, size, size, count));
  }
  call.write(values, 0, permute(keys, size, order, keys, size, size, count));
}

void top_k(RowShape shape, Ranking ranking, Operand values, Operand indexes, Operand source, Operand labels,
           Operand finished) {
  const Dtype dtype = source.dtype;
  require_arithmetic("TopK", dtype);
  for (const Operand& operand : {values, indexes, source}) check_alignment("TopK", operand.tensor);
  if (ranking.count > shape.width) {
    reject_arguments(text("TopK is asked for ", ranking.count, " of ", shape.width, " elements"),
                     "Keep k within the length of a row.");
  }
  const VectorCall call("TopK", bits_of(dtype));
  const size_t size = size_of(dtype), width = shape.width;
  for (int64_t row = 0; row < shape.rows; ++row) {
    const Data keys = call.read(source, row * shape.pitch, width);
    std::vector<uint32_t> order = order_of(keys, size, dtype, ranking.largest, width);
    // NaN comes first, whichever way the numbers run.
    const Data is_nan = compute("TopK", Op::NotEqual, dtype, {keys, keys});
    std::stable_partition(order.begin(), order.end(), [&](uint32_t i) { return is_nan.bytes()[i]; });
    const auto best = [&](const Data& items, size_t item_size) {
      return slice(permute(items, item_size, order, keys, size, size, width), 0, ranking.count * item_size);
    };
    Data names = labels.tensor.address ? call.read(labels, row * ranking.label_pitch, width) : counting(width);
    if (finished.tensor.address) {
      const Data unfinished = compute("TopK", Op::IsZero, Dtype::uint8, call.read(finished, row, 1));
      const Data invalid = Data::repeat(width, sizeof(uint32_t), width);
      names = choose(repeated(unfinished, width), names, &invalid);
    }
    call.write(values, row * ranking.value_pitch, best(keys, size));
    call.write(indexes, row * ranking.index_pitch, best(names, sizeof(uint32_t)));
  }
}

void sort_records(const char* api, Local target, Operand scores, Local indices, uint32_t count, uint32_t run) {
  require_scores(api, scores.dtype);
  for (const Local tensor : {target, scores.tensor, indices}) check_alignment(api, tensor);
  const VectorCall call(api, bits_of(scores.dtype));
  const size_t size = size_of(scores.dtype);
  const Data keys = call.read(scores, 0, count), labels = load(call.access(), place_of(indices, 0, count * kIndexSize));
  const Data records = interleave(space_out(keys, size, kIndexSize / size), labels, kIndexSize);
  const auto order = order_of(keys, size, scores.dtype, true, run);
  store(call.access(), place_of(target, 0, records.size()),
        permute(records, kRecordSize, order, keys, size, size, run));
}

void split_records(Operand scores, Operand indices, Local records, uint32_t count) {
  require_scores("Extract", scores.dtype);
  for (const Local tensor : {scores.tensor, indices.tensor, records}) check_alignment("Extract", tensor);
  const VectorCall call("Extract", bits_of(scores.dtype));
  const size_t size = size_of(scores.dtype);
  const Data all = load(call.access(), place_of(records, 0, int64_t{count} * kRecordSize));
  call.write(indices, 0, thin_out(all, kIndexSize, 2, 1));
  call.write(scores, 0, thin_out(all, size, kRecordSize / size));
}

void merge_records(Operand target, const Local lists[4], uint32_t lengths[4], bool stop_when_exhausted) {
  require_scores("MrgSort", target.dtype);
  check_alignment("MrgSort", target.tensor);
  const VectorCall call("MrgSort", bits_of(target.dtype));
  const size_t size = size_of(target.dtype);
  Data records;
  std::vector<uint32_t> order;
  uint32_t next[4], ends[4];
  for (int list = 0; list < 4; ++list) {
    next[list] = records.size() / kRecordSize;
    if (lengths[list]) {
      check_alignment("MrgSort", lists[list], kRecordSize);
      load(call.access(), place_of(lists[list], 0, lengths[list] * kRecordSize), records);
    }
    ends[list] = records.size() / kRecordSize;
    lengths[list] = 0;
  }
  const auto head = [&](int list) { return rank_of(records.bits(next[list] * kRecordSize, size), target.dtype); };
  for (bool exhausted = false; order.size() < ends[3] && !(exhausted && stop_when_exhausted);) {
    int best = -1;
    for (int list = 0; list < 4; ++list) {
      if (next[list] < ends[list] && (best < 0 || head(list) > head(best))) best = list;
    }
    order.push_back(next[best]++);
    ++lengths[best];
    exhausted = next[best] == ends[best];
  }
  call.write(target, 0, permute(records, kRecordSize, order, records, kRecordSize, size, order.size()));
}

}  // namespace ttk::emulator
