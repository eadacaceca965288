// Each kernel emits a series of results, which test_registers.py lists in the same order.
#include "harness.h"

// A call is found through its arguments, even with template arguments.
void LoadRepeated(Reg::RegTensor<float>& target, float* source) {
  LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(target, source);
}

// Kernels open both namespaces, so calls that share a name must not be ambiguous.
using namespace AscendC::Reg;

template <typename T>
using Pair = RegTensor<T, RegTraitNumTwo>;
constexpr auto kUpdate = PostLiteral::POST_MODE_UPDATE;
constexpr auto kBlocks = DataCopyMode::DATA_BLOCK_COPY;
constexpr auto kMerge = MaskMergeMode::MERGING;
constexpr auto kHigh = HighLowPart::HIGHEST;

// p and q are the starts of x and z, and the mask `some` is the last block of z. Each result takes 512 bytes.
template <typename T>
struct Lanes : Calculation<T> {
  explicit Lanes(uint8_t* const* slots) : Calculation<T>(slots) {
    LoadAlign(p, in);
    LoadAlign(q, other);
    LoadAlign(some, (uint8_t*)other + this->request.zBytes - 32);
  }

  template <typename U, typename R>
  static RegTensor<U>& As(R& source) {
    return reinterpret_cast<RegTensor<U>&>(source);
  }

  template <typename U = T>
  U* Next() {
    return (U*)((uint8_t*)this->out.GetPhyAddr() + 512 * results++);
  }
  template <typename U, const RegTrait& trait>
  void Emit(RegTensor<U, trait>& result) {
    StoreAlign(Next<U>(), result, all);
  }
  void Emit(MaskReg result) { StoreAlign(Next(), result); }

  T *in = (T*)this->a.GetPhyAddr(), *other = (T*)this->b.GetPhyAddr();
  RegTensor<T> p, q, r, s;
  MaskReg all = CreateMask<uint8_t>(), some, m, k;
  int results = 0;
};
#define LANES(name, T) DEFINE(name, Lanes<T>)

LANES(made_masks, uint16_t) {
  uint32_t remaining = 70;
  for (int i = 0; i < 3; ++i) Emit(UpdateMask<float>(remaining));
  Emit(UpdateMask<int64_t>(remaining = 5)), Emit(UpdateMask<int64_t, RegTraitNumTwo>(remaining = 40));
  Emit(plt_b16(remaining = 9, POST_UPDATE));
  Emit(CreateMask<half, MaskPattern::VL3>()), Emit(CreateMask<half, MaskPattern::M3>());
  Emit(CreateMask<int64_t, MaskPattern::Q>()), Emit(CreateMask<float, MaskPattern::H>());
  Emit(CreateMask<float, MaskPattern::ALLF>());
  SetVectorMask<half>(0, 0b101), Emit(MoveMask<half>()), ResetMask();
  MaskGenWithRegTensor<uint16_t, 3>(m, p), Emit(m);
  LoadAlign<uint16_t, MaskDist::DIST_US>(m, in + 8), Emit(m);
  Reg::DataCopy<uint16_t, kUpdate, MaskDist::DIST_DS>(m, in, 32), Emit(m);
  LoadAlign(m, in), Emit(m);
  StoreAlign<uint16_t, MaskDist::DIST_PACK>(Next(), some);
  UnalignReg stream;
  uint32_t* to = Next<uint32_t>() + 2;
  StoreUnAlign(to, some, stream), StoreUnAlign(to, all, stream), StoreUnAlignPost(to, stream, 0);
}

LANES(mask_logic, uint8_t) {
  MaskReg u, v;
  LoadAlign(u, in), LoadAlign(v, other);
  And(m, u, v, some), Emit(m);
  MaskOr(m, u, v, some), Emit(m);
  Xor(m, u, v, some), Emit(m);
  MaskNot(m, u, some), Emit(m);
  Move(m, u, some), Emit(m);
  MaskSel(m, u, v, some), Emit(m);
  Interleave<half>(m, k, u, v), Emit(m), Emit(k);
  MaskDeInterleave<float>(m, k, u, v), Emit(m), Emit(k);
  Pack<kHigh>(m, u), Emit(m);
  MaskUnPack<kHigh>(m, u), Emit(m);
}

