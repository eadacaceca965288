// Casts as a SoC does them.
#pragma once

#include "numbers.h"

namespace ttk::emulator {

// A pair that the SoC lacks ends the run; a rounding mode that it does not document is a warning.
void check_cast(const Operand& target, Dtype from, RoundMode mode);
// Obeys the core's saturation settings and dequantisation scale.
Data cast_data(const Data& data, Dtype to, Dtype from, RoundMode mode);

}  // namespace ttk::emulator
