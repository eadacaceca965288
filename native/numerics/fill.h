// Input values, which are the same on every machine.
#pragma once

#include "elements.h"
#include "hash.h"

namespace ttk {

// Uniform on [low, high], or normal and cut off there, at three sigma.
void FillFloats(const Elements& out, uint64_t key, double low, double high, bool normal);

// u * 10^e, with u uniform on (-1, 1) and e a uniform integer in [first, last].
void FillDecades(const Elements& out, uint64_t key, int first, int last);

// From `low` to `low + reach`, in two's complement.
void FillIntegers(const Elements& out, uint64_t key, uint64_t low, uint64_t reach, bool normal);

// Each element of `from` times 1 - epsilon or 1 + epsilon, at random. A scalar stays as it is unless that is finite.
void Jitter(const Elements& from, const Elements& to, uint64_t key, float epsilon);

// Writes each of `values` over distinct random elements of `out`, in one of their `lanes` scalars.
void Plant(const Elements& out, uint64_t key, const Elements& values, size_t lane, size_t lanes);

}  // namespace ttk
