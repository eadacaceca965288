#include "lanes.h"

#include "shuffles.h"

namespace ttk::emulator {
namespace {

constexpr int64_t kMaskBits = 128;

bool holds_bits(const Operand& operand) {
  return operand.form == Operand::kBits || operand.form == Operand::kRepeatedBits;
}

std::vector<Step::Lanes> runs_of(Mask mask, int64_t lanes) {
  std::vector<Step::Lanes> runs;
  const __uint128_t bits = __uint128_t{mask.high} << 64 | mask.low;
  for (int64_t lane = 0; lane < lanes; ++lane) {
    if (!(bits >> lane % kMaskBits & 1)) continue;
    if (runs.empty() || runs.back().end != lane) runs.push_back({lane, lane});
    ++runs.back().end;
  }
  return runs;
}

// A call leaves its mask in the register, where a later call that sets none will find it.
void set_mask(const Extent& extent, Settings& settings) {
  if (extent.form == Extent::kCount && !this_run().soc.has_registers()) {
    settings.mask = {};
    settings.counter_mode = false;
  } else if (extent.form == Extent::kLeadingLanes || extent.form == Extent::kLaneBits) {
    settings.mask =
        extent.form == Extent::kLaneBits || settings.counter_mode ? extent.mask : leading_mask(extent.mask.low);
  }
}

}  // namespace

int64_t Step::count() const {
  int64_t count = 0;
  for (const Lanes& run : runs) count += run.end - run.begin;
  return count;
}

VectorCall::VectorCall(const char* api, size_t widest_bits)
    : access_(begin_access(api, PIPE_V)), lanes_(kRepeatSize * 8 / widest_bits) {
  ++this_run().counts.vector_calls;
}

bool VectorCall::is_contiguous(const Operand& operand) const {
  if (operand.form != Operand::kTensor) return operand.form != Operand::kRepeatedBits;
  return operand.block_stride == 1 && (operand.repeat_stride < 0 || operand.repeat_stride * kBlockSize * 8 ==
                                                                        lanes_ * int64_t(bits_of(operand.dtype)));
}

void VectorCall::for_each_step(const Extent& extent, bool may_merge,
                               const std::function<void(const Step&)>& visit) const {
  Settings& settings = this_core().settings;
  set_mask(extent, settings);
  int64_t count = extent.count;
  if (extent.form == Extent::kUnmasked) {
    count *= lanes_;
  } else if (extent.form != Extent::kCount && settings.counter_mode) {
    count = uint32_t(settings.mask.low);
  } else if (extent.form != Extent::kCount) {
    Step step{0, runs_of(settings.mask, lanes_)};
    if (step.count() < lanes_) {
      for (; step.repeat < extent.count && !step.runs.empty(); ++step.repeat) visit(step);
      return;
    }
    count *= lanes_;
  }
  const int64_t stride = may_merge ? count : lanes_;
  for (int64_t done = 0; done < count; done += stride) visit({done / lanes_, {{0, std::min(stride, count - done)}}});
}

template <typename Visit>
void VectorCall::for_each_place(const Operand& operand, const Step& step, Visit visit) const {
  const int64_t bits = bits_of(operand.dtype);
  const int64_t start =
      step.repeat * (operand.repeat_stride < 0 ? lanes_ * bits / 8 : operand.repeat_stride * kBlockSize);
  for (const Step::Lanes& run : step.runs) {
    const int64_t end = (run.end * bits + 7) / 8;
    for (int64_t byte = run.begin * bits / 8, stop; byte < end; byte = stop) {
      stop = operand.block_stride == 1 ? end : std::min(end, round_up(byte + 1, kBlockSize));
      const int64_t offset = start + byte / kBlockSize * operand.block_stride * kBlockSize + byte % kBlockSize;
      visit(place_of(operand.tensor, offset, stop - byte));
    }
  }
}

Data VectorCall::read(const Operand& operand, const Step& step) const {
  if (holds_bits(operand)) return read_bits(operand, step);
  const size_t size = size_of(operand.dtype);
  if (operand.form == Operand::kScalar) return Data::repeat(operand.scalar, size, step.count());
  if (operand.form == Operand::kFirstElement) return repeated(read(operand, 0, 1), step.count());
  Data data;
  for_each_place(operand, step, [&](const Place& place) { load(access_, place, data); });
  return data;
}

void VectorCall::write(const Operand& operand, const Step& step, const Data& data) const {
  if (holds_bits(operand)) return write_bits(operand, step, data);
  size_t offset = 0;
  for_each_place(operand, step, [&](const Place& place) {
    store(access_, place, data, offset);
    offset += place.end - place.begin;
  });
}

Data VectorCall::read(const Operand& operand, int64_t first, int64_t count) const {
  const int64_t size = size_of(operand.dtype);
  return load(access_, place_of(operand.tensor, first * size, count * size));
}

void VectorCall::write(const Operand& operand, int64_t first, const Data& data) const {
  store(access_, place_of(operand.tensor, first * size_of(operand.dtype), data.size()), data);
}

int64_t VectorCall::first_bit(const Operand& operand, const Step& step) const {
  if (operand.form == Operand::kRepeatedBits) return 0;
  return step.repeat * (operand.repeat_stride < 0 ? lanes_ : operand.repeat_stride * kBlockSize * 8);
}

Data VectorCall::read_bits(const Operand& operand, const Step& step) const {
  const int64_t size = (step.runs.back().end + 7) / 8;
  const Data all = bits_to_bytes(load(access_, place_of(operand.tensor, first_bit(operand, step) / 8, size)));
  Data data;
  for (const Step::Lanes& run : step.runs) data.append(all, run.begin, run.end - run.begin);
  return data;
}

// Lanes that are masked off give 0.
void VectorCall::write_bits(const Operand& operand, const Step& step, const Data& data) const {
  Data all;
  size_t offset = 0;
  for (const Step::Lanes& run : step.runs) {
    all.pad_to(run.begin);
    all.append(data, offset, run.end - run.begin);
    offset += run.end - run.begin;
  }
  all.pad_to(round_up(all.size(), lanes_));
  const Data packed = bytes_to_bits(all);
  store(access_, place_of(operand.tensor, first_bit(operand, step) / 8, packed.size()), packed);
}

}  // namespace ttk::emulator
