// The high-level calls and SIMT's functions. n[0] chooses the call, in the order of test_library.py.
#include "harness.h"

CALCULATION(truth, float, bool) {
  // clang-format off
  switch (n[0]) {
    case 0: return IsNan(out, a, count);
    case 1: return IsInf(out, a, count);
    case 2: return IsFinite(out, a, count);
    case 3: return LogicalNot(out, a, count);
    case 4: return LogicalAnd(out, a, b, count);
    case 5: return LogicalOr(out, a, b, count);
    case 6: return LogicalXor(out, a, b, count);
  }
  // clang-format on
}

CALCULATION(truth_as_number, half) { IsNan(out, a, count); }

constexpr CumSumConfig kDownColumns{false, false, true};

// g++ 12 crashes on this if the config is taken by reference.
template <typename>
struct Magnitudes {
  static constexpr SqrtConfig kConfig{SqrtAlgo::PRECISION_0ULP_FTZ_FALSE};
  static void Root(LocalTensor<float> out, LocalTensor<float> a) {
    Abs(out, a, 64);
    Sqrt<float, kConfig>(out, out, 64);
  }
};

CALCULATION(matrix, float) {
  const uint32_t shape[] = {4, 16};
  // clang-format off
  switch (n[0]) {
    case 0: return Interleave(out, out[64], a, b, 64);
    case 1: return DeInterleave(out, out[64], a, b, 64);
    case 2: return DeInterleave(out, out[32], a, 64);
    case 3: return Sum(out, a, SumParams{4, 16, 11});
    case 4: return ReduceMean<float, Pattern::Reduce::RA>(out, a, shape, true);
    case 5: return CumSum(out, out[64], a, CumSumInfo{4, 16});
    case 6: return CumSum<float, kDownColumns>(out, out[64], a, CumSumInfo{4, 16});
    case 7: return SinCos(out, out[64], a, 64);
    case 8: return Transpose(out, a, {}, {2, 4, 2, 4, TransposeType::TRANSPOSE_NCHW2NHWC});
    case 9: return Transpose(out, a, {}, {2, 4, 2, 4, TransposeType::TRANSPOSE_NHWC2NCHW});
    case 10: return ReduceSum(b, a, b, 64), out.SetValue(0, GetAccVal<float>());
    case 11: return out.SetSize(64), out = a - b;
    case 12: return Magnitudes<int>::Root(out, a);
  }
  // clang-format on
}

CALCULATION(complex, complex64) {
  Mul(out, a, b, count);
  Sub(out, out, b, count);
  Div(out, out, a, count);
  Add(out, out, a, count);
}

CALCULATION(philox, uint32_t) {
  const PhiloxKey key = {a(4), a(5)};
  const PhiloxCounter counter = {a(0), a(1), a(2), a(3)};
  PhiloxRandom<10>(out, key, counter, 16);
  PhiloxRandom<10>(out[16], key, counter, PhiloxRandomParams{8, 2, 4});
}

float Apply(int64_t call, float a, float b) {
  // clang-format off
  switch (call) {
    case 0: return __hmax(half(a), half(b));
    case 1: return __hmin_nan(half(a), half(b));
    case 2: return __hmulx2(make_half2(a, a), make_half2(0, b)).y;
    case 3: return __hne(half(a), half(b));
    case 4: return __hgtux2_mask(make_half2(0, a), make_half2(0, b)) >> 16;
    case 5: return __float2half_rn_sat(a * 1e4F);
    case 6: return __half2int_rd(half(a));
    case 7: return __saturatef(a);
    case 8: return erff(erfinvf(a / 8));
    case 9: return sinpif(a) + 2 * cospif(b);
    case 10: return erfcxf(a * 4);
    case 11: { const float both[] = {a, b}; return normf(2, both); }
    case 12: return __half2half_rd(half(a));
    case 13: return __float22half2_rz_sat(make_float2(0, a * 1e4F / 3)).y;
    case 14: return __hcmadd(make_half2(a, 1), make_half2(2, 3), make_half2(b, 0)).x;
    case 15: return lrintf(a) / 2 + llroundf(b) / 4;
    case 16: return ilogbf(a);
    default: return __isnanx2(make_bfloat162(a, b)).y;
  }
  // clang-format on
}

