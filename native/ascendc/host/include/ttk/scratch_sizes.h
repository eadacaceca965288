// How much scratch memory the high-level kernel calls need. These are estimates, not CANN's figures, so a tiling
// that asks may choose another tile size than it does on a card.
#pragma once

#include "ttk/contexts.h"
// tiling_api.h leads here, and must bring these too.
#include "ttk/matmul_tiling.h"
#include "ttk/row_tiling_calls.h"

namespace ttk::host {

inline constexpr uint32_t kRepeatBytes = 256;

inline void Scratch(const ge::Shape& shape, uint32_t bytes_per_element, uint32_t& most, uint32_t& least) {
  least = kRepeatBytes;
  most = std::max<int64_t>((shape.GetShapeSize() * bytes_per_element + least - 1) / least, 1) * least;
}

inline uint32_t RowScratch(const ge::Shape& shape) {
  const int64_t width = shape.GetDimNum() ? shape.GetDim(shape.GetDimNum() - 1) : 1;
  return (width * sizeof(float) / kRepeatBytes + 2) * kRepeatBytes;
}

inline uint32_t MatrixScratch(const ge::Shape& shape) {
  uint32_t most, least;
  Scratch(shape, sizeof(float), most, least);
  return std::max(most, RowScratch(shape));
}

}  // namespace ttk::host

namespace AscendC {

using TensorShape = ge::Shape;

enum class SortType { RADIX_SORT, MERGE_SORT };
enum class ReducePattern : uint32_t { AR, RA, R, ARA, ARAR, ARARA };

struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
  bool hasSrcIndex = false;
  bool hasDstIndex = false;
};

inline void GetSortMaxMinTmpSize(const TensorShape& shape, ge::DataType value_type, ge::DataType index_type, bool,
                                 const SortConfig&, uint32_t& most, uint32_t& least) {
  ttk::host::Scratch(shape, ge::GetSizeByDataType(value_type) + ge::GetSizeByDataType(index_type), most, least);
  least = most;
}

#define TTK_ELEMENTWISE_SCRATCH(Name)                                                                   \
  inline bool Get##Name##MaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, uint32_t& most,   \
                                       uint32_t& least) {                                               \
    ttk::host::Scratch(shape, size, most, least);                                                       \
    return true;                                                                                        \
  }                                                                                                     \
  inline void Get##Name##TmpBufferFactorSize(uint32_t, uint32_t& live_tensors, uint32_t& extra_bytes) { \
    live_tensors = 1;                                                                                   \
    extra_bytes = 0;                                                                                    \
  }
TTK_ELEMENTWISE_SCRATCH(Acos)
TTK_ELEMENTWISE_SCRATCH(Acosh)
TTK_ELEMENTWISE_SCRATCH(Asin)
TTK_ELEMENTWISE_SCRATCH(Asinh)
TTK_ELEMENTWISE_SCRATCH(Atan)
TTK_ELEMENTWISE_SCRATCH(Atanh)
TTK_ELEMENTWISE_SCRATCH(Axpy)
TTK_ELEMENTWISE_SCRATCH(Ceil)
TTK_ELEMENTWISE_SCRATCH(Clamp)
TTK_ELEMENTWISE_SCRATCH(Cos)
TTK_ELEMENTWISE_SCRATCH(Cosh)
TTK_ELEMENTWISE_SCRATCH(Erf)
TTK_ELEMENTWISE_SCRATCH(Erfc)
TTK_ELEMENTWISE_SCRATCH(Exp)
TTK_ELEMENTWISE_SCRATCH(Floor)
TTK_ELEMENTWISE_SCRATCH(Fmod)
TTK_ELEMENTWISE_SCRATCH(Frac)
TTK_ELEMENTWISE_SCRATCH(Hypot)
TTK_ELEMENTWISE_SCRATCH(Lgamma)
TTK_ELEMENTWISE_SCRATCH(Log)
TTK_ELEMENTWISE_SCRATCH(Sigmoid)
TTK_ELEMENTWISE_SCRATCH(Sign)
TTK_ELEMENTWISE_SCRATCH(Sin)
TTK_ELEMENTWISE_SCRATCH(Sinh)
TTK_ELEMENTWISE_SCRATCH(Tan)
TTK_ELEMENTWISE_SCRATCH(Tanh)
TTK_ELEMENTWISE_SCRATCH(Trunc)
TTK_ELEMENTWISE_SCRATCH(Xor)
#undef TTK_ELEMENTWISE_SCRATCH

inline void GetPowerTmpBufferFactorSize(bool, bool, bool, uint32_t size, uint32_t& live_tensors,
                                        uint32_t& extra_bytes) {
  GetExpTmpBufferFactorSize(size, live_tensors, extra_bytes);
}

