// The Matmul object. Few kernels use it, so it is not precompiled with the rest.
#pragma once

#include "ttk/matmul_config.h"

enum class CubeFormat : uint8_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode : uint8_t { NONE, NORMAL, BSNGD, SBNGD, BNGS1S2 };

namespace AscendC {

using ::CubeFormat, ::LayoutMode, ::TCubeTiling;

template <TPosition position, CubeFormat layoutOfMatrix, typename Element, bool transposable = false,
          LayoutMode layoutOfBatch = LayoutMode::NONE, bool shared = false, TPosition origin = TPosition::GM>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = position, srcPos = origin;
  static constexpr CubeFormat format = layoutOfMatrix;
  static constexpr bool isTrans = transposable, ibShare = shared;
  static constexpr LayoutMode layout = layoutOfBatch;
};

template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM, typename... Hooks>
class MatmulImpl {
  static_assert(emu::is_emulated(config), "unsupported_api: a Matmul with this MatmulConfig");
  static_assert(sizeof...(Hooks) == 0, "unsupported_api: a Matmul with callbacks");
  static_assert(A::pos == TPosition::GM && B::pos == TPosition::GM,
                "unsupported_api: a Matmul whose inputs are not in GM");
  static_assert(A::format <= CubeFormat::NZ && B::format <= CubeFormat::NZ && C::format == CubeFormat::ND,
                "unsupported_api: a Matmul with this CubeFormat");
  static_assert(A::layout <= LayoutMode::NORMAL && B::layout <= LayoutMode::NORMAL && C::layout <= LayoutMode::NORMAL,
                "unsupported_api: a Matmul whose batches are not in the NORMAL layout");
  static_assert(!A::ibShare && !B::ibShare, "unsupported_api: a Matmul with IBShare");

 public:
  void Init(const TCubeTiling* tiling, TPipe* = nullptr) {
    const TCubeTiling& t = tiling_ = *tiling;
    sums_ = emu::start_matmul(sums_, emu::kDtype<typename A::T>,
                              {t.baseM, t.baseN, t.baseK, t.dbL0A, t.dbL0B, t.dbL0C, t.depthA1, t.depthB1});
    result_pitch_ = t.N;
  }

  void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
  void SetOrgShape(int m, int n, int ka, int kb, int resultN = 0) {
    tiling_.M = m, tiling_.N = n, tiling_.Ka = ka, tiling_.Kb = kb;
    result_pitch_ = resultN ? resultN : n;
  }
  void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
  void SetTail(int m = -1, int n = -1, int k = -1) {
    if (m != -1) tiling_.singleCoreM = m;
    if (n != -1) tiling_.singleCoreN = n;
    if (k != -1) tiling_.singleCoreK = k;
    End();
  }