#define LOADED(T, dist) LoadAlign<T, LoadDist::DIST_##dist>(As<T>(r), (T*)in), Emit(r)
#define ALTERNATED(T, dist) Reg::DataCopy<T, LoadDist::DIST_##dist>(As<T>(r), As<T>(s), (T*)in), Emit(r), Emit(s)
LANES(distributed_loads, uint8_t) {
  LOADED(uint8_t, BRC_B8), LOADED(half, BRC_B16), LoadRepeated(As<float>(r), (float*)in), Emit(r), LOADED(float, BLK);
  LOADED(half, E2B_B16), LOADED(float, E2B_B32), LOADED(uint8_t, US_B8), LOADED(half, US_B16);
  LOADED(uint8_t, DS_B8), LOADED(half, DS_B16);
  LOADED(int8_t, UNPACK_B8), LOADED(half, UNPACK_B16), LOADED(float, UNPACK_B32), LOADED(int8_t, UNPACK4_B8);
  ALTERNATED(uint8_t, DINTLV_B8), ALTERNATED(half, DINTLV_B16), ALTERNATED(float, DINTLV_B32);
}

#define STORED(T, dist) StoreAlign<T, StoreDist::DIST_##dist>(Next<T>(), As<T>(p), some)
#define WOVEN(T, dist) Reg::DataCopy<T, StoreDist::DIST_##dist>(Next<T>(), As<T>(p), As<T>(q), some)
LANES(distributed_stores, uint8_t) {
  STORED(uint8_t, NORM_B8), STORED(uint8_t, NORM_B16), STORED(half, NORM_B32), STORED(int64_t, NORM);
  STORED(uint8_t, FIRST_ELEMENT_B8), STORED(half, FIRST_ELEMENT_B16), STORED(float, FIRST_ELEMENT_B32);
  STORED(uint8_t, PACK_B16), STORED(half, PACK_B32), STORED(float, PACK_B64), STORED(uint8_t, PACK4_B32);
  WOVEN(uint8_t, INTLV_B8), WOVEN(half, INTLV_B16), WOVEN(float, INTLV_B32);
}

LANES(addressing, uint32_t) {
  LoadAlign(r, in, CreateAddrReg<uint32_t>(1, 16, 3, 8)), Emit(r);
  LoadAlign<uint32_t, kUpdate>(r, other, 8), LoadAlign(s, other), Emit(r), Emit(s);
  uint32_t* to = Next();
  StoreAlign<uint32_t, kUpdate>(to, p, 32, all), StoreAlign(to, q, CreateAddrReg<uint32_t>(2, 16), all);
  uint32_t remaining = 41;
  m = UpdateMask<uint32_t>(remaining);
  LoadAlign<uint32_t, kBlocks>(r, in, 2, m), Emit(r);
  LoadAlign<uint32_t, kBlocks, PostLiteral::POST_MODE_NORMAL>(r, in, 0, 3, all), Emit(r);
  StoreAlign<uint32_t, kBlocks>(Next(), p, 2, some);
  Arange(s, 0), Muls(s, s, 96, all), GatherB(r, in, s, all), Emit(r);
}

LANES(stepping, uint32_t) {
  uint32_t *from = in, *to = Next();
  LoadAlign<uint32_t, kUpdate, LoadDist::DIST_DINTLV_B32>(r, s, from, 8);
  StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(in, r, s, CreateAddrReg<uint32_t>(1, 128), all);
  LoadAlign<uint32_t, kBlocks, kUpdate>(r, from, 1, 15, all), LoadAlign(s, from);
  StoreAlign<uint32_t, kBlocks, kUpdate>(to, r, 1, 1, all), StoreAlign<uint32_t, kUpdate>(to, some, 32);
  StoreAlign(to, s, all);
}

LANES(scoped_variables, uint32_t) {
  uint32_t *from = in, remaining = 70;
  for (int i = 0; i < 2; ++i) {
    __VEC_SCOPE__ {
      for (int j = 0; j < 2; ++j) LoadAlign<uint32_t, kUpdate>(r, from, 64), m = UpdateMask<uint32_t>(remaining);
      StoreAlign(Next(), r, m);
    }
    from += 8;
  }
}