inline void GetPowerMaxMinTmpSize(const TensorShape& base, const TensorShape& exponent, bool, uint32_t size, bool,
                                  uint32_t& most, uint32_t& least) {
  ttk::host::Scratch(base.GetShapeSize() > exponent.GetShapeSize() ? base : exponent, size, most, least);
}

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape&,
                                      const TensorShape& target, uint32_t size, bool, uint32_t& most, uint32_t& least) {
  ttk::host::Scratch(target, size, most, least);
}

// A record of a score and its index takes 8 bytes.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t count, uint32_t) { return count * 8; }
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t, uint32_t) { return 0; }

#define TTK_REDUCE_SCRATCH(Name)                                                                                      \
  inline void GetReduce##Name##MaxMinTmpSize(const TensorShape& shape, ge::DataType dtype, ReducePattern, bool, bool, \
                                             uint32_t& most, uint32_t& least) {                                       \
    ttk::host::Scratch(shape, ge::GetSizeByDataType(dtype), most, least);                                             \
  }
TTK_REDUCE_SCRATCH(All)
TTK_REDUCE_SCRATCH(Any)
TTK_REDUCE_SCRATCH(Max)
TTK_REDUCE_SCRATCH(Mean)
TTK_REDUCE_SCRATCH(Min)
TTK_REDUCE_SCRATCH(Prod)
TTK_REDUCE_SCRATCH(Sum)
#undef TTK_REDUCE_SCRATCH

// These calls work in float32, on one row at the least. Their other arguments make no difference.
#define TTK_SOFTMAX_SCRATCH(Name)                                     \
  template <typename... Rest>                                         \
  uint32_t Get##Name##MinTmpSize(const TensorShape& shape, Rest...) { \
    return ttk::host::RowScratch(shape);                              \
  }                                                                   \
  template <typename... Rest>                                         \
  uint32_t Get##Name##MaxTmpSize(const TensorShape& shape, Rest...) { \
    return ttk::host::MatrixScratch(shape);                           \
  }
TTK_SOFTMAX_SCRATCH(SoftMax)
TTK_SOFTMAX_SCRATCH(SoftMaxFlashV2)
TTK_SOFTMAX_SCRATCH(SoftMaxGrad)
#undef TTK_SOFTMAX_SCRATCH

#define TTK_NORMALIZATION_SCRATCH(Name, ...)                                                                     \
  inline void Get##Name##MaxMinTmpSize(const TensorShape& shape, __VA_ARGS__, uint32_t& most, uint32_t& least) { \
    most = ttk::host::MatrixScratch(shape), least = ttk::host::RowScratch(shape);                                \
  }
TTK_NORMALIZATION_SCRATCH(LayerNorm, uint32_t, bool, bool, bool)
TTK_NORMALIZATION_SCRATCH(Normalize, uint32_t, uint32_t, bool, bool, bool)
TTK_NORMALIZATION_SCRATCH(WelfordFinalize, uint32_t, bool)
TTK_NORMALIZATION_SCRATCH(WelfordUpdate, uint32_t, uint32_t, bool, bool)
#undef TTK_NORMALIZATION_SCRATCH

// The shape is B, S, and then H as stored and as meant.
inline void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, uint32_t& most, uint32_t& least) {
  GetLayerNormMaxMinTmpSize(TensorShape({shape.GetDim(0) * shape.GetDim(1), shape.GetDim(2)}), size, false, false,
                            false, most, least);
}

inline bool GetRmsNormMaxMinTmpSize(const TensorShape& shape, uint32_t, uint32_t& most, uint32_t& least, bool = false) {
  most = ttk::host::MatrixScratch(shape), least = ttk::host::RowScratch(shape);
  return true;
}

inline void GetMeanMaxMinTmpSize(uint32_t count, uint32_t, uint32_t, bool, uint32_t& most, uint32_t& least) {
  most = least = ttk::host::RowScratch(TensorShape({count}));
}

inline bool GetTopKMaxMinTmpSize(int32_t inner, int32_t, int32_t, bool, bool, TopKMode, bool, ge::DataType,
                                 const TopKConfig&, uint32_t& most, uint32_t& least) {
  most = least = 2 * ttk::host::RowScratch(TensorShape({inner}));
  return true;
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t outter, bool, bool,
                                 TopKMode mode, bool, uint32_t, uint32_t& most, uint32_t& least) {
  return GetTopKMaxMinTmpSize(inner, outter, inner, false, false, mode, true, ge::DT_FLOAT, {}, most, least);
}

}  // namespace AscendC
