// The random bits behind every input: a function of a key and a position, and of nothing about the machine.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ttk {

// Distinct keys for each `index` under one `key`, by SplitMix64.
inline uint64_t DeriveKey(uint64_t key, uint64_t index) {
  uint64_t x = key + (index + 1) * 0x9e3779b97f4a7c15u;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
  x = (x ^ x >> 27) * 0x94d049bb133111ebu;
  return x ^ x >> 31;
}

// A keyed hash of the position in one block. It needs only 32-bit multiplies, which every vector unit has.
struct BlockHash {
  static constexpr uint32_t kStep = 0x9e3779b9u;

  BlockHash(uint64_t key, size_t start) {
    const uint64_t block_key = DeriveKey(key, start);
    offset = static_cast<uint32_t>(block_key);
    mask = static_cast<uint32_t>(block_key >> 32);
  }

  uint32_t operator()(uint32_t position) const {
    uint32_t x = offset + position * kStep;
    Mix(x);
    return x;
  }

  // One word, or a vector of them.
  template <class Words>
  void Mix(Words& x) const {
    x = (x ^ x >> 16) * 0x7feb352du ^ mask;
    x = (x ^ x >> 15) * 0x846ca68bu;
    x ^= x >> 16;
  }

  uint32_t offset, mask;
};

}  // namespace ttk
