// A register load takes no mask, so it often covers bytes that nobody wants, and a copy in may overtake it there
// without harm. Whether it does harm is known only afterwards. So a first run notes such copies, and in a second the
// bytes that they will write are undefined for every vector call that they can overtake.
#pragma once

#include "state.h"

namespace ttk::emulator {

// `overlap` is a write over bytes that may still be being read. Returns false if it is a fault in any case.
bool note_overtake(const Cause& overlap);
// `data` ends with the bytes of this place, which the access has just read.
void taint_overtaken(AccessId access, const Place& place, Data& data);

}  // namespace ttk::emulator
