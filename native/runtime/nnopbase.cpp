// The aclnn objects, and the executors of generated wrappers.
#include <algorithm>
#include <cstring>

#include "strict.h"

struct aclOpExecutor {
  ttkEngine engine;
  uint64_t workspace_size;
};

namespace {

using namespace ttk::runtime;

std::recursive_mutex object_mutex;
Handles<void> objects("aclnn object", ACLNN_ERR_PARAM_INVALID);
const ttkEngine* current_engine = nullptr;

// Null if `make` refuses.
template <typename T, typename Make>
T* create(Make make) {
  T* object = nullptr;
  checked(object_mutex, [&] { object = static_cast<T*>(objects.add(make())); });
  return object;
}

template <typename Array, typename Value>
Array* create_array(const Value* values, uint64_t count) {
  return create<Array>([&] {
    require(values || count == 0, ACLNN_ERR_PARAM_NULLPTR, "the values are null");
    const std::shared_ptr<Array> array(new Array{{new Value[count], count}}, [](Array* array) {
      delete[] array->values;
      delete array;
    });
    std::copy_n(values, count, array->values);
    return array;
  });
}

aclnnStatus destroy(const void* object) {
  return object ? checked(object_mutex, [&] { objects.take(object); }) : ACLNN_SUCCESS;
}

template <typename List>
aclnnStatus destroy_list(const List* list) {
  if (!list) return ACLNN_SUCCESS;
  return checked(object_mutex, [&] {
    const auto owner = objects.take(list);
    for (uint64_t i = 0; i < list->count; ++i)
      if (list->values[i]) objects.take(list->values[i]);
  });
}

ttkDims dims_of(const int64_t* values, uint64_t rank) {
  require(rank <= ttkDims::kMaxRank, ACLNN_ERR_PARAM_INVALID, "a tensor has at most 25 dimensions");
  require(values || rank == 0, ACLNN_ERR_PARAM_NULLPTR, "the dimensions are null");
  ttkDims dims{rank, {}};
  std::copy_n(values, rank, dims.values);
  return dims;
}

ttkDims contiguous_strides(const ttkDims& shape) {
  ttkDims strides{shape.rank, {}};
  int64_t step = 1;
  for (uint64_t axis = shape.rank; axis-- > 0; step *= shape.values[axis]) strides.values[axis] = step;
  return strides;
}

// 0 for a dtype that no scalar can have.
size_t scalar_size(aclDataType dtype) {
  switch (dtype) {  // clang-format off
    case ACL_BOOL: case ACL_INT8: case ACL_UINT8: case ACL_HIFLOAT8: case ACL_FLOAT8_E5M2: case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E8M0: case ACL_FLOAT4_E2M1: case ACL_FLOAT4_E1M2: return 1;
    case ACL_INT16: case ACL_UINT16: case ACL_FLOAT16: case ACL_BF16: return 2;
    case ACL_INT32: case ACL_UINT32: case ACL_FLOAT: return 4;
    case ACL_INT64: case ACL_UINT64: case ACL_DOUBLE: case ACL_COMPLEX64: return 8;
    case ACL_COMPLEX128: return 16;
    default: return 0;
  }  // clang-format on
}

template <typename T>
aclnnStatus get(const aclTensor* tensor, T aclTensor::* field, T* value) {
  return checked(object_mutex, [&] {
    objects.at(tensor);
    *value = tensor->*field;
  });
}

aclnnStatus get_dims(const aclTensor* tensor, ttkDims aclTensor::* field, int64_t** values, uint64_t* rank) {
  ttkDims dims;
  if (const aclnnStatus status = get(tensor, field, &dims)) return status;
  *rank = dims.rank;
  *values = new int64_t[dims.rank];
  std::copy_n(dims.values, dims.rank, *values);
  return ACLNN_SUCCESS;
}

}  // namespace

aclnnStatus aclnnInit(const char*) { return ACLNN_SUCCESS; }

