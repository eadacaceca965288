// The high-level calls that work on each row of a matrix: SoftMax, the normalizations, Sum and Mean.
#include "arithmetic.h"
#include "lanes.h"
#include "shuffles.h"
#include "ttk/row_services.h"

namespace ttk::emulator {
namespace {

// Numbers in float32, so that the formulas below read as formulas. A single one stands for as many as are needed.
class Floats {
 public:
  Floats(Data data) : data_(std::move(data)) {}
  Floats(float value) { data_.append(reinterpret_cast<const uint8_t*>(&value), sizeof value); }

  const Data& data() const { return data_; }
  size_t count() const { return data_.size() / sizeof(float); }
  Floats first(size_t count) const { return slice(data_, 0, count * sizeof(float)); }

 private:
  Data data_;
};

Floats apply(Op op, const Floats& a, const Floats& b) {
  if (a.count() == b.count()) return compute("a row", op, Dtype::float32, {a.data(), b.data()});
  return a.count() == 1 ? apply(op, repeated(a.data(), b.count()), b) : apply(op, a, repeated(b.data(), a.count()));
}

Floats operator+(const Floats& a, const Floats& b) { return apply(Op::Add, a, b); }
Floats operator-(const Floats& a, const Floats& b) { return apply(Op::Sub, a, b); }
Floats operator*(const Floats& a, const Floats& b) { return apply(Op::Mul, a, b); }
Floats operator/(const Floats& a, const Floats& b) { return apply(Op::Div, a, b); }
Floats exp(const Floats& a) { return apply(Op::Exp, a, a); }
Floats rsqrt(const Floats& a) { return apply(Op::Rsqrt, a, a); }
Floats sum(const Floats& a) { return fold("a row", Op::Add, Dtype::float32, a.data()); }
Floats maximum(const Floats& a) { return fold("a row", Op::Max, Dtype::float32, a.data()); }
Floats average(const Floats& a) { return sum(a * (1.0F / a.count())); }

class RowCall {
 public:
  RowCall(const char* api, RowShape shape) : api_(api), call_(api, 32), shape_(shape) {
    if (shape.rows && (shape.width == 0 || shape.width > shape.pitch)) {
      reject_arguments(text(api, " is given rows of ", shape.width, " elements that are padded to ", shape.pitch),
                       "A row needs at least one element, and its padded length includes them all.");
    }
  }

  Floats read(const Operand& operand, int64_t first, int64_t count) const {
    const Data data = operand.form == Operand::kScalar ? Data::repeat(operand.scalar, size_of(operand.dtype), count)
                                                       : call_.read(operand, first, count);
    return as_dtype(data, Dtype::float32, operand.dtype);
  }
  void write(const Operand& operand, int64_t first, const Floats& values) const {
    call_.write(operand, first, as_dtype(values.data(), operand.dtype, Dtype::float32));
  }

  // A row without its padding.
  Floats row(const Operand& operand, int64_t index) const { return read(operand, start(operand, index), shape_.width); }
  Floats padded_row(const Operand& operand, int64_t index) const {
    return read(operand, start(operand, index), shape_.pitch);
  }
  void set_row(const Operand& operand, int64_t index, const Floats& values) const {
    write(operand, start(operand, index), values);
  }

  Floats value(const PerRow& values, int64_t index) const { return read(values.tensor, index * values.copies, 1); }
  void set_value(const PerRow& values, int64_t index, const Floats& value) const {
    if (values.copies) write(values.tensor, index * values.copies, repeated(value.data(), values.copies));
  }

 private:
  int64_t start(const Operand& operand, int64_t index) const {
    if (operand.form == Operand::kScalar) return 0;
    Local row = operand.tensor;
    row.address += index * shape_.pitch * size_of(operand.dtype);
    check_alignment(api_, row);
    return index * shape_.pitch;
  }

