// How a call takes the config among its template arguments.
#pragma once

#include <cstdint>

namespace ttk::emulator {

// What a config converts to, so that a call takes it by value: g++ 12 crashes on a reference to a constant that belongs
// to a template.
enum class Options : uint32_t {};

template <typename... Flags>
constexpr Options options_of(Flags... flags) {
  uint32_t bits = 0, bit = 0;
  ((bits |= uint32_t(bool(flags)) << bit++), ...);
  return Options(bits);
}

constexpr bool has(Options options, int bit) { return uint32_t(options) >> bit & 1; }

// What a config converts to that only chooses among algorithms, all of which give the same value here.
enum class Algorithm {};
inline constexpr Algorithm kAnyAlgorithm{};

}  // namespace ttk::emulator
