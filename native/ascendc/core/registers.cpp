#include "registers.h"

namespace ttk::emulator {

Data unwritten(const char* api, size_t size) {
  Data data = Data::repeat(this_run().chance.garbage, 1, size);
  data.taint(0, size, note({Cause::kUnwrittenRegister, {}, begin_access(api, PIPE_V)}));
  return data;
}

Data read(const Register& source, size_t size) {
  if (source.cause == Register::kUnwritten) return unwritten("a Reg call", size);
  return Data(source.bytes, source.undefined, size, source.cause);
}

Data read(Vector source, size_t size) {
  if (!source.is_pair) return read(source.registers[0], size);
  return interleave(read(source.registers[0], size / 2), read(source.registers[1], size / 2),
                    size_of(source.dtype) / 2);
}

void write(Register& target, const Data& data) {
  const size_t size = std::min<size_t>(data.size(), kRegisterSize);
  std::memcpy(target.bytes, data.bytes(), size);
  if (size < kRegisterSize) std::memset(target.bytes + size, 0, kRegisterSize - size);
  target.leading_lane_size = 0;
  target.cause = data.cause();
  if (target.cause) data.copy_undefined(target.undefined, kRegisterSize);
}

void write(Vector target, const Data& data) {
  if (!target.is_pair) return write(target.registers[0], data);
  for (const size_t half : {0, 1}) write(target.registers[half], thin_out(data, size_of(target.dtype) / 2, 2, half));
}

Data active_lanes(const Predicate& mask, size_t lanes) { return thin_out(read(mask), 1, kRegisterSize / lanes); }

void write_lanes(Predicate& target, Data active) {
  uint8_t* const lanes = active.bytes();
  std::transform(lanes, lanes + active.size(), lanes, [](uint8_t lane) { return lane ? 0xFF : 0; });
  write(target, space_out(active, 1, kRegisterSize / active.size()));
}

std::optional<size_t> leading_lanes(const Predicate& mask, size_t lanes) {
  const size_t lane_size = kRegisterSize >> __builtin_ctz(lanes);
  if (mask.leading_lane_size && mask.leading_lane_size <= lane_size)
    return (mask.leading_bytes + lane_size - 1) >> __builtin_ctz(lane_size);
  if (mask.cause || !is_word_size(lane_size)) return std::nullopt;
  return with_word(lane_size, [&](auto word) -> std::optional<size_t> {
    const auto* bits = reinterpret_cast<const decltype(word)*>(mask.bytes);
    constexpr size_t kLanes = kRegisterSize / sizeof word;
    // Without branches, so that it vectorises.
    std::common_type_t<decltype(word), uint16_t> count = bits[0] & 1, gaps = 0;
    for (size_t lane = 1; lane < kLanes; ++lane) count += bits[lane] & 1, gaps |= bits[lane] & ~bits[lane - 1];
    if (gaps & 1) return std::nullopt;
    return count;
  });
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
  const size_t step = every * lane_size, end = std::min(count * lane_size, kRegisterSize);
  if (every == 1) {
    write(target, Data::repeat(0xFF, lane_size, end / lane_size));
    target.leading_bytes = end, target.leading_lane_size = lane_size;
  } else {
    write(target, Data());
    for (size_t bit = 0; bit < end; bit += step) target.bytes[bit] = 0xFF;
  }
}

void expand_bits(Predicate& target, uint32_t lane_size, const Register& source, uint32_t part) {
  const size_t size = kRegisterSize / lane_size / 8;
  const Data bits = bits_to_bytes(slice(read(source), part * size, size));
  write(target, pick(bits, 1, kRegisterSize, [=](size_t i) { return i / lane_size; }));
}

void expand_bits(Predicate& target, uint32_t lane_size, Mask source) {
  Register bits{0, 0, 0, {}, {}};
  std::memcpy(bits.bytes, &source, sizeof source);
  expand_bits(target, lane_size, bits, 0);
}

}  // namespace ttk::emulator
