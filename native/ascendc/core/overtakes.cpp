#include "overtakes.h"

#include "memory.h"

namespace ttk::emulator {

bool note_overtake(const Cause& overlap) {
  Run& run = this_run();
  const Core& core = this_core();
  const Access& copy = run.accesses[overlap.access];
  if (copy.pipe != PIPE_MTE2 || !run.accesses[overlap.other].is_register_call()) return false;
  const int64_t begin = overlap.place.region->begin + overlap.place.begin,
                end = overlap.place.region->begin + overlap.place.end;
  std::vector<Overtake>& noted = run.overtakes[core.index];
  if (!noted.empty() && noted.back().id == overlap.access && noted.back().end == begin) {
    noted.back().end = end;
  } else {
    noted.push_back({overlap.access, copy, begin, end, core.pipes.finished(PIPE_V, copy.pipe), core.vector_reads});
  }
  return true;
}

void taint_overtaken(AccessId access, const Place& place, Data& data) {
  Run& run = this_run();
  Core& core = this_core();
  const Region& region = *place.region;
  if (region.memory != &core.ub || run.accesses[access].pipe != PIPE_V) return;
  const uint64_t read = core.vector_reads++;
  if (!run.chance.overtakes || !run.chance.overtakes->count(core.index)) return;

  // Both counts rise along the list, so the copies that come after this read and do not wait for it are a stretch.
  const std::vector<Overtake>& all = run.chance.overtakes->at(core.index);
  const auto is_past = [&](const Overtake& overtake) { return overtake.reads_before <= read; };
  for (auto overtake = std::partition_point(all.begin(), all.end(), is_past);
       overtake != all.end() && overtake->finished < core.pipes.now(PIPE_V); ++overtake) {
    const Place shared{&region, std::max(place.begin, overtake->begin - region.begin),
                       std::min(place.end, overtake->end - region.begin)};
    if (shared.begin >= shared.end) continue;
    // The copy has no record in this run yet, nor have its strides.
    run.accesses.emplace_back(overtake->copy).strides = 0;
    const CauseId cause = note({Cause::kUnsynchronised, shared, AccessId(run.accesses.size() - 1), access, true});
    const size_t offset = data.size() - (place.end - shared.begin), size = shared.end - shared.begin;
    data.taint(offset, size, cause);
    std::memset(data.bytes() + offset, run.chance.garbage, size);
  }
}

}  // namespace ttk::emulator
