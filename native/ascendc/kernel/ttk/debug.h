// printf, DumpTensor and assertions.
#pragma once

#include "ttk/tensor.h"

namespace ttk::emulator {

template <typename T>
Printable printable(T value) {
  return {kDtype<T>, to_bits(value)};
}

}  // namespace ttk::emulator

template <typename... Arguments>
void PRINTF(const char* format, Arguments... arguments) {
  ttk::emulator::print(format, {ttk::emulator::printable(arguments)...});
}

namespace AscendC {

using ::PRINTF;

template <typename Tensor>
void DumpTensor(const Tensor& tensor, uint32_t label, uint32_t count, const ShapeInfo& = {}) {
  emu::dump(tensor.at(), emu::kDtype<typename Tensor::PrimType>, label, count);
}
template <typename Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t offset, uint32_t count) {
  DumpTensor(tensor[offset], label, count);
}

[[noreturn]] inline void Trap() { emu::trap("Trap"); }

}  // namespace AscendC

// A macro, or overload resolution would send some calls to libc's printf.
#define printf PRINTF

#undef assert
#define assert(condition, ...) \
  ((condition) ? void() : (PRINTF("" __VA_ARGS__), ttk::emulator::trap("assert(" #condition ") failed")))
#define ascendc_assert assert
#define ASSERT_MSG assert

// A device build compiles these away, arguments and all.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)
#define ENABLE_PRINTF()
