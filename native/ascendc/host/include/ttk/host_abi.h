// The C entry points of an operator's host library. Every reply lives until the next call into the same library.
#pragma once

#include <cstdint>

extern "C" {

enum { kTtkMaxRank = 25 };

struct TtkShape {
  int64_t rank;
  int64_t dims[kTtkMaxRank];
};

// An omitted tensor is left out; the members of a list repeat their parameter.
struct TtkTensor {
  int32_t parameter;  // The index among the definition's inputs, or among its outputs.
  int32_t dtype;      // ge::DataType
  int32_t format;     // ge::Format
  int32_t origin_format;
  TtkShape shape;
  TtkShape origin_shape;
  const void* data;  // Host memory, for a value-dependent input; otherwise null.
};

// Items are bool, int64_t, float, char (a string, without its NUL) or, for a list of lists, TtkAttribute.
struct TtkAttribute {
  const void* items;
  int64_t count;
};

struct TtkPlatform {
  const char* soc;  // As an OpDef spells it, such as "ascend910b".
  int64_t npu_arch;
  int64_t vector_cores;
  int64_t cube_cores;
  int64_t ub_bytes;
  int64_t l1_bytes;
  int64_t l0a_bytes;
  int64_t l0b_bytes;
  int64_t l0c_bytes;
  int64_t system_workspace_bytes;
};

struct TtkCall {
  const char* op_type;
  const TtkPlatform* platform;
  const TtkTensor* inputs;
  int64_t input_count;
  const TtkTensor* outputs;
  int64_t output_count;
  const TtkAttribute* attributes;  // One for each of the definition's, in its order.
  int64_t deterministic;
};

enum TtkStatus : int64_t { kTtkDone, kTtkRefused, kTtkNotRegistered, kTtkCrashed };

struct TtkTiling {
  TtkStatus status;
  const char* log;  // The errors that the operator logged, a line each, as "file:line: text".
  uint64_t key;
  int64_t block_dim;
  const void* data;
  int64_t data_bytes;
  const char* data_type;  // The struct that the data was written as; may be empty.
  const uint64_t* workspaces;
  int64_t workspace_count;
  int64_t schedule_mode;      // -1 when not set.
  int64_t local_memory_size;  // -1 when not set.
  int64_t clear_atomic;
};

struct TtkInference {
  TtkStatus status;
  const char* log;
  const TtkShape* shapes;  // One for each of the call's outputs.
};

// JSON: the registered operator definitions and macro-defined tiling structs.
const char* ttk_describe();
const TtkTiling* ttk_tile(const TtkCall* call);
const TtkInference* ttk_infer_shapes(const TtkCall* call);
}
