#include "allocator.h"

#include <cstdlib>
#include <cstring>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace ttk {

#ifdef __GLIBC__

void KeepFreedMemory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_MXFAST, 0);  // Small freed chunks would keep large neighbours from merging.
  // A fenced-off hole, for the small objects that outlive a case. Among its tensors they would split the heap for good.
  constexpr size_t kHoleBytes = 1 << 22;
  void* volatile hole = std::malloc(kHoleBytes);
  [[maybe_unused]] static void* volatile fence = std::malloc(kHoleBytes);
  std::free(hole);
}

void TrimHeap(size_t keep) { malloc_trim(keep); }

// malloc fills with the complement of the low byte, and a plain zero would turn the feature off.
void PoisonMalloc(bool enabled) { mallopt(M_PERTURB, enabled ? 0x100 : 0); }

#else

void KeepFreedMemory() {}
void TrimHeap(size_t) {}
void PoisonMalloc(bool) {}

#endif

NumpyAllocator poisoning_allocator = {
    "ttk_poison",
    1,
    nullptr,
    [](void*, size_t size) {
      void* memory = std::malloc(size);
      return memory ? std::memset(memory, 0xff, size) : nullptr;
    },
    [](void*, size_t count, size_t size) { return std::calloc(count, size); },
    [](void*, void* memory, size_t size) { return std::realloc(memory, size); },
    [](void*, void* memory, size_t) { std::free(memory); },
};

}  // namespace ttk
