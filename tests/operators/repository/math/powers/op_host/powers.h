#pragma once

#include <cstdint>

float PowerOfTwo(int64_t exponent);
