#include <cmath>

#include "powers.h"

float PowerOfTwo(int64_t exponent) { return std::ldexp(1.0F, exponent); }
