// Calls whose meaning lies in where they read and write.
#include "harness.h"

CALCULATION(masked_add, float) {
  const uint64_t mask[] = {uint64_t(n[0]), 0};
  Add(out, a, b, mask, n[1], BinaryRepeatParams(n[2], n[3], n[4], n[5], n[6], n[7]));
}
CALCULATION(accumulate_rows, float) { Add(out, out, a, 64, count / 64, {1, 1, 1, 0, 0, 8}); }
CALCULATION(counter_mask, float) {
  SetMaskCount();
  SetVectorMask<float, MaskMode::COUNTER>(n[0]);
  Adds<float, false>(out, a, 1.0F, MASK_PLACEHOLDER, 1, {});
}
CALCULATION(masked_cast, half, float) { Cast(out, a, RoundMode::CAST_NONE, 40, 2, {1, 1, 8, 4}); }
CALCULATION(widen_in_place, half, float) {
  Copy(out.ReinterpretCast<half>(), a, count);
  Cast(out, out.ReinterpretCast<half>(), RoundMode::CAST_NONE, count);
}
CALCULATION(compare, float, uint8_t) { Compare(out, a, b, CMPMODE(n[0]), count); }
CALCULATION(select, float) {
  auto bits = Allocate<uint8_t>(count / 8);
  CompareScalar(bits, a, 0.0F, CMPMODE::GT, count);
  Select(out, bits, a, b, SELMODE(n[0]), count);
}
CALCULATION(select_by_register, float) {
  Compare(a, b, CMPMODE::GT, 64, {});
  Select<float, SELMODE::VSEL_CMPMASK_SPR>(out, a, b, 1, {});
}
CALCULATION(select_scalar_in_register, float) {
  auto bits = Allocate<uint8_t>(32);
  Compare(a, b, CMPMODE::GT, 64, {});
  GetCmpMask(bits);
  SetCmpMask(b);
  Select(out, bits, a, 1, {});
}
CALCULATION(mask_outlives_compare, float) {
  SetVectorMask<float>(10);
  Compare<float, false>(a, b, CMPMODE::GT, MASK_PLACEHOLDER, {});
  Select<float, SELMODE::VSEL_CMPMASK_SPR>(out, a, b, 1, {});
}
CALCULATION(bitwise_and, int32_t) { And(out, a, b, count); }
CALCULATION(bfloat16_sum, bfloat16_t) { Add(out, a, b, count); }

CALCULATION(total, float) { ReduceSum(out, a, b, count); }
CALCULATION(largest, float) { ReduceMax(out, a, b, count, true); }
CALCULATION(row_sums, float) { WholeReduceSum(out, a, 50, count / 64, 1, 1, 8); }
CALCULATION(row_minima, float) { WholeReduceMin(out, a, 64, count / 64, 1, 1, 8, ReduceOrder::ORDER_INDEX_VALUE); }
CALCULATION(block_maxima, float) { BlockReduceMax(out, a, count / 64, 64, 1, 1, 8); }
CALCULATION(pair_sums, float) { PairReduceSum(out, a, count / 64, 64, 1, 1, 8); }
CALCULATION(matrix_sums, float) {
  const uint32_t shape[] = {count / 16, 13};
  n[0] ? ReduceSum<float, Pattern::Reduce::AR>(out, a, shape, true)
       : ReduceSum<float, Pattern::Reduce::RA>(out, a, shape, true);
}

CALCULATION(gather, float) { Gather(out, a, b.ReinterpretCast<uint32_t>(), 0, count); }
CALCULATION(scatter, float) { Scatter(out, a, b.ReinterpretCast<uint32_t>(), 0, count); }
CALCULATION(odd_elements, float) {
  uint64_t kept;
  GatherMask(out, a, 2, false, 0, {1, uint16_t(count / 64), 8, 0}, kept);
}
CALCULATION(positives, float) {
  auto bits = Allocate<uint8_t>(count / 8);
  CompareScalar(bits, a, 0.0F, CMPMODE::GT, count);
  uint64_t kept;
  GatherMask(out, a, bits.ReinterpretCast<uint32_t>(), true, count, {1, 1, 8, 8}, kept);
  out.SetValue(count - 1, kept);
}
CALCULATION(blocks, float) { Brcb(out, a, count / 8, {1, 8}); }
CALCULATION(broadcast, float) {
  const uint32_t from[] = {uint32_t(n[0]), uint32_t(n[1])}, to[] = {5, 16};
  Broadcast<float, 2, 0>(out, a, to, from);
}
CALCULATION(transpose, half) { Transpose(out, a); }
CALCULATION(transpose_blocks, float) {
  LocalTensor<float> targets[16], sources[16];
  for (int i = 0; i < 16; ++i) targets[i] = out[i * 8], sources[i] = a[i * 8];
  TransDataTo5HD(targets, sources, {});
}

