#include "findings.h"

#include "state.h"

namespace ttk::emulator {
namespace {

constexpr size_t kMaxWarnings = 8;

const char* verb(bool writes, const Access& access) {
  return access.atomic ? "atomically updates" : writes ? "writes" : "reads";
}

std::string who(const Access& access) {
  return access.thread == kNoThread ? text("core ", access.core)
                                    : text("thread ", access.thread, " of core ", access.core);
}

std::string located(const Access& access) {
  return text(access.api, " at ", this_run().sites.line(access.site).brief());
}

Finding explain_outside(const Cause& cause, const std::string& action) {
  const Region& region = *cause.place.region;
  const std::string message = text(action, ", which has ", region.size, " bytes");
  if (!region.position) {
    return {"gm_out_of_bounds", message,
            "Check the offset and the length, above all for the last core and the last tile."};
  }
  return {"ub_out_of_bounds", message,
          "Check the count and the offset against the size that the buffer was given, which is in bytes."};
}

Finding explain_unsynchronised(const Cause& cause, const std::string& action) {
  const Access &access = this_run().accesses[cause.access], &other = this_run().accesses[cause.other];
  const std::string first = name_of(other.pipe), second = name_of(access.pipe);
  const std::string message =
      text(action, " while ", located(other), " may still be ", cause.other_writes ? "writing" : "reading", " them");
  if (other.pipe == access.pipe) {
    return {"missing_sync", text(message, ": copies on pipe ", first, " may overtake each other"),
            text("Put PipeBarrier<PIPE_", first, ">() between the two, or keep them from overlapping.")};
  }
  return {"missing_sync", text(message, ": nothing makes pipe ", second, " wait for pipe ", first),
          text("Put SetFlag and WaitFlag of HardEvent::", first, "_", second,
               " between the two, or hand the tensor over through a queue that joins these pipes, and free it only "
               "after its last use.")};
}

Finding explain_race(const Cause& cause, const std::string& action) {
  const Access &access = this_run().accesses[cause.access], &other = this_run().accesses[cause.other];
  const std::string message = text(action, ", which ", who(other), " ", verb(cause.other_writes, other), " (",
                                   located(other), ") with no barrier between them");
  if (other.core != access.core) {
    return {"core_race", message,
            "Give each core its own bytes (a copy rounded up to 32 bytes can reach into the next core's), or put "
            "SyncAll between the two, or update atomically."};
  }
  return {cause.writes && cause.other_writes ? "core_race" : "missing_sync", message,
          "Give each thread its own bytes, or put asc_syncthreads between the two, or update atomically."};
}

Finding word(const Cause& cause, const std::string& action) {
  switch (cause.kind) {
    case Cause::kOutside:
      return explain_outside(cause, action);
    case Cause::kUnsynchronised:
      return explain_unsynchronised(cause, action);
    case Cause::kRace:
      return explain_race(cause, action);
    case Cause::kPadding:
      return {"uninitialised_read", action + " with padding that has no defined value",
              "Set isPad and a padding value, or leave the padding out of the calculation."};
    case Cause::kUnwrittenRegister:
      return {"uninitialised_read", action + " that nothing has written",
              "Give the register a value first, for example with Duplicate or LoadUnAlignPre."};
    default:
      return {"uninitialised_read", action + ", which nothing has written",
              cause.place.region->position
                  ? "Write these bytes first, or shorten the count to the elements that were copied in."
                  : "Write these bytes first: outputs and workspaces start with arbitrary contents."};
  }
}

// Bytes that nothing had written may be bytes that another core or thread was about to write.
const Cause& root_of(const Cause& cause) {
  const Run& run = this_run();
  if (cause.kind != Cause::kNeverWritten) return cause;
  for (const Cause& race : run.races) {
    if (!race.other_writes && run.accesses[race.other].site == run.accesses[cause.access].site) return race;
  }
  return cause;
}

void locate(Finding& finding) {
  if (!finding.site) finding.site = this_run().sites.here();
  if (finding.core < 0 && this_run().core) finding.core = this_core().index;
}

}  // namespace

CauseId graver(CauseId first, CauseId second) {
  return this_run().causes[second].kind > this_run().causes[first].kind ? second : first;
}

// An on-chip buffer has no name at run time, so it goes by the variable on the line that allocated it.
std::string name_of(const Region& region) {
  if (!region.position) return region.memory->buffer->name;
  if (!region.declared) return region.position;
  const SourceLine declared = this_run().sites.line(region.declared);
  const std::string source = declared.text(), call = "InitBuffer(";
  const size_t start = source.find(call), comma = source.find(',', start);
  if (comma == std::string::npos) return text("the ", region.position, " buffer from ", declared.brief());
  return source.substr(start + call.size(), comma - start - call.size());
}

std::string describe(const Place& place) {
  const auto range = [&](int64_t start) { return text(place.begin - start, " to ", place.end - 1 - start); };
  const std::string bytes = text("bytes ", range(0), " of ", name_of(*place.region));
  const bool is_workspace = !place.region->position && place.region->memory->buffer->role == Role::kWorkspace;
  if (!is_workspace || place.begin < kSystemWorkspace) return bytes;
  return text(bytes, " (", range(kSystemWorkspace), " after the system's 16 MiB)");
}

Finding explain(const Cause& cause) {
  const Access& access = this_run().accesses[cause.access];
  const std::string thread = access.thread == kNoThread ? "" : text(" in thread ", access.thread);
  const std::string object = cause.place.region ? describe(cause.place) : "a register";
  Finding finding = word(cause, text(access.api, thread, " ", verb(cause.writes, access), " ", object));
  finding.place = cause.place;
  finding.site = access.site;
  finding.core = access.core;
  finding.other_site = this_run().accesses[cause.other].site;
  return finding;
}

Finding explain_use(const Cause& cause, const std::string& use) {
  Finding finding = explain(root_of(cause));
  finding.message += "; " + use;
  return finding;
}

void fail(Finding finding) {
  locate(finding);
  this_run().findings.push_back(std::move(finding));
  abandon();
}

bool is_new_warning(const char* kind, SiteId site) {
  Run& run = this_run();
  return run.warnings.size() < kMaxWarnings && run.warned.emplace(kind, site ? site : run.sites.here()).second;
}

void warn(Finding finding) {
  locate(finding);
  this_run().warnings.push_back(std::move(finding));
}

void unsupported(const char* what) {
  fail({"unsupported_api",
        text("the emulator does not implement ", what),
        "This is a gap in the emulator, not a fault in the operator. Run the case on a device, or use another call.",
        {},
        {{"api", what}}});
}

void trap(const char* reason) { fail({"crash", text("the kernel stopped itself: ", reason), ""}); }

}  // namespace ttk::emulator
