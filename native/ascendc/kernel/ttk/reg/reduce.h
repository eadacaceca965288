// Reductions within a register. The results fill the first lanes, and zeros the rest.
#pragma once

#include "ttk/reduce.h"
#include "ttk/reg/types.h"

namespace AscendC::Reg {

using AscendC::ReduceType;
enum class PairReduce { SUM };

// Any arguments after `group` open the list of template parameters.
#define TTK_REDUCE(Name, op, group, ...)                                                              \
  template <__VA_ARGS__ typename T = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING, typename R, \
            typename = emu::Element<R>>                                                               \
  void Name(R& dst, const R& src, const MaskReg& mask) {                                              \
    emu::reduce_lanes(op, emu::Group::group, dst, src, mask);                                         \
  }
// These may sum 16-bit integers into 32 bits.
#define TTK_WIDENING_REDUCE(Name, op, group, ...)                                                                   \
  template <__VA_ARGS__ typename T = DefaultType, typename U = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING, \
            typename R, typename S, typename = emu::Element<R>>                                                     \
  void Name(R& dst, const S& src, const MaskReg& mask) {                                                            \
    emu::reduce_lanes(op, emu::Group::group, dst, src, mask);                                                       \
  }

TTK_WIDENING_REDUCE(Reduce, emu::op_of(type), kAll, ReduceType type = ReduceType::SUM, )
TTK_WIDENING_REDUCE(ReduceSum, emu::Op::Add, kAll)
TTK_REDUCE(ReduceMax, emu::Op::Max, kAll)
TTK_REDUCE(ReduceMin, emu::Op::Min, kAll)
TTK_REDUCE(ReduceDataBlock, emu::op_of(type), kBlock, ReduceType type = ReduceType::SUM, )
TTK_WIDENING_REDUCE(ReduceDataBlock, emu::op_of(type), kBlock, ReduceType type = ReduceType::SUM, )
TTK_REDUCE(ReduceSumWithDataBlock, emu::Op::Add, kBlock)
TTK_REDUCE(ReduceMaxWithDataBlock, emu::Op::Max, kBlock)
TTK_REDUCE(ReduceMinWithDataBlock, emu::Op::Min, kBlock)
TTK_REDUCE(PairReduceElem, emu::Op::Add, kPair, PairReduce = PairReduce::SUM, )
TTK_REDUCE(PairReduceSum, emu::Op::Add, kPair)

#undef TTK_REDUCE
#undef TTK_WIDENING_REDUCE

enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType bins, HistogramsType type, typename S,
          typename R>
void Histograms(R& dst, const S& src, const MaskReg& mask) {
  emu::add_histogram(dst, src, uint32_t(bins), type == HistogramsType::ACCUMULATE, mask);
}

}  // namespace AscendC::Reg
