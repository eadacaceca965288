// Each block is a cube core and two vector cores. The sizes are the launch's numbers.
#include "harness.h"
#include "lib/matmul_intf.h"
#include "tensor_api/tensor.h"

using namespace AscendC::Te;

// Not inline, and different on each kind of core.
int32_t Kind() { return g_coreType; }

// Each core fills a cache line.
DEFINE(identities, Kernel<int32_t>) {
  const GlobalTensor<int32_t> own = y[16 * (Kind() == AIC ? 2 * GetBlockNum() + core : core)];
  const int32_t facts[] = {Kind(), core, GetBlockNum(), GetSubBlockIdx(), GetTaskRatio()};
  for (int i = 0; i < 5; ++i) own.SetValue(i, facts[i]);
}

// In block 0, the cube's number goes to vector core 1, from there to vector core 0, back to the cube, and then to all.
DEFINE(relay, Kernel<int32_t>) {
  const auto pass = [&](int stage) {
    workspace.SetValue(16 * stage, stage ? workspace.GetValue(16 * stage - 16) + 1 : 40);
  };
  if ASCEND_IS_AIC {
    if (core == 0) pass(0);
    CrossCoreSetFlag<4, PIPE_S>(16 + 3);
    CrossCoreWaitFlag(5);
    if (core == 0) pass(3);
  } else {
    if (GetSubBlockIdx() == 1) CrossCoreWaitFlag<4>(3);
    if (core == 1) pass(1);
    CrossCoreSetFlag<1, PIPE_MTE3>(4);
    CrossCoreWaitFlag(4);
    if (core == 0) pass(2);
    CrossCoreSetFlag<2, PIPE_MTE3>(5);
  }
  SyncAll<false>();
  if ASCEND_IS_AIV
    y.SetValue(16 * core, workspace.GetValue(48));
}

int32_t tens = 10;
DEFINE(variables, Kernel<int32_t>) {
  static int32_t ones;
  tens *= core + 1, ++ones;
  SyncAll<false>();
  if ASCEND_IS_AIV
    y.SetValue(16 * core, tens + ones);
}

DEFINE(blocks, Kernel<int32_t>) {
  if ASCEND_IS_AIV
    y.SetValue(16 * core, block_idx);
}

// y = x @ z, with x 32 by 16. Each vector core sends 16 rows into L1, and clears its UB once the cube has answered.
struct Staged : Kernel<half, float> {
  using Kernel::Kernel;
  LocalTensor<half> a1{TPosition::A1, 0, 512}, b1{TPosition::B1, 1024, 256};

  void Send(bool waits) {
    const LocalTensor<half> rows = Load(x[256 * core], 512);
    Sync<HardEvent::MTE2_MTE3>();
    DataCopy(a1[256 * core], rows, 256);
    CrossCoreSetFlag<2, PIPE_MTE3>(0);
    if (waits) CrossCoreWaitFlag<2, PIPE_V>(1);
    Duplicate(rows, half(0), 256);
  }
  void Multiply(bool waits) {
    const LocalTensor<half> a2{TPosition::A2, 0, 512}, b2{TPosition::B2, 0, 256};
    const LocalTensor<float> c{TPosition::CO1, 0, 512};
    DataCopy(b1, z, 256);
    Sync<HardEvent::MTE2_MTE1>();
    if (waits) CrossCoreWaitFlag<2, PIPE_MTE1>(0);
    LoadData(a2, a1, LoadData2DParams{0, 2, 1});
    LoadData(b2, b1, LoadData2DParams{0, 1, 1});
    if (!waits) CrossCoreWaitFlag<2, PIPE_MTE1>(0);
    CrossCoreSetFlag<2, PIPE_MTE1>(1);
    Sync<HardEvent::MTE1_M>();
    AscendC::Mmad(c, a2, b2, AscendC::MmadParams{32, 16, 16});
    Sync<HardEvent::M_FIX>();
    Fixpipe(y, c, FixpipeParamsV220{16, 32, 32, 16});
  }
};
DEFINE(through_l1, Staged) { Kind() == AIC ? Multiply(n[0]) : Send(n[1]); }

