// What the core library does for the high-level calls that work on each row of a matrix. They compute in float32.
#pragma once

#include "ttk/services.h"

#pragma GCC visibility push(default)
namespace ttk::emulator {

// In elements. Only the first `width` of a row count toward its sum or maximum.
struct RowShape {
  uint32_t rows, width, pitch;
};

// A tensor with one value for each row, which stands `copies` times in a row. With none, the tensor is left out.
struct PerRow {
  Operand tensor = {};
  uint32_t copies = 0;
};

// `precision` is the dtype that the sums are rounded to.
void sum_rows(const char* api, RowShape shape, Operand target, Operand source, Dtype precision, bool average);

struct SoftmaxTerms {
  PerRow sum, maximum;
};

void softmax(RowShape shape, Operand target, Operand source, SoftmaxTerms found);
void simple_softmax(RowShape shape, Operand target, Operand source, SoftmaxTerms given);
// Leaves out the division. With the terms of `earlier` columns it also gives the factor that rescales their results,
// and the maximum of the new columns alone.
void flash_softmax(RowShape shape, Operand target, Operand source, SoftmaxTerms found, SoftmaxTerms earlier,
                   PerRow factor, PerRow new_maximum);
// Gives either the whole gradient or just the sum of each row's products.
void softmax_gradient(const char* api, RowShape shape, const Operand* target, PerRow sum, Operand gradient,
                      Operand result);

// target = source / sqrt(variance + epsilon) * gamma + beta, after the source has been centred.
struct Normalization {
  RowShape shape;
  Operand target, source, gamma, beta;
  float epsilon;
};

void layer_norm(const Normalization& norm, PerRow mean, PerRow variance, PerRow reciprocal_deviation);
void normalize(const Normalization& norm, PerRow mean, PerRow variance, PerRow reciprocal_deviation);
void rms_norm(const Normalization& norm);

// For each column, the mean of its samples and the sum of their squared distances from it.
struct Moments {
  Operand mean, squares;
};

// `weight` is 1 / the number of samples so far, this one included. Columns from `count` to `end` are only copied.
void welford_update(uint32_t count, uint32_t end, Moments target, Moments earlier, Operand sample, float weight);

// Columns that took the same number of samples, or the numbers in a tensor.
struct Columns {
  uint32_t count;
  Operand samples;
};

void welford_finalize(PerRow mean, PerRow variance, Moments moments, std::initializer_list<Columns> parts,
                      float mean_scale, float variance_scale);

struct Ranking {
  uint32_t count;
  bool largest;
  uint32_t value_pitch, index_pitch;  // of the results
  uint32_t label_pitch;               // of the given indexes
};

// Labels and `finished` are left out if they have no address. The indexes of a finished row are all the width.
void top_k(RowShape shape, Ranking ranking, Operand values, Operand indexes, Operand source, Operand labels,
           Operand finished);

}  // namespace ttk::emulator
#pragma GCC visibility pop
