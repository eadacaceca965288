// One run of a kernel: every core in turn, then the checks that have to wait for the end.
#include <stdexcept>

#include "memory.h"
#include "traps.h"

namespace ttk::emulator {

Run* current_run = nullptr;

namespace {

const Soc& find_soc(std::string_view name) {
  static constexpr Soc kSocs[] = {
#define SOC(name, architecture, version, vector_cores, cube_cores, ub, l1, l0a, l0b, l0c) \
  {#name, architecture, vector_cores, cube_cores, ub << 10, l1 << 10, l0a << 10, l0b << 10, l0c << 10},
#include "ttk/socs.def"
  };
  for (const Soc& soc : kSocs) {
    if (name == soc.name) return soc;
  }
  throw std::invalid_argument(text("the kernel was built for an unknown SoC: ", name));
}

// Kept between runs, and never cleared: bytes that a core has not written read as garbage anyway.
class UbPool {
 public:
  uint8_t* take() {
    if (idle_.empty()) idle_.push_back(all_.emplace_back(new Storage)->bytes);
    uint8_t* ub = idle_.back();
    idle_.pop_back();
    return ub;
  }
  void give_back(uint8_t* ub) { idle_.push_back(ub); }

 private:
  struct alignas(512) Storage {
    uint8_t bytes[256 << 10];
  };
  std::vector<std::unique_ptr<Storage>> all_;
  std::vector<uint8_t*> idle_;
} ub_pool;

void run_core(uint32_t index) {
  Run& run = this_run();
  const std::vector<uint8_t>& fill = run.launch.ub_fill;
  Core& core = run.cores.try_emplace(index, index, ub_pool.take(), run.soc.ub_size, !fill.empty()).first->second;
  for (size_t i = 0; !fill.empty() && i < core.ub.size; ++i) core.ub.base[i] = fill[i % fill.size()];
  run.core = &core;
  restore_variables(run.first_variables);
  core.is_cube = index >= vector_core_count();
  // A cube core can write to the UB of its vector cores, so they must all exist first.
  if (run.launch.kernel->cube_entry && vector_core_count()) yield_core();
  (core.is_cube ? run.launch.kernel->cube_entry : run.launch.kernel->entry)(run.launch.arguments);
  settle_pending_store();
  check_flags_at_exit();
  check_queues_at_exit();
  ub_pool.give_back(core.ub.base);
  run.cores.erase(index);
  run.core = nullptr;
}

std::optional<Finding> find_undefined_output(const Region& output) {
  Place place;
  CauseId cause = 0;
  output.memory->shadow.for_each_written([&](const Cell& cell, int64_t begin, int64_t end) {
    if (!cell.undefined) return;
    if (graver(cause, cell.cause) != cause) cause = cell.cause, place = {&output, begin, begin};
    if (cell.cause == cause && place.end == begin) place.end = end;
  });
  if (!cause) return std::nullopt;
  return explain_use(this_run().causes[cause], "the result reaches " + describe(place));
}

}  // namespace

Run::Run(const Launch& launch, Sites& sites, Chance chance)
    : launch(launch), sites(sites), chance(chance), soc(find_soc(launch.kernel->soc)) {
  for (const Buffer& buffer : launch.buffers) {
    Memory& memory = memories.emplace_back(static_cast<uint8_t*>(buffer.data), buffer.size, &buffer, buffer.defined);
    regions.push_back({&memory, 0, int64_t(buffer.size)});
  }
}

void Run::execute() {
  current_run = this;
  first_variables = save_variables();
  std::optional<Finding> trapped;
  {
    const Traps traps(launch.timeout_seconds);
    run_until_abandoned([&] { team.run(total_core_count(), chance.reversed, run_core, report_deadlock); });
    trapped = traps.finding();
  }
  restore_variables(first_variables);
  if (trapped) findings.push_back(*trapped);
  for (auto& [index, unfinished] : cores) ub_pool.give_back(unfinished.ub.base);
  for (size_t i = 0; i < memories.size() && findings.empty(); ++i) {
    if (launch.buffers[i].role != Role::kOutput) continue;
    if (const auto finding = find_undefined_output(regions[i])) findings.push_back(*finding);
  }
}

std::vector<uint8_t> save_variables() {
  const Kernel& kernel = *this_run().launch.kernel;
  return {kernel.variables, kernel.variables_end};
}

void restore_variables(const std::vector<uint8_t>& bytes) {
  std::copy(bytes.begin(), bytes.end(), this_run().launch.kernel->variables);
}

Settings& settings() { return this_core().settings; }

void set_control(uint64_t bits) {
  static constexpr std::pair<uint64_t, const char*> kMissingModes[] = {
      {bit_range(6, 10), "atomics set through the control register"},
      {bit_range(45, 45), "Mmad that takes fp8 as hifloat8"},
      {bit_range(46, 47), "HF32 set through the control register"},
      {bit_range(53, 53), "saturating integer arithmetic"},
      {bit_range(56, 56), "counter mode set through the control register"}};
  for (const auto& [mode, name] : kMissingModes) {
    if (bits & mode) unsupported(name);
  }
  settings().control = bits;
}

uint32_t core_index() { return this_core().index - (is_cube_core() ? vector_core_count() : 0); }
uint32_t core_count() { return this_run().launch.cores; }
uint32_t cores_in_block() { return is_cube_core() ? 1 : this_run().launch.kernel->vectors_per_block; }
bool is_cube_core() { return this_core().is_cube; }
uint32_t vector_core_count() { return core_count() * this_run().launch.kernel->vectors_per_block; }
uint32_t total_core_count() { return vector_core_count() + (this_run().launch.kernel->cube_entry ? core_count() : 0); }

}  // namespace ttk::emulator
