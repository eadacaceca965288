// The CPU runtime's device memory is the host's, so these functions compute in their second phase, with no kernel.
#include <string.h>

#include "aclnn_samples.h"
#include "ttk/operator_api.h"

struct aclOpExecutor {
  virtual ~aclOpExecutor() = default;
  virtual void run(char* workspace) = 0;
};

namespace {

template <typename Work>
aclnnStatus plan(aclOpExecutor** executor, Work work) {
  struct Executor : aclOpExecutor {
    explicit Executor(Work work) : work(work) {}
    void run(char* workspace) override { work(workspace); }
    Work work;
  };
  *executor = new Executor(work);
  return ACLNN_SUCCESS;
}

int64_t count(const aclTensor* tensor) {
  int64_t elements = 1;
  for (uint64_t axis = 0; axis < tensor->shape.rank; ++axis) elements *= tensor->shape.values[axis];
  return elements;
}

float& at(const aclTensor* tensor, int64_t index) {
  int64_t offset = tensor->offset;
  for (uint64_t axis = tensor->shape.rank; axis-- > 0; index /= tensor->shape.values[axis])
    offset += index % tensor->shape.values[axis] * tensor->strides.values[axis];
  return static_cast<float*>(tensor->data)[offset];
}

void copy(const aclTensor* from, const aclTensor* to, float error = 0) {
  for (int64_t i = 0; i < count(from); ++i) at(to, i) = at(from, i) + error;
}

double value(const aclScalar* scalar) {
  if (!scalar) return -1;
  if (scalar->dtype == ACL_FLOAT) return *reinterpret_cast<const float*>(scalar->value);
  return *reinterpret_cast<const int64_t*>(scalar->value);
}

}  // namespace

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                                     aclTensor* out, uint64_t*, aclOpExecutor** executor) {
  return plan(executor, [=](char*) {
    for (int64_t i = 0; i < count(out); ++i) at(out, i) = at(self, i) + float(value(alpha)) * at(other, i);
  });
}

aclnnStatus aclnnEchoGetWorkspaceSize(const aclTensor* bias, int64_t a, const aclScalar* scalar, bool b,
                                      const aclIntArray* ints, double c, float d, char* text, int8_t e, int32_t f,
                                      const aclDataType dtype, int from, uint64_t g, const aclBoolArray* bools,
                                      const aclScalarList* scalars, const aclFloatArray* floats,
                                      const aclIntArray* sizes, aclTensor* out, uint64_t*, aclOpExecutor** executor) {
  return plan(executor, [=](char*) {
    double* next = static_cast<double*>(out->data);
    const auto put = [&](auto... values) { ((*next++ = values), ...); };
    put(bias ? at(bias, 0) : -1, a, value(scalar), b, ints->values[1], c, d, strlen(text), e, f, dtype, from, g);
    put(bools->values[2], value(scalars->values[1]), floats->values[0], sizes ? double(sizes->count) : -1);
  });
}

aclnnStatus aclnnTwiceGetWorkspaceSize(const aclTensor* self, int64_t spoilt, const aclTensor* out,
                                       const aclTensor* indices, uint64_t*, aclOpExecutor** executor) {
  return plan(executor, [=](char*) { copy(self, out, spoilt == 0), copy(self, indices, spoilt == 1); });
}

aclnnStatus aclnnCopyEachGetWorkspaceSize(const aclTensorList* x, int64_t spoilt, aclTensorList* out, uint64_t*,
                                          aclOpExecutor** executor) {
  return plan(executor, [=](char*) {
    for (int64_t i = 0; i < int64_t(x->count); ++i) copy(x->values[i], out->values[i], spoilt == i);
  });
}

aclnnStatus aclnnInplaceNegGetWorkspaceSize(aclTensor* self, uint64_t*, aclOpExecutor** executor) {
  return plan(executor, [=](char*) {
    for (int64_t i = 0; i < count(self); ++i) at(self, i) = -at(self, i);
  });
}

aclnnStatus aclnnCopyGetWorkspaceSize(const aclTensor* self, const char* vice, aclTensor* out, uint64_t* size,
                                      aclOpExecutor** executor) {
  const auto is = [=](const char* name) { return strcmp(vice, name) == 0; };
  if (is("refuses")) return ttkRefuse(ACLNN_ERR_PARAM_INVALID, "self is not to my taste \xff");
  *size = 64;
  return plan(executor, [=](char* workspace) {
    if (!is("does_nothing")) copy(self, out);
    if (is("changes_input")) at(self, 1) += 1;
    if (is("overruns_workspace")) workspace[1000] = 0;
    if (is("writes_before_output")) static_cast<float*>(out->data)[-1] = 0;
    if (is("writes_between_strides")) static_cast<float*>(out->data)[1] = 0;
    if (is("grows_output")) out->shape.values[0] += 1;
  });
}

#define SECOND_PHASE(name)                                                                                 \
  extern "C" ACLNN_API aclnnStatus name(void* workspace, uint64_t, aclOpExecutor* executor, aclrtStream) { \
    executor->run(static_cast<char*>(workspace));                                                          \
    delete executor;                                                                                       \
    return ACLNN_SUCCESS;                                                                                  \
  }

SECOND_PHASE(aclnnAdd)
SECOND_PHASE(aclnnEcho)
SECOND_PHASE(aclnnTwice)
SECOND_PHASE(aclnnCopyEach)
SECOND_PHASE(aclnnInplaceNeg)
SECOND_PHASE(aclnnCopy)
