#include <cstdint>

uint8_t Generation() { return 22; }
