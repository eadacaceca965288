// Tensor lists. One is 64-bit words: the byte offset of its pointers, each tensor's header and dims, the pointers.
#pragma once

#include "ttk/tensor.h"

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  T* GetDataPtr() const { return data_; }
  GlobalTensor<T> GetDataObj() const {
    uint64_t count = 1;
    for (uint64_t axis = 0; axis < rank_; ++axis) count *= shape_[axis];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, count);
    return tensor;
  }

 private:
  friend class ListTensorDesc;
  uint64_t* shape_ = nullptr;
  uint64_t rank_ = 0, index_ = 0;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* list, uint32_t = 0, uint32_t = 0) { Init(list); }
  void Init(void* list, uint32_t = 0, uint32_t = 0) { words_ = static_cast<const uint64_t*>(list); }

  uint32_t GetSize() const {
    uint32_t count = 0;
    for (const uint64_t* header = words_ + 1; header < pointers(); header = after(header)) ++count;
    return count;
  }

  template <typename T>
  T* GetDataPtr(uint32_t index) const {
    return reinterpret_cast<T*>(pointers()[index]);
  }

  template <typename T>
  void GetDesc(TensorDesc<T>& description, uint32_t index) const {
    const uint64_t* header = words_ + 1;
    for (uint32_t i = 0; i < index; ++i) header = after(header);
    description.rank_ = uint32_t(*header);
    description.index_ = index;
    description.data_ = GetDataPtr<T>(index);
    for (uint64_t axis = 0; description.shape_ && axis < description.rank_; ++axis)
      description.shape_[axis] = header[1 + axis];
  }

 private:
  const uint64_t* pointers() const { return words_ + words_[0] / sizeof(uint64_t); }
  static const uint64_t* after(const uint64_t* header) { return header + 1 + uint32_t(*header); }

  const uint64_t* words_ = nullptr;
};

}  // namespace AscendC
