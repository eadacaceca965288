// The C_DT_* and C_FORMAT_* numbers, which host and kernel code share.
#pragma once

enum C_DataType {
#define TTK_DTYPE(name, number, bits) C_DT_##name = number,
#include "codes.def"
};

enum C_Format {
#define TTK_FORMAT(name, number) C_FORMAT_##name = number,
#include "codes.def"
};
