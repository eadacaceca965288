"""Why one case of a run ended as it did."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent
from typing import Any

from ttk_mcp.compare.verdict import Verdict, WrongElement
from ttk_mcp.diagnose.finding import Finding, finding
from ttk_mcp.diagnose.patterns import patterns
from ttk_mcp.errors import Status, UsageError, did_you_mean
from ttk_mcp.reply import Lines, after
from ttk_mcp.runs.command import reproduce_command
from ttk_mcp.runs.result import UNWELL, Result
from ttk_mcp.runs.store import Record

_LOG_TAIL = 1000
_TILING_FACTS = ("soc", "block_dim", "tiling_key", "tiling")


@dataclass(frozen=True)
class WrongOutput:
    leg: str
    output: int
    shape: tuple[int, ...]
    dtype: str
    wrong: int
    worst: tuple[WrongElement, ...]


@dataclass(frozen=True)
class Diagnosis:
    run_id: str
    case: str
    row: str
    """Its file and line."""
    status: Status
    reason: str
    device: str
    golden_source: str
    method: str
    findings: list[Finding]
    """Likeliest first."""
    outputs: list[WrongOutput]
    reproduce: str
    warnings: tuple[str, ...] = ()
    launch: dict[str, Any] = field(default_factory=dict)
    """The SoC and the tiling."""
    log: str = ""
    log_tail: str = ""
    left_out: str = ""

    def lines(self) -> Lines:
        yield f"{self.case}: {self.status}{after(': ', self.reason)}"
        yield f"Row {self.row}{after('; on ', self.device)}; run {self.run_id}"
        yield after("Golden: ", self.golden_source + after("; judged by ", self.method)) or None
        for rank, found in enumerate(self.findings, 1):
            yield f"\n{rank}. {found.kind}: {found.evidence}"
            yield indent(found.detail, "   | ") or None
            yield f"   Next: {found.next_step}"
        for output in self.outputs:
            yield (
                f"\nOutput {output.output} ({output.leg}), {output.dtype} {list(output.shape)}: "
                f"{output.wrong} of {math.prod(output.shape)} wrong. The worst:"
            )
            for element in output.worst:
                allowed = "" if element.allowed is None else f", allowed error {element.allowed:.3g}"
                yield f"  {list(element.index)}: {element.actual}, expected {element.expected}{allowed}"
        yield after("\nLaunch: ", ", ".join(f"{name} {value}" for name, value in self.launch.items())) or None
        yield from (f"warning: {warning}" for warning in self.warnings)
        yield f"\nThe end of {self.log}:\n{indent(self.log_tail.rstrip(), '  ')}" if self.log else None
        yield f"\nReproduce: {self.reproduce}"
        yield self.left_out or None


def findings(result: Result) -> list[Finding]:
    """What the stored result shows, likeliest first. Nothing is run."""
    found = [finding(fault.kind, fault.message, fault.next_step, fault.detail) for fault in result.faults]
    failures = [verdict for verdict in result.verdicts if verdict.outcome == "fail"]
    for verdict in failures:
        found += _explain(verdict)
    if failures and not found:
        found.append(finding("unexplained", failures[0].reason))
    return list(dict.fromkeys(found))


def diagnose(record: Record, name: str | None, workspace: Path) -> Diagnosis:
    """Without a name, the run's first failure."""
    result = _find(record, name)
    row = record.rows[result.position]
    log = record.folder / result.log
    facts = next((leg.facts for leg in result.legs if leg.facts), {})
    return Diagnosis(
        run_id=record.run_id,
        case=result.name,
        row=f"{row.file}:{row.line}",
        status=result.status,
        reason=result.reason,
        device=result.device,
        golden_source=result.golden_source,
        method=result.method,
        findings=findings(result),
        outputs=[
            WrongOutput(leg.name, verdict.output, evidence.shape, evidence.dtype, evidence.wrong, evidence.worst)
            for leg in result.legs
            for verdict in leg.verdicts
            if (evidence := verdict.evidence)
        ],
        reproduce=reproduce_command(record.manifest.request, row, workspace),
        warnings=result.warnings,
        launch={name: facts[name] for name in _TILING_FACTS if name in facts},
        log=str(log) if result.log else "",
        log_tail=log.read_text(encoding="utf-8")[-_LOG_TAIL:] if log.is_file() else "",
    )


def _explain(verdict: Verdict) -> list[Finding]:
    found = list(patterns(verdict.evidence)) if verdict.evidence else []
    if verdict.kind and all(verdict.kind != known.kind for known in found):
        found.append(finding(verdict.kind, verdict.reason))
    return found


def _find(record: Record, name: str | None) -> Result:
    """The files of a folder may repeat a name; a failure is the one that is meant."""
    named = [result for result in record.results if name in (None, result.name)]
    failures = [result for result in named if result.status in UNWELL]
    if name is None and not failures:
        raise UsageError(f"no case failed in the run {record.run_id}")
    if not named:
        hint = did_you_mean(name or "", (row.name for row in record.rows))
        raise UsageError(f"the run {record.run_id} has no case {name!r}{hint}")
    return (failures or named)[0]
