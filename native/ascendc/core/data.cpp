#include "data.h"

namespace ttk::emulator {
namespace {

size_t size_without_final_zeros(const uint8_t* bytes, size_t size) {
  for (uint64_t word; size >= sizeof word; size -= sizeof word) {
    std::memcpy(&word, bytes + size - sizeof word, sizeof word);
    if (word) break;
  }
  while (size && !bytes[size - 1]) --size;
  return size;
}

}  // namespace

Data Data::repeat(uint64_t bits, size_t element_size, size_t count) {
  Data data = unfilled(element_size * count);
  if (is_word_size(element_size)) {
    with_word(element_size, [&](auto word) { std::fill_n(data.as<decltype(word)>(), count, decltype(word)(bits)); });
  } else {
    for (size_t i = 0; i < count; ++i) std::memcpy(data.bytes() + i * element_size, &bits, element_size);
  }
  return data;
}

Data Data::marks() const {
  Data marks = unfilled(size());
  copy_undefined(marks.bytes(), size());
  return marks;
}

void Data::copy_undefined(uint8_t* target, size_t size) const {
  std::fill(std::copy_n(undefined_.data(), std::min(size, undefined_.size()), target), target + size, 0);
}

uint8_t* Data::marks_for(size_t offset, size_t size, CauseId cause) {
  if (cause != cause_) cause_ = cause_ ? graver(cause_, cause) : cause;
  undefined_.reach(offset + size);
  return undefined_.data() + offset;
}

void Data::mark(size_t offset, const uint8_t* marks, size_t size, CauseId cause) {
  size = size_without_final_zeros(marks, size);
  if (!size) return;
  uint8_t* const undefined = marks_for(offset, size, cause);
  for (size_t i = 0; i < size; ++i) undefined[i] |= marks[i];
}

void Data::mark_all(size_t offset, size_t size, CauseId cause, uint8_t bits) {
  uint8_t* const undefined = marks_for(offset, size, cause);
  for (size_t i = 0; i < size; ++i) undefined[i] |= bits;
}

void Data::inherit_elements(const Data& source, size_t source_bits, size_t bits) {
  if (source_bits % 8 == 0 && bits % 8 == 0 && is_word_size(source_bits / 8) && is_word_size(bits / 8)) {
    const Data marks = with_word(source_bits / 8, [&](auto from) {
      return with_word(bits / 8, [&](auto to) {
        using To = decltype(to);
        return transform<To, decltype(from)>(source.marks(), [](auto marks) { return marks ? To(-1) : To(0); });
      });
    });
    return mark(0, marks.bytes(), std::min(size(), marks.size()), source.cause_);
  }
  for (size_t byte = 0; byte < source.undefined_.size(); ++byte) {
    if (!source.undefined(byte)) continue;
    const size_t first = byte * 8 / source_bits * bits / 8;
    const size_t end = std::min(size(), (((byte * 8 + 7) / source_bits + 1) * bits + 7) / 8);
    taint(first, end - first, source.cause_);
  }
}

}  // namespace ttk::emulator
