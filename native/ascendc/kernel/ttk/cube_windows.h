// LoadData for convolutions, which unfolds the windows of a feature map into the rows of a matrix.
#pragma once

#include "ttk/cube_loads.h"

namespace AscendC {

constexpr uint8_t PAD_SIZE = 4;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true, isSetPadding = true;
};
constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

struct LoadDataRepeatParam {
  LoadDataRepeatParam() = default;
  constexpr LoadDataRepeatParam(uint16_t stride, uint8_t count, uint8_t mode, uint16_t dstStride = 0)
      : repeatStride(stride), repeatTime(count), repeatMode(mode), dstStride(dstStride) {}
  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1, repeatMode = 0;
  uint16_t dstStride = 0;
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

template <typename T>
struct LoadData3DParamsV2 {
  LoadData3DParamsV2() = default;
  LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels, uint16_t k,
                     uint16_t m, uint16_t kStart, uint16_t mStart, uint8_t strideW, uint8_t strideH, uint8_t filterW,
                     uint8_t filterH, uint8_t dilationW, uint8_t dilationH, bool transposes, bool smallK, T padValue,
                     bool isWide = false, bool isTall = false, bool fromRight = false)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(k),
        mExtension(m),
        kStartPt(kStart),
        mStartPt(mStart),
        strideW(strideW),
        strideH(strideH),
        filterW(filterW),
        filterH(filterH),
        dilationFilterW(dilationW),
        dilationFilterH(dilationH),
        enTranspose(transposes),
        enSmallK(smallK),
        padValue(padValue),
        filterSizeW(isWide),
        filterSizeH(isTall),
        fMatrixCtrl(fromRight) {}
  uint8_t padList[PAD_SIZE] = {};
  uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
  uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
  bool enTranspose = false, enSmallK = false;
  T padValue{};
  bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

// All but the feature map's size and its padding, as the two words that a device takes.
class Load3DBitModeParam {
 public:
  Load3DBitModeParam() = default;
  template <typename T>
  Load3DBitModeParam(const LoadData3DParamsV2<T>& given)
      : part_{given.kExtension, given.mExtension, given.kStartPt, given.mStartPt},
        filter_{given.strideW,         given.strideH,         given.filterW,     given.filterH,
                given.dilationFilterW, given.dilationFilterH, given.filterSizeW, given.filterSizeH,
                given.enTranspose,     given.fMatrixCtrl,     given.channelSize} {}

  void SetConfig0(uint64_t word) { part_ = emu::from_bits<Part>(word); }
  void SetConfig1(uint64_t word) { filter_ = emu::from_bits<Filter>(word); }
  uint64_t GetConfig0() const { return emu::to_bits(part_); }
  uint64_t GetConfig1() const { return emu::to_bits(filter_); }
  TTK_BIT_FIELD(KExtension, part_.k)
  TTK_BIT_FIELD(MExtension, part_.m)
  TTK_BIT_FIELD(KStartPt, part_.kStart)
  TTK_BIT_FIELD(MStartPt, part_.mStart)
  TTK_BIT_FIELD(StrideW, filter_.strideW)
  TTK_BIT_FIELD(StrideH, filter_.strideH)
  TTK_BIT_FIELD(FilterW, filter_.width)
  TTK_BIT_FIELD(FilterH, filter_.height)
  TTK_BIT_FIELD(DilationFilterW, filter_.dilationW)
  TTK_BIT_FIELD(DilationFilterH, filter_.dilationH)
  TTK_BIT_FIELD(FilterSizeW, filter_.isWide)
  TTK_BIT_FIELD(FilterSizeH, filter_.isTall)
  TTK_BIT_FIELD(Transpose, filter_.transposes)
  TTK_BIT_FIELD(FMatrixCtrl, filter_.fromRight)
  TTK_BIT_FIELD(ChannelSize, filter_.channels)

  emu::Windows unpacked() const {
    return {{filter_.height + 256 * filter_.isTall, filter_.strideH, filter_.dilationH},
            {filter_.width + 256 * filter_.isWide, filter_.strideW, filter_.dilationW},
            filter_.channels,
            {part_.mStart, part_.m},
            {part_.kStart, part_.k},
            bool(filter_.transposes),
            bool(filter_.fromRight)};
  }

 private:
  struct Part {
    uint16_t k, m, kStart, mStart;
  } part_{};
  struct Filter {
    uint64_t strideW : 6, strideH : 6, width : 8, height : 8, dilationW : 8, dilationH : 8;
    uint64_t isWide : 1, isTall : 1, transposes : 1, fromRight : 1, channels : 16;
  } filter_{};
};

inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], FmatrixMode mode) {
  emu::set_feature_map({{l1H, padList[2], padList[3]}, {l1W, padList[0], padList[1]}},
                       mode == FmatrixMode::FMATRIX_RIGHT);
}
template <typename T>
void SetLoadDataPaddingValue(T value) {
  emu::set_window_padding(emu::to_bits(value));
}
inline void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
  emu::set_window_repeats({params.repeatTime, params.repeatStride, params.repeatMode == 1, params.dstStride});
}
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParam& params) { SetLoadDataRepeat(params); }
inline void SetLoadDataBoundary(uint32_t boundary) {
  if (boundary) emu::unsupported("SetLoadDataBoundary other than 0");
}

// CANN's headers leak these, and operators rely on it.
inline void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE]) {
  SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}
template <typename T>
void Load3DSetPaddingCal(T value) {
  SetLoadDataPaddingValue(value);
}

template <TPosition to, TPosition from, typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load3DBitModeParam& params) {
  emu::load_windows(dst.at(), src.at(), emu::kDtype<T>, params.unpacked());
}
template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params) {
  if (config.isSetFMatrix) SetFmatrix(params.l1H, params.l1W, params.padList, FmatrixMode(params.fMatrixCtrl));
  if (config.isSetPadding) SetLoadDataPaddingValue(params.padValue);
  emu::load_windows(dst.at(), src.at(), emu::kDtype<T>, Load3DBitModeParam(params).unpacked());
}
template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params) {
  LoadData<T, config>(dst, src, params);
}

}  // namespace AscendC
