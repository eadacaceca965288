// The Tensor API, on cube cores alone. The sizes are the launch's numbers.
#include "harness.h"
#include "tensor_api/tensor.h"

using namespace AscendC::Te;

namespace statically {

constexpr auto nested = MakeLayout(MakeShape(MakeShape(_2{}, Std::Int<3>{}), MakeShape(_2{}, _4{})),
                                   MakeStride(MakeStride(_1{}, _4{}), MakeStride(_2{}, Std::Int<12>{})));
static_assert(decltype(Size(nested))::value == 48 && decltype(Cosize(nested))::value == 48);
static_assert(decltype(nested(MakeCoord(Std::Int<3>{}, Std::Int<5>{})))::value == 1 + 4 + 2 + 24);
static_assert(nested(MakeCoord(MakeCoord(1, 2), 3)) == 1 + 8 + 2 + 12 && nested(7) == 1 + 2);
static_assert(nested.depth == 2 && Rank(nested) == 2 && Get<1, 1>(nested.Shape()) == 4 && Size(Get<0>(nested)) == 6);

constexpr auto gapped = MakeLayout(MakeShape(7, 5, 3), MakeStride(1, 10, 100));
static_assert(Capacity(gapped) == 300 && Capacity<0, 1>(gapped) == 50 && Coshape<1>(gapped) == 41);
static_assert(Te::Select<2, 0>(gapped)(MakeCoord(2, 6)) == 206 && GetStride<1>(gapped) == 10 && Rank<0>(gapped) == 1);
static_assert(GetStride(MakeLayout(MakeShape(7, 5, 3))) == MakeStride(15, 3, 1));

using Fractals = decltype(MakeFrameLayout<NZLayoutPtn, float>(Std::Int<20>{}, Std::Int<20>{}));
static_assert(decltype(Fractals().Capacity())::value == 32 * 24);
static_assert(std::is_same_v<GetLayoutPattern<Fractals>, NZLayoutPtn>);
static_assert(MakeFrameLayout<NZLayoutPtn, 8>(20, 20)(MakeCoord(1, 9)) == Fractals()(MakeCoord(1, 9)));

}  // namespace statically

// The offset of each element of a slice, in the last matrix of a batch, and then the slice's size.
template <typename Pattern, typename T>
void WriteOffsets(GlobalTensor<int32_t> y, const int64_t* n) {
  const int64_t batch = n[2], rows = n[3], columns = n[4], top = n[5], left = n[6], height = n[7], width = n[8];
  const auto whole = MakeTensor(MakeMemPtr<Location::L1, T>(0), MakeFrameLayout<Pattern, T>(batch, rows, columns));
  const auto part = whole.Slice(MakeCoord(batch - 1, MakeCoord(top, left)), MakeShape(1, MakeShape(height, width)));
  const int64_t kept = min(height, rows - top) * min(width, columns - left), across = min(width, columns - left);
  for (int64_t i = 0; i < kept; ++i)
    y.SetValue(i, &part[MakeCoord(0, MakeCoord(i / across, i % across))] - whole.Data().Get());
  y.SetValue(kept, part.Size());
}

DEFINE(offsets, Kernel<int32_t>) {
  WithType<NDLayoutPtn, DNLayoutPtn, NDExtLayoutPtn, DNExtLayoutPtn, NZLayoutPtn, ZNLayoutPtn, ZZLayoutPtn>(
      n[0], [&](auto pattern) {
        using Pattern = decltype(pattern);
        if constexpr (std::is_same_v<Pattern, NZLayoutPtn> || std::is_same_v<Pattern, ZNLayoutPtn>) {
          WithType<int8_t, half, float>(n[1], [&](auto element) { WriteOffsets<Pattern, decltype(element)>(y, n); });
        } else {
          WriteOffsets<Pattern, half>(y, n);
        }
      });
}

constexpr uint64_t kTwo = 0x40000000;

// y = 2 * (x @ z + z[0, 0]) for a batch, with A and C in GM, and B in L1, laid out as asked.
template <typename T, typename APattern, typename BPattern>
void Multiply(T* x, T* z, float* y, const int64_t* sizes) {
  const uint16_t batch = sizes[0], m = sizes[1], n = sizes[2], k = sizes[3];
  __cbuf__ T aInL1[16384];
  __cbuf__ T bInL1[16384];
  __cbuf__ T biasInL1[64];
  __biasbuf__ float biasInTable[64];
  const auto a1 = MakeTensor(MakeMemPtr(aInL1), MakeFrameLayout<NZLayoutPtn, T>(batch, m, k));
  const auto b1 = MakeTensor(MakeMemPtr(bInL1), MakeFrameLayout<BPattern, T>(batch, k, n));
  const auto a0 = MakeTensor(MakeMemPtr<Location::L0A, T>(512), a1.Layout());
  const auto b0 = MakeTensor(MakeMemPtr<Location::L0B, T>(0), MakeFrameLayout<ZNLayoutPtn, T>(batch, k, n));
  const auto c0 = MakeTensor(MakeMemPtr<Location::L0C, float>(0), MakeFrameLayout<NZLayoutPtn>(batch, m, n));
  const auto row = MakeFrameLayout<NDLayoutPtn>(1, n);
  const auto bias = MakeTensor(MakeMemPtr(biasInTable), row);
  Copy(MakeCopy(CopyGM2L1{}), a1, MakeTensor(MakeMemPtr(x), MakeFrameLayout<APattern>(batch, m, k)));
  Copy(MakeCopy(CopyGM2L1{}), b1, MakeTensor(MakeMemPtr(z), MakeFrameLayout<NDExtLayoutPtn>(batch, k, n)));
  Copy(MakeCopy(CopyGM2L1{}), MakeTensor(MakeMemPtr(biasInL1), row), MakeTensor(MakeMemPtr(z), row));
  Sync<HardEvent::MTE2_MTE1>();
  Copy(MakeCopy(CopyL12L0A{}), a0, a1);
  Copy(MakeCopy(CopyL12L0B{}), b0, b1);
  Copy(MakeCopy(CopyL12BT{}), bias, MakeTensor(MakeMemPtr(biasInL1), row));
  Sync<HardEvent::MTE1_M>();
  for (int i = 0; i < batch; ++i) {
    const auto at = MakeCoord(i, MakeCoord(0, 0));
    Mmad(MakeMmad(MmadOperation{}).with({m, n, k}), c0(at), a0(at), b0(at), bias);
  }
  Sync<HardEvent::M_FIX>();
  Copy(MakeCopy(CopyL0C2GM{}), MakeTensor(MakeMemPtr(y), MakeFrameLayout<APattern>(batch, m, n)), c0, kTwo);
}

