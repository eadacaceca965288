// LayerNorm and RmsNorm, and the steps of a LayerNorm whose rows come a tile at a time.
#pragma once

#include "ttk/options.h"
#include "ttk/row_services.h"
#include "ttk/row_tilings.h"
#include "ttk/vector.h"

namespace ttk::emulator {

// The bits of the Options in this header.
enum { kNoBeta, kNoGamma, kGivesVariance };
enum { kCopiesTheRest = 0, kIsCorrected = 0 };

template <typename T>
PerRow per_row(const AscendC::LocalTensor<T>& tensor) {
  return {operand(tensor), 1};
}

template <typename T, typename U, typename Para>
Normalization normalization(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                            const AscendC::LocalTensor<U>& gamma, const AscendC::LocalTensor<U>& beta, float epsilon,
                            const Para& para, Options options) {
  return {{para.aLength, para.rLength, para.rLengthWithPadding},
          operand(dst),
          operand(src),
          has(options, kNoGamma) ? scalar<float>(1) : operand(gamma),
          has(options, kNoBeta) ? scalar<float>(-0.0F) : operand(beta),
          epsilon};
}

template <typename Tiling>
RowShape rows_of(const Tiling& tiling) {
  return {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength};
}

}  // namespace ttk::emulator

namespace AscendC {

enum class ReducePattern : uint32_t { AR, RA, R, ARA, ARAR, ARARA };

struct LayerNormPara {
  uint32_t aLength, rLength, rLengthWithPadding;
};
struct NormalizePara {
  uint32_t aLength, rLength, rLengthWithPadding;
};

struct LayerNormConfig {
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;

  constexpr operator emu::Options() const { return emu::options_of(isNoBeta, isNoGamma, !isOutputRstd); }
};
constexpr LayerNormConfig LNCFG_NORM;

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;

  constexpr operator emu::Options() const { return emu::options_of(isNoBeta, isNoGamma); }
};
constexpr NormalizeConfig NLCFG_NORM;

struct WelfordUpdateParam {
  uint32_t rnLength, abLength, abComputeLength;
  float nRec;
};
struct WelfordUpdateConfig {
  bool isInplace = false;

  constexpr operator emu::Options() const { return emu::options_of(isInplace); }
};
constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;

struct WelfordFinalizePara {
  uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
  float abRec, rRec, rRecWithCorrection;
};
struct WelfordFinalizeConfig {
  bool isCorrection = false;

  constexpr operator emu::Options() const { return emu::options_of(isCorrection); }
};
constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG;

// Each call comes with a scratch tensor and without. The arguments are that parameter and its comma, or nothing.
#define TTK_NORMALIZATION_CALLS(...)                                                                                   \
  template <typename T, bool = false>                                                                                  \
  void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,                \
                 const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                   \
                 __VA_ARGS__ emu::Converted<T> epsilon, const LayerNormTiling& tiling) {                               \
    emu::layer_norm({emu::rows_of(tiling), emu::operand(dst), emu::operand(src), emu::operand(gamma),                  \
                     emu::operand(beta), float(epsilon)},                                                              \
                    emu::per_row(mean), emu::per_row(variance), {});                                                   \
  }                                                                                                                    \
  template <typename U, typename T, bool = false, emu::Options config = LNCFG_NORM>                                    \
  void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& mean, const LocalTensor<float>& spread,          \
                 const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,    \
                 __VA_ARGS__ const LayerNormPara& para, const LayerNormSeparateTiling&) {                              \
    emu::PerRow variance, rstd;                                                                                        \
    (emu::has(config, emu::kGivesVariance) ? variance : rstd) = emu::per_row(spread);                                  \
    emu::layer_norm(emu::normalization(dst, src, gamma, beta, epsilon, para, config), emu::per_row(mean), variance,    \
                    rstd);                                                                                             \
  }                                                                                                                    \
  template <typename U, typename T, bool = false, emu::Options config = NLCFG_NORM>                                    \
  void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,            \
                 const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma,           \
                 const LocalTensor<U>& beta, __VA_ARGS__ float epsilon, const NormalizePara& para) {                   \
    emu::normalize(emu::normalization(dst, src, gamma, beta, epsilon, para, config), emu::per_row(mean),               \
                   emu::per_row(variance), emu::per_row(rstd));                                                        \
  }                                                                                                                    \
  template <typename T, bool = false>                                                                                  \
  void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,                      \
               __VA_ARGS__ emu::Converted<T> epsilon, const RmsNormTiling& tiling) {                                   \
    emu::rms_norm({emu::rows_of(tiling), emu::operand(dst), emu::operand(src), emu::operand(gamma),                    \
                   emu::scalar<float>(-0.0F), float(epsilon)});                                                        \
  }                                                                                                                    \
  template <typename T, typename U, bool = false, emu::Options config = WFUPDATE_DEFAULT_CFG>                          \
  void WelfordUpdate(const LocalTensor<U>& mean, const LocalTensor<U>& squares, const LocalTensor<U>& inMean,          \
                     const LocalTensor<U>& inSquares, const LocalTensor<T>& src,                                       \
                     __VA_ARGS__ const WelfordUpdateParam& para) {                                                     \
    emu::welford_update(para.abComputeLength, emu::has(config, emu::kCopiesTheRest) ? para.abLength : 0,               \
                        {emu::operand(mean), emu::operand(squares)}, {emu::operand(inMean), emu::operand(inSquares)},  \
                        emu::operand(src), para.nRec);                                                                 \
  }                                                                                                                    \
  template <bool = false, emu::Options config = WFFINALIZE_DEFAULT_CFG>                                                \
  void WelfordFinalize(TTK_MOMENTS, __VA_ARGS__ const WelfordFinalizePara& para) {                                     \
    if (!para.headCountLength || !para.tailCountLength)                                                                \
      return TTK_FINALIZE({para.abLength, emu::scalar<int32_t>(para.rnLength)});                                       \
    TTK_FINALIZE({para.headCountLength, emu::scalar<int32_t>(para.headCount)},                                         \
                 {para.tailCountLength, emu::scalar<int32_t>(para.tailCount)});                                        \
  }                                                                                                                    \
  template <bool = false, emu::Options config = WFFINALIZE_DEFAULT_CFG>                                                \
  void WelfordFinalize(TTK_MOMENTS, const LocalTensor<int32_t>& counts, __VA_ARGS__ const WelfordFinalizePara& para) { \
    TTK_FINALIZE({para.abLength, emu::operand(counts)});                                                               \
  }
#define TTK_MOMENTS                                                                                  \
  const LocalTensor<float>&mean, const LocalTensor<float>&variance, const LocalTensor<float>&inMean, \
      const LocalTensor<float>&inSquares
#define TTK_FINALIZE(...)                                                                                            \
  emu::welford_finalize(emu::per_row(mean), emu::per_row(variance), {emu::operand(inMean), emu::operand(inSquares)}, \
                        {__VA_ARGS__}, para.rRec,                                                                    \
                        emu::has(config, emu::kIsCorrected) ? para.rRecWithCorrection : para.rRec)

TTK_NORMALIZATION_CALLS()
TTK_NORMALIZATION_CALLS(const LocalTensor<uint8_t>&, )

#undef TTK_NORMALIZATION_CALLS
#undef TTK_MOMENTS
#undef TTK_FINALIZE

}  // namespace AscendC
