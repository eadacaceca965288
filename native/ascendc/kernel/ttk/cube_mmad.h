// Mmad and its modes.
#pragma once

#include "ttk/cube_copies.h"

namespace AscendC {

struct MmadParams {
  MmadParams() = default;
  constexpr MmadParams(uint16_t m, uint16_t n, uint16_t k, uint8_t unitFlag = 0, bool fromBias = false,
                       bool fromZero = true)
      : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixSource(fromBias), cmatrixInitVal(fromZero) {}
  // The older form.
  MmadParams(uint16_t m, uint16_t n, uint16_t k, bool isBias, int32_t fmOffset, bool sparse, bool winogradA,
             bool winogradB)
      : m(m), n(n), k(k), isBias(isBias) {
    if (fmOffset || sparse || winogradA || winogradB) emu::unsupported("Mmad with fmOffset, enSsparse or Winograd");
  }
  uint16_t m = 0, n = 0, k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixSource = false, cmatrixInitVal = true;
  bool kDirectionAlign = false, disableGemv = false, isBias = false;
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

}  // namespace AscendC

namespace ttk::emulator {

template <typename T, typename U, typename S>
Product product_of(const AscendC::MmadParams& params, Product::Start start) {
  if (params.cmatrixInitVal && !params.isBias) start = Product::kZero;
  const bool allows_gemv = __NPU_ARCH__ < 3510 || !params.disableGemv;
  return {kDtype<U>, kDtype<S>, kDtype<T>,       params.m,    params.n,
          params.k,  start,     params.unitFlag, allows_gemv, params.kDirectionAlign};
}

}  // namespace ttk::emulator

namespace AscendC {

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params) {
  const auto start = params.cmatrixSource ? emu::Product::kBias : emu::Product::kAccumulate;
  const emu::Local bias = params.cmatrixSource ? emu::chip_address(Hardware::BIAS, 0) : emu::Local{};
  emu::mmad(dst.at(), fm.at(), filter.at(), bias, emu::product_of<T, U, S>(params, start));
}
template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const LocalTensor<T>& bias,
          const MmadParams& params) {
  emu::mmad(dst.at(), fm.at(), filter.at(), bias.at(), emu::product_of<T, U, S>(params, emu::Product::kBias));
}

// HF32 shortens the fractions of float32 factors.
inline void SetHF32Mode(bool enable) { emu::set_hf32(enable); }
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(bool tiesToZero) {
  emu::set_hf32_ties(tiesToZero ? emu::Ties::kToZero : emu::Ties::kToEven);
}
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

// The order in which fractals are summed changes no value.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}

}  // namespace AscendC
