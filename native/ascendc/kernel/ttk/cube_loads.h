// LoadData of whole fractals, from L1 into L0A and L0B.
#pragma once

#include "ttk/cube_copies.h"

// The accessors of a field in the parameters that a device keeps as bits.
#define TTK_BIT_FIELD(Name, field)                 \
  void Set##Name(int64_t value) { field = value; } \
  auto Get##Name() const { return +field; }

namespace AscendC {

struct LoadData2DParams {
  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  uint32_t mStartPosition = 0, kStartPosition = 0;
  uint16_t mStep = 0, kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

class Load2DBitModeParam {
 public:
  Load2DBitModeParam() = default;
  Load2DBitModeParam(const LoadData2DParamsV2& params)
      : mStart_(params.mStartPosition),
        kStart_(params.kStartPosition),
        mStep_(params.mStep),
        kStep_(params.kStep),
        srcStride_(params.srcStride),
        dstStride_(params.dstStride),
        transposes_(params.ifTranspose) {}

  TTK_BIT_FIELD(MStartPosition, mStart_)
  TTK_BIT_FIELD(KStartPosition, kStart_)
  TTK_BIT_FIELD(MStep, mStep_)
  TTK_BIT_FIELD(KStep, kStep_)
  TTK_BIT_FIELD(SrcStride, srcStride_)
  TTK_BIT_FIELD(DstStride, dstStride_)
  TTK_BIT_FIELD(IfTranspose, transposes_)

  LoadData2DParamsV2 unpacked() const {
    return {mStart_, kStart_, mStep_, kStep_, srcStride_, dstStride_, transposes_};
  }

 private:
  uint16_t mStart_ = 0, kStart_ = 0;
  uint8_t mStep_ = 0, kStep_ = 0;
  int16_t srcStride_ = 0;
  uint16_t dstStride_ = 0;
  bool transposes_ = false;
};

// The fractals are taken as the rows of one tall matrix.
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params) {
  if (params.addrMode) emu::unsupported("LoadData with addrMode");
  if (params.ifTranspose && sizeof(T) != 2)
    emu::unsupported("LoadData2DParams::ifTranspose on elements not of 16 bits");
  if (params.dstGap && __NPU_ARCH__ >= 3510) emu::unsupported("LoadData2DParams::dstGap on Ascend 950");
  constexpr int64_t c0 = emu::kC0<T>, rows = emu::kFractalRows, fractal = rows * c0;
  const emu::Matrix source{src.at(),
                           emu::kDtype<T>,
                           params.repeatTimes * rows,
                           c0,
                           {rows, c0, params.srcStride * fractal},
                           {1, 0, 1},
                           params.startIndex * fractal};
  const emu::Matrix target{dst.at(),
                           emu::kDtype<T>,
                           0,
                           0,
                           {rows, params.ifTranspose ? 1 : c0, (params.dstGap + 1) * fractal},
                           {1, 0, params.ifTranspose ? rows : 1}};
  emu::move_matrix("LoadData", target, source);
}
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& params) {
  constexpr int64_t c0 = emu::kC0<T>, rows = emu::kFractalRows, fractal = rows * c0;
  // A negative stride walks back from a start that was found as if it were positive.
  const int64_t start = int64_t{params.kStartPosition} * std::abs(params.srcStride) + params.mStartPosition;
  const emu::Matrix source =
      emu::nz_matrix(src.at(), emu::kDtype<T>, params.mStep * rows, params.kStep * c0, c0, params.srcStride * fractal)
          .shifted(start * fractal);
  const emu::Matrix target = emu::nz_matrix(dst.at(), emu::kDtype<T>, 0, 0, c0, params.dstStride * fractal);
  if (params.ifTranspose) emu::check_transposable(source);
  emu::move_matrix("LoadData", params.ifTranspose ? target.transposed() : target, source);
}
template <TPosition to, TPosition from, typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load2DBitModeParam& params) {
  LoadData(dst, src, params.unpacked());
}
template <typename T, typename Params>
void LoadData(const LocalTensor<T>&, const GlobalTensor<T>&, const Params&) {
  emu::unsupported("LoadData from GM");
}

}  // namespace AscendC