LANES(unaligned, uint16_t) {
  Reg::Load(r, in + 3), Emit(r);
  Reg::Store(Next() + 5, p, 30);
  UnalignRegForLoad reading;
  UnalignRegForStore writing;
  uint16_t *from = in + 1, *to = Next() + 7;
  LoadUnAlignPre(reading, from);
  for (const uint32_t count : {3, 128, 2, 50}) {
    LoadUnAlign(r, reading, from, count), DataCopyUnAlign(to, r, writing, count);
  }
  StoreUnAlignPost(to, writing, 0);
  const AddrReg offset = CreateAddrReg<uint16_t>(1, 9);
  DataCopyUnAlignPre(reading, in, offset), DataCopyUnAlign(r, reading, in, offset, 0);
  to = Next(), StoreUnAlign(to, r, writing, offset), DataCopyUnAlignPost(to, writing, offset);
  to = Next();
  ClearSpr<SpecialPurposeReg::AR>();
  Squeeze<uint16_t, GatherMaskMode::STORE_REG>(r, p, some), StoreUnAlign(to, r, writing);
  Reg::GatherMask<uint16_t, GatherMaskMode::STORE_REG>(r, q, some), StoreUnAlign(to, r, writing);
  StoreUnAlignPost(to, writing);
  *Next() = GetSpr<SpecialPurposeReg::AR>();
}

LANES(indexed, uint16_t) {
  Duplicate(s, 255), And(s, s, q, all);
  Gather(r, in, s, some), Emit(r);
  DataCopyGather(As<int16_t>(r), (int8_t*)in, s, some), Emit(r);
  Gather(r, p, q), Emit(r);
  Arange<uint16_t, IndexOrder::DECREASE_ORDER>(s, 4);
  Scatter(Next(), p, s, some);
  DataCopyScatter(Next<uint8_t>(), As<uint8_t>(p), s, some);
}

LANES(rearranged, int16_t) {
  Interleave(r, s, p, q), Emit(r), Emit(s);
  Pack<uint8_t, int16_t, kHigh>(As<uint8_t>(r), p), Emit(r);
  UnPack<int32_t, int16_t, kHigh>(As<int32_t>(r), p), Emit(r);
  UnPack(As<uint32_t>(r), As<uint16_t>(p)), Emit(r);
  Squeeze(r, p, some), Emit(r);
  Unsqueeze(r, some), Emit(r);
  Duplicate(r, p, some), Emit(r);
  Move(r, q), Move(r, p, some), Emit(r);
  Duplicate<int16_t, kMerge>(r = q, 7, some), Emit(r);
  vdup(r, 7, some, MODE_ZEROING), Emit(r);
  Select(r, p, q, some), Emit(r);
  Arange(As<int8_t>(r), 100), Emit(r);
  Arange(As<half>(r), 0.5), Emit(r);
  DeInterleave(p, q, p, q), Emit(p), Emit(q);
}

#define UNARY(Name) Name(r, p, some), Emit(r)
#define BINARY(Name) Name(r = q, p, q, some), Emit(r)
#define SCALAR(Name) Name(r = q, p, 3, some), Emit(r)
LANES(integers, int32_t) {
  UNARY(Abs), UNARY(Neg), UNARY(Not), UNARY(Relu);
  BINARY(Add), BINARY(Sub), BINARY(Mul), BINARY(Max), BINARY(Min), BINARY(And), BINARY(Or), BINARY(Xor);
  SCALAR(Adds), SCALAR(Muls), SCALAR(Maxs), SCALAR(Mins), SCALAR(ShiftLefts), SCALAR(ShiftRights);
  Arange(s, 0), ShiftRight(r, p, s, some), Emit(r);
  ShiftLeft(As<uint32_t>(r), As<uint32_t>(p), s, some), Emit(r);
  Mull(r, s, p, q, some), Emit(r), Emit(s);
  Add(m, r, p, q, some), Emit(m);
  AddC(k, r, p, p, m, all), Emit(r);
  Sub(m, r, p, q, some), Emit(m);
  SubC(k, r, p, q, m, all), Emit(r);
  Compare<int32_t, CMPMODE::GE>(m, p, q, some), Emit(m);
  CompareScalar<int32_t, CMPMODE::LT>(m, p, 0, some), Emit(m);
}

#define COMPLEX_ARITHMETIC BINARY(Add), BINARY(Sub), BINARY(Mul), BINARY(Div), SCALAR(Adds), SCALAR(Muls)
LANES(complex_halves, complex32) { COMPLEX_ARITHMETIC; }
LANES(complex_floats, complex64) { COMPLEX_ARITHMETIC; }

