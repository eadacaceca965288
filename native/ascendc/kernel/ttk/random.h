// PhiloxRandom: each value of the counter gives four numbers.
#pragma once

#include "ttk/vector.h"

namespace AscendC {

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];

struct PhiloxRandomParams {
  uint32_t stride, row, column;
};

template <uint16_t rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  const PhiloxRandomParams& params) {
  static_assert(sizeof(T) == 4, "PhiloxRandom gives uint32_t, int32_t or float");
  emu::fill_random(emu::operand(dst), key, counter, rounds, params.row, params.column, params.stride);
}
template <uint16_t rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, uint16_t count) {
  PhiloxRandom<rounds>(dst, key, counter, PhiloxRandomParams{0, 1, count});
}

}  // namespace AscendC
