// Reductions: of a tensor, of each repeat, block or pair, and of a matrix along one axis.
#pragma once

#include "ttk/options.h"
#include "ttk/row_services.h"
#include "ttk/vector.h"

namespace AscendC {

enum class ReduceType { SUM, MAX, MIN };

namespace Pattern::Reduce {
// R is the axis that is reduced, and A the one that stays.
struct RA {
  static constexpr int axis = 0;
};
struct AR {
  static constexpr int axis = 1;
};
}  // namespace Pattern::Reduce

}  // namespace AscendC

namespace ttk::emulator {

constexpr Op op_of(AscendC::ReduceType type) {
  return type == AscendC::ReduceType::SUM ? Op::Add : type == AscendC::ReduceType::MAX ? Op::Max : Op::Min;
}

constexpr AscendC::ReduceOrder order_of(bool with_index) {
  return with_index ? AscendC::ReduceOrder::ORDER_VALUE_INDEX : AscendC::ReduceOrder::ORDER_ONLY_VALUE;
}

}  // namespace ttk::emulator

#define TTK_REDUCE(Name, op)                                                                                     \
  template <typename T, bool isSetMask = true>                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t count,          \
            bool withIndex = false) {                                                                            \
    emu::reduce(#Name, emu::Op::op, emu::Group::kAll, emu::counted(count, isSetMask), emu::operand(dst),         \
                emu::operand(src), emu::order_of(withIndex));                                                    \
  }                                                                                                              \
  template <typename T>                                                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>&, emu::MaskArgument mask, \
            int32_t repeats, int32_t repeatStride, bool withIndex = false) {                                     \
    emu::reduce(#Name, emu::Op::op, emu::Group::kAll, mask.repeated(repeats), emu::operand(dst),                 \
                emu::operand(src, 1, repeatStride), emu::order_of(withIndex));                                   \
  }                                                                                                              \
  TTK_REDUCE_MATRIX(Name, op)

#define TTK_REDUCE_MATRIX(Name, op)                                                                                    \
  template <typename T, typename Axes, bool = false>                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t shape[], bool paddedRows) {           \
    emu::reduce_matrix(#Name, emu::Op::op, emu::operand(dst), emu::operand(src), shape, Axes::axis, paddedRows);       \
  }                                                                                                                    \
  template <typename T, typename Axes, bool = false>                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&, const uint32_t shape[], \
            bool paddedRows) {                                                                                         \
    Name<T, Axes>(dst, src, shape, paddedRows);                                                                        \
  }

// The macro's last arguments are the template parameters that come before T.
#define TTK_REDUCE_GROUPS(Name, group, op, ...)                                                            \
  template <__VA_ARGS__ typename T, bool isSetMask = true>                                                 \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::MaskArgument mask, int32_t repeats, \
            int32_t dstRepeatStride, int32_t blockStride, int32_t repeatStride,                            \
            ReduceOrder order = emu::order_of(emu::Group::group == emu::Group::kRepeat)) {                 \
    emu::reduce(#Name, op, emu::Group::group, mask.repeated(uint8_t(repeats), isSetMask),                  \
                emu::operand(dst, 1, dstRepeatStride), emu::operand(src, blockStride, repeatStride),       \
                op == emu::Op::Add ? emu::order_of(false) : order);                                        \
  }

// The older calls for blocks and pairs take the repeats before the mask.
#define TTK_REDUCE_REPEATS_FIRST(Name, group, op)                                                          \
  template <typename T, bool isSetMask = true>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, emu::MaskArgument mask, \
            int32_t dstRepeatStride, int32_t blockStride, int32_t repeatStride) {                          \
    emu::reduce(#Name, emu::Op::op, emu::Group::group, mask.repeated(uint8_t(repeats), isSetMask),         \
                emu::operand(dst, 1, dstRepeatStride), emu::operand(src, blockStride, repeatStride),       \
                emu::order_of(false));                                                                     \
  }

