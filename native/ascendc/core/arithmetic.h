// Element-wise operations on data of any dtype, for tensors, registers and atomics alike.
#pragma once

#include "numbers.h"

namespace ttk::emulator {

inline bool is_test(Op op) { return op >= Op::Less && op <= Op::LessOrGreater; }

// The operands have one dtype and length, except that a truth value, given or returned, is one byte.
// Select takes the truth values first.
Data compute(const char* api, Op op, Dtype dtype, std::vector<Data> operands);

// Ends the run unless arithmetic on this dtype is implemented.
void require_arithmetic(const char* api, Dtype dtype);

}  // namespace ttk::emulator