LANES(floats, float) {
  UNARY(Exp), UNARY(Ln), UNARY(Log), UNARY(Log2), UNARY(Log10), UNARY(Sqrt);
  BINARY(Div), BINARY(AbsSub), BINARY(ExpSub), BINARY(MulAddDst), SCALAR(Axpy);
  Duplicate(r, 2), MulDstAdd(r, p, q, some), Emit(r);
  static constexpr DivSpecificMode kExact{MaskMergeMode::ZEROING, true};
  Div<float, &kExact>(r, q, p, some), Emit(r);
  Truncate<float, RoundMode::CAST_CEIL>(r, p, some), Emit(r);
  Neg(p, p, all), BINARY(Prelu), SCALAR(LeakyRelu);
  Pair<complex64> complex;
  LoadAlign(complex, (complex64*)in), Abs(r, complex, some), Emit(r);
  MulsCast<half, float, float, RegLayout::ONE>(As<half>(s), p, 2.0F, all);
  Duplicate(As<half>(q), 1), ExpSub<float, half, RegLayout::ONE>(r, As<half>(s), As<half>(q), all), Emit(r);
}

// Each line emits two results, which must be equal.
#define ALIKE(New, Old, result, ...) r = q, New(__VA_ARGS__), Emit(result), r = q, Old(__VA_ARGS__), Emit(result)
LANES(both_names, int32_t) {
  MaskReg u, v;
  LoadAlign(u, in), LoadAlign(v, other);
  ALIKE(And, MaskAnd, m, m, u, v, some);
  ALIKE(Or, MaskOr, m, m, u, v, some);
  ALIKE(Xor, MaskXor, m, m, u, v, some);
  ALIKE(Not, MaskNot, m, m, u, some);
  ALIKE(Move, MaskMov, m, m, u, some);
  ALIKE(Select, MaskSel, m, m, u, v, some);
  ALIKE(Interleave<half>, MaskInterleave<half>, k, m, k, u, v);
  ALIKE(DeInterleave<half>, MaskDeInterleave<half>, k, m, k, u, v);
  ALIKE(Pack, MaskPack, m, m, u);
  ALIKE(UnPack, MaskUnPack, m, m, u);
  ALIKE(Compares, CompareScalar, m, m, p, in[0], all);
  ALIKE(Move, Copy, r, r, p, some);
  ALIKE(AbsSub, FusedAbsSub, r, r, p, q, some);
  ALIKE(MulAddDst, Mula, r, r, p, p, some);
  ALIKE(MulDstAdd, FusedMulDstAdd, r, r, p, p, some);
  ALIKE(Add, AddCarryOut, r, m, r, p, q, some);
  ALIKE(Sub, SubCarryOut, r, m, r, p, q, some);
  ALIKE(AddC, AddCarryOuts, r, m, r, p, q, u, some);
  ALIKE(SubC, SubCarryOuts, r, m, r, p, q, u, some);
  ALIKE(Unsqueeze, PrefixSum, r, r, some);
  ALIKE(ReduceDataBlock<ReduceType::MAX>, ReduceMaxWithDataBlock, r, r, p, some);
  ALIKE(ReduceDataBlock<ReduceType::MIN>, ReduceMinWithDataBlock, r, r, p, some);
  ALIKE(PairReduceElem, PairReduceSum, r, r, p, some);
  ALIKE(ExpSub, FusedExpSub, r, As<float>(r), As<float>(p), As<float>(q), some);
  ALIKE(MulsCast, FusedMulsCast, r, As<half>(r), As<float>(p), 2.0F, some);
  Duplicate(s, 64);
  ALIKE(GatherB, DataCopyGatherB, r, r, in, s, some);
}

LANES(signed_zeros, float) {
  Duplicate(p, 0.0F), Duplicate(q, -0.0F);
  Max(r, p, q, all), Emit(r), Max(r, q, p, all), Emit(r);
  Min(r, p, q, all), Emit(r), Min(r, q, p, all), Emit(r);
}

LANES(reduced, int16_t) {
  Reduce<ReduceType::SUM>(As<int32_t>(r), p, some), Emit(r);
  Reduce<ReduceType::MAX>(r, p, some), Emit(r);
  Reg::ReduceMin(r, p, some), Emit(r);
  Reg::ReduceMax(r, p, CreateMask<int16_t, MaskPattern::ALLF>()), Emit(r);
  ReduceDataBlock<ReduceType::MIN>(r, p, some), Emit(r);
  ReduceSumWithDataBlock(r, p, some), Emit(r);
  PairReduceElem(r, p, some), Emit(r);
  Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(As<uint16_t>(r = q), As<uint8_t>(p),
                                                                                    some);
  Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(As<uint16_t>(s = q),
                                                                                     As<uint8_t>(p), some);
  Emit(r), Emit(s);
}

LANES(reduced_halves, half) {
  Reg::ReduceSum(r, p, all), Emit(r);
  Reg::ReduceMax(r, q, all), Emit(r);
}

