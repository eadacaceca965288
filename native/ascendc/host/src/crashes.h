// Surviving the crashes of an operator's host function that damage nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace ttk::host {

// If the action divides an integer by zero or uses a null pointer, it is abandoned. The report then says which, and on
// a second line gives the callers' offsets in this library, innermost first. Any other crash ends the process.
std::optional<std::string> CrashOf(const std::function<void()>& action);

}  // namespace ttk::host
