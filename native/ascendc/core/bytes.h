// A run of bytes that needs no allocation while it is as small as a register or two, which nearly all are.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

namespace ttk::emulator {

class Bytes {
 public:
  Bytes() {}
  Bytes(const Bytes& other) { append(other.data_, other.size_); }
  Bytes(Bytes&& other) noexcept { *this = std::move(other); }
  ~Bytes() { release(); }

  Bytes& operator=(const Bytes& other) { return *this = Bytes(other); }
  Bytes& operator=(Bytes&& other) noexcept {
    if (other.data_ == other.nearby_) {
      if (other.size_) std::memmove(data_, other.data_, other.size_);
    } else {
      release();
      data_ = std::exchange(other.data_, other.nearby_);
      capacity_ = std::exchange(other.capacity_, kNearby);
    }
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  size_t size() const { return size_; }
  uint8_t* data() { return data_; }
  const uint8_t* data() const { return data_; }

  // Returns the new bytes, which the caller must fill.
  uint8_t* extend(size_t size) {
    if (size > capacity_ - size_) reserve(std::max(size_ + size, 2 * capacity_));
    return data_ + std::exchange(size_, size_ + size);
  }
  void append(const uint8_t* bytes, size_t size) { std::memcpy(extend(size), bytes, size); }
  // Adds zeros until there are at least this many bytes.
  void reach(size_t size) {
    if (const size_t more = size - std::min(size, size_)) std::memset(extend(more), 0, more);
  }

 private:
  static constexpr size_t kNearby = 512;

  [[gnu::noinline]] void reserve(size_t capacity) {
    uint8_t* const larger = new uint8_t[capacity];
    std::memcpy(larger, data_, size_);
    release();
    data_ = larger;
    capacity_ = capacity;
  }
  void release() {
    if (data_ != nearby_) delete[] data_;
  }

  uint8_t* data_ = nearby_;
  size_t size_ = 0, capacity_ = kNearby;
  alignas(16) uint8_t nearby_[kNearby];
};

}  // namespace ttk::emulator
