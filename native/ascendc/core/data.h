// Bytes on their way from one memory to another, with the bits among them that are undefined.
#pragma once

#include "bytes.h"
#include "shadow.h"

namespace ttk::emulator {

// Of two causes, the one that is less likely to be harmless.
CauseId graver(CauseId first, CauseId second);

inline bool is_word_size(size_t size) { return size == 1 || size == 2 || size == 4 || size == 8; }

// Calls visit(T()) with the unsigned integer of this word size, so that a loop over elements can be vectorised.
template <typename Visit>
auto with_word(size_t size, Visit visit) {
  return size == 4   ? visit(uint32_t{})
         : size == 2 ? visit(uint16_t{})
         : size == 1 ? visit(uint8_t{})
                     : visit(uint64_t{});
}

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
  Data() {}
  explicit Data(size_t size) { bytes_.reach(size); }
  // `undefined` is read only if there is a cause.
  Data(const uint8_t* bytes, const uint8_t* undefined, size_t size, CauseId cause) {
    append(bytes, size);
    if (cause) mark(0, undefined, size, cause);
  }

  // For a caller that sets every byte.
  static Data unfilled(size_t size) {
    Data data;
    data.bytes_.extend(size);
    return data;
  }
  static Data repeat(uint64_t bits, size_t element_size, size_t count);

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
  uint8_t undefined(size_t offset) const { return offset < undefined_.size() ? undefined_.data()[offset] : 0; }
  bool is_defined() const { return !undefined_.size(); }
  bool is_defined(size_t offset, size_t size) const {
    const size_t end = std::min(offset + size, undefined_.size());
    while (offset < end && !undefined_.data()[offset]) ++offset;
    return offset >= end;
  }
  // The undefined bits as values, so that whatever moves or masks the bytes can do the same to them.
  Data marks() const;
  void copy_undefined(uint8_t* target, size_t size) const;

  void taint(size_t offset, size_t size, CauseId cause, uint8_t bits = 0xFF) {
    if (bits && size) mark_all(offset, size, cause, bits);
  }
  void taint(const Data& marks, CauseId cause) { mark(0, marks.bytes(), marks.size(), cause); }
  void blame(CauseId cause) { cause_ = cause ? cause : cause_; }
  void copy_taint(size_t offset, const Data& source, size_t source_offset, size_t size) {
    const Bytes& marks = source.undefined_;
    if (source_offset < marks.size())
      mark(offset, marks.data() + source_offset, std::min(size, marks.size() - source_offset), source.cause_);
  }
  // An element here becomes undefined if any bit of the same element of `source` is.
  void inherit(const Data& source, size_t source_bits, size_t bits) {
    if (!source.is_defined()) inherit_elements(source, source_bits, bits);
  }

  // Over bytes that are defined.
  void put(size_t offset, const Data& source, size_t source_offset, size_t size) {
    copy_element(bytes() + offset, source.bytes() + source_offset, size);
    copy_taint(offset, source, source_offset, size);
  }
  void append(const uint8_t* bytes, size_t size) { bytes_.append(bytes, size); }
  void append(const Data& source) { append(source, 0, source.size()); }
  void append(const Data& source, size_t offset, size_t size) {
    const size_t start = this->size();
    append(source.bytes() + offset, size);
    copy_taint(start, source, offset, size);
  }
  void append_undefined(size_t size, CauseId cause) {
    pad_to(this->size() + size);
    taint(this->size() - size, size, cause);
  }
  void pad_to(size_t size) { bytes_.reach(size); }

 private:
  void mark(size_t offset, const uint8_t* marks, size_t size, CauseId cause);
  void mark_all(size_t offset, size_t size, CauseId cause, uint8_t bits);
  uint8_t* marks_for(size_t offset, size_t size, CauseId cause);
  void inherit_elements(const Data& source, size_t source_bits, size_t bits);

  Bytes bytes_;
  Bytes undefined_;  // as long as is needed to reach the last undefined byte
  CauseId cause_ = 0;
};

// Gives each element of `data` a new value, of another type if need be. Undefined bits are not followed.
template <typename To, typename From, typename Convert>
Data transform(const Data& data, Convert convert) {
  const size_t count = data.size() / sizeof(From);
  Data result = Data::unfilled(count * sizeof(To));
  To* __restrict to = result.as<To>();
  const From* from = data.as<From>();
  for (size_t i = 0; i < count; ++i) to[i] = convert(from[i]);
  return result;
}

}  // namespace ttk::emulator
