#pragma once

#include <cstdint>

struct PickTilingData {
  int64_t members;
  int64_t length;
  int64_t low;
  int64_t high;
  float mix;
};
