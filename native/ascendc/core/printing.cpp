// printf and DumpTensor. The text is kept per core.
#include "memory.h"
#include "numbers.h"

namespace ttk::emulator {
namespace {

constexpr size_t kMaxPrinted = 64 << 10;

bool is_full() {
  const auto found = this_run().printed.find(this_core().index);
  return found != this_run().printed.end() && found->second.size() >= kMaxPrinted;
}

void emit(const std::string& line) {
  std::string& printed = this_run().printed[this_core().index];
  printed += line;
  if (is_full()) printed = printed.substr(0, kMaxPrinted) + "\n(further output is dropped)\n";
}

template <typename T>
std::string formatted(const std::string& specification, T value) {
  char buffer[512];
  snprintf(buffer, sizeof buffer, specification.c_str(), value);
  return buffer;
}

// As on a device, the argument's own type decides its width, whatever the format says.
std::string format_one(const std::string& flags, char conversion, Printable argument) {
  const auto as = [&](Dtype dtype) { return cast_scalar(dtype, argument.dtype, argument.bits, RoundMode::CAST_TRUNC); };
  if (conversion == 's') return formatted(flags + 's', reinterpret_cast<const char*>(argument.bits));
  if (conversion == 'p') return formatted("0x%llx", static_cast<unsigned long long>(argument.bits));
  if (conversion == 'c') return formatted(flags + 'c', int(argument.bits));
  if (std::strchr("fFeEgG", conversion))
    return formatted(flags + conversion, *Data::repeat(as(Dtype::float64), 8, 1).as<double>());
  const bool is_signed = conversion == 'd' || conversion == 'i';
  if (is_signed && !is_unsigned(argument.dtype))
    return formatted(flags + "lld", static_cast<long long>(as(Dtype::int64)));
  return formatted(flags + "ll" + (is_signed ? 'u' : conversion), static_cast<unsigned long long>(argument.bits));
}

// Looking changes nothing, so it takes no part in the checks.
void dump(const Place& wanted, Dtype dtype, uint32_t label) {
  if (is_full()) return;
  const Region& region = *wanted.region;
  const int64_t size = size_of(dtype), end = wanted.begin < 0 ? wanted.begin : std::min(wanted.end, region.size);
  if (!is_convertible(dtype) || dtype == Dtype::int4) dtype = unsigned_like(dtype);
  std::string line = text("DumpTensor: desc=", label, ", ", name_of(dtype), " in ", name_of(region), ": [");
  for (int64_t at = wanted.begin; at + size <= end && line.size() < kMaxPrinted; at += size) {
    bool is_defined = true;
    region.memory->shadow.update(region.begin + at, region.begin + at + size, [&](const Cell& cell, size_t, size_t) {
      is_defined = is_defined && !cell.undefined && (cell.write || region.memory->defined);
    });
    uint64_t bits = 0;
    copy_element(&bits, region.address() + at, size);
    line += at == wanted.begin ? "" : ", ";
    line += is_defined ? format_one("%", is_integer(dtype) ? 'd' : 'g', {dtype, bits}) : "undefined";
  }
  emit(line + "]\n");
}

}  // namespace

void print(const char* format, std::initializer_list<Printable> arguments) {
  if (is_full()) return;
  std::string line;
  const Printable* argument = arguments.begin();
  while (*format) {
    if (*format != '%' || format[1] == '%') {
      line += *format;
      format += *format == '%' ? 2 : 1;
      continue;
    }
    const std::string flags(format, 1 + std::strspn(format + 1, "-+ #.0123456789"));
    const char* conversion = format + flags.size() + std::strspn(format + flags.size(), "hlzjt");
    if (*conversion && std::strchr("diuxXofFeEgGcsp", *conversion) && argument != arguments.end()) {
      line += format_one(flags, *conversion, *argument++);
      format = conversion + 1;
    } else {
      line += *format++;
    }
  }
  emit(line);
}

void dump(Local tensor, Dtype dtype, uint32_t label, uint32_t count) {
  dump(place_of(tensor, 0, count * size_of(dtype)), dtype, label);
}
void dump(Global tensor, Dtype dtype, uint32_t label, uint32_t count) {
  dump(place_of(tensor, 0, count * size_of(dtype)), dtype, label);
}

}  // namespace ttk::emulator