namespace AscendC {

TTK_REDUCE(ReduceSum, Add)
TTK_REDUCE(ReduceMax, Max)
TTK_REDUCE(ReduceMin, Min)
TTK_REDUCE_MATRIX(ReduceProd, Mul)
TTK_REDUCE_MATRIX(ReduceAny, Max)
TTK_REDUCE_MATRIX(ReduceAll, Min)

TTK_REDUCE_GROUPS(WholeReduceSum, kRepeat, emu::Op::Add)
TTK_REDUCE_GROUPS(WholeReduceMax, kRepeat, emu::Op::Max)
TTK_REDUCE_GROUPS(WholeReduceMin, kRepeat, emu::Op::Min)
TTK_REDUCE_GROUPS(ReduceRepeat, kRepeat, emu::op_of(type), ReduceType type, )
TTK_REDUCE_GROUPS(ReduceDataBlock, kBlock, emu::op_of(type), ReduceType type, )
TTK_REDUCE_GROUPS(ReducePairElem, kPair, emu::op_of(type), ReduceType type, )

TTK_REDUCE_REPEATS_FIRST(BlockReduceSum, kBlock, Add)
TTK_REDUCE_REPEATS_FIRST(BlockReduceMax, kBlock, Max)
TTK_REDUCE_REPEATS_FIRST(BlockReduceMin, kBlock, Min)
TTK_REDUCE_REPEATS_FIRST(PairReduceSum, kPair, Add)

template <typename T>
T GetReduceRepeatSumSpr() {
  return emu::from_bits<T>(emu::last_sum());
}
template <typename T = int64_t>
T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

template <typename T, typename Axes, bool = false>
void ReduceMean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t shape[], bool paddedRows) {
  emu::reduce_matrix("ReduceMean", emu::Op::Add, emu::operand(dst), emu::operand(src), shape, Axes::axis, paddedRows);
  emu::elementwise("ReduceMean", emu::Op::Div, emu::counted(shape[1 - Axes::axis]), emu::operand(dst),
                   {emu::operand(dst), emu::scalar<T>(shape[Axes::axis])});
}
template <typename T, typename Axes, bool = false>
void ReduceMean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&,
                const uint32_t shape[], bool paddedRows) {
  ReduceMean<T, Axes>(dst, src, shape, paddedRows);
}

// `outter` rows of `n` elements, each padded to `inner`.
struct SumParams {
  uint32_t outter = 1, inner, n;
};

template <typename T, int32_t = -1, bool = false, bool = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& params) {
  emu::sum_rows("Sum", {params.outter, params.n, params.inner}, emu::operand(dst), emu::operand(src), emu::kDtype<T>,
                false);
}
template <typename T, int32_t = -1, bool = false, bool = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&, const SumParams& params) {
  Sum(dst, src, params);
}

struct MeanParams {
  uint32_t outter = 1, inner, n;
};

template <typename T, typename Accumulator = T, bool = false, bool = false, int32_t = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const MeanParams& params) {
  emu::sum_rows("Mean", {params.outter, params.n, params.inner}, emu::operand(dst), emu::operand(src),
                emu::kDtype<Accumulator>, true);
}
template <typename T, typename Accumulator = T, bool = false, bool = false, int32_t = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&, const MeanParams& params) {
  Mean<T, Accumulator>(dst, src, params);
}

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
  bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
  CumSumAlgorithm algorithm = {};
};
constexpr CumSumConfig defaultCumSumConfig{true, false, true};
struct CumSumInfo {
  uint32_t outter = 0, inner = 0;
};

template <typename T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const CumSumInfo& shape) {
  static_assert(SupportType<T, half, float>(), "CumSum takes half or float");
  emu::accumulate(emu::operand(dst), emu::operand(src), shape.outter, shape.inner, config.isLastAxis);
  if (config.outputLastRow) {
    emu::elementwise("CumSum", emu::Op::Copy, emu::counted(shape.inner), emu::operand(lastRow),
                     {emu::operand(dst[(shape.outter - 1) * shape.inner])});
  }
}
template <typename T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const LocalTensor<uint8_t>&, const CumSumInfo& shape) {
  CumSum<T, config>(dst, lastRow, src, shape);
}

}  // namespace AscendC

#undef TTK_REDUCE
#undef TTK_REDUCE_MATRIX
#undef TTK_REDUCE_GROUPS
#undef TTK_REDUCE_REPEATS_FIRST