DEFINE(row_major, Kernel<half, float>) {
  Multiply<half, NDExtLayoutPtn, NZLayoutPtn>(x.GetPhyAddr(), z.GetPhyAddr(), y.GetPhyAddr(), n);
}
KERNEL(column_major) { Multiply<float, DNLayoutPtn, ZNLayoutPtn>(x.GetPhyAddr(), z.GetPhyAddr(), y.GetPhyAddr(), n); }

#define CHECK(name) KERNEL(name)

const auto kSquare = MakeFrameLayout<NZLayoutPtn, float>(16, 16);

CHECK(array_overflows) {
  __ca__ float first[2][4096];
  static_assert(sizeof first == 32768);
  __ca__ float second[8193];  // finds ub_overflow
}
CHECK(array_and_buffer_overflow_together) {
  __cb__ float array[8192];
  TBuf<TPosition::B2> buffer;
  pipe.InitBuffer(buffer, 32768 + 512);  // finds ub_overflow
}
CHECK(copy_past_an_array) {
  __cbuf__ float small[128];
  const auto rows = MakeTensor(MakeMemPtr(x.GetPhyAddr()), MakeFrameLayout<NDLayoutPtn>(16, 16));
  Copy(MakeCopy(CopyGM2L1{}), MakeTensor(MakeMemPtr(small), kSquare), rows);  // finds ub_out_of_bounds
}
CHECK(copy_on_the_wrong_path) {
  const auto inL1 = MakeTensor(MakeMemPtr<Location::L1, float>(0), kSquare);
  const auto inL0B = MakeTensor(MakeMemPtr<Location::L0B, float>(0), kSquare);
  Copy(MakeCopy(CopyL12L0A{}), inL0B, inL1);  // finds ub_out_of_bounds
}
struct HybridRounding {
  static constexpr CopyL0C2GMTrait value{Te::RoundMode::HYBRID};
};
CHECK(hybrid_rounding) {
  const auto sums = MakeTensor(MakeMemPtr<Location::L0C, float>(0), kSquare);
  const auto rows = MakeTensor(MakeMemPtr((hifloat8_t*)y.GetPhyAddr()), MakeFrameLayout<NDLayoutPtn>(16, 16));
  Copy(MakeCopy(CopyL0C2GM{}, HybridRounding{}), rows, sums, kTwo);  // finds unsupported_api
}
struct ChannelSplit {
  static constexpr CopyL0C2GMTrait value{Te::RoundMode::DEFAULT, false, true};
};
const auto kSums = MakeFrameLayout<NZLayoutPtn, 16>(16, 16);
CHECK(narrow_strips_without_channel_split) {
  const auto sums = MakeTensor(MakeMemPtr<Location::L0C, float>(0), kSums);
  Copy(MakeCopy(CopyL0C2GM{}), MakeTensor(MakeMemPtr(y.GetPhyAddr()), kSquare), sums);  // finds misaligned
}
CHECK(wide_strips_with_channel_split) {
  const auto sums = MakeTensor(MakeMemPtr<Location::L0C, float>(0), kSums);
  const auto atom = MakeCopy(CopyL0C2GM{}, ChannelSplit{});
  Copy(atom, MakeTensor(MakeMemPtr(y.GetPhyAddr()), kSums), sums);  // finds misaligned
}
CHECK(channel_split_with_a_unit_flag) {
  const auto sums = MakeTensor(MakeMemPtr<Location::L0C, float>(0), kSums);
  const auto atom = MakeCopy(CopyL0C2GM{}, ChannelSplit{});
  Copy(atom.with(3), MakeTensor(MakeMemPtr(y.GetPhyAddr()), kSquare), sums);  // finds crash
}
CHECK(channel_split_of_sums_that_nothing_wrote) {
  const auto sums = MakeTensor(MakeMemPtr<Location::L0C, float>(0), kSums);
  const auto atom = MakeCopy(CopyL0C2GM{}, ChannelSplit{});
  Copy(atom, MakeTensor(MakeMemPtr(y.GetPhyAddr()), kSquare), sums);  // finds uninitialised_read
}
CHECK(slice_off_a_strip) {
  const LocalTensor<float> buffer{TPosition::A1, 64, 256};
  const auto inL1 = MakeTensor(MakeMemPtr<Location::L1, float>(buffer.GetPhyAddr()), kSquare);
  const auto inL0A = MakeTensor(MakeMemPtr<Location::L0A, float>(0), kSquare);
  Copy(MakeCopy(CopyL12L0A{}), inL0A, inL1(0, 4));  // finds misaligned
}
