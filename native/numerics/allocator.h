// Control of the allocators. The functions need glibc, and do nothing without it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ttk {

// Serves everything from one heap that never shrinks.
void KeepFreedMemory();

void TrimHeap(size_t keep);

// Fills fresh memory with 0xFF. It misses the blocks of up to 1 KiB that each thread keeps at hand.
void PoisonMalloc(bool enabled);

// numpy's PyDataMem_Handler, version 1, which is part of its stable ABI.
struct NumpyAllocator {
  char name[127];
  uint8_t version;
  void* context;
  void* (*malloc)(void*, size_t);
  void* (*calloc)(void*, size_t, size_t);
  void* (*realloc)(void*, void*, size_t);
  void (*free)(void*, void*, size_t);
};

// Fills every new array with 0xFF, even the small ones that numpy would take from its own cache.
extern NumpyAllocator poisoning_allocator;

}  // namespace ttk