__simt_vf__ void ApplyEach(int64_t call, float* y, const float* x, const float* z) {
  y[threadIdx.x] = Apply(call, x[threadIdx.x], z[threadIdx.x]);
}
KERNEL(simt_function) { asc_vf_call<ApplyEach>(dim3(count), n[0], y.GetPhyAddr(), x.GetPhyAddr(), z.GetPhyAddr()); }

__simt_vf__ void Multiply(uint64_t* y, const uint64_t* x) {
  const uint32_t a = x[0], b = x[1];
  y[0] = __mul_i32toi64(a, b), y[1] = __mul_i32toi64(int32_t(a), int32_t(b));
  y[2] = __umul24(a, b), y[3] = __byte_perm(a, b, 0x70C1);
}
DEFINE(products, Kernel<uint64_t>) { asc_vf_call<Multiply>(dim3(1), y.GetPhyAddr(), x.GetPhyAddr()); }

__simt_vf__ void Count(uint32_t* counters, const uint32_t* limits) {
  asc_atomic_inc(counters, limits[0]);
  asc_atomic_dec(counters + 1, limits[1]);
}
CALCULATION(counters, uint32_t) {
  __ubuf__ uint32_t limits[2] = {4, 9};
  asc_vf_call<Count>(dim3(13), reinterpret_cast<uint32_t*>(out.GetPhyAddr()), limits);
}

template <typename Pair>
__simt_vf__ void UpdatePairs(Pair* pairs, const Pair* values) {
  asc_atomic_add(pairs, values[threadIdx.x]);
  asc_atomic_sub(pairs + 1, values[threadIdx.x]);
  asc_atomic_max(pairs + 2, values[threadIdx.x]);
  Simt::AtomicMin(pairs + 3, values[threadIdx.x]);
}
CALCULATION(atomic_pairs, uint32_t) {
  WithType<half2, bfloat16x2_t>(n[0], [&](auto pair) {
    using Pair = decltype(pair);
    asc_vf_call<UpdatePairs<Pair>>(dim3(count), (Pair*)out.GetPhyAddr(), (Pair*)a.GetPhyAddr());
  });
}

template <typename T>
__simt_vf__ void CountBits(T* counts, const T* words) {
  const T word = words[threadIdx.x];
  T* const mine = counts + 3 * threadIdx.x;
  mine[0] = __popc(std::make_unsigned_t<T>(word)), mine[1] = __clz(word), mine[2] = __ffs(word);
}
KERNEL(bit_counts) {
  WithType<int, long, long long>(n[0], [&](auto word) {
    using T = decltype(word);
    asc_vf_call<CountBits<T>>(dim3(request.xBytes / sizeof word), (T*)y.GetPhyAddr(), (T*)x.GetPhyAddr());
  });
}

CALCULATION(power_of_the_whole_source, float) {
  a.SetSize(8);
  n[0] ? Power(out, a, 2.0F) : Power(out, 2.0F, a);
}

CALCULATION(shifted_garbage, uint16_t) {
  LocalTensor<uint16_t> words = Allocate<uint16_t>(32);
  Ands(words, words, 0xFF00, 16);
  Or(words, words, a, 16);
  ShiftLeft(out, words, n[0], 16);
}

KERNEL(bound_queue) {
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, 32);
  LocalTensor<float> tensor = queue.AllocTensor<float>();
  DataCopy(tensor, x, 8);
  queue.EnQue<TPosition::VECIN, TPosition::VECCALC>(tensor);
  tensor = queue.DeQue<TPosition::VECIN, TPosition::VECCALC, float>();
  Adds(tensor, tensor, 1, 8);
  queue.EnQue<TPosition::VECCALC, TPosition::VECOUT>(tensor);
  tensor = queue.DeQue<TPosition::VECCALC, TPosition::VECOUT, float>();
  DataCopy(y, tensor, 8);
  queue.FreeTensor(tensor);
}
