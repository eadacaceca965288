// Philox 4x32, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).
#include <array>

#include "lanes.h"

namespace ttk::emulator {
namespace {

constexpr uint32_t kWords = 4;  // for each value of the counter

std::array<uint32_t, kWords> philox(__uint128_t counter, uint32_t low_key, uint32_t high_key, int rounds) {
  std::array<uint32_t, kWords> words;
  std::memcpy(words.data(), &counter, sizeof counter);
  for (; rounds > 0; --rounds, low_key += 0x9E3779B9, high_key += 0xBB67AE85) {
    const uint64_t first = uint64_t{0xD2511F53} * words[0], second = uint64_t{0xCD9E8D57} * words[2];
    words = {uint32_t(second >> 32) ^ words[1] ^ low_key, uint32_t(second), uint32_t(first >> 32) ^ words[3] ^ high_key,
             uint32_t(first)};
  }
  return words;
}

}  // namespace

void fill_random(Operand target, const uint32_t key[2], const uint32_t counter[4], int rounds, uint32_t rows,
                 uint32_t columns, uint32_t stride) {
  check_alignment("PhiloxRandom", target.tensor);
  if (rows > 1 && stride % kWords) {
    fail({"misaligned", text("PhiloxRandom is given a stride of ", stride, ", which is not a multiple of ", kWords),
          "Each value of the counter gives four numbers, and a row starts with the first of them."});
  }
  const VectorCall call("PhiloxRandom", 32);
  __uint128_t start;
  std::memcpy(&start, counter, sizeof start);
  for (uint64_t row = 0; row < rows; ++row) {
    Data values(columns * sizeof(uint32_t));
    std::array<uint32_t, kWords> words{};
    for (uint32_t i = 0; i < columns; ++i) {
      if (i % kWords == 0) words = philox(start + (row * stride + i) / kWords, key[0], key[1], rounds);
      if (target.dtype == Dtype::float32) {
        values.as<float>()[i] = (words[i % kWords] & 0x7FFFFF) * 0x1p-23F;
      } else {
        values.as<uint32_t>()[i] = words[i % kWords];
      }
    }
    call.write(target, row * columns, values);
  }
}

}  // namespace ttk::emulator