  void SetTensorA(const GlobalTensor<typename A::T>& a, bool isTransposed = false) {
    a_ = input<A>(a.at(), isTransposed);
  }
  void SetTensorB(const GlobalTensor<typename B::T>& b, bool isTransposed = false) {
    b_ = input<B>(b.at(), isTransposed);
  }
  void SetBias(const GlobalTensor<typename Bias::T>& bias) {
    if (!tiling_.isBias)
      emu::misuse_matmul("SetBias is called, but the TCubeTiling's isBias is 0",
                         "Call EnableBias(true) in the tiling.");
    if (!config.enableSetBias)
      emu::misuse_matmul("SetBias is called, but the MatmulConfig's enableSetBias is false", "Leave it true.");
    bias_ = input<Bias>(bias.at(), false);
  }
  void DisableBias() { bias_ = {}; }
  void ClearBias() { DisableBias(); }
  void SetQuantScalar(uint64_t scale) { quantise(emu::Drain::kByOneScale).scale = scale; }
  template <template <typename> typename Tensor>
  void SetQuantVector(const Tensor<uint64_t>& scales) {
    quantise(emu::Drain::kByColumn).scales = emu::locate(scales.at());
  }
  void SetHF32(bool enable = false, int32_t transMode = 0) {
    emu::set_hf32(enable);
    emu::set_hf32_ties(transMode ? emu::Ties::kFromZero : emu::Ties::kToEven);
  }
  void SetSubBlockIdx(uint8_t) {}
  void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}

  template <bool sync = true>
  bool Iterate(bool enPartialSum = false) {
    static_assert(sync, "unsupported_api: asynchronous Iterate");
    if (!is_client_) emu::require_cube_core("Matmul");
    if (!sums_ || !a_.is_set || !b_.is_set)
      emu::misuse_matmul("Iterate is called on a Matmul that lacks its tiling, A or B",
                         "Call REGIST_MATMUL_OBJ, SetTensorA and SetTensorB first.");
    const TCubeTiling& t = tiling_;
    const int64_t down = (t.singleCoreM + t.baseM - 1) / t.baseM, across = (t.singleCoreN + t.baseN - 1) / t.baseN;
    if (down <= 0 || across <= 0 || blocks_done_ >= down * across) return false;
    const int64_t block = blocks_done_++;
    row_ = (t.iterateOrder ? block / across : block % down) * t.baseM;
    column_ = (t.iterateOrder ? block % across : block / down) * t.baseN;
    width_ = min(t.baseN, t.singleCoreN - column_);
    emu::multiply_block(
        sums_, matrix<A>(a_, t.M, t.Ka).part(row_, 0, min(t.baseM, t.singleCoreM - row_), t.singleCoreK),
        matrix<B>(b_, t.Kb, t.N).part(0, column_, t.singleCoreK, width_),
        bias_.is_set ? matrix<Bias>(bias_, 1, t.N).part(0, column_, 1, width_) : emu::Matrix{}, enPartialSum);
    return true;
  }

  template <bool sync = true, template <typename> typename Tensor>
  void GetTensorC(const Tensor<typename C::T>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false) {
    static_assert(sync, "unsupported_api: asynchronous GetTensorC");
    if (blocks_done_ == 0)
      emu::misuse_matmul("GetTensorC is called before Iterate", "Call it once after each Iterate that returns true.");
    constexpr bool is_global = std::is_same_v<decltype(c.at()), emu::Global>;
    if (!is_global && (!enSequentialWrite || enAtomic))
      emu::unsupported("GetTensorC to the UB, unless sequential and not atomic");
    if (enSequentialWrite && (tiling_.stepM > 1 || tiling_.stepN > 1))
      emu::unsupported("sequential GetTensorC with a stepM or stepN above 1");
    constexpr emu::Op kAtomics[] = {emu::Op::Copy, emu::Op::Add, emu::Op::Max, emu::Op::Min};
    const emu::Matrix whole = emu::nd_matrix(emu::locate(c.at()), emu::kDtype<typename C::T>, 0, 0,
                                             enSequentialWrite ? width_ : result_pitch_);
    emu::Drain drain = drain_;
    if (drain.scaling == emu::Drain::kByColumn) drain.scales.address += column_ * sizeof(uint64_t);
    emu::store_block(sums_, enSequentialWrite ? whole : whole.part(row_, column_, 0, 0), drain, kAtomics[enAtomic % 4]);
  }

  template <bool sync = true, template <typename> typename Tensor>
  void IterateAll(const Tensor<typename C::T>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false, bool = false,
                  bool fakeMsg = false) {
    if (enSequentialWrite || fakeMsg) emu::unsupported("IterateAll with enSequentialWrite or fakeMsg");
    for (End(); Iterate<sync>();) GetTensorC(c, enAtomic);
  }

  // The matrices of a batch follow each other. A side with one matrix shares it among the other's.
  template <bool sync = true, bool = false>
  void IterateBatch(const GlobalTensor<typename C::T>& c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                    uint32_t strideA = 0, uint32_t strideB = 0, uint32_t = 0, bool enPartialSum = false,
                    uint8_t enAtomic = 0) {
    static_assert(A::layout == LayoutMode::NORMAL && A::format == CubeFormat::ND && B::format == CubeFormat::ND,
                  "unsupported_api: IterateBatch on other than ND matrices in the NORMAL layout");
    const TCubeTiling& t = tiling_;
    const int64_t m = t.singleCoreM, n = t.singleCoreN, k = t.singleCoreK;
    if (enSequentialWrite || enPartialSum || strideA || strideB || drain_.scaling)
      emu::unsupported("IterateBatch with sequential writes, partial sums, matrix strides or scales");
    if (m != t.M || n != t.N || n != result_pitch_ || k != t.Ka || k != t.Kb)
      emu::unsupported("IterateBatch on parts of matrices");
    if (batchA != batchB && min(batchA, batchB) != 1) emu::unsupported("IterateBatch that broadcasts several matrices");
    const Input a = a_, b = b_, bias = bias_;
    for (int64_t i = 0; i < max(batchA, batchB); ++i) {
      a_.start.address = a.start.address + emu::bytes_of<typename A::T>(i % batchA * m * k);
      b_.start.address = b.start.address + emu::bytes_of<typename B::T>(i % batchB * k * n);
      bias_.start.address = bias.start.address + emu::bytes_of<typename Bias::T>(config.isBiasBatch * i * n);
      IterateAll<sync>(c[i * m * n], enAtomic);
    }
    a_ = a, b_ = b, bias_ = bias;
  }

  void End() { blocks_done_ = 0; }

 protected:
  bool is_client_ = false;  // whether a vector core may call it

 private:
  struct Input {
    emu::Global start;
    bool is_transposed = false, is_set = false;
  };

  emu::Drain& quantise(emu::Drain::Scaling scaling) {
    if (!config.enableQuantVector)
      emu::misuse_matmul("a scale is set, but the MatmulConfig's enableQuantVector is false", "Leave it true.");
    drain_.scaling = scaling;
    return drain_;
  }

  template <typename Type>
  Input input(emu::Global start, bool is_transposed) {
    if (is_transposed && !Type::isTrans)
      emu::misuse_matmul("a Matmul input is set as transposed, but its MatmulType does not allow it",
                         "Set ISTRANS in the MatmulType, and isTrans in the tiling.");
    End();
    return {start, is_transposed, true};
  }

  template <typename Type>
  static emu::Matrix matrix(const Input& input, int64_t rows, int64_t columns) {
    if (input.is_transposed) return matrix<Type>({input.start}, columns, rows).transposed();
    using T = typename Type::T;
    const emu::Local start = emu::locate(input.start);
    if (Type::format == CubeFormat::ND) return emu::nd_matrix(start, emu::kDtype<T>, rows, columns, columns);
    return emu::nz_matrix(start, emu::kDtype<T>, rows, columns, emu::kC0<T>, emu::whole_fractals(rows) * emu::kC0<T>);
  }

  TCubeTiling tiling_;
  emu::Sums* sums_ = nullptr;
  Input a_, b_, bias_;
  emu::Drain drain_;
  int64_t result_pitch_ = 0, blocks_done_ = 0;
  int64_t row_ = 0, column_ = 0, width_ = 0;  // of the latest block
};

