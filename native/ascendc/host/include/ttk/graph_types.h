// The `ge` namespace: statuses, dtypes and formats.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ttk/c_types.h"

#define FMK_FUNC_HOST_VISIBILITY
#define FMK_FUNC_DEV_VISIBILITY

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

inline constexpr graphStatus GRAPH_SUCCESS = 0;
inline constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
inline constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
inline constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
inline constexpr graphStatus GRAPH_NULL_PTR = 50331538;
inline constexpr Status SUCCESS = 0;
inline constexpr Status FAILED = 0xFFFFFFFF;

inline constexpr int64_t UNKNOWN_DIM = -1;
inline constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

enum DataType {
#define TTK_DTYPE(name, number, bits) DT_##name = number,
#include "ttk/codes.def"
};

enum Format {
#define TTK_FORMAT(name, number) FORMAT_##name = number,
#include "ttk/codes.def"
  FORMAT_MAX = 0xFF,
};

// The size of a dtype that is not a whole number of bytes is given as this plus its bits.
inline constexpr int32_t kDataTypeSizeBitOffset = 1000;

int GetSizeByDataType(DataType dtype);
int64_t GetSizeInBytes(int64_t count, DataType dtype);
const char* GetFormatName(Format format);
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xFFFF; }

template <class A, class B, class Result>
bool MulOverflow(A a, B b, Result& result) {
  return __builtin_mul_overflow(a, b, &result);
}

template <class A, class B, class Result>
bool AddOverflow(A a, B b, Result& result) {
  return __builtin_add_overflow(a, b, &result);
}

class AscendString {
 public:
  AscendString(const char* text = "") : text_(text ? text : "") {}
  const char* GetString() const { return text_.c_str(); }
  size_t GetLength() const { return text_.size(); }
  bool operator==(const AscendString& other) const { return text_ == other.text_; }
  bool operator!=(const AscendString& other) const { return text_ != other.text_; }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }

 private:
  std::string text_;
};

struct TypeUtils {
  static std::string DataTypeToSerialString(DataType dtype);
  static std::string FormatToSerialString(Format format);
  static AscendString DataTypeToAscendString(DataType dtype) { return DataTypeToSerialString(dtype).c_str(); }
  static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
  static bool GetDataTypeLength(DataType dtype, uint32_t& length);
};

class Shape {
 public:
  Shape() = default;
  explicit Shape(std::vector<int64_t> dims) : dims_(std::move(dims)) {}
  size_t GetDimNum() const { return dims_.size(); }
  int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }
  int64_t GetShapeSize() const;

 private:
  std::vector<int64_t> dims_;
};

// Only graph mode makes these two. Host files use them in callbacks that are built here and never called.
struct TensorDesc {
  DataType GetDataType() const { return DT_UNDEFINED; }
  Format GetFormat() const { return FORMAT_RESERVED; }
  Format GetOriginFormat() const { return FORMAT_RESERVED; }
  Shape GetShape() const { return {}; }
  Shape GetOriginShape() const { return {}; }
};

struct Operator {
  std::string GetName() const { return {}; }
  TensorDesc GetInputDesc(uint32_t) const { return {}; }
  TensorDesc GetOutputDesc(uint32_t) const { return {}; }
  TensorDesc GetInputDesc(const std::string&) const { return {}; }
  TensorDesc GetOutputDesc(const std::string&) const { return {}; }
  TensorDesc GetInputDescByName(const char*) const { return {}; }
  TensorDesc GetOutputDescByName(const char*) const { return {}; }
  template <class T>
  graphStatus GetAttr(const char*, T&) const {
    return GRAPH_FAILED;
  }
};

}  // namespace ge

template <>
struct std::hash<ge::AscendString> {
  size_t operator()(const ge::AscendString& text) const { return std::hash<std::string>()(text.GetString()); }
};
