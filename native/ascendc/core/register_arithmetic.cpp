// Register calls that map lanes to lanes.
#include "registers.h"

namespace ttk::emulator {
namespace {

void write_masked(Vector target, const Data& data, const Data& active, bool merge = false) {
  ++this_run().counts.vector_calls;
  if (!merge) return write(target, choose(active, data));
  const Data old = read(target);
  write(target, choose(active, data, &old));
}

// Lanes of 32 bits as lanes of 64, whose upper halves take a carry or a product's high part.
Data doubled(const Data& data, Dtype dtype) {
  return convert(data, {is_unsigned(dtype) ? Dtype::uint64 : Dtype::int64, dtype});
}

// A bit for each dtype that registers of this dtype can be cast to.
uint32_t cast_targets(Dtype from) {
  using D = Dtype;
  const auto among = [](auto... dtypes) { return ((1U << int(dtypes)) | ...); };
  switch (from) {
    case D::int4:
      return among(D::int16, D::float16, D::bfloat16);
    case D::int8:
      return among(D::int16, D::int32, D::float16);
    case D::int16:
      return among(D::int4, D::uint8, D::int32, D::uint32, D::float16, D::float32);
    case D::int32:
      return among(D::uint8, D::int16, D::uint16, D::int64, D::float32);
    case D::int64:
      return among(D::int32, D::float32);
    case D::uint8:
      return among(D::uint16, D::uint32, D::float16);
    case D::uint16:
      return among(D::uint8, D::uint32);
    case D::uint32:
      return among(D::uint8, D::int16, D::uint16);
    case D::float16:
      return among(D::int4, D::int8, D::uint8, D::int16, D::int32, D::hifloat8, D::bfloat16, D::float32);
    case D::bfloat16:
      return among(D::int32, D::float4_e2m1, D::float4_e1m2, D::float8_e8m0, D::float16, D::float32);
    case D::float32:
      return among(D::int16, D::int32, D::int64, D::hifloat8, D::float8_e4m3fn, D::float8_e5m2, D::float16,
                   D::bfloat16);
    case D::float8_e4m3fn:
    case D::float8_e5m2:
      return among(D::float32);
    case D::hifloat8:
      return among(D::float16, D::float32);
    case D::float8_e8m0:
    case D::float4_e2m1:
    case D::float4_e1m2:
      return among(D::bfloat16);
    default:
      return 0;
  }
}

void check_register_cast(Dtype to, Dtype from) {
  const uint32_t targets = cast_targets(from);
  if (targets >> int(to) & 1) return;
  std::string known;
  for (int target = 0; target < kDtypeCount; ++target) {
    if (targets >> target & 1) known += text(known.empty() ? "" : ", ", name_of(Dtype(target)));
  }
  fail({"unsupported_cast",
        text("Reg::Cast has no form from ", name_of(from), " to ", name_of(to)),
        known.empty() ? "Registers of this dtype cannot be cast."
                      : "Cast in steps, starting with one of: " + known + ".",
        {},
        {{"from", name_of(from)}, {"to", name_of(to)}, {"soc", this_run().soc.name}}});
}

Conversion conversion_of(Dtype to, Dtype from, LaneCast cast) {
  const uint64_t control = settings().control;
  const bool is_global = control & kGlobalSaturation, widens = bits_of(to) > bits_of(from);
  return {to,
          from,
          cast.mode,
          (is_global ? !(control & kWrapIntegerCasts) : cast.saturate) || (widens && is_integer(from)),
          (is_global ? !(control & kKeepInfinities) : cast.saturate) && !widens,
          bits_of(to) == 8 && (control & kKeepSmallNans)};
}

}  // namespace

void fill_lanes(Vector target, uint64_t bits) {
  write(target, Data::repeat(bits, size_of(target.dtype), lanes_of(target)));
}

void count_lanes(Vector target, uint64_t lowest, bool descending) {
  const size_t lanes = lanes_of(target), size = size_of(target.dtype);
  const bool is_whole = is_integer(target.dtype);
  Data steps(lanes * (is_whole ? sizeof(int64_t) : sizeof(float)));
  for (size_t lane = 0; lane < lanes; ++lane) {
    const size_t step = descending ? lanes - 1 - lane : lane;
    is_whole ? void(steps.as<int64_t>()[lane] = step) : void(steps.as<float>()[lane] = step);
  }
  write(target, compute("Reg::Arange", Op::Add, target.dtype,
                        {narrow(steps, target.dtype), Data::repeat(lowest, size, lanes)}));
}

void compute_lanes(const char* api, Op op, Vector target, std::initializer_list<Vector> sources, const Predicate& mask,
                   bool merge) {
  const size_t lanes = lanes_of(target);
  const std::optional<size_t> leading = leading_lanes(mask, lanes);
  const bool is_prefix = leading && (!merge || leading == lanes);
  const size_t size = (is_prefix ? *leading : lanes) * size_of(target.dtype);
  const auto source = [&](size_t i) { return i < sources.size() ? read(sources.begin()[i], size) : Data(); };
  const Data operands[] = {source(0), source(1), source(2)};
  const Data result = compute(api, op, target.dtype, Arguments(operands, sources.size()));
  if (!is_prefix) return write_masked(target, result, active_lanes(mask, lanes), merge);
  ++this_run().counts.vector_calls;
  write(target, result);
}

void compare_lanes(Op op, Predicate& target, Vector a, Vector b, const Predicate& mask) {
  ++this_run().counts.vector_calls;
  write_lanes(target,
              choose(active_lanes(mask, lanes_of(a)), compute("Reg::Compare", op, a.dtype, {read(a), read(b)})));
}

void select_lanes(Vector target, Vector chosen, Vector otherwise, const Predicate& mask) {
  ++this_run().counts.vector_calls;
  const Data rest = read(otherwise);
  write(target, choose(active_lanes(mask, lanes_of(target)), read(chosen), &rest));
}

// A subtraction adds the complement, and a carry that is 1 unless it is given.
void add_with_carry(Predicate& carry, Vector target, Vector a, Vector b, bool subtract, const Predicate* carry_in,
                    const Predicate& mask) {
  const char* api = subtract ? "Reg::SubC" : "Reg::AddC";
  const size_t lanes = lanes_of(target);
  const Data active = active_lanes(mask, lanes), ones = Data::repeat(1, 8, lanes);
  const Data addend = subtract ? compute(api, Op::Not, Dtype::uint32, {read(b)}) : read(b);
  Data sum = compute(api, Op::Add, Dtype::uint64, {doubled(read(a), Dtype::uint32), doubled(addend, Dtype::uint32)});
  if (carry_in || subtract)
    sum = compute(api, Op::Add, Dtype::uint64, {sum, carry_in ? choose(active_lanes(*carry_in, lanes), ones) : ones});
  write_masked(target, thin_out(sum, 4, 2), active);
  write_lanes(carry, choose(active, thin_out(sum, 1, 8, 4)));
}

void multiply_long(Vector low, Vector high, Vector a, Vector b, const Predicate& mask) {
  if (size_of(a.dtype) != 4) unsupported(text("Reg::Mull on ", name_of(a.dtype)).c_str());
  const Data active = active_lanes(mask, lanes_of(a));
  const Data product =
      compute("Reg::Mull", Op::Mul, Dtype::uint64, {doubled(read(a), a.dtype), doubled(read(b), b.dtype)});
  write_masked(low, thin_out(product, 4, 2, 0), active);
  write_masked(high, thin_out(product, 4, 2, 1), active);
}

void complex_magnitude(Vector target, Vector source, const Predicate& mask) {
  const size_t size = size_of(target.dtype);
  const Data parts = read(source);
  write_masked(target,
               compute("Reg::Abs", Op::Hypot, target.dtype, {thin_out(parts, size, 2, 0), thin_out(parts, size, 2, 1)}),
               active_lanes(mask, lanes_of(source)));
}

// The mask follows the source's elements. Elements of 4 bits travel in twos.
void cast_lanes(Vector target, Vector source, LaneCast cast, const Predicate& mask) {
  check_register_cast(target.dtype, source.dtype);
  ++this_run().counts.vector_calls;
  const size_t together = bits_of(target.dtype) == 4 || bits_of(source.dtype) == 4 ? 2 : 1;
  const size_t from_size = bits_of(source.dtype) * together / 8, to_size = bits_of(target.dtype) * together / 8;
  const size_t from_count = size_of(source) / from_size, to_count = size_of(target) / to_size;
  const size_t lanes = std::min(from_count, to_count), from_step = from_count / lanes, to_step = to_count / lanes;
  const size_t from_place = cast.place % from_step, to_place = cast.place % to_step;

  const std::optional<size_t> leading = cast.merge || from_place ? std::nullopt : leading_lanes(mask, lanes);
  const Data values =
      convert(thin_out(read(source, leading.value_or(lanes) * from_step * from_size), from_size, from_step, from_place),
              conversion_of(target.dtype, source.dtype, cast));
  if (leading) return write(target, space_out(values, to_size, to_step, to_place));
  const Data active = thin_out(active_lanes(mask, from_count), 1, from_step, from_place);
  if (!cast.merge) return write(target, space_out(choose(active, values), to_size, to_step, to_place));
  const Data old = read(target);
  write(target, choose(space_out(active, 1, to_step, to_place), space_out(values, to_size, to_step, to_place), &old));
}

}  // namespace ttk::emulator
