// Which elements a vector call covers, and where each operand keeps them.
#pragma once

#include <functional>

#include "memory.h"
#include "numbers.h"

namespace ttk::emulator {

// Elements that are read together and then written together: those of one repeat, or of the whole call.
struct Step {
  struct Lanes {
    int64_t begin, end;
  };
  int64_t repeat;
  std::vector<Lanes> runs;

  int64_t count() const;
};

class VectorCall {
 public:
  // The widest operand decides how many lanes a repeat has.
  VectorCall(const char* api, size_t widest_bits);

  AccessId access() const { return access_; }
  int64_t lanes() const { return lanes_; }
  bool is_contiguous(const Operand& operand) const;

  // Repeats are merged into one step if `may_merge` and no lane is masked off between them.
  void for_each_step(const Extent& extent, bool may_merge, const std::function<void(const Step&)>& visit) const;
  // The elements of a step, packed. Bits come and go as one byte each.
  Data read(const Operand& operand, const Step& step) const;
  void write(const Operand& operand, const Step& step, const Data& data) const;
  // Plain ranges, in elements.
  Data read(const Operand& operand, int64_t first, int64_t count) const;
  void write(const Operand& operand, int64_t first, const Data& data) const;

 private:
  template <typename Visit>
  void for_each_place(const Operand& operand, const Step& step, Visit visit) const;
  int64_t first_bit(const Operand& operand, const Step& step) const;
  Data read_bits(const Operand& operand, const Step& step) const;
  void write_bits(const Operand& operand, const Step& step, const Data& data) const;

  AccessId access_;
  int64_t lanes_;
};

}  // namespace ttk::emulator
