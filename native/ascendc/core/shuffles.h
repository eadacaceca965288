// Moving elements about within Data. Undefined bits move with them.
#pragma once

#include "data.h"

namespace ttk::emulator {

// Applies `move` to the bytes, and then to their undefined bits.
template <typename Move>
Data shuffled(const Data& source, Move move) {
  Data result = move(source);
  if (!source.is_defined()) result.taint(move(source.marks()), source.cause());
  return result;
}

inline constexpr size_t kZeros = ~size_t{0};

// `count` elements of `size` bytes, each being the source's element number `index(i)`, or kZeros.
template <typename Index>
Data pick(const Data& source, size_t size, size_t count, Index index) {
  return shuffled(source, [=](const Data& elements) {
    Data result(count * size);
    uint8_t* const to = result.bytes();
    const uint8_t* const from = elements.bytes();
    for (size_t i = 0; i < count; ++i) {
      if (const size_t chosen = index(i); chosen != kZeros) copy_element(to + i * size, from + chosen * size, size);
    }
    return result;
  });
}

// One element from each group of `step`, at this place in it.
Data thin_out(const Data& source, size_t size, size_t step, size_t place = 0);
// Each element at this place in a group of `step`, among zeros.
Data space_out(const Data& source, size_t size, size_t step, size_t place = 0);
Data interleave(const Data& even, const Data& odd, size_t size);
Data repeated(const Data& element, size_t count);
Data slice(const Data& source, size_t offset, size_t size);
// `choices` has a byte for each element. Where it is 0, the element comes from `otherwise`, or without that is zero.
Data choose(const Data& choices, const Data& chosen, const Data* otherwise = nullptr);

// Between bits as memory holds them and a byte for each, which is 0 or else all ones.
Data bits_to_bytes(const Data& bits);
Data bytes_to_bits(const Data& bytes);

}  // namespace ttk::emulator
