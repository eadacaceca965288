// The calls on the rows of a matrix. a and b are 3 rows of 32 elements, of which the first 20 count. Each kernel puts
// its results 128 elements apart, in the order of test_rows.py.
#include "harness.h"

constexpr uint32_t kRows = 3, kWidth = 20, kPitch = 32;
constexpr SoftMaxShapeInfo kShape{kRows, kPitch, kRows, kWidth};
constexpr float kEpsilon = 0.25F;

template <typename T>
struct Matrices : Calculation<T> {
  using Calculation<T>::Calculation;
  LocalTensor<T> Result(int index) { return this->out[128 * index]; }
  LocalTensor<uint8_t> scratch = this->template Allocate<uint8_t>(1024);
};
#define ROWS(name, T) DEFINE(name, Matrices<T>)

ROWS(softmax, float) {
  SoftMax<float>(Result(0), Result(1), Result(2), a, scratch, {}, kShape);
  SimpleSoftMax<float>(Result(3), Result(1), Result(2), b, {}, kShape);
  SoftMax<float, true>(Result(4), a, SoftMaxTiling{kRows, kPitch});
}

ROWS(softmax_in_half, half) {
  const auto sum = Allocate<float>(96), max = Allocate<float>(96);
  SoftMax<half>(Result(0), sum, max, a, {}, kShape);
  SimpleSoftMax<half>(Result(1), sum, max, a, scratch, {}, kShape);
}

ROWS(flash_softmax, float) {
  static constexpr SoftmaxConfig kNarrow{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
  const SoftMaxTiling tiling = SoftMaxFlashV2TilingFunc(kShape, 4, 4, 1024);
  const auto sum = Result(2), max = Result(3), narrow_sum = Result(5), narrow_max = Result(6);
  SoftmaxFlashV2<float>(Result(0), sum, max, a, Result(4), sum, max, tiling, kShape);
  SoftmaxFlashV2<float, true>(Result(1), sum, max, b, Result(4), sum, max, scratch, tiling, kShape);
  SoftmaxFlashV2<float, false, false, false, false, kNarrow>(a, narrow_sum, narrow_max, a, a, a, a, tiling, kShape);
  SoftmaxFlashV2<float, true, false, false, false, kNarrow>(b, Result(7), narrow_sum, narrow_max, b, a, narrow_sum,
                                                            narrow_max, tiling, kShape);
}

ROWS(softmax_gradient, float) {
  SoftmaxGrad<float>(Result(0), a, b, scratch, {}, false, kShape);
  SoftmaxGrad<float>(Result(1), a, b, {}, true, kShape);
}

ROWS(layer_norm, float) {
  static constexpr LayerNormConfig kPlain{true, true, false, false};
  static constexpr NormalizeConfig kNoBeta{ReducePattern::AR, -1, true};
  const auto gamma = b, beta = b[kPitch];
  LayerNorm<float, float>(Result(0), Result(1), Result(2), a, gamma, beta, kEpsilon, scratch, {kRows, kWidth, kPitch},
                          {});
  LayerNorm<float, float, false, kPlain>(Result(3), Result(1), Result(4), a, {}, {}, kEpsilon, {kRows, kWidth, kPitch},
                                         {});
  Normalize<float, float, false, kNoBeta>(Result(5), Result(6), Result(1), Result(4), a, gamma, {}, kEpsilon,
                                          {kRows, kWidth, kPitch});
}

ROWS(norms_in_half, half) {
  LayerNormTiling tiling{1, kRows, kPitch, kWidth};
  LayerNorm<half>(Result(0), Result(1), Result(2), a, b, b[kPitch], kEpsilon, tiling);
  RmsNorm<half>(Result(3), a, b, scratch, kEpsilon, RmsNormTiling{kRows, 1, kPitch, kWidth});
  Mean<half, float>(Result(4), a, scratch, {kRows, kPitch, kWidth});
}

// The samples are two whole rows of a, and the start of the third.
ROWS(welford, float) {
  static constexpr WelfordUpdateConfig kKeepsTheRest{true};
  static constexpr WelfordFinalizeConfig kCorrected{true};
  const auto mean = Result(0), squares = Result(1), last_mean = Result(2), last_squares = Result(3);
  WelfordUpdate<float, float>(mean, squares, mean, squares, a, {1, kPitch, kPitch, 1});
  WelfordUpdate<float, float>(mean, squares, mean, squares, a[kPitch], scratch, {1, kPitch, kPitch, 0.5F});
  WelfordFinalize(Result(4), Result(4)[1], mean, squares, {2, kPitch, 2, kPitch, 0, 0, 1.0F / kPitch, 0.5F / kPitch});

  WelfordUpdate<float, float, false, kKeepsTheRest>(last_mean, last_squares, mean, squares, a[2 * kPitch],
                                                    {1, kPitch, kWidth, 1.0F / 3});
  constexpr float kSamples = 2 * kPitch + kWidth;
  WelfordFinalizePara para{3, kPitch, 3, kWidth, 2, kPitch - kWidth, 1.0F / kPitch, 1 / kSamples, 1 / (kSamples - 1)};
  WelfordFinalize(Result(4)[2], Result(4)[3], last_mean, last_squares, scratch, para);
  const auto counts = Allocate<int32_t>(kPitch * 4);
  Duplicate(counts, 2, kPitch), Duplicate(counts, 3, kWidth);
  WelfordFinalize<false, kCorrected>(Result(4)[4], Result(4)[5], last_mean, last_squares, counts, para);
}

ROWS(top_k, float) {
  static constexpr TopKConfig kSmallest{TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST};
  const auto indexes = [&](int result) { return Result(result).ReinterpretCast<int32_t>(); };
  const auto labels = Allocate<int32_t>(kRows * kPitch * 4);
  const auto finished = Allocate<bool>(32);
  CreateVecIndex(labels, 100, kRows * kPitch);
  for (uint32_t row = 0; row < kRows; ++row) finished.SetValue(row, row == 1);
  const TopKInfo info{kRows, kPitch, kWidth};
  TopK<float>(Result(0), indexes(1), a, {}, {}, 5, {}, info);
  TopK<float, true, true>(Result(2), indexes(3), a, labels, finished, scratch, 5, {}, info, false);
  TopK<float, true, false, false, TopKMode::TOPK_NSMALL, kSmallest>(Result(4), indexes(5), a, labels, {}, 5, {}, info);
  for (const int result : {1, 3, 5}) Cast(Result(result), indexes(result), RoundMode::CAST_RINT, 128);
}

// n[0] elements of a buffer that nothing has written take the place of a row's last ones.
ROWS(softmax_of_garbage, float) {
  const auto row = Allocate(kPitch * 4);
  Adds(row, a, 0.0F, kWidth - n[0]);
  SoftMax<float>(row, row, {}, {1, kPitch, 1, kWidth});
  Adds(out, row, 0.0F, 8);
}

template <typename T>
struct Sorter {
  static constexpr SortConfig kDescending{SortType::RADIX_SORT, true};
  static void Run(LocalTensor<T> out, LocalTensor<T> a) { Sort<T, false, kDescending>(out, a, kPitch); }
};
ROWS(sort_in_a_template, float) { Sorter<float>::Run(out, a); }

ROWS(softmax_of_unaligned_rows, float) { SoftMax<float>(out, a, {}, {kRows, kWidth, kRows, kWidth}); }

CALCULATION(sum_by_count, float) { ReduceSum(out, a, b, count); }
CALCULATION(sum_by_mask, float) { ReduceSum(out, a, b, n[0], count / 64, 8); }
