// A kernel for each family of calls. All give y = 2x, since x holds small whole numbers in symmetric tiles.
#include "kernel_operator.h"

using namespace AscendC;

namespace {

constexpr uint32_t kTile = 4096, kLanes = 64, kThreads = 1024;
constexpr Reg::CastTrait kNearest{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                  RoundMode::CAST_RINT};

struct Request {
  int64_t count;  // for each core
  char family[1];
};

// This core's share of x and y.
struct Share {
  float *x, *y;
  int64_t count;
};

struct Tile {
  LocalTensor<float> x, y, spare;
};

void CopyWhole(LocalTensor<float> tile, GlobalTensor<float> x) { DataCopy(tile, x, kTile); }

void CopyTransposed(LocalTensor<float> tile, GlobalTensor<float> x) {
  DataCopy(tile, x, NdDmaParams<float, 2>{{{kLanes, 1}, {1, kLanes}, {kLanes, kLanes}}, 0});
}

template <void (*compute)(const Tile&), auto copy = CopyWhole>
void Tiled(const Share& share) {
  GlobalTensor<float> x, y;
  x.SetGlobalBuffer(share.x);
  y.SetGlobalBuffer(share.y);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  TBuf<> spare;
  pipe.InitBuffer(inputs, 1, kTile * sizeof(float));
  pipe.InitBuffer(outputs, 1, kTile * sizeof(float));
  pipe.InitBuffer(spare, kTile * sizeof(float));
  for (int64_t done = 0; done < share.count; done += kTile) {
    LocalTensor<float> in = inputs.AllocTensor<float>(), out = outputs.AllocTensor<float>();
    copy(in, x[done]);
    inputs.EnQue(in);
    compute({inputs.DeQue<float>(), out, spare.Get<float>()});
    inputs.FreeTensor(in);
    outputs.EnQue(out);
    DataCopy(y[done], outputs.DeQue<float>(), kTile);
    outputs.FreeTensor(out);
  }
}

void Arithmetic(const Tile& tile) { Add(tile.y, tile.x, tile.x, kTile); }

void Casts(const Tile& tile) {
  const auto whole = tile.spare.ReinterpretCast<int32_t>();
  Cast(whole, tile.x, RoundMode::CAST_RINT, kTile);
  Add(whole, whole, whole, kTile);
  Cast(tile.y, whole, RoundMode::CAST_RINT, kTile);
}

void Reductions(const Tile& tile) {
  BlockReduceSum(tile.spare, tile.x, kTile / kLanes, kLanes, 1, 1, 8);
  WholeReduceMax(tile.spare, tile.x, kLanes, kTile / kLanes, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
  Arithmetic(tile);
}

void Scalars(const Tile& tile) {
  for (uint32_t i = 0; i < kTile; ++i) tile.y.SetValue(i, 2 * tile.x.GetValue(i));
}

using Floats = Reg::RegTensor<float>;

// Each register takes `width` elements, under a mask.
template <void (*compute)(Floats&, float* x, Reg::MaskReg&), uint32_t width = kLanes>
void Registers(const Tile& tile) {
  float *x = (float*)tile.x.GetPhyAddr(), *y = (float*)tile.y.GetPhyAddr();
  __VEC_SCOPE__ {
    for (uint32_t done = 0; done < kTile; done += width) {
      uint32_t count = width;
      Reg::MaskReg mask = Reg::UpdateMask<float>(count);
      Floats result;
      compute(result, x + done, mask);
      Reg::StoreAlign(y + done, result, mask);
    }
  }
}

void RegArithmetic(Floats& result, float* x, Reg::MaskReg& mask) {
  Floats value;
  Reg::LoadAlign(value, x);
  Reg::Muls(result, value, 3.0F, mask);
  Reg::Sub(result, result, value, mask);
}

void RegCasts(Floats& result, float* x, Reg::MaskReg& mask) {
  Reg::RegTensor<half> narrow;
  Reg::LoadAlign(result, x);
  Reg::Cast<half, float, kNearest>(narrow, result, mask);
  Reg::Add(narrow, narrow, narrow, mask);
  Reg::Cast<float, half, kNearest>(result, narrow, mask);
}

void RegReductions(Floats& result, float* x, Reg::MaskReg& mask) {
  Floats sum;
  Reg::LoadAlign(result, x);
  Reg::ReduceSum(sum, result, mask);
  Reg::Add(result, result, result, mask);
}

void RegGathers(Floats& result, float* x, Reg::MaskReg& mask) {
  Reg::RegTensor<int32_t> backward;
  Reg::Arange<int32_t, Reg::IndexOrder::DECREASE_ORDER>(backward, 0);
  Reg::Gather(result, x, (Reg::RegTensor<uint32_t>&)backward, mask);
  Reg::Gather(result, result, (Reg::RegTensor<uint32_t>&)backward);
  Reg::Add(result, result, result, mask);
}

__simt_vf__ void Pointers(float* x, float* y, int64_t count) {
  for (int64_t i = threadIdx.x; i < count; i += blockDim.x) y[i] = 2 * x[i];
}

__simt_vf__ void Atomics(float* x, float* y, int64_t count) {
  for (int64_t i = threadIdx.x; i < count; i += blockDim.x) {
    y[i] = x[i];
    asc_atomic_add(y + i, x[i]);
  }
}

template <auto body>
void Threads(const Share& share) {
  asc_vf_call<body>(dim3(kThreads), share.x, share.y, share.count);
}

constexpr std::pair<const char*, void (*)(const Share&)> kFamilies[] = {
    {"Arithmetic", Tiled<Arithmetic>},
    {"Casts to and from integers", Tiled<Casts>},
    {"Reductions", Tiled<Reductions>},
    {"Transposing copies", Tiled<Arithmetic, CopyTransposed>},
    {"GetValue and SetValue", Tiled<Scalars>},
    {"Reg arithmetic", Tiled<Registers<RegArithmetic>>},
    {"Reg arithmetic on 8 lanes", Tiled<Registers<RegArithmetic, 8>>},
    {"Reg casts", Tiled<Registers<RegCasts>>},
    {"Reg reductions", Tiled<Registers<RegReductions>>},
    {"Reg gathers", Tiled<Registers<RegGathers>>},
    {"SIMT pointers", Threads<Pointers>},
    {"SIMT atomics", Threads<Atomics>}};

void Dispatch(uint8_t* const* slots) {
  const Request& request = *reinterpret_cast<Request*>(slots[2]);
  const int64_t first = GetBlockIdx() * request.count;
  for (const auto& [name, run] : kFamilies) {
    if (std::strcmp(name, request.family) == 0)
      run({(float*)slots[0] + first, (float*)slots[1] + first, request.count});
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const ttk::emulator::Kernel ttk_kernel = {"ascend950", Dispatch};
