"""Replies as plain text, for a terminal or a model. Each says all that its structured form says."""

import math
from collections.abc import Iterable, Iterator
from functools import singledispatch
from textwrap import indent

from ttk_mcp.diagnose.diagnosis import Diagnosis
from ttk_mcp.reports.listings import CaseList, DeviceList, WrittenCases
from ttk_mcp.reports.summary import RunSummary

# Users' text must not be able to steer a terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def render(reply: object) -> str:
    text = "\n".join(line for line in _lines(reply) if line is not None)
    return text.translate(_CONTROLS).encode(errors="backslashreplace").decode()


@singledispatch
def _lines(reply: object) -> Iterable[str | None]:
    raise NotImplementedError(type(reply))


@_lines.register
def _(summary: RunSummary) -> Iterator[str | None]:
    for case in summary.cases:
        yield f"{case.status:8}{case.name}{_after(': ', case.reason)}"
    for cause in summary.causes:
        more = f" and {cause.count - len(cause.cases)} more" if cause.count > len(cause.cases) else ""
        yield f"{cause.kind} ({cause.count} {cause.status}): {', '.join(cause.cases)}{more}"
        yield indent(cause.reason, "  ")
    for label, notes in (("skipped", summary.skipped), ("warning", summary.warnings)):
        for note in notes:
            yield f"{label}{f' ({note.count})' if note.count else ''}: {note.text}"
    counts = ", ".join(f"{count} {status}" for status, count in summary.counts.items() if count) or "no results"
    state = "" if summary.state == "finished" else f" ({summary.state})"
    yield f"{counts} of {summary.total}{_after(' on ', ', '.join(summary.devices))}{state}"
    yield "Nothing was compared, so nothing is shown to be right." if summary.exit_status == 3 else None
    yield f"Run {summary.run_id}, seed {summary.seed}, stored in {summary.folder}"
    yield _after("Results: ", summary.result_file) or None
    yield summary.left_out or None
    yield _after("Next: ", summary.next_step) or None


@_lines.register
def _(diagnosis: Diagnosis) -> Iterator[str | None]:
    yield f"{diagnosis.case}: {diagnosis.status}{_after(': ', diagnosis.reason)}"
    yield f"Row {diagnosis.row}{_after('; on ', diagnosis.device)}; run {diagnosis.run_id}"
    yield _after("Golden: ", diagnosis.golden_source + _after("; judged by ", diagnosis.method)) or None
    for rank, finding in enumerate(diagnosis.findings, 1):
        yield f"\n{rank}. {finding.kind}: {finding.evidence}"
        yield indent(finding.detail, "   | ") or None
        yield f"   Next: {finding.next_step}"
    for output in diagnosis.outputs:
        yield (
            f"\nOutput {output.output} ({output.leg}), {output.dtype} {list(output.shape)}: "
            f"{output.wrong} of {math.prod(output.shape)} wrong. The worst:"
        )
        for element in output.worst:
            allowed = "" if element.allowed is None else f", allowed error {element.allowed:.3g}"
            yield f"  {list(element.index)}: {element.actual}, expected {element.expected}{allowed}"
    yield _after("\nLaunch: ", ", ".join(f"{name} {value}" for name, value in diagnosis.launch.items())) or None
    yield from (f"warning: {warning}" for warning in diagnosis.warnings)
    yield f"\nThe end of {diagnosis.log}:\n{indent(diagnosis.log_tail.rstrip(), '  ')}" if diagnosis.log else None
    yield f"\nReproduce: {diagnosis.reproduce}"
    yield diagnosis.left_out or None


@_lines.register
def _(devices: DeviceList) -> Iterator[str]:
    for backend in devices.backends:
        found = ", ".join(backend.devices) if backend.usable else f"not usable: {backend.reason}"
        yield f"{backend.name:9}{backend.kind:12}{'/'.join(backend.modes):13}{found}"


@_lines.register
def _(listing: CaseList) -> Iterator[str]:
    enabled = [case for case in listing.cases if case.enabled]
    yield from (case.name + _after("  <- ", "; ".join(case.problems)) for case in enabled)
    yield f"\nTotal: {len(enabled)} case(s)"


@_lines.register
def _(written: WrittenCases) -> Iterator[str | None]:
    yield f"{written.path} has {written.total} case(s): {written.added} added, {written.replaced} replaced."
    yield from (f"warning: {warning}" for warning in written.warnings)
    yield written.left_out or None
    yield _after("Next: ", written.next_step) or None


def _after(prefix: str, text: str) -> str:
    return prefix + text if text else ""
