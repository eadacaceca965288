// The contents of vector registers and masks, as Data.
#pragma once

#include "arithmetic.h"
#include "memory.h"
#include "ttk/reg/services.h"

namespace ttk::emulator {

inline size_t size_of(Vector vector) { return kRegisterSize << vector.is_pair; }
inline size_t lanes_of(Vector vector) { return size_of(vector) / size_of(vector.dtype); }

// Bytes that stand for the contents of a register that nothing has written.
Data unwritten(const char* api, size_t size);
Data read(const Register& source);
// The halves of a pair come joined into whole elements.
Data read(Vector source);
// Zeros follow data that is too short.
void write(Register& target, const Data& data);
void write(Vector target, const Data& data);

// A byte for each lane, which is 0 if the lane is off.
Data active_lanes(const Predicate& mask, size_t lanes);
void write_lanes(Predicate& target, Data active);
bool is_all_active(const Data& active);
// Lanes that are off take their value from `otherwise`, or are zero.
Data masked(Data data, const Data& active, const Data* otherwise = nullptr);

// Between bits as memory holds them and a byte for each.
Data bits_to_bytes(const Data& bits);
Data bytes_to_bits(const Data& bytes);

inline constexpr size_t kZeros = ~size_t{0};

// `count` elements of `size` bytes, each being the source's element number `index(i)`, or kZeros.
template <typename Index>
Data pick(const Data& source, size_t size, size_t count, Index index) {
  Data result(count * size);
  uint8_t* const to = result.bytes();
  const uint8_t* const from = source.bytes();
  const bool is_defined = source.is_defined();
  for (size_t i = 0; i < count; ++i) {
    const size_t chosen = index(i);
    if (chosen == kZeros) continue;
    copy_element(to + i * size, from + chosen * size, size);
    if (!is_defined) result.copy_taint(i * size, source, chosen * size, size);
  }
  return result;
}

// One element from each group of `step`, at this place in it.
Data thin_out(Data source, size_t size, size_t step, size_t place = 0);
// Each element at this place in a group of `step`, among zeros.
Data space_out(Data source, size_t size, size_t step, size_t place = 0);
Data interleave(Data even, const Data& odd, size_t size);
Data slice(const Data& source, size_t offset, size_t size);

}  // namespace ttk::emulator
