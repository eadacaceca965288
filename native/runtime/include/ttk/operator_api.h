// The inside of the CPU runtime's aclnn objects, for libraries that implement aclnn functions on it.
// ttk_mcp/modes/aclnn/objects.py mirrors these layouts.
#pragma once

#include "aclnn/acl_meta.h"

struct ttkDims {
  static constexpr uint64_t kMaxRank = 25;
  uint64_t rank;
  int64_t values[kMaxRank];
};

template <typename T>
struct ttkArray {
  T* values;
  uint64_t count;
};

struct aclTensor {
  void* data;  // the start of the storage
  aclDataType dtype;
  aclFormat format;
  int64_t offset;
  ttkDims shape, strides, storage_shape;
};

struct aclScalar {
  alignas(8) unsigned char value[16];
  aclDataType dtype;
};

struct aclIntArray : ttkArray<int64_t> {};
struct aclFloatArray : ttkArray<float> {};
struct aclBoolArray : ttkArray<bool> {};
struct aclTensorList : ttkArray<const aclTensor*> {};
struct aclScalarList : ttkArray<const aclScalar*> {};

// What generated wrappers hand their calls to. `arguments` holds the address of each of the wrapper's parameters.
struct ttkEngine {
  aclnnStatus (*plan)(const void* const* arguments, uint64_t* workspace_size);
  aclnnStatus (*run)(void* workspace);
};

#pragma GCC visibility push(default)
extern "C" {

void ttkSetEngine(const ttkEngine* engine);
// The two phases of a generated wrapper.
aclnnStatus ttkPlanOperator(const void* const* arguments, uint64_t* workspace_size, aclOpExecutor** executor);
aclnnStatus ttkRunOperator(void* workspace, uint64_t workspace_size, aclOpExecutor* executor);
// Sets what aclGetRecentErrMsg gives, and returns the code.
aclError ttkRefuse(aclError code, const char* message);
}
#pragma GCC visibility pop
