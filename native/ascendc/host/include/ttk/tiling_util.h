// Small helpers that tiling functions share.
#pragma once

#include "ttk/contexts.h"

namespace Ops::Base {

// Whether the SoC's vector unit works on registers, as Ascend 950's does.
bool IsRegbaseSocVersion(const gert::TilingContext* context);
bool IsRegbaseSocVersion(const gert::TilingParseContext* context);

// A scalar's shape as {1}.
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);

}  // namespace Ops::Base
