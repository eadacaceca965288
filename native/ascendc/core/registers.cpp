#include "registers.h"

namespace ttk::emulator {
namespace {

// Elements whose neighbours are dropped or zero are narrower or wider integers, which the compiler converts in bulk.
template <typename Narrow, typename Wide>
Data resize_as(const Data& source, size_t place, bool widens) {
  const size_t count = source.size() / (widens ? sizeof(Narrow) : sizeof(Wide)), shift = place * sizeof(Narrow) * 8;
  Data result(count * (widens ? sizeof(Wide) : sizeof(Narrow)));
  if (widens) {
    std::transform(source.as<Narrow>(), source.as<Narrow>() + count, result.as<Wide>(),
                   [=](Wide one) { return one << shift; });
  } else {
    std::transform(source.as<Wide>(), source.as<Wide>() + count, result.as<Narrow>(),
                   [=](Wide all) { return all >> shift; });
  }
  return result;
}

// A quicker way to thin out or space out, for the common cases.
std::optional<Data> resize(const Data& source, size_t size, size_t step, size_t place, bool widens) {
  if (!source.is_defined()) return std::nullopt;
  if (size == 1 && step == 2) return resize_as<uint8_t, uint16_t>(source, place, widens);
  if (size == 1 && step == 4) return resize_as<uint8_t, uint32_t>(source, place, widens);
  if (size == 2 && step == 2) return resize_as<uint16_t, uint32_t>(source, place, widens);
  if (size == 4 && step == 2) return resize_as<uint32_t, uint64_t>(source, place, widens);
  return std::nullopt;
}

}  // namespace

Data unwritten(const char* api, size_t size) {
  Data data = Data::repeat(this_run().chance.garbage, 1, size);
  data.taint(0, size, note({Cause::kUnwrittenRegister, {}, begin_access(api, PIPE_V)}));
  return data;
}

Data read(const Register& source) {
  if (source.cause == Register::kUnwritten) return unwritten("a Reg call", kRegisterSize);
  return Data(source.bytes, source.undefined, kRegisterSize, source.cause);
}

Data read(Vector source) {
  if (!source.is_pair) return read(source.registers[0]);
  return interleave(read(source.registers[0]), read(source.registers[1]), size_of(source.dtype) / 2);
}

void write(Register& target, const Data& data) {
  const size_t size = std::min<size_t>(data.size(), kRegisterSize);
  std::fill(std::copy_n(data.bytes(), size, target.bytes), std::end(target.bytes), 0);
  target.cause = data.cause();
  if (target.cause) data.copy_undefined(target.undefined, kRegisterSize);
}

void write(Vector target, const Data& data) {
  if (!target.is_pair) return write(target.registers[0], data);
  for (const size_t half : {0, 1}) write(target.registers[half], thin_out(data, size_of(target.dtype) / 2, 2, half));
}

Data active_lanes(const Predicate& mask, size_t lanes) { return thin_out(read(mask), 1, kRegisterSize / lanes); }

void write_lanes(Predicate& target, Data active) {
  for (size_t lane = 0; lane < active.size(); ++lane) active.bytes()[lane] = active.bytes()[lane] ? 0xFF : 0;
  write(target, space_out(active, 1, kRegisterSize / active.size()));
}

bool is_all_active(const Data& active) { return active.is_defined() && !std::memchr(active.bytes(), 0, active.size()); }

Data masked(Data data, const Data& active, const Data* otherwise) {
  if (is_all_active(active)) return data;
  const size_t lanes = active.size(), size = data.size() / lanes;
  if (otherwise) data.append(*otherwise);
  Data result = pick(data, size, lanes, [&](size_t i) {
    return active.bytes()[i] ? i : otherwise ? lanes + i : kZeros;
  });
  result.inherit(active, 8, size * 8);
  return result;
}

Data bits_to_bytes(const Data& bits) {
  Data bytes(bits.size() * 8);
  for (size_t i = 0; i < bytes.size(); ++i) {
    bytes.bytes()[i] = bits.bytes()[i / 8] >> i % 8 & 1 ? 0xFF : 0;
    if (bits.undefined(i / 8) >> i % 8 & 1) bytes.taint(i, 1, bits.cause());
  }
  return bytes;
}

Data bytes_to_bits(const Data& bytes) {
  Data bits(bytes.size() / 8);
  for (size_t i = 0; i < bytes.size(); ++i) {
    bits.bytes()[i / 8] |= (bytes.bytes()[i] & 1) << i % 8;
    if (bytes.undefined(i)) bits.taint(i / 8, 1, bytes.cause(), 1 << i % 8);
  }
  return bits;
}

Data thin_out(Data source, size_t size, size_t step, size_t place) {
  if (step == 1) return source;
  if (auto quick = resize(source, size, step, place, false)) return std::move(*quick);
  return pick(source, size, source.size() / size / step, [=](size_t i) { return i * step + place; });
}

Data space_out(Data source, size_t size, size_t step, size_t place) {
  if (step == 1) return source;
  if (auto quick = resize(source, size, step, place, true)) return std::move(*quick);
  const int shift = __builtin_ctz(step);
  return pick(source, size, source.size() / size * step,
              [=](size_t i) { return (i & (step - 1)) == place ? i >> shift : kZeros; });
}

Data interleave(Data even, const Data& odd, size_t size) {
  const size_t count = even.size() / size;
  even.append(odd);
  return pick(even, size, 2 * count, [=](size_t i) { return i / 2 + i % 2 * count; });
}

Data slice(const Data& source, size_t offset, size_t size) {
  Data part;
  part.append(source, offset, size);
  return part;
}

VectorScope::VectorScope() {
  Scope& scope = this_core().scope;
  if (scope.depth++ == 0) scope.stack = __builtin_dwarf_cfa();
}

VectorScope::~VectorScope() {
  Scope& scope = this_core().scope;
  if (--scope.depth) return;
  for (const Scope::Saved& saved : scope.saved) std::memcpy(saved.variable, &saved.bits, saved.size);
  scope.saved.clear();
}

void restore_after_scope(void* variable, uint32_t size) {
  Scope& scope = this_core().scope;
  const auto is_same = [&](const Scope::Saved& saved) { return saved.variable == variable; };
  if (!scope.depth || variable < scope.stack || std::any_of(scope.saved.begin(), scope.saved.end(), is_same)) return;
  Scope::Saved& saved = scope.saved.emplace_back(Scope::Saved{variable, size, 0});
  std::memcpy(&saved.bits, variable, size);
}

void enable_lanes(Predicate& target, uint32_t lane_size, uint32_t count, uint32_t every) {
  target.cause = 0;
  std::memset(target.bytes, 0, kRegisterSize);
  const size_t end = std::min(count * lane_size, kRegisterSize);
  for (size_t bit = 0; bit < end; bit += every * lane_size) target.bytes[bit] = 0xFF;
}

void expand_bits(Predicate& target, uint32_t lane_size, const Register& source, uint32_t part) {
  const size_t size = kRegisterSize / lane_size / 8;
  const Data bits = bits_to_bytes(slice(read(source), part * size, size));
  write(target, pick(bits, 1, kRegisterSize, [=](size_t i) { return i / lane_size; }));
}

void expand_bits(Predicate& target, uint32_t lane_size, Mask source) {
  Register bits{0, {}, {}};
  std::memcpy(bits.bytes, &source, sizeof source);
  expand_bits(target, lane_size, bits, 0);
}

}  // namespace ttk::emulator
