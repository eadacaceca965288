// Calls a C function whose parameters are known only at run time.
//
// On Linux, x86-64 and AArch64 pass scalars alike: integers and pointers fill one set of registers, floats another,
// and whatever finds no register takes the next 8-byte stack slot. So one prototype that fills every register and
// then the stack can call any such function, which ignores the rest.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace ttk::launcher {

class CallFrame {
 public:
  // A narrower integer must arrive extended to 64 bits, with its sign if it has one.
  void add_integer(uint64_t value) {
    if (!integers_.push(value)) spill(value);
  }

  void add_pointer(const void* pointer) { add_integer(reinterpret_cast<uintptr_t>(pointer)); }

  // A float is not widened: it lies in the low half of its register or slot.
  template <typename Real>
  void add_real(Real value) {
    uint64_t bits = 0;
    double image;
    std::memcpy(&bits, &value, sizeof value);
    std::memcpy(&image, &bits, sizeof image);
    if (!reals_.push(image)) spill(bits);
  }

  int32_t call(void* function) const {
    return call(function, std::make_index_sequence<kIntegerRegisters>(), std::make_index_sequence<kRealRegisters>(),
                std::make_index_sequence<kStackSlots>());
  }

 private:
#if defined(__linux__) && defined(__x86_64__)
  static constexpr size_t kIntegerRegisters = 6;
#elif defined(__linux__) && defined(__aarch64__)
  static constexpr size_t kIntegerRegisters = 8;
#else
#error "The launcher knows the calling conventions of Linux on x86-64 and AArch64 only"
#endif
  static constexpr size_t kRealRegisters = 8;
  static constexpr size_t kStackSlots = 96;

  template <typename T, size_t kSize>
  struct Places {
    std::array<T, kSize> values{};
    size_t used = 0;

    bool push(T value) {
      if (used == kSize) return false;
      values[used++] = value;
      return true;
    }
  };

  template <size_t, typename T>
  using Each = T;

  template <size_t... kInteger, size_t... kReal, size_t... kSlot>
  int32_t call(void* function, std::index_sequence<kInteger...>, std::index_sequence<kReal...>,
               std::index_sequence<kSlot...>) const {
    using Prototype = int32_t(Each<kInteger, uint64_t>..., Each<kReal, double>..., Each<kSlot, uint64_t>...);
    return reinterpret_cast<Prototype*>(function)(integers_.values[kInteger]..., reals_.values[kReal]...,
                                                  stack_.values[kSlot]...);
  }

  void spill(uint64_t value) {
    if (!stack_.push(value)) throw std::length_error("the function has too many parameters");
  }

  Places<uint64_t, kIntegerRegisters> integers_;
  Places<double, kRealRegisters> reals_;
  Places<uint64_t, kStackSlots> stack_;
};

}  // namespace ttk::launcher
