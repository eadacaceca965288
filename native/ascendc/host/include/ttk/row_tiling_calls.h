// The tiling API of the SoftMax, normalization and TopK calls. The emulator needs only their shapes.
#pragma once

#include "ttk/contexts.h"
#include "ttk/cube_tiling.h"
#include "ttk/platform.h"
#include "ttk/tiling_def.h"

namespace optiling {
#define TTK_FIELD(name) TILING_DATA_FIELD_DEF(uint32_t, name)
#define TTK_TILING(Name, fields) BEGIN_TILING_DATA_DEF(Name) fields END_TILING_DATA_DEF
TTK_ROW_TILINGS(TTK_TILING, TTK_FIELD)
#undef TTK_TILING
#undef TTK_FIELD
}  // namespace optiling

namespace ttk::host {

// Each tiling comes as a plain struct and as a class with setters.
#define TTK_FIELD(name) target.set_##name(values.name);
#define TTK_TILING(Name, fields)                                                                              \
  inline void Assign(AscendC::tiling::Name& target, const AscendC::tiling::Name& values) { target = values; } \
  inline void Assign(optiling::Name& target, const AscendC::tiling::Name& values) { fields }
TTK_ROW_TILINGS(TTK_TILING, TTK_FIELD)
#undef TTK_TILING
#undef TTK_FIELD

inline uint32_t Dim(const ge::Shape& shape, size_t index) { return shape.GetDim(index); }

inline AscendC::tiling::SoftMaxTiling AsRows(const ge::Shape& shape) {
  uint32_t rows = 1;
  for (size_t i = 0; i + 1 < shape.GetDimNum(); ++i) rows *= Dim(shape, i);
  return {rows, Dim(shape, shape.GetDimNum() - 1)};
}

}  // namespace ttk::host

namespace AscendC {

template <typename Tiling>
void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t, uint32_t, Tiling& tiling) {
  ttk::host::Assign(tiling, ttk::host::AsRows(shape));
}

template <typename Tiling>
void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t, uint32_t, Tiling& tiling, bool = false) {
  ttk::host::Assign(tiling, ttk::host::AsRows(shape));
}

template <typename Tiling>
void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t, uint32_t, uint32_t, Tiling& tiling, bool, bool = false,
                              bool = false) {
  ttk::host::Assign(tiling, ttk::host::AsRows(shape));
}

// The shape is B, S, and then H as stored and as meant.
template <typename Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, Tiling& tiling) {
  using ttk::host::Dim;
  ttk::host::Assign(tiling, {Dim(shape, 0), Dim(shape, 1), Dim(shape, 2), Dim(shape, shape.GetDimNum() - 1)});
}

template <typename Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, bool, Tiling& tiling) {
  ttk::host::Assign(tiling, {ttk::host::Dim(shape, 0), ttk::host::Dim(shape, 1)});
}

template <typename Tiling>
bool GetRmsNormTilingInfo(const ge::Shape& stored, const ge::Shape& meant, uint32_t, uint32_t, Tiling& tiling,
                          bool = false) {
  using ttk::host::Dim;
  if (stored.GetDimNum() != 3 || meant.GetDimNum() != 3) return false;
  ttk::host::Assign(tiling, {Dim(stored, 0), Dim(stored, 1), Dim(stored, 2), Dim(meant, 2)});
  return true;
}

template <typename Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t, int32_t, int32_t, uint32_t, bool, TopKMode, bool,
                    Tiling&) {
  return true;
}

}  // namespace AscendC