struct SplitRows {
  static constexpr CopyL0C2UBTrait value{Te::RoundMode::DEFAULT, false, false, DUAL_DST_SPLIT_M};
};

// y = abs(x @ z), all 32 by 32. Each vector core gets half of the rows straight from L0C.
struct Fused : Kernel<float> {
  using Kernel::Kernel;
  LocalTensor<float> share = Allocate(2048);

  static auto Rows(float* data, int rows) {
    return MakeTensor(MakeMemPtr(data), MakeFrameLayout<NDLayoutPtn>(rows, 32));
  }
  auto Share() { return Rows(reinterpret_cast<float*>(share.GetPhyAddr()), 16); }

  void Multiply() {
    const auto a1 = MakeTensor(MakeMemPtr<Location::L1, float>(0), MakeFrameLayout<NZLayoutPtn, float>(32, 32));
    const auto b1 = MakeTensor(MakeMemPtr<Location::L1, float>(4096), MakeFrameLayout<ZNLayoutPtn, float>(32, 32));
    const auto a0 = MakeTensor(MakeMemPtr<Location::L0A, float>(0), a1.Layout());
    const auto b0 = MakeTensor(MakeMemPtr<Location::L0B, float>(0), b1.Layout());
    const auto c0 = MakeTensor(MakeMemPtr<Location::L0C, float>(0), MakeFrameLayout<NZLayoutPtn>(32, 32));
    Copy(MakeCopy(CopyGM2L1{}), a1, Rows(x.GetPhyAddr(), 32));
    Copy(MakeCopy(CopyGM2L1{}), b1, Rows(z.GetPhyAddr(), 32));
    Sync<HardEvent::MTE2_MTE1>();
    Copy(MakeCopy(CopyL12L0A{}), a0, a1);
    Copy(MakeCopy(CopyL12L0B{}), b0, b1);
    Sync<HardEvent::MTE1_M>();
    Mmad(MakeMmad(MmadOperation{}).with({32, 32, 32, 0, true}), c0, a0, b0);
    Sync<HardEvent::M_FIX>();
    Copy(MakeCopy(CopyL0C2UB{}, SplitRows{}), Share(), c0);
    CrossCoreSetFlag<2, PIPE_FIX>(0);
  }
  void Finish() {
    Abs(share, share, 512);
    Sync<HardEvent::V_MTE3>();
    Copy(MakeCopy(CopyUB2GM{}), Rows(y.GetPhyAddr(512 * core), 16), Share());
  }
};

DEFINE(fused, Fused) {
  if ASCEND_IS_AIC
    return Multiply();
  CrossCoreWaitFlag(0);
  Finish();
}
DEFINE(fused_without_waiting, Fused) {
  if ASCEND_IS_AIC
    return Multiply();
  Finish();
  CrossCoreWaitFlag(0);
}

template <typename T, bool transposable = false, CubeFormat format = CubeFormat::ND, TPosition position = TPosition::GM>
using Operand = MatmulType<position, format, T, transposable>;

// Only vector core 0 works.
template <typename A, typename B, typename C, const auto& config = CFG_NORM>
struct Object : Kernel<typename A::T, typename C::T> {
  using Kernel<typename A::T, typename C::T>::Kernel, Kernel<typename A::T, typename C::T>::n;
  Matmul<A, B, C, Operand<float>, config> matmul;
  TCubeTiling tiling = Tiling();

