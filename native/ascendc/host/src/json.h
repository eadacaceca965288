// Just enough JSON writing for ttk_describe. Containers take their items already written.
#pragma once

#include <cmath>
#include <cstdio>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace ttk::host::json {

inline std::string Write(const std::string& text) {
  std::string written = "\"";
  for (const unsigned char c : text) {
    char escape[8];
    std::snprintf(escape, sizeof escape, c < ' ' || c == '"' || c == '\\' ? "\\u%04x" : "%c", c);
    written += escape;
  }
  return written + '"';
}

template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
std::string Write(T number) {
  if constexpr (std::is_same_v<T, bool>) {
    return number ? "true" : "false";
  } else if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(number)) return "NaN";
    if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
    char digits[48];
    std::snprintf(digits, sizeof digits, "%.21Lg", static_cast<long double>(number));
    return digits;
  } else {
    return std::to_string(number);
  }
}

template <class Items, class WriteItem>
std::string Join(char open, const Items& items, WriteItem write, char close) {
  std::string written;
  for (const auto& item : items) written += (written.empty() ? "" : ",") + write(item);
  return open + written + close;
}

template <class Items, class WriteItem>
std::string Array(const Items& items, WriteItem write) {
  return Join('[', items, write, ']');
}

template <class T>
std::string Write(const std::vector<T>& items) {
  return Array(items, [](const T& item) { return Write(item); });
}

template <class Map, class WriteValue>
std::string Object(const Map& map, WriteValue write) {
  return Join('{', map, [&](const auto& entry) { return Write(entry.first) + ':' + write(entry.second); }, '}');
}

inline std::string Object(const std::vector<std::pair<std::string, std::string>>& members) {
  return Object(members, [](const std::string& written) { return written; });
}

}  // namespace ttk::host::json
