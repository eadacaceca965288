"""The failures still outstanding in each case file. A run settles them with its results, and opens no earlier run."""

import fcntl
import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ttk_mcp.cases.model import Row
from ttk_mcp.cases.read import read_rows
from ttk_mcp.errors import UsageError
from ttk_mcp.runs.history.fingerprints import Fingerprint
from ttk_mcp.runs.history.terms import (
    TOLERANCE_COLUMNS,
    Caveat,
    Doubt,
    Terms,
    TermsOfRun,
    deciding_cells,
    doubt,
    is_the_tests_fault,
)
from ttk_mcp.runs.request import RunRequest
from ttk_mcp.runs.result import UNWELL, Result
from ttk_mcp.runs.store import Record

FORMAT_VERSION = 1

_CAVEATS = "caveats.json"
_STILL_OWED = ("method", "settings", "seed")
"""The test is as it was, so it would still fail as it was run then."""
_MOST_DROPPED = 1000
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)


class Failure(NamedTuple):
    run_id: str
    terms: Terms
    timed_out: bool
    of_the_test: bool
    told: str = ""
    """What a run last said of it, which is not said again."""


Failures = dict[str, Failure]


def settle(record: Record, rows: list[Row], workspace: Path) -> None:
    """Store the run's caveats, and remember its failures. `rows` are all that its input holds, selected or not."""
    request, folder = record.manifest.request, workspace / ".ttk" / "failing"
    settings = request.settings
    if settings.validate_only or settings.ascend.compile_only or settings.dumps.prepare_only:
        return
    failing = {record.rows[at].file for at, result in record.finished.items() if result.status in UNWELL}
    files = {row.file for row in rows}
    is_one_file = files <= {request.path} and not Path(request.path).is_dir()
    pages = {file: _Page(folder, file, request.sheet) for file in ({request.path} if is_one_file else files)}
    if not is_one_file:
        pages |= _pages_below(folder, request, {page.path for page in pages.values()})
    if not (pages := {file: page for file, page in pages.items() if file in failing or page.path.exists()}):
        return

    rows_of, results_of = defaultdict(list), defaultdict(list)
    for row in rows:
        rows_of[row.file].append(row)
    for position, result in sorted(record.finished.items()):
        results_of[record.rows[position].file].append(result)
    caveats, terms = read_caveats(record), TermsOfRun(record)
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        updated = []
        for file, page in pages.items():
            try:
                failures = page.read()
            except _UNREADABLE as error:
                detail = f"Its earlier failures were not checked, as their record cannot be read: {error}"
                caveats.append(Caveat(page.file, "forgotten", detail, ""))
                failures = {}
            present = rows_of.get(file) or _rows_left(file, request)
            off = {row.name for row in present if not row.enabled}
            caveats += _settle_rows(failures, present, off)
            caveats += _settle_results(
                failures, [r for r in results_of[file] if r.name not in off], terms, record.run_id
            )
            updated.append((page, failures))
        if caveats:  # First: a kill between the two may repeat a caveat, and cannot lose one.
            stored = {"format_version": FORMAT_VERSION, "caveats": list(map(vars, dict.fromkeys(caveats)))}
            _replace(record.folder / _CAVEATS, stored)
        for page, failures in updated:
            page.write(failures)


def read_caveats(record: Record) -> list[Caveat]:
    path = record.folder / _CAVEATS
    try:
        return [Caveat(**caveat) for caveat in _versioned(path.read_text(encoding="ascii"))["caveats"]]
    except FileNotFoundError:
        return []
    except _UNREADABLE as error:
        raise UsageError(f"{path} cannot be read: {error}") from error


def _settle_rows(failures: Failures, rows: list[Row], off: set[str]) -> Iterator[Caveat]:
    """What the file alone shows, whichever of its rows were run."""
    present = {row.name for row in rows}
    if missing := [name for name in failures if name not in present]:
        names = {_content(deciding_cells(row.cells)): row.name for row in rows if row.name not in failures}
        for name in missing:
            if renamed := names.pop(_content(failures[name].terms.cells), None):
                failures[renamed] = failures.pop(name)
            else:
                yield from _tell(failures, name, Doubt("dropped", "It was not fixed, but removed from its file."))
        # A dropped case is remembered, lest it come back with a looser test.
        for name in missing[:-_MOST_DROPPED]:
            failures.pop(name, None)
    for name in [name for name in failures if name in off]:
        yield from _tell(failures, name, Doubt("disabled", "It was not fixed, but disabled in its file."))


