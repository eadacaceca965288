// Register calls that work across lanes: reductions and rearrangements.
#include "registers.h"

namespace ttk::emulator {
namespace {

// What lanes that are off count as.
Data neutral(Op op, Dtype dtype, size_t lanes) {
  if (op == Op::Add) return Data(lanes * size_of(dtype));
  const uint32_t infinity = op == Op::Max ? 0xFF800000 : 0x7F800000;
  return Data::repeat(cast_scalar(dtype, Dtype::float32, infinity, RoundMode::CAST_RINT), size_of(dtype), lanes);
}

// Of the first lane that holds the extreme, or a NaN.
Data index_of(const Data& extreme, const Data& values, const Data& active, Dtype dtype) {
  const size_t size = size_of(dtype);
  const Data is_nan = compute("Reg::Reduce", Op::NotEqual, dtype, {values, values});
  const auto is_found = [&](size_t lane) {
    return active.bytes()[lane] && (is_nan.bytes()[lane] || values.bits(lane * size, size) == extreme.bits(0, size));
  };
  size_t lane = 0;
  while (lane < active.size() && !is_found(lane)) ++lane;
  Data index = Data::repeat(lane % active.size(), size, 1);
  index.inherit(extreme, size * 8, size * 8);
  return index;
}

size_t first_undefined(const Data& data) {
  size_t offset = 0;
  while (offset < data.size() && !data.undefined(offset)) ++offset;
  return offset;
}

}  // namespace

void reduce_lanes(Op op, Group group, Vector target, Vector source, const Predicate& mask) {
  ++this_run().counts.vector_calls;
  const size_t lanes = lanes_of(source);
  const size_t results = group == Group::kAll ? 1 : group == Group::kPair ? lanes / 2 : size_of(source) / kBlockSize;
  const Data active = active_lanes(mask, lanes), filler = neutral(op, source.dtype, lanes);
  const Data values = choose(active, read(source), &filler);
  Data level = fold("Reg::Reduce", op, target.dtype,
                    source.dtype == target.dtype ? values : convert(values, {target.dtype, source.dtype}), results);
  if (group == Group::kAll && op != Op::Add) level.append(index_of(level, values, active, source.dtype));
  write(target, level);
}

void add_histogram(Vector target, Vector source, uint32_t half, bool cumulative, const Predicate& mask) {
  const Data active = active_lanes(mask, kRegisterSize), values = choose(active, read(source));
  Data bins(2 * kRegisterSize);
  uint16_t* const counts = bins.as<uint16_t>();
  for (size_t lane = 0; lane < kRegisterSize; ++lane) counts[values.bytes()[lane]] += active.bytes()[lane] != 0;
  for (size_t bin = 1; cumulative && bin < kRegisterSize; ++bin) counts[bin] += counts[bin - 1];
  if (!values.is_defined()) bins.taint(0, bins.size(), values.cause());
  write(target, compute("Reg::Histograms", Op::Add, Dtype::uint16,
                        {read(target), slice(bins, half * kRegisterSize, kRegisterSize)}));
}

void interleave_lanes(Vector low, Vector high, Vector even, Vector odd) {
  const Data woven = interleave(read(even), read(odd), size_of(even.dtype));
  write(low, slice(woven, 0, size_of(low)));
  write(high, slice(woven, size_of(low), size_of(high)));
}

void deinterleave_lanes(Vector even, Vector odd, Vector low, Vector high) {
  Data woven = read(low);
  woven.append(read(high));
  write(even, thin_out(woven, size_of(low.dtype), 2, 0));
  write(odd, thin_out(woven, size_of(low.dtype), 2, 1));
}

void pack_lanes(Vector target, Vector source, uint32_t half) {
  Data packed(half * size_of(source) / 2);
  packed.append(thin_out(read(source), size_of(target.dtype), 2));
  write(target, packed);
}

void unpack_lanes(Vector target, Vector source, uint32_t half) {
  const size_t bytes = size_of(target) / 2, size = size_of(source.dtype);
  const Data low = slice(read(source), target.is_pair ? 0 : half * bytes, bytes);
  const Data signs = is_unsigned(source.dtype) ? Data(bytes)
                                               : compute("Reg::UnPack", Op::ShiftRight, source.dtype,
                                                         {low, Data::repeat(63, size, bytes / size)});
  write(target, interleave(low, signs, size));
}

void permute_lanes(Vector target, Vector source, Vector indexes) {
  const size_t lanes = lanes_of(source), size = size_of(source.dtype);
  const Data places = read(indexes);
  Data result = pick(read(source), size, lanes, [&](size_t lane) { return places.bits(lane * size, size) % lanes; });
  result.inherit(places, size * 8, size * 8);
  write(target, result);
}

void repeat_lane(Vector target, Vector source, bool last) {
  const size_t lanes = lanes_of(source), size = size_of(source.dtype);
  write(target, repeated(slice(read(source), last ? (lanes - 1) * size : 0, size), lanes));
}

void squeeze_lanes(Vector target, Vector source, const Predicate& mask, bool remember) {
  const size_t lanes = lanes_of(source), size = size_of(source.dtype);
  const Data active = active_lanes(mask, lanes);
  std::vector<size_t> kept;
  for (size_t lane = 0; lane < lanes; ++lane) {
    if (active.bytes()[lane]) kept.push_back(lane);
  }
  Data result = pick(read(source), size, lanes, [&](size_t i) { return i < kept.size() ? kept[i] : kZeros; });
  if (!active.is_defined()) {
    const size_t certain = std::lower_bound(kept.begin(), kept.end(), first_undefined(active)) - kept.begin();
    result.taint(certain * size, (lanes - certain) * size, active.cause());
    if (remember) doubt_scalar(active.cause());
  }
  if (remember) settings().squeezed_size = kept.size() * size;
  write(target, result);
}

void count_active_lanes(Vector target, const Predicate& mask) {
  const size_t lanes = lanes_of(target), size = size_of(target.dtype);
  const Data active = active_lanes(mask, lanes);
  Data counts(size_of(target));
  for (uint64_t lane = 0, count = 0; lane < lanes; count += active.bytes()[lane++] != 0)
    copy_element(counts.bytes() + lane * size, &count, size);
  const size_t certain = std::min(first_undefined(active) + 1, lanes);
  counts.taint(certain * size, (lanes - certain) * size, active.cause());
  write(target, counts);
}

}  // namespace ttk::emulator
