// Element-wise operations on data of any dtype, for tensors, registers and atomics alike.
#pragma once

#include "numbers.h"

namespace ttk::emulator {

inline bool is_test(Op op) { return op >= Op::Less && op <= Op::LessOrGreater; }

// Up to three operands, which it does not own. One that is not there reads as the last.
class Arguments {
 public:
  Arguments(const Data& a) : all_{&a, &a, &a}, size_(1) {}
  Arguments(const Data& a, const Data& b) : all_{&a, &b, &b}, size_(2) {}
  Arguments(const Data& a, const Data& b, const Data& c) : all_{&a, &b, &c}, size_(3) {}
  Arguments(const Data* first, size_t size) : all_{first, first + (size > 1), first + size - 1}, size_(size) {}
  Arguments(const std::vector<Data>& all) : Arguments(all.data(), all.size()) {}

  size_t size() const { return size_; }
  const Data& operator[](size_t index) const { return *all_[index]; }

 private:
  const Data* all_[3];
  size_t size_;
};

// The operands have one dtype and length, except that a truth value, given or returned, is one byte.
// Select takes the truth values first.
Data compute(const char* api, Op op, Dtype dtype, const Arguments& operands);

// Combines neighbours level by level, rounding at each as the hardware's tree of adders does, until `count` are left.
// Unless that is 1, each of them must stand for a power of two of the values.
Data fold(const char* api, Op op, Dtype dtype, Data values, size_t count = 1);

// Ends the run unless arithmetic on this dtype is implemented.
void require_arithmetic(const char* api, Dtype dtype);

}  // namespace ttk::emulator
