"""A run in brief: its counts, and its failures grouped by cause."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from textwrap import indent
from typing import Literal, get_args

from ttk_mcp.diagnose.diagnosis import findings
from ttk_mcp.errors import Status
from ttk_mcp.reply import Lines, after
from ttk_mcp.runs.result import UNWELL, Result
from ttk_mcp.runs.store import Record

State = Literal["running", "finished", "stopped"]

_NAMES_SHOWN = 5
_NOTES_SHOWN = 5


@dataclass(frozen=True)
class Cause:
    kind: str
    status: Status
    count: int
    cases: list[str]
    """The first few."""
    reason: str
    """That of the first case."""


@dataclass(frozen=True)
class Note:
    """A warning, or a reason to skip, and how many cases have it."""

    text: str
    count: int


@dataclass(frozen=True)
class CaseOutcome:
    name: str
    status: Status
    reason: str
    device: str
    golden_source: str
    method: str
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class RunSummary:
    run_id: str
    state: State
    total: int
    counts: dict[str, int]
    seed: int
    devices: list[str]
    causes: list[Cause]
    """Commonest first."""
    skipped: list[Note]
    warnings: list[Note]
    exit_status: int
    folder: str
    result_file: str = ""
    cases: list[CaseOutcome] = field(default_factory=list)
    next_step: str = ""
    left_out: str = ""

    def lines(self) -> Lines:
        for case in self.cases:
            yield f"{case.status:8}{case.name}{after(': ', case.reason)}"
        for cause in self.causes:
            more = f" and {cause.count - len(cause.cases)} more" if cause.count > len(cause.cases) else ""
            yield f"{cause.kind} ({cause.count} {cause.status}): {', '.join(cause.cases)}{more}"
            yield indent(cause.reason, "  ")
        for label, notes in (("skipped", self.skipped), ("warning", self.warnings)):
            for note in notes:
                yield f"{label}{f' ({note.count})' if note.count else ''}: {note.text}"
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items() if count) or "no results"
        state = "" if self.state == "finished" else f" ({self.state})"
        yield f"{counts} of {self.total}{after(' on ', ', '.join(self.devices))}{state}"
        yield "Nothing was compared, so nothing is shown to be right." if self.exit_status == 3 else None
        yield f"Run {self.run_id}, seed {self.seed}, stored in {self.folder}"
        yield after("Results: ", self.result_file) or None
        yield self.left_out or None
        yield after("Next: ", self.next_step) or None


def summarise(record: Record, *, running: bool = False) -> RunSummary:
    results = known_results(record, running=running)
    counts = dict.fromkeys(get_args(Status), 0) | Counter(result.status for result in results)
    warnings = Counter(warning for result in results for warning in result.warnings)
    skipped = Counter(result.reason for result in results if result.status == "skip")
    return RunSummary(
        run_id=record.run_id,
        state="running" if running else "finished" if record.complete else "stopped",
        total=len(record.rows),
        counts=counts,
        seed=record.manifest.request.settings.seed,
        devices=sorted({result.device for result in results} - {""}),
        causes=_causes(results),
        skipped=[Note(*note) for note in skipped.most_common(_NOTES_SHOWN)],
        warnings=[
            *(Note(text, 0) for text in record.manifest.warnings),
            *(Note(*note) for note in warnings.most_common(_NOTES_SHOWN)),
        ],
        exit_status=_exit_status(record, counts),
        folder=str(record.folder),
    )


def known_results(record: Record, *, running: bool) -> list[Result]:
    return [result for _, result in sorted(record.finished.copy().items())] if running else record.results


def outcome(result: Result) -> CaseOutcome:
    return CaseOutcome(
        result.name, result.status, result.reason, result.device, result.golden_source, result.method, result.warnings
    )


def _causes(results: list[Result]) -> list[Cause]:
    groups: dict[tuple[str, Status], list[Result]] = defaultdict(list)
    for result in results:
        if result.status in UNWELL:
            groups[findings(result)[0].kind, result.status].append(result)
    return [
        Cause(kind, status, len(group), [result.name for result in group[:_NAMES_SHOWN]], group[0].reason)
        for (kind, status), group in sorted(groups.items(), key=lambda item: -len(item[1]))
    ]


def _exit_status(record: Record, counts: dict[str, int]) -> int:
    if any(counts[status] for status in UNWELL) or not record.complete:
        return 1
    settings = record.manifest.request.settings
    compares = not (
        settings.validate_only
        or settings.ascend.compile_only
        or settings.dumps.prepare_only
        or settings.golden_mode == "Disable"
    )
    return 3 if compares and not counts["pass"] else 0