template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM, typename... Hooks>
struct Matmul : MatmulImpl<A, B, C, Bias, config, Hooks...> {
#ifndef ASCENDC_CUBE_ONLY
  Matmul() { this->is_client_ = true; }
#endif
};

}  // namespace AscendC

namespace matmul = AscendC;

namespace ttk::emulator {

inline void register_matmuls() {}
template <typename Object>
void register_matmuls(Object&) {}
template <typename Object, typename Tiling, typename... Others>
void register_matmuls(Object& object, Tiling&& tiling, Others&&... others) {
  if (tiling) object.Init(tiling);
  register_matmuls(others...);
}

}  // namespace ttk::emulator

// In a mixed kernel the cube core would only serve the vector cores from here on, so they do its work themselves.
#ifdef ASCENDC_CUBE_ONLY
#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
  TTK_IMPLIED_TYPE(KERNEL_TYPE_AIC_ONLY)::ttk::emulator::register_matmuls(__VA_ARGS__)
#else
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                        \
  TTK_IMPLIED_TYPE(KERNEL_TYPE_MIX_AIC_1_2)                                            \
  if (::ttk::emulator::is_cube_core() && ::ttk::emulator::vector_core_count()) return; \
  ::ttk::emulator::register_matmuls(__VA_ARGS__)
#endif
