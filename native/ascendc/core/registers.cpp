// Vector registers. They carry their undefined bits with them, since a load always fills a whole register.
#include "arithmetic.h"
#include "memory.h"

namespace ttk::emulator {
namespace {

Data to_data(const Register& source) {
  Data data;
  data.append(source.bytes, kRegisterSize);
  for (size_t i = 0; source.cause && i < kRegisterSize; ++i) data.taint(i, 1, source.cause, source.undefined[i]);
  return data;
}

void assign(Register& target, const Data& data) {
  std::memcpy(target.bytes, data.bytes(), kRegisterSize);
  for (size_t i = 0; i < kRegisterSize; ++i) target.undefined[i] = data.undefined(i);
  target.cause = data.cause();
}

bool is_active(const Predicate& mask, size_t byte) { return mask.bits[byte / 8] >> byte % 8 & 1; }

}  // namespace

Predicate leading_lanes(uint32_t lane_size, uint32_t count, uint32_t every) {
  Predicate mask;
  for (size_t lane = 0; lane < std::min(count, kRegisterSize / lane_size); lane += every) {
    mask.bits[lane * lane_size / 8] |= 1 << lane * lane_size % 8;
  }
  return mask;
}

void load_register(Register& target, const void* address, Spread spread) {
  const Local source = local_at(address);
  const int64_t lanes = kRegisterSize / spread.lane_size, size = spread.single ? spread.size : lanes * spread.size;
  check_alignment("LoadAlign", source, std::min(size, kBlockSize));
  const Data loaded = load(begin_access("LoadAlign", PIPE_V), place_of(source, 0, size));
  if (size == kRegisterSize) return assign(target, loaded);
  const Data zeros(spread.lane_size - spread.size);
  Data data;
  for (int64_t lane = 0; lane < lanes; ++lane) {
    data.append(loaded, spread.single ? 0 : lane * spread.size, spread.size);
    data.append(zeros);
  }
  assign(target, data);
}

void store_register(void* address, const Register& source, Spread spread, const Predicate& mask) {
  const Local target = local_at(address);
  const int64_t lanes = spread.single ? 1 : kRegisterSize / spread.lane_size;
  check_alignment("StoreAlign", target, std::min(lanes * spread.size, kBlockSize));
  const AccessId access = begin_access("StoreAlign", PIPE_V);
  const Data data = to_data(source);
  Data run;
  for (int64_t lane = 0; lane <= lanes; ++lane) {
    if (lane < lanes && (spread.single || is_active(mask, lane * spread.lane_size))) {
      run.append(data, lane * spread.lane_size, spread.size);
    } else if (run.size()) {
      store(access, place_of(target, lane * spread.size - run.size(), run.size()), run);
      run = {};
    }
  }
}

Register splat(Dtype dtype, uint64_t bits) {
  Register filled;
  assign(filled, Data::repeat(bits, size_of(dtype), kRegisterSize / size_of(dtype)));
  return filled;
}

void compute_register(const char* api, Op op, Dtype dtype, Register& target,
                      std::initializer_list<const Register*> sources, const Predicate& mask, bool merge) {
  ++this_run().counts.vector_calls;
  const size_t size = size_of(dtype);
  std::vector<Data> operands;
  for (const Register* source : sources) operands.push_back(to_data(*source));
  Data active(kRegisterSize / size);
  for (size_t lane = 0; lane < active.size(); ++lane) active.bytes()[lane] = is_active(mask, lane * size);
  assign(target, compute(api, Op::Select, dtype,
                         {active, compute(api, op, dtype, std::move(operands)),
                          merge ? to_data(target) : Data(kRegisterSize)}));
}

}  // namespace ttk::emulator