constexpr SortConfig kDescending{SortType::RADIX_SORT, true};
CALCULATION(argsort, float, uint32_t) {
  n[0] ? Sort<float, false, kDescending>(b, out, a, count) : Sort(b, out, a, count);
}
CALCULATION(merge_sort, float, uint32_t) {
  auto indexes = Allocate<int32_t>(count * 4);
  auto runs = Allocate(count * 8), merged = Allocate(count * 8);
  CreateVecIndex(indexes, 0, count);
  Sort32(runs, a, indexes.ReinterpretCast<uint32_t>(), 4);
  const uint16_t lengths[] = {32, 32, 32, 32};
  MrgSort(merged, MrgSortSrcList<float>(runs, runs[64], runs[128], runs[192]), {lengths, false, 0b1111, 1});
  Extract(b, out, merged, 4);
}

// Copies into the result, which is then stored whole.
#define COPY(name, ...)        \
  CALCULATION(name, float) {   \
    Sync<HardEvent::V_MTE2>(); \
    __VA_ARGS__;               \
    Sync<HardEvent::MTE2_V>(); \
  }
COPY(strided_blocks, DataCopy(out, x, DataCopyParams(3, 1, 2, 1)))
COPY(padded_rows, DataCopyPad(out, x, DataCopyExtParams{3, 20, 8, 0, 0}, {!n[2], uint8_t(n[0]), uint8_t(n[1]), -1.0F}))
COPY(compact_rows, DataCopyPad<float, PaddingMode::Compact>(out, x, DataCopyExtParams{8, 20, 8, 0, 0}, {}))
COPY(looped_rows, SetLoopModePara({2, 2, 64, 32, 256, 64}, DataCopyMVType::OUT_TO_UB), DataCopy(out, x, 8),
     ResetLoopModePara(DataCopyMVType::OUT_TO_UB))
COPY(padded_transpose, DataCopy(out, x, MultiCopyParams<float, 2>{{{3, 1}, {1, 6}, {4, 3}, {1, 0}, {1, 0}}, -1}))

KERNEL(rows_out) {
  auto rows = Load(x, count * 4);
  Sync<HardEvent::V_MTE3>();
  DataCopyPad(y, rows, DataCopyExtParams{3, 20, 1, 4, 0});
}
KERNEL(atomic_copies) {
  if (core == 0) InitGlobalMemory(y, 16, 1.0F);
  auto row = Load(x[core * 16], 64);
  SyncAll();
  n[0] ? SetAtomicMax<float>() : SetAtomicAdd<float>();
  Store(row);
  SetAtomicNone();
}
KERNEL(printing) {
  AscendC::printf("core %d: %.2f %s %lu%%\n", core, half(1.5F), "é\"", uint64_t{1} << 63);
  auto tensor = Allocate(32);
  Duplicate(tensor, 0.25F, 2);
  DumpTensor(tensor, 7, 3);
}

#if __NPU_ARCH__ == 3510

CALCULATION(registers, uint8_t) {
  auto *source = (uint8_t*)a.GetPhyAddr(), *target = (uint8_t*)out.GetPhyAddr();
  uint32_t remaining = count;
  for (uint16_t i = 0; remaining; ++i) {
    Reg::RegTensor<uint8_t> bytes;
    auto& words = reinterpret_cast<Reg::RegTensor<int32_t>&>(bytes);
    const Reg::MaskReg mask = Reg::UpdateMask<int32_t>(remaining);
    MicroAPI::DataCopy<uint8_t, Reg::LoadDist::DIST_UNPACK4_B8>(bytes, source, Reg::CreateAddrReg<uint8_t>(i, 64));
    Reg::Mul(words, words, words, mask);
    Reg::ShiftRights(words, words, 8, mask);
    Reg::StoreAlign<uint8_t, Reg::PostLiteral::POST_MODE_UPDATE, Reg::StoreDist::DIST_PACK4_B32>(target, bytes, 64,
                                                                                                 mask);
  }
}

void Exchange(int64_t call, const int32_t* in, int32_t* out) {
  const uint32_t i = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int32_t value = in[i];
  if (call == 0) value = asc_shfl_down(value, 3, 16);
  if (call == 1) value = asc_shfl_xor(value, 1);
  if (call == 2) value = asc_shfl(value, 5);
  if (call == 3) value = asc_ballot(value % 2);
  if (call == 4 && i % 2) value = asc_reduce_add(value);
  if (call == 4) value = asc_shfl_up(value, 1);
  out[i] = value;
}
DEFINE(warps, Kernel<int32_t>) { asc_vf_call<Exchange>(dim3(16, 4), n[0], x.GetPhyAddr(), y.GetPhyAddr()); }

void Divide(const uint32_t* in, uint32_t* out, uint32_t magic, uint32_t shift) {
  out[Simt::GetThreadIdx()] = Simt::UintDiv(in[Simt::GetThreadIdx()], magic, shift);
}
DEFINE(quotients, Kernel<uint32_t>) {
  uint32_t magic, shift;
  GetUintDivMagicAndShift(magic, shift, uint32_t(n[0]));
  Simt::VF_CALL<Divide>(Simt::Dim3(count), x.GetPhyAddr(), y.GetPhyAddr(), magic, shift);
}

#endif
