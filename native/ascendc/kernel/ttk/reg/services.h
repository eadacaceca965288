// What the core library does for the Reg calls.
#pragma once

#include "ttk/services.h"

#pragma GCC visibility push(default)
namespace ttk::emulator {

inline constexpr uint32_t kRegisterSize = 256;

// A load always fills a whole register, so a register carries its undefined bits with it.
struct Register {
  static constexpr uint32_t kUnwritten = ~uint32_t{0};

  uint32_t cause = kUnwritten;
  // A mask that was made to cover the first lanes says so, which spares each call a look at all its bits.
  uint16_t leading_bytes = 0, leading_lane_size = 0;  // the size is 0 for any other contents
  uint8_t bytes[kRegisterSize];
  uint8_t undefined[kRegisterSize];  // meaningful only with a cause
};

// A mask has a bit for each byte of a register, and a lane obeys the first of its bits. Each bit is kept as a whole
// byte of ones or zeros, so that the calls on registers serve masks too.
struct Predicate : Register {};

// A register, or a pair that holds the low and the high halves of twice as many elements.
struct Vector {
  Register* registers;
  Dtype dtype;
  bool is_pair = false;
};

// On a device a __VEC_SCOPE__ is a function of its own, which gets copies of the variables around it. So what Reg calls
// do to an address or a count is undone when the scope ends.
struct VectorScope {
  VectorScope();
  ~VectorScope();
};
void restore_after_scope(void* variable, uint32_t size);

// ---- Masks

void enable_lanes(Predicate& target, uint32_t lane_size, uint32_t count, uint32_t every = 1);
// Each bit of the source fills a lane.
void expand_bits(Predicate& target, uint32_t lane_size, const Register& source, uint32_t part);
void expand_bits(Predicate& target, uint32_t lane_size, Mask source);

// ---- Loads and stores

// `count` elements of `size` bytes in memory face lanes of `lane_size` bytes. A load repeats or skips elements to fill
// the lanes, and extends them with zeros; a store takes the low bytes of the first lanes.
struct Spread {
  uint32_t lane_size, size, count;
};

void load_register(Vector target, const void* address, Spread spread);
void load_alternating(Register& even, Register& odd, const void* address, uint32_t size);
void load_blocks(Vector target, const void* address, uint32_t stride, const Predicate& mask);
void gather_blocks(Vector target, const void* base, Vector offsets, const Predicate& mask);
void gather_elements(Vector target, const void* base, uint32_t size, Vector indexes, const Predicate& mask);
void load_mask(Predicate& target, const void* address, uint32_t size);

void store_register(void* address, Vector source, Spread spread, const Predicate& mask);
void store_alternating(void* address, const Register& even, const Register& odd, uint32_t size);
void store_blocks(void* address, Vector source, uint32_t stride, const Predicate& mask);
void scatter_elements(void* base, Vector source, Vector indexes, const Predicate& mask);
void store_mask(void* address, const Predicate& source, uint32_t size);

// Memory is accessed in whole blocks, so an unaligned stream keeps the block that it has got to.
struct Stream {
  const uint8_t* loaded = nullptr;  // an address in the block that the next load starts with
  uint8_t* held_at = nullptr;       // where the bytes belong that a store has held back
  uint32_t held_size = 0;
  Register held;
};

void load_unaligned(Vector target, Stream& stream, const void* address, uint64_t step);
void store_unaligned(void* address, Vector source, Stream& stream, uint64_t size);
void store_mask_unaligned(void* address, const Predicate& source, Stream& stream, uint32_t size);
void flush_stream(Stream& stream);

// ---- Arithmetic. Lanes outside the mask become zero, unless they `merge` and so stay as they were.

void fill_lanes(Vector target, uint64_t bits);
void count_lanes(Vector target, uint64_t lowest, bool descending);
void compute_lanes(const char* api, Op op, Vector target, std::initializer_list<Vector> sources, const Predicate& mask,
                   bool merge = false);
void compare_lanes(Op op, Predicate& target, Vector a, Vector b, const Predicate& mask);
void select_lanes(Vector target, Vector chosen, Vector otherwise, const Predicate& mask);
void add_with_carry(Predicate& carry, Vector target, Vector a, Vector b, bool subtract, const Predicate* carry_in,
                    const Predicate& mask);
void multiply_long(Vector low, Vector high, Vector a, Vector b, const Predicate& mask);
void complex_magnitude(Vector target, Vector source, const Predicate& mask);

struct LaneCast {
  uint8_t place;  // of the narrower element, among those that share a lane with the wider one
  RoundMode mode;
  bool saturate = true;  // obeyed only if the core leaves saturation to each call
  bool merge = false;
};

void cast_lanes(Vector target, Vector source, LaneCast cast, const Predicate& mask);

// ---- Across lanes

// With Group::kAll, the index of a maximum or minimum follows it.
void reduce_lanes(Op op, Group group, Vector target, Vector source, const Predicate& mask);
void add_histogram(Vector target, Vector source, uint32_t half, bool cumulative, const Predicate& mask);
void interleave_lanes(Vector low, Vector high, Vector even, Vector odd);
void deinterleave_lanes(Vector even, Vector odd, Vector low, Vector high);
void pack_lanes(Vector target, Vector source, uint32_t half);
void unpack_lanes(Vector target, Vector source, uint32_t half);
void permute_lanes(Vector target, Vector source, Vector indexes);
void repeat_lane(Vector target, Vector source, bool last);
// `remember` keeps the size of the result for the store that follows.
void squeeze_lanes(Vector target, Vector source, const Predicate& mask, bool remember);
void count_active_lanes(Vector target, const Predicate& mask);

}  // namespace ttk::emulator
#pragma GCC visibility pop
