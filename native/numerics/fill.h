// Counter-based inputs: each value is a function of a key and its position, and of nothing about the machine.
#pragma once

#include "elements.h"

namespace ttk {

// Distinct keys for each `index` under one `key`.
uint64_t DeriveKey(uint64_t key, uint64_t index);

// Uniform on [low, high], or normal and cut off there, at three sigma.
void FillFloats(const Elements& out, uint64_t key, double low, double high, bool normal);

// u * 10^e, with u uniform on (-1, 1) and e a uniform integer in [first, last].
void FillDecades(const Elements& out, uint64_t key, int first, int last);

// From `low` to `low + reach`, in two's complement.
void FillIntegers(const Elements& out, uint64_t key, uint64_t low, uint64_t reach, bool normal);

// Writes each of `values` over distinct random elements of `out`, in one of their `lanes` scalars.
void Plant(const Elements& out, uint64_t key, const Elements& values, size_t lane, size_t lanes);

}  // namespace ttk
