#include "halves.h"

#include "isa.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace ttk {

#if defined(__x86_64__)

#define TTK_AVX2 __attribute__((target("avx2,f16c")))

namespace {

using Words = uint32_t __attribute__((vector_size(32)));

constexpr size_t kPrefetched = 2 * kBlock;

// A writer rounds two vectors of floats, which belong at kPlaces and at kPlaces + kGap among sixteen neighbours.
struct Float16Writer {
  static constexpr Words kPlaces = {0, 1, 2, 3, 4, 5, 6, 7};
  static constexpr uint32_t kGap = 8;

  TTK_AVX2 void Write(uint16_t* to, __m256 first, __m256 second) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm256_cvtps_ph(first, _MM_FROUND_TO_NEAREST_INT));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + kGap), _mm256_cvtps_ph(second, _MM_FROUND_TO_NEAREST_INT));
  }

  bool WasExact() const { return true; }
};

// Rounds ties away from zero, which is quicker than to even, and notes whether there were any: one block in 100 has.
struct Bfloat16Writer {
  static constexpr Words kPlaces = {0, 2, 4, 6, 8, 10, 12, 14};
  static constexpr uint32_t kGap = 1;

  TTK_AVX2 void Write(uint16_t* to, __m256 first, __m256 second) {
    const auto even = __m256i(Words(first) + 0x8000), odd = __m256i(Words(second) + 0x8000);
    least = _mm256_min_epu16(least, _mm256_min_epu16(even, odd));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_blend_epi16(_mm256_srli_epi32(even, 16), odd, 0xaa));
  }

  TTK_AVX2 bool WasExact() const { return !_mm256_movemask_epi8(__m256i(Words(least) << 16 == 0)); }

  __m256i least = {-1, -1, -1, -1};  // The low half of each word is the least of the bits that were cut off.
};

// With the two halves of each word exchanged.
TTK_AVX2 Words Swapped(Words words) {
  const __m256i order = _mm256_set_epi32(0x0d0c0f0e, 0x09080b0a, 0x05040706, 0x01000302,  //
                                         0x0d0c0f0e, 0x09080b0a, 0x05040706, 0x01000302);
  return Words(_mm256_shuffle_epi8(__m256i(words), order));
}

// How much of a line has to be worked out. The vector units are the bottleneck, so each stage counts.
enum Stage { kScaled, kShifted, kClamped };

template <Stage kLast>
TTK_AVX2 __m256 Along(const Line& line, Words bits) {
  __m256 values = line.step * _mm256_cvtepi32_ps(__m256i(bits));
  if (kLast >= kShifted) values += line.middle;
  if (kLast >= kClamped) values = _mm256_max_ps(values, _mm256_set1_ps(line.low));
  if (kLast >= kClamped) values = _mm256_min_ps(values, _mm256_set1_ps(line.high));
  return values;
}

template <class Writer, Stage kLast>
TTK_AVX2 bool FillUpTo(uint16_t* block, BlockHash hash, Line line) {
  Writer writer;
  Words counters = hash.offset + Writer::kPlaces * BlockHash::kStep;
  for (size_t i = 0; i < kBlock / 2; i += 16, counters += 16 * BlockHash::kStep) {
    Words first = counters, second = counters + Writer::kGap * BlockHash::kStep;
    hash.Mix(first);
    hash.Mix(second);
    __builtin_prefetch(block + kPrefetched + 2 * i);
    writer.Write(block + i, Along<kLast>(line, first), Along<kLast>(line, second));
    writer.Write(block + kBlock / 2 + i, Along<kLast>(line, Swapped(first)), Along<kLast>(line, Swapped(second)));
  }
  return writer.WasExact();
}

template <class Writer>
bool Fill(uint16_t* block, BlockHash hash, const Line& line) {
  if (line.clamps) return FillUpTo<Writer, kClamped>(block, hash, line);
  return line.middle ? FillUpTo<Writer, kShifted>(block, hash, line) : FillUpTo<Writer, kScaled>(block, hash, line);
}

}  // namespace

bool FillHalvesAtOnce(const Elements& out, size_t start, BlockHash hash, const Line& line) {
  if (active_isa != Isa::kAvx2 || out.size - start < kBlock) return false;
  const auto fill = out.format == Format::kF16 ? Fill<Float16Writer> : Fill<Bfloat16Writer>;
  return fill(reinterpret_cast<uint16_t*>(out.at(start)), hash, line);
}

#else

bool FillHalvesAtOnce(const Elements&, size_t, BlockHash, const Line&) { return false; }

#endif

}  // namespace ttk