def _settle_results(failures: Failures, results: list[Result], terms: TermsOfRun, run_id: str) -> Iterator[Caveat]:
    for result in results:
        name, earlier = result.name, failures.get(result.name)
        if result.status in UNWELL:
            failures[name] = _latest(earlier, result, terms.of(result), run_id)
        elif earlier and result.status == "skip":
            yield from _tell(failures, name, Doubt("skipped", f"It was not fixed, but skipped: {result.reason}."))
        elif earlier:
            found = None if earlier.of_the_test else doubt(earlier.terms, terms.of(result), timed_out=earlier.timed_out)
            if found:
                yield from _tell(failures, name, found)
            if not found or found.kind not in _STILL_OWED:
                del failures[name]


def _latest(earlier: Failure | None, result: Result, terms: Terms, run_id: str) -> Failure:
    of_the_test = is_the_tests_fault(result)
    if earlier and not earlier.of_the_test:
        if of_the_test:  # A slip made while editing the test must not wipe out what the operator got wrong.
            return earlier._replace(told="")
        # A tolerance that was loosened in vain, and left so, still counts when the case passes in the end.
        cells = {column: text for column, text in terms.cells.items() if column not in TOLERANCE_COLUMNS}
        cells |= {column: text for column, text in earlier.terms.cells.items() if column in TOLERANCE_COLUMNS}
        terms = terms._replace(cells=cells)
    return Failure(run_id, terms, result.status == "timeout", of_the_test)


def _tell(failures: Failures, name: str, found: Doubt) -> Iterator[Caveat]:
    """Once; but a failure that only some seeds show is named for as long as it is dodged."""
    failure, told = failures[name], f"{found.kind}: {found.detail}"
    if found.kind == "seed" or failure.told != told:
        failures[name] = failure._replace(told=told)
        yield Caveat(name, *found, failure.run_id)


def _content(cells: dict[str, str]) -> frozenset[tuple[str, str]]:
    return frozenset(cells.items())


def _rows_left(file: str, request: RunRequest) -> list[Row]:
    """Of a file that the run did not read: it is gone or empty, or of a kind that a folder's run passes over."""
    with suppress(UsageError):
        return read_rows(file, encoding=request.encoding, sheet=request.sheet)
    return []


class _Page:
    """The stored failures of one case file: a line that says which file, and a line that holds them."""

    def __init__(self, folder: Path, file: str, sheet: str | None) -> None:
        # Relative, so that the workspace can be moved.
        self.file, self._sheet = os.path.realpath(file).removeprefix(f"{folder.parents[1]}/"), sheet
        self.path = folder / f"{hashlib.sha256(ascii((self.file, sheet)).encode()).hexdigest()[:24]}.jsonl"

    def read(self) -> Failures:
        if not self.path.exists():
            return {}
        header, body = self.path.read_text(encoding="ascii").splitlines()
        _versioned(header)
        stored = json.loads(body)
        setups = [(flags, code and Fingerprint(**code)) for flags, code in stored["setups"]]
        return {
            name: Failure(run_id, Terms(cells, *setups[setup]), *rest)
            for name, (run_id, cells, setup, *rest) in stored["failures"].items()
        }

    def write(self, failures: Failures) -> None:
        if not failures:
            self.path.unlink(missing_ok=True)
            return
        places: dict[tuple[int, int], int] = {}
        setups, packed = [], {}
        for name, (run_id, (cells, flags, code), *rest) in failures.items():
            if (key := (id(flags), id(code))) not in places:  # The failures of one run share these.
                places[key] = len(setups)
                setups.append((flags, code and vars(code)))
            packed[name] = run_id, cells, places[key], *rest
        header = {"format_version": FORMAT_VERSION, "file": self.file, "sheet": self._sheet}
        _replace(self.path, header, {"setups": setups, "failures": packed})


def _pages_below(folder: Path, request: RunRequest, known: set[Path]) -> dict[str, _Page]:
    """Those of the other files that lay in a folder or a zip."""
    pages = {}
    for stored in set(folder.glob("*.jsonl")) - known:
        with suppress(FileNotFoundError, *_UNREADABLE), stored.open(encoding="ascii") as lines:
            header = _versioned(lines.readline())
            file = folder.parents[1] / header["file"]
            if file.is_relative_to(Path(request.path).resolve()) and header["sheet"] == request.sheet:
                pages[str(file)] = _Page(folder, str(file), request.sheet)
    return pages


def _versioned(text: str) -> Any:
    value = json.loads(text)
    if value["format_version"] > FORMAT_VERSION:
        raise ValueError("it was stored by a newer ttk-mcp")
    return value


def _replace(path: Path, *lines: object) -> None:
    draft = path.with_suffix(".tmp")
    draft.write_text("".join(f"{json.dumps(line, separators=(',', ':'))}\n" for line in lines), encoding="ascii")
    draft.replace(path)
