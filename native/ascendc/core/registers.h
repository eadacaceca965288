// The contents of vector registers and masks, as Data.
#pragma once

#include "arithmetic.h"
#include "memory.h"
#include "shuffles.h"
#include "ttk/reg/services.h"

namespace ttk::emulator {

inline size_t size_of(Vector vector) { return kRegisterSize << vector.is_pair; }
inline size_t lanes_of(Vector vector) { return size_of(vector) / size_of(vector.dtype); }

// Bytes that stand for the contents of a register that nothing has written.
Data unwritten(const char* api, size_t size);
Data read(const Register& source, size_t size = kRegisterSize);
// The halves of a pair come joined into whole elements.
Data read(Vector source, size_t size);
inline Data read(Vector source) { return read(source, size_of(source)); }
// Zeros follow data that is too short.
void write(Register& target, const Data& data);
void write(Vector target, const Data& data);

// A byte for each lane, which is 0 if the lane is off.
Data active_lanes(const Predicate& mask, size_t lanes);
void write_lanes(Predicate& target, Data active);
// How many lanes are on, if they all come first and the mask is defined. Nearly every mask is like that, and then a
// call need only work on the start of each register.
std::optional<size_t> leading_lanes(const Predicate& mask, size_t lanes);

}  // namespace ttk::emulator
