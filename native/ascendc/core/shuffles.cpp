#include "shuffles.h"

#include <array>
#include <functional>

namespace ttk::emulator {
namespace {

// A group of elements is one wider integer, so that thinning and spacing out are conversions, which vectorise.
Data resize(const Data& source, size_t from_size, size_t to_size, int shift) {
  return shuffled(source, [=](const Data& elements) {
    return with_word(from_size, [&](auto from) {
      return with_word(to_size, [&](auto to) {
        using From = decltype(from);
        using To = decltype(to);
        return transform<To, From>(
            elements, [=](From bits) { return sizeof(To) > sizeof(From) ? To(To(bits) << shift) : To(bits >> shift); });
      });
    });
  });
}

// Adds the elements of `source` whose choice is `wanted` to the zeros in their places.
void take(Data& result, const Data& source, const Data& choices, bool wanted) {
  const size_t count = choices.size();
  with_word(result.size() / count, [&](auto word) {
    using Word = decltype(word);
    Word* __restrict to = result.as<Word>();
    const Word* from = source.as<Word>();
    const uint8_t* choice = choices.bytes();
    for (size_t i = 0; i < count; ++i) to[i] |= from[i] & -Word((choice[i] != 0) == wanted);
  });
  if (source.is_defined()) return;
  Data marks(result.size());
  take(marks, source.marks(), choices, wanted);
  result.taint(marks, source.cause());
}

}  // namespace

Data thin_out(const Data& source, size_t size, size_t step, size_t place) {
  if (step == 1) return source;
  if (is_word_size(size * step)) return resize(source, size * step, size, place * size * 8);
  return pick(source, size, source.size() / size / step, [=](size_t i) { return i * step + place; });
}

Data space_out(const Data& source, size_t size, size_t step, size_t place) {
  if (step == 1) return source;
  if (is_word_size(size * step)) return resize(source, size, size * step, place * size * 8);
  const int shift = __builtin_ctz(step);
  return pick(source, size, source.size() / size * step,
              [=](size_t i) { return (i & (step - 1)) == place ? i >> shift : kZeros; });
}

Data interleave(const Data& even, const Data& odd, size_t size) {
  Data woven = space_out(even, size, 2, 0);
  const Data rest = space_out(odd, size, 2, 1);
  std::transform(woven.bytes(), woven.bytes() + woven.size(), rest.bytes(), woven.bytes(), std::bit_or());
  woven.copy_taint(0, rest, 0, rest.size());
  return woven;
}

Data repeated(const Data& element, size_t count) {
  const size_t size = element.size();
  if (!is_word_size(size)) return pick(element, size, count, [](size_t) { return 0; });
  return shuffled(element, [=](const Data& one) { return Data::repeat(one.bits(0, size), size, count); });
}

Data slice(const Data& source, size_t offset, size_t size) {
  Data part;
  part.append(source, offset, size);
  return part;
}

Data choose(const Data& choices, const Data& chosen, const Data* otherwise) {
  Data result(chosen.size());
  if (!choices.size()) return result;
  take(result, chosen, choices, true);
  if (otherwise) take(result, *otherwise, choices, false);
  result.inherit(choices, 8, result.size() / choices.size() * 8);
  return result;
}

Data bits_to_bytes(const Data& bits) {
  return shuffled(bits, [](const Data& packed) {
    Data bytes = Data::unfilled(packed.size() * 8);
    uint8_t* __restrict to = bytes.bytes();
    const uint8_t* from = packed.bytes();
    for (size_t i = 0, size = bytes.size(); i < size; ++i) to[i] = from[i / 8] >> i % 8 & 1 ? 0xFF : 0;
    return bytes;
  });
}

Data bytes_to_bits(const Data& bytes) {
  return shuffled(bytes, [](const Data& unpacked) {
    return transform<uint8_t, std::array<uint8_t, 8>>(unpacked, [](const auto& eight) {
      uint8_t bits = 0;
      for (int i = 0; i < 8; ++i) bits |= (eight[i] != 0) << i;
      return bits;
    });
  });
}

}  // namespace ttk::emulator