  const char* api_;
  VectorCall call_;
  RowShape shape_;
};

// Returns 1 / the deviation.
Floats scale_row(const RowCall& call, const Normalization& norm, int64_t row, const Floats& centred,
                 const Floats& variance) {
  const Floats scale = rsqrt(variance + norm.epsilon);
  call.set_row(norm.target, row, centred * scale * call.row(norm.gamma, 0) + call.row(norm.beta, 0));
  return scale;
}

}  // namespace

void sum_rows(const char* api, RowShape shape, Operand target, Operand source, Dtype precision, bool average) {
  require_arithmetic(api, source.dtype);
  check_alignment(api, source.tensor);
  const VectorCall call(api, bits_of(source.dtype));
  for (int64_t row = 0; row < shape.rows && shape.width; ++row) {
    const Data values = as_dtype(call.read(source, row * shape.pitch, shape.width), precision, source.dtype);
    const Data total = fold(api, Op::Add, precision, values);
    if (average) {
      const Floats mean = Floats(as_dtype(total, Dtype::float32, precision)) / shape.width;
      call.write(target, row, as_dtype(mean.data(), target.dtype, Dtype::float32));
    } else {
      call.write(target, row, total);
    }
  }
}

// As on a device, the SoftMax calls overwrite the padding of their target, with whatever the source's padding gives.

void softmax(RowShape shape, Operand target, Operand source, SoftmaxTerms found) {
  const RowCall call("SoftMax", shape);
  for (int64_t row = 0; row < shape.rows; ++row) {
    const Floats x = call.padded_row(source, row), top = maximum(x.first(shape.width));
    const Floats powers = exp(x - top), total = sum(powers.first(shape.width));
    call.set_row(target, row, powers / total);
    call.set_value(found.sum, row, total);
    call.set_value(found.maximum, row, top);
  }
}

void simple_softmax(RowShape shape, Operand target, Operand source, SoftmaxTerms given) {
  const RowCall call("SimpleSoftMax", shape);
  for (int64_t row = 0; row < shape.rows; ++row) {
    const Floats powers = exp(call.padded_row(source, row) - call.value(given.maximum, row));
    call.set_row(target, row, powers / call.value(given.sum, row));
  }
}

void flash_softmax(RowShape shape, Operand target, Operand source, SoftmaxTerms found, SoftmaxTerms earlier,
                   PerRow factor, PerRow new_maximum) {
  const RowCall call("SoftmaxFlashV2", shape);
  for (int64_t row = 0; row < shape.rows; ++row) {
    const Floats x = call.padded_row(source, row);
    Floats top = maximum(x.first(shape.width)), carried = 0;
    if (earlier.maximum.copies) {
      const Floats earlier_top = call.value(earlier.maximum, row);
      call.set_value(new_maximum, row, top);
      top = apply(Op::Max, earlier_top, top);
      const Floats shrink = exp(earlier_top - top);
      carried = shrink * call.value(earlier.sum, row);
      call.set_value(factor, row, shrink);
    }
    const Floats powers = exp(x - top);
    call.set_row(target, row, powers);
    call.set_value(found.sum, row, carried + sum(powers.first(shape.width)));
    call.set_value(found.maximum, row, top);
  }
}

void softmax_gradient(const char* api, RowShape shape, const Operand* target, PerRow total, Operand gradient,
                      Operand result) {
  const RowCall call(api, shape);
  for (int64_t row = 0; row < shape.rows; ++row) {
    const Floats dy = call.padded_row(gradient, row), y = call.padded_row(result, row);
    const Floats dot = sum((dy * y).first(shape.width));
    call.set_value(total, row, dot);
    if (target) call.set_row(*target, row, (dy - dot) * y);
  }
}

void layer_norm(const Normalization& norm, PerRow mean, PerRow variance, PerRow reciprocal_deviation) {
  const RowCall call("LayerNorm", norm.shape);
  for (int64_t row = 0; row < norm.shape.rows; ++row) {
    const Floats x = call.row(norm.source, row), centre = average(x), centred = x - centre;
    const Floats spread = average(centred * centred);
    call.set_value(reciprocal_deviation, row, scale_row(call, norm, row, centred, spread));
    call.set_value(mean, row, centre);
    call.set_value(variance, row, spread);
  }
}

void normalize(const Normalization& norm, PerRow mean, PerRow variance, PerRow reciprocal_deviation) {
  const RowCall call("Normalize", norm.shape);
  for (int64_t row = 0; row < norm.shape.rows; ++row) {
    const Floats centred = call.row(norm.source, row) - call.value(mean, row);
    call.set_value(reciprocal_deviation, row, scale_row(call, norm, row, centred, call.value(variance, row)));
  }
}

void rms_norm(const Normalization& norm) {
  const RowCall call("RmsNorm", norm.shape);
  for (int64_t row = 0; row < norm.shape.rows; ++row) {
    const Floats x = call.row(norm.source, row);
    scale_row(call, norm, row, x, average(x * x));
  }
}

void welford_update(uint32_t count, uint32_t end, Moments target, Moments earlier, Operand sample, float weight) {
  const RowCall call("WelfordUpdate", {1, count, count});
  const Floats x = call.row(sample, 0), before = call.row(earlier.mean, 0), after = before + (x - before) * weight;
  call.set_row(target.squares, 0, call.row(earlier.squares, 0) + (x - before) * (x - after));
  call.set_row(target.mean, 0, after);
  if (end <= count) return;
  call.write(target.mean, count, call.read(earlier.mean, count, end - count));
  call.write(target.squares, count, call.read(earlier.squares, count, end - count));
}

void welford_finalize(PerRow mean, PerRow variance, Moments moments, std::initializer_list<Columns> parts,
                      float mean_scale, float variance_scale) {
  uint32_t count = 0;
  for (const Columns& part : parts) count += part.count;
  const RowCall call("WelfordFinalize", {1, count, count});
  Data samples;
  for (const Columns& part : parts) samples.append(call.read(part.samples, 0, part.count).data());
  const Floats means = call.row(moments.mean, 0), centre = sum(means * samples) * mean_scale, apart = means - centre;
  call.set_value(variance, 0, sum(call.row(moments.squares, 0) + apart * apart * samples) * variance_scale);
  call.set_value(mean, 0, centre);
}

}  // namespace ttk::emulator