  TCubeTiling Tiling() {
    TCubeTiling t;
    t.M = t.singleCoreM = n[0], t.N = t.singleCoreN = n[1], t.Ka = t.Kb = t.singleCoreK = n[2];
    t.baseM = t.baseN = t.baseK = 32, t.iterateOrder = n[3];
    t.depthA1 = t.depthB1 = t.stepM = t.stepN = t.dbL0A = t.dbL0B = t.dbL0C = 1;
    return t;
  }
};
using Plain = Object<Operand<half>, Operand<half>, Operand<float>>;
#define START()                                                    \
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), matmul, &tiling); \
  if (core != 0) return;                                           \
  matmul.SetTensorA(x), matmul.SetTensorB(z)

DEFINE(transposed_by_fractals, Object<Operand<half, true>, Operand<half, false, CubeFormat::NZ>, Operand<float>>) {
  START();
  matmul.SetTensorA(x, true);
  matmul.IterateAll(y);
}
// The blocks follow each other in y, in the order of iteration.
DEFINE(blocks_through_the_ub,
       Object<Operand<half>, Operand<half>, Operand<float, false, CubeFormat::ND, TPosition::VECIN>>) {
  START();
  const LocalTensor<float> block = Allocate<float>(4096);
  for (int done = 0; matmul.Iterate(); done += 1024) {
    matmul.GetTensorC(block, 0, true);
    DataCopy(y[done], block, 1024);
  }
}
// y = 2 * x @ z: once from two halves of K, and once more atomically.
DEFINE(partial_sums, Plain) {
  START();
  const int half = n[2] / 2;
  matmul.SetTail(-1, -1, half);
  matmul.Iterate();
  matmul.SetTensorA(x[half]), matmul.SetTensorB(z[half * n[1]]);
  matmul.Iterate(true);
  matmul.GetTensorC(y);
  matmul.GetTensorC(y, 1);
}

// By the scale in the fifth number; if that is 0, by scales that follow z.
constexpr MatmulConfig kTuned = GetMDLConfig(true, false, 1);
DEFINE(quantising, Object<Operand<int8_t>, Operand<int8_t>, Operand<int8_t>, kTuned>) {
  START();
  n[4] ? matmul.SetQuantScalar(n[4]) : matmul.SetQuantVector(z[n[1] * n[2]].ReinterpretCast<uint64_t>());
  matmul.IterateAll(y);
}
DEFINE(hf32, Object<Operand<float>, Operand<float>, Operand<float>>) {
  START();
  matmul.SetHF32(true, 1);
  matmul.IterateAll(y);
}
// The batch sizes are the fifth and sixth numbers, and the biases follow z.
using Batches = MatmulType<TPosition::GM, CubeFormat::ND, float, false, LayoutMode::NORMAL>;
DEFINE(batches, Object<Batches, Batches, Batches>) {
  tiling.isBias = true;
  START();
  matmul.SetBias(z[n[5] * n[1] * n[2]]);
  matmul.IterateBatch(y, n[4], n[5], false);
}

#define CHECK(name) DEFINE(name, Plain)

CHECK(base_block_overflows) {
  tiling.baseM = 256, tiling.baseK = 256;
  matmul.Init(&tiling);  // finds ub_overflow
}
CHECK(base_block_off_fractals) {
  tiling.baseN = 24;
  matmul.Init(&tiling);  // finds misaligned
}
CHECK(bias_not_in_the_tiling) {
  START();
  matmul.SetBias(y);  // finds tiling_error
}
CHECK(transposed_against_its_type) {
  START();
  matmul.SetTensorB(z, true);  // finds tiling_error
}
CHECK(share_past_the_input) {
  START();
  matmul.SetTensorA(x[1024]);
  matmul.IterateAll(y);  // finds gm_out_of_bounds
}
CHECK(one_vector_core_never_answers) {
  if ASCEND_IS_AIC
    CrossCoreWaitFlag(1);  // finds deadlock
  if ASCEND_IS_AIV {
    if (core == 0) CrossCoreSetFlag<2, PIPE_MTE3>(1);
  }
}
CHECK(cube_call_on_a_vector_core) {
  Fill(LocalTensor<half>(TPosition::A1, 0, 16), {1, 1, 0, 0});  // finds unsupported_api
}
