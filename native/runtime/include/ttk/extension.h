// What a runtime that checks its kernels can offer beyond ACL. A card's runtime lacks the symbol.
#pragma once

#include "acl/acl.h"

enum class ttkRole : int32_t { kInput, kOutput, kWorkspace };

struct ttkExtension {
  // Names the part of an allocation that kernels may touch. `defined` is false if its present bytes mean nothing.
  aclError (*describe_memory)(void* data, size_t size, const char* name, ttkRole role, bool defined);
  // Sets the pattern that the unified buffer holds at the start of later launches; size 0 leaves it undefined.
  void (*preset_unified_buffer)(const void* pattern, size_t size);
  // A JSON array with a report for each launch since the last call. It is valid until the next.
  const char* (*take_reports)();
};

extern "C" ACL_FUNC_VISIBILITY const ttkExtension ttk_extension;