template <RegLayout layout, RoundMode mode = RoundMode::UNKNOWN, SatMode saturation = SatMode::SAT>
constexpr CastTrait kTrait{layout, saturation, MaskMergeMode::ZEROING, mode};

LANES(cast_layouts, int32_t) {
  Cast<int32_t, int16_t, kTrait<RegLayout::ONE>>(r, As<int16_t>(p), some), Emit(r);
  Cast<int32_t, int8_t, kTrait<RegLayout::THREE>>(r, As<int8_t>(p), some), Emit(r);
  Cast<int16_t, int4x2_t, kTrait<RegLayout::TWO>>(As<int16_t>(r), As<int4x2_t>(p), some), Emit(r);
  Cast<int4x2_t, int16_t, kTrait<RegLayout::ONE>>(As<int4x2_t>(s), As<int16_t>(r), all), Emit(s);
  Cast<float, int32_t, kTrait<RegLayout::UNKNOWN, RoundMode::CAST_RINT>>(As<float>(r), p, some), Emit(r);
  for (const int is_global : {1, 0}) {
    SetCtrlSpr<60, 60>(is_global);
    Cast<int16_t, int32_t, kTrait<RegLayout::ONE, RoundMode::UNKNOWN, SatMode::NO_SAT>>(As<int16_t>(r), p, some),
        Emit(r);
  }
  Cast<uint8_t, int32_t, kTrait<RegLayout::TWO>>(As<uint8_t>(r), p, some), Emit(r);
}

LANES(special_casts, float) {
  static constexpr CastTrait kMerging{RegLayout::ONE, SatMode::SAT, kMerge, RoundMode::CAST_RINT};
  Duplicate(s, 1.0F), Cast<half, float, kMerging>(As<half>(r = p), s, some), Emit(r);
  Arange(As<int32_t>(s), 0), Muls(As<int32_t>(s), As<int32_t>(s), 256, all),
      Adds(As<int32_t>(s), As<int32_t>(s), 0x41880000, all);
  Cast<hifloat8_t, float, kTrait<RegLayout::ZERO, RoundMode::CAST_HYBRID>>(As<hifloat8_t>(r), s, all);
  Cast<float, hifloat8_t, kTrait<RegLayout::ZERO>>(s, As<hifloat8_t>(r), all), Emit(s);
  SetCtrlSpr<60, 60>(0);
  for (const float value : {1e6F, NAN, NAN}) {
    Duplicate(s, value), Cast<fp8_e4m3fn_t, float, kTrait<RegLayout::ZERO>>(As<fp8_e4m3fn_t>(r), s, all), Emit(r);
    SetCtrlSpr<50, 50>(value != value);
  }
}

LANES(pairs, int64_t) {
  Pair<int64_t> u, v, w;
  LoadAlign(u, in), LoadAlign(v, other);
  Emit(As<uint32_t>(u.reg[0])), Emit(As<uint32_t>(u.reg[1]));
  Mul(w, u, v, some), Emit(w);
  Add(r, p, q, some), Emit(r);
  Compare<int64_t, CMPMODE::LT>(m, u, v, all), Emit(m);
  StoreAlign(Next(), u, some);
  Cast<int64_t, int32_t, kTrait<RegLayout::ZERO>>(w, As<int32_t>(p), some), Emit(w);
  Cast<int32_t, int64_t, kTrait<RegLayout::ZERO>>(As<int32_t>(r), u, all), Emit(r);
  UnPack(w, As<int32_t>(p)), Emit(w);
  Reduce<ReduceType::MAX>(w, u, all), Emit(w);
  Arange<int64_t, IndexOrder::DECREASE_ORDER>(w, 0), Gather(v, in, w, all), Emit(v);
  Interleave(v, w, u, u), Emit(w);
}

