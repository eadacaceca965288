// Bytes on their way from one memory to another, with the bits among them that are undefined.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "shadow.h"

namespace ttk::emulator {

// Of two causes, the one that is less likely to be harmless.
CauseId graver(CauseId first, CauseId second);

// As memcpy, but without a call for the sizes that elements have.
inline void copy_element(void* target, const void* source, size_t size) {
  switch (size) {
    case 1:
      return void(std::memcpy(target, source, 1));
    case 2:
      return void(std::memcpy(target, source, 2));
    case 4:
      return void(std::memcpy(target, source, 4));
    default:
      return void(std::memcpy(target, source, size));
  }
}

class Data {
 public:
  Data() = default;
  explicit Data(size_t size) : bytes_(size) {}
  // `undefined` is read only if there is a cause.
  Data(const uint8_t* bytes, const uint8_t* undefined, size_t size, CauseId cause) : bytes_(bytes, bytes + size) {
    while (cause && size && !undefined[size - 1]) --size;
    if (cause && size) undefined_.assign(undefined, undefined + size), cause_ = cause;
  }

  static Data repeat(uint64_t bits, size_t element_size, size_t count) {
    Data data(element_size * count);
    if (count) std::memcpy(data.bytes(), &bits, element_size);
    for (size_t done = element_size; done < data.size(); done *= 2) {
      std::memcpy(data.bytes() + done, data.bytes(), std::min(done, data.size() - done));
    }
    return data;
  }

  size_t size() const { return bytes_.size(); }
  uint8_t* bytes() { return bytes_.data(); }
  const uint8_t* bytes() const { return bytes_.data(); }
  template <typename T>
  T* as() {
    return reinterpret_cast<T*>(bytes());
  }
  template <typename T>
  const T* as() const {
    return reinterpret_cast<const T*>(bytes());
  }
  uint64_t bits(size_t offset, size_t size) const {
    uint64_t bits = 0;
    copy_element(&bits, bytes() + offset, size);
    return bits;
  }

  CauseId cause() const { return cause_; }
  uint8_t undefined(size_t offset) const { return offset < undefined_.size() ? undefined_[offset] : 0; }
  bool is_defined() const { return undefined_.empty(); }
  bool is_defined(size_t offset, size_t size) const {
    const size_t end = std::min(offset + size, undefined_.size());
    while (offset < end && !undefined_[offset]) ++offset;
    return offset >= end;
  }

  void taint(size_t offset, size_t size, CauseId cause, uint8_t bits = 0xFF) {
    if (!bits || !size) return;
    if (undefined_.size() < offset + size) undefined_.resize(offset + size);
    for (size_t i = offset; i < offset + size; ++i) undefined_[i] |= bits;
    if (cause != cause_) cause_ = graver(cause_, cause);
  }

  void blame(CauseId cause) { cause_ = cause ? cause : cause_; }

  void copy_taint(size_t offset, const Data& source, size_t source_offset, size_t size) {
    if (source.is_defined(source_offset, size)) return;
    size = std::min(size, source.undefined_.size() - source_offset);
    if (undefined_.size() < offset + size) undefined_.resize(offset + size);
    for (size_t i = 0; i < size; ++i) undefined_[offset + i] |= source.undefined_[source_offset + i];
    if (source.cause_ != cause_) cause_ = graver(cause_, source.cause_);
  }

  void copy_undefined(uint8_t* target, size_t size) const {
    std::fill(std::copy_n(undefined_.data(), std::min(size, undefined_.size()), target), target + size, 0);
  }

  // An element here becomes undefined if any bit of the same element of `source` is.
  void inherit(const Data& source, size_t source_bits, size_t bits) {
    for (size_t byte = 0; byte < source.undefined_.size(); ++byte) {
      if (!source.undefined_[byte]) continue;
      const size_t first = byte * 8 / source_bits * bits / 8;
      const size_t end = std::min(size(), (((byte * 8 + 7) / source_bits + 1) * bits + 7) / 8);
      taint(first, end - first, source.cause_);
    }
  }

  void append(const uint8_t* bytes, size_t size) { bytes_.insert(bytes_.end(), bytes, bytes + size); }
  void append(const Data& source) { append(source, 0, source.size()); }
  void append(const Data& source, size_t offset, size_t size) {
    const size_t start = this->size();
    append(source.bytes() + offset, size);
    copy_taint(start, source, offset, size);
  }
  void append_undefined(size_t size, CauseId cause) {
    bytes_.resize(bytes_.size() + size);
    taint(bytes_.size() - size, size, cause);
  }

 private:
  std::vector<uint8_t> bytes_;
  std::vector<uint8_t> undefined_;  // as long as is needed to reach the last undefined byte
  CauseId cause_ = 0;
};

}  // namespace ttk::emulator
