// SoftMax along the rows of a matrix, in one piece or a tile at a time, and its gradient.
#pragma once

#include "ttk/options.h"
#include "ttk/row_services.h"
#include "ttk/row_tilings.h"
#include "ttk/vector.h"

namespace AscendC {

struct SoftMaxShapeInfo {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0, oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;

  constexpr operator emu::Options() const { return emu::options_of(mode != SoftmaxMode::SOFTMAX_NORMAL); }
};
constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t, uint32_t, uint32_t,
                                                 bool = false, bool = false, bool = false, bool = false) {
  return {shape.srcM, shape.srcK};
}

}  // namespace AscendC

namespace ttk::emulator {

enum { kWithoutCopies };  // the bits of the Options in this header

template <bool is_nz = false>
RowShape softmax_shape(const SoftMaxTiling& tiling, const AscendC::SoftMaxShapeInfo& shape) {
  static_assert(!is_nz, "unsupported_api: SoftMax in the NZ format");
  if (shape.srcK) return {shape.srcM, shape.oriSrcK, shape.srcK};
  if (!tiling.srcK) unsupported("SoftMax whose shape is in neither its SoftMaxShapeInfo nor its tiling");
  return {tiling.srcM, tiling.srcK, tiling.srcK};
}

// Each row's value fills a block, unless the config says otherwise.
template <typename T>
PerRow in_blocks(const AscendC::LocalTensor<T>& tensor, Options options = {}) {
  return {operand(tensor), has(options, kWithoutCopies) ? 1 : uint32_t{kBlockSize / sizeof(T)}};
}

}  // namespace ttk::emulator

namespace AscendC {

#define TTK_SHAPE const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}
#define TTK_FLASH_TEMPLATE                                                                    \
  template <typename T, bool isUpdate = false, bool = false, bool = false, bool isNZ = false, \
            emu::Options config = SOFTMAX_DEFAULT_CFG, typename Term>

// Each call comes with a scratch tensor and without. The arguments are that parameter and its comma, or nothing.
#define TTK_SOFTMAX_CALLS(...)                                                                                       \
  template <typename T, bool = false, bool = false, emu::Options = SOFTMAX_DEFAULT_CFG>                              \
  void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ TTK_SHAPE) {                        \
    emu::softmax(emu::softmax_shape(tiling, shape), emu::operand(dst), emu::operand(src), {});                       \
  }                                                                                                                  \
  template <typename T, bool = false, bool = false, bool isNZ = false, emu::Options = SOFTMAX_DEFAULT_CFG,           \
            typename Term>                                                                                           \
  void SoftMax(const LocalTensor<T>& dst, const LocalTensor<Term>& sum, const LocalTensor<Term>& max,                \
               const LocalTensor<T>& src, __VA_ARGS__ TTK_SHAPE) {                                                   \
    emu::softmax(emu::softmax_shape<isNZ>(tiling, shape), emu::operand(dst), emu::operand(src),                      \
                 {emu::in_blocks(sum), emu::in_blocks(max)});                                                        \
  }                                                                                                                  \
  template <typename T, bool = false, bool = false, bool isNZ = false, emu::Options = SOFTMAX_DEFAULT_CFG,           \
            typename Term>                                                                                           \
  void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<Term>& sum, const LocalTensor<Term>& max,          \
                     const LocalTensor<T>& src, __VA_ARGS__ TTK_SHAPE) {                                             \
    emu::simple_softmax(emu::softmax_shape<isNZ>(tiling, shape), emu::operand(dst), emu::operand(src),               \
                        {emu::in_blocks(sum), emu::in_blocks(max)});                                                 \
  }                                                                                                                  \
  TTK_FLASH_TEMPLATE                                                                                                 \
  void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<Term>& sum, const LocalTensor<Term>& max,         \
                      const LocalTensor<T>& src, const LocalTensor<T>& expMax, const LocalTensor<Term>& inSum,       \
                      const LocalTensor<Term>& inMax, __VA_ARGS__ TTK_SHAPE) {                                       \
    TTK_FLASH({});                                                                                                   \
  }                                                                                                                  \
  TTK_FLASH_TEMPLATE                                                                                                 \
  void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<Term>& newMax, const LocalTensor<Term>& sum,      \
                      const LocalTensor<Term>& max, const LocalTensor<T>& src, const LocalTensor<T>& expMax,         \
                      const LocalTensor<Term>& inSum, const LocalTensor<Term>& inMax, __VA_ARGS__ TTK_SHAPE) {       \
    /* As documented, this form does nothing in the normal mode. */                                                  \
    if (emu::has(config, emu::kWithoutCopies)) TTK_FLASH(emu::in_blocks(newMax, config));                            \
  }                                                                                                                  \
  template <typename T, bool = false, bool isNZ = false>                                                             \
  void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,            \
                        __VA_ARGS__ TTK_SHAPE) {                                                                     \
    emu::softmax_gradient("SoftmaxGradFront", emu::softmax_shape<isNZ>(tiling, shape), nullptr, emu::in_blocks(dst), \
                          emu::operand(grad), emu::operand(src));                                                    \
  }                                                                                                                  \
  template <typename T, bool = false, bool isNZ = false>                                                             \
  void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,                 \
                   __VA_ARGS__ const SoftMaxTiling& tiling, bool isFront = false,                                    \
                   const SoftMaxShapeInfo& shape = {}) {                                                             \
    if (isFront) return SoftmaxGradFront<T, false, isNZ>(dst, grad, src, tiling, shape);                             \
    const emu::Operand target = emu::operand(dst);                                                                   \
    emu::softmax_gradient("SoftmaxGrad", emu::softmax_shape<isNZ>(tiling, shape), &target, {}, emu::operand(grad),   \
                          emu::operand(src));                                                                        \
  }
#define TTK_FLASH(newMax)                                                                                       \
  emu::flash_softmax(emu::softmax_shape<isNZ>(tiling, shape), emu::operand(dst), emu::operand(src),             \
                     {emu::in_blocks(sum, config), emu::in_blocks(max, config)},                                \
                     isUpdate ? emu::SoftmaxTerms{emu::in_blocks(inSum, config), emu::in_blocks(inMax, config)} \
                              : emu::SoftmaxTerms{},                                                            \
                     emu::in_blocks(expMax, config), newMax)

TTK_SOFTMAX_CALLS()
TTK_SOFTMAX_CALLS(const LocalTensor<uint8_t>&, )

#undef TTK_SHAPE
#undef TTK_FLASH_TEMPLATE
#undef TTK_FLASH
#undef TTK_SOFTMAX_CALLS

}  // namespace AscendC