// Every code of a small float is widened, and the values in z are narrowed.
template <typename Small, typename Wide, RoundMode mode>
void ConvertSmall(Lanes<uint8_t>& k) {
  static constexpr CastTrait kLocal{RegLayout::ZERO};
  Cast<int32_t, int16_t, kLocal>(k.As<int32_t>(k.r), k.As<int16_t>(k.p), k.all);  // by reference, this crashes g++ 12
  RegTensor<Small> codes;
  RegTensor<Wide> values;
  constexpr int kGroup = sizeof(Wide) * (emu::kIsPacked<Small> ? 2 : 1);
  auto* out = (Small*)k.out.GetPhyAddr();
  for (int i = 0; i < kGroup; ++i) {
    LoadAlign<Small, kGroup == 2 ? LoadDist::DIST_UNPACK_B8 : LoadDist::DIST_UNPACK4_B8>(
        codes, (Small*)k.in + i * 256 / kGroup);
    Cast<Wide, Small, kTrait<RegLayout::ZERO>>(values, codes, k.all);
    StoreAlign((Wide*)(out + i * 256), values, k.all);
  }
  for (int i = 0; i < k.request.zBytes / 256; ++i) {
    LoadAlign(values, (Wide*)(k.other + i * 256));
    Cast<Small, Wide, kTrait<RegLayout::ZERO, mode>>(codes, values, k.all);
    StoreAlign<Small, kGroup == 2 ? StoreDist::DIST_PACK_B16 : StoreDist::DIST_PACK4_B32>(out + 1024 + i * 256 / kGroup,
                                                                                          codes, k.all);
  }
}
LANES(hifloat8, uint8_t) { ConvertSmall<hifloat8_t, float, RoundMode::CAST_ROUND>(*this); }
LANES(float4_e2m1, uint8_t) { ConvertSmall<fp4x2_e2m1_t, bfloat16_t, RoundMode::CAST_RINT>(*this); }
LANES(float4_e1m2, uint8_t) { ConvertSmall<fp4x2_e1m2_t, bfloat16_t, RoundMode::CAST_RINT>(*this); }
LANES(float8_e8m0, uint8_t) { ConvertSmall<fp8_e8m0_t, bfloat16_t, RoundMode::UNKNOWN>(*this); }

// x has 1024 bytes. A comment marks the line that is to be blamed.
LANES(faults, uint32_t) {
  UnalignReg stream;
  uint32_t eight = 8;
  uint32_t* fresh = (uint32_t*)Allocate(64).GetPhyAddr();
  m = UpdateMask<uint32_t>(eight);
  // clang-format off
  switch (n[0]) {
    case 0: return LoadAlign(r, in + 1);  // finds misaligned
    case 1: return StoreAlign(in + 4, p, all);  // finds misaligned
    case 2: return StoreAlign(in + 248, p, all);  // finds ub_out_of_bounds
    case 3: return LoadAlign(r, in + 248), Emit(r);  // finds ub_out_of_bounds
    case 4: return LoadAlign(r, fresh), Add(r, r, p, m), Emit(r);  // finds uninitialised_read
    case 5: return Add(r, r, p, all), Emit(r);  // finds uninitialised_read
    case 6: return StoreAlign(Next(), p, k);  // finds uninitialised_read
    case 7: return LoadUnAlign(r, stream, in + 1), Emit(r);  // finds uninitialised_read
    case 8: return StoreUnAlign(fresh, p, stream, 3), LoadAlign(r, fresh - 3), Reg::Store(Next(), r, 1);  // finds uninitialised_read
    case 9: return LoadAlign(s, fresh), Gather(r, in, s, m);  // finds uninitialised_read
    case 10: return Arange(s, 250), Scatter(in, p, s, m);  // finds ub_out_of_bounds
    case 11: return Arange(s, 250), Gather(r, in, s, m), Emit(r);  // finds ub_out_of_bounds
    case 12: return Duplicate(s, 1), Scatter(Next(), p, s, m);  // warns core_race
    case 13: return Cast(As<float>(r), p, all);  // finds unsupported_cast
    case 14: return Reg::Store(Next(), p, 65);  // finds ub_out_of_bounds
    case 15: return LoadAlign(r, in + 248), Compare(k, r, p, all), Select(r, p, q, k), Emit(r);  // finds ub_out_of_bounds
    case 16: return Arange(s, 0), Gather(r, in + 1, s, m);  // warns misaligned
    case 17: return Arange(s, 0), Scatter((uint32_t*)((char*)in + 2), p, s, m);  // finds misaligned
    case 18: return LoadAlign(r, in + 248), Select(r, r, p, k), StoreAlign(Next(), r, m);  // finds uninitialised_read
  }
  // clang-format on
}

LANES(garbage_that_is_masked_off, uint32_t) {
  uint32_t eight = 8;
  m = UpdateMask<uint32_t>(eight);
  LoadAlign(r, in + 248), Add(r, r, r, all), StoreAlign(Next(), r, m);
  Compare(k, r, r, all), And(k, k, m, all), Select(s, r, p, k), Emit(s);
  Reduce<ReduceType::SUM>(s, r, m), Emit(s);
  StoreAlign(in + 248, p, m);
}