aclnnStatus aclnnFinalize() {
  return checked(object_mutex, [] {
    if (objects.size()) throw Refusal{ACLNN_ERR_INNER, std::to_string(objects.size()) + " aclnn objects were leaked"};
  });
}

aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType dtype, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storage_shape, uint64_t storage_rank,
                           void* data) {
  return create<aclTensor>([&] {
    const ttkDims view = dims_of(shape, rank);
    const ttkDims steps = strides ? dims_of(strides, rank) : contiguous_strides(view);
    return std::make_shared<aclTensor>(
        aclTensor{data, dtype, format, offset, view, steps, dims_of(storage_shape, storage_rank)});
  });
}

aclScalar* aclCreateScalar(void* value, aclDataType dtype) {
  return create<aclScalar>([&] {
    require(value, ACLNN_ERR_PARAM_NULLPTR, "the scalar's value is null");
    require(scalar_size(dtype), ACLNN_ERR_PARAM_INVALID, "a scalar cannot have this dtype");
    const auto scalar = std::make_shared<aclScalar>(aclScalar{{}, dtype});
    std::memcpy(scalar->value, value, scalar_size(dtype));
    return scalar;
  });
}

aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count) {
  return create_array<aclIntArray>(values, count);
}
aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count) {
  return create_array<aclFloatArray>(values, count);
}
aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t count) {
  return create_array<aclBoolArray>(values, count);
}
aclTensorList* aclCreateTensorList(const aclTensor* const* members, uint64_t count) {
  return create_array<aclTensorList>(members, count);
}
aclScalarList* aclCreateScalarList(const aclScalar* const* members, uint64_t count) {
  return create_array<aclScalarList>(members, count);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy(tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy(scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroy(array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return destroy(array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return destroy(array); }
aclnnStatus aclDestroyTensorList(const aclTensorList* list) { return destroy_list(list); }
aclnnStatus aclDestroyScalarList(const aclScalarList* list) { return destroy_list(list); }
aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) { return destroy(executor); }

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** dims, uint64_t* rank) {
  return get_dims(tensor, &aclTensor::shape, dims, rank);
}
aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* rank) {
  return get_dims(tensor, &aclTensor::strides, strides, rank);
}
aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** dims, uint64_t* rank) {
  return get_dims(tensor, &aclTensor::storage_shape, dims, rank);
}
aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return get(tensor, &aclTensor::offset, offset);
}
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) { return get(tensor, &aclTensor::format, format); }
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dtype) {
  return get(tensor, &aclTensor::dtype, dtype);
}
aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** data) { return get(tensor, &aclTensor::data, data); }

void ttkSetEngine(const ttkEngine* engine) { current_engine = engine; }

aclnnStatus ttkPlanOperator(const void* const* arguments, uint64_t* workspace_size, aclOpExecutor** executor) {
  if (!workspace_size || !executor) return ttkRefuse(ACLNN_ERR_PARAM_NULLPTR, "the results' addresses are null");
  if (!current_engine) return ttkRefuse(ACLNN_ERR_INNER, "a generated wrapper can be called only by ttk");
  if (const aclnnStatus status = current_engine->plan(arguments, workspace_size)) return status;
  *executor = create<aclOpExecutor>(
      [&] { return std::make_shared<aclOpExecutor>(aclOpExecutor{*current_engine, *workspace_size}); });
  return ACLNN_SUCCESS;
}

aclnnStatus ttkRunOperator(void* workspace, uint64_t workspace_size, aclOpExecutor* executor) {
  ttkEngine engine{};
  const aclnnStatus status = checked(object_mutex, [&] {
    const auto owner = objects.take(executor);  // The second phase frees its executor, even when it fails.
    require(workspace_size >= executor->workspace_size, ACLNN_ERR_PARAM_INVALID, "the workspace is too small");
    require(workspace || workspace_size == 0, ACLNN_ERR_PARAM_NULLPTR, "the workspace is null");
    engine = executor->engine;
  });
  return status ? status : engine.run(workspace);
}
