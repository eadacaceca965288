// How much scratch memory the high-level kernel calls need. These are estimates, not CANN's figures, so a tiling
// that asks may choose another tile size than it does on a card.
#pragma once

#include "ttk/contexts.h"

namespace ttk::host {

inline constexpr uint32_t kRepeatBytes = 256;

inline void Scratch(const ge::Shape& shape, uint32_t bytes_per_element, uint32_t& most, uint32_t& least) {
  least = kRepeatBytes;
  most = std::max<int64_t>((shape.GetShapeSize() * bytes_per_element + least - 1) / least, 1) * least;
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
  inline void Get##Name##MaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, uint32_t& most,   \
                                       uint32_t& least) {                                               \
    ttk::host::Scratch(shape, size, most, least);                                                       \
  }                                                                                                     \
  inline void Get##Name##TmpBufferFactorSize(uint32_t, uint32_t& live_tensors, uint32_t& extra_bytes) { \
    live_tensors = 1;                                                                                   \
    extra_bytes = 0;                                                                                    \
  }
TTK_ELEMENTWISE_SCRATCH(Cos)
TTK_ELEMENTWISE_SCRATCH(Erf)
TTK_ELEMENTWISE_SCRATCH(Exp)
TTK_ELEMENTWISE_SCRATCH(Fmod)
TTK_ELEMENTWISE_SCRATCH(Log)
TTK_ELEMENTWISE_SCRATCH(Sigmoid)
TTK_ELEMENTWISE_SCRATCH(Sign)
TTK_ELEMENTWISE_SCRATCH(Sin)
TTK_ELEMENTWISE_SCRATCH(Tanh)
#undef TTK_ELEMENTWISE_SCRATCH

inline void GetPowerTmpBufferFactorSize(bool, bool, bool, uint32_t size, uint32_t& live_tensors,
                                        uint32_t& extra_bytes) {
  GetExpTmpBufferFactorSize(size, live_tensors, extra_bytes);
}

#define TTK_REDUCE_SCRATCH(Name)                                                                                      \
  inline void GetReduce##Name##MaxMinTmpSize(const TensorShape& shape, ge::DataType dtype, ReducePattern, bool, bool, \
                                             uint32_t& most, uint32_t& least) {                                       \
    ttk::host::Scratch(shape, ge::GetSizeByDataType(dtype), most, least);                                             \
  }
TTK_REDUCE_SCRATCH(Max)
TTK_REDUCE_SCRATCH(Mean)
TTK_REDUCE_SCRATCH(Min)
TTK_REDUCE_SCRATCH(Prod)
TTK_REDUCE_SCRATCH(Sum)
#undef TTK_REDUCE_SCRATCH

}  // namespace AscendC
