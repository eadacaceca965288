"""TTK's result file. It holds the rows' own cells too, so it can be run again."""

import csv
import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copyfileobj
from string import ascii_letters, digits
from tempfile import TemporaryFile
from typing import IO, Any

from ttk_mcp.cases.columns import RESULT_COLUMNS
from ttk_mcp.cases.formulas import escape_cell
from ttk_mcp.errors import UsageError
from ttk_mcp.reports.result_columns import NOT_TIMED, result_cells, result_columns
from ttk_mcp.runs.result import Result
from ttk_mcp.runs.store import Record

_TEXT: dict[str, Any] = {"newline": "", "encoding": "utf-8", "errors": "backslashreplace"}
_HARMLESS = frozenset(f"{ascii_letters}{digits}([{{")
"""No formula starts with one of these."""


def result_header(record: Record, titles: Iterable[str] = ()) -> list[str]:
    """With `titles`, only those columns."""
    modes = dict.fromkeys(row.mode for row in record.rows)
    header = ["testcase_name", *("op_name" if mode == "kernel" else "api_name" for mode in modes)]
    header += [column for mode in modes for column in result_columns(mode, record.manifest.request.settings)]
    own_columns = dict.fromkeys(tuple(row.cells) for row in record.rows)
    header += [column for columns in own_columns for column in columns if column not in RESULT_COLUMNS]
    if unknown := [title for title in titles if title not in header]:
        raise UsageError(f"--title names {unknown[0]!r}, which is not a column of the result file")
    return [column for column in dict.fromkeys(header) if not titles or column in titles]


class ResultFile:
    """Its lines are made while the run goes on, and wait in a file with no name until `write`."""

    def __init__(self, record: Record, path: Path, header: list[str], *, append: bool) -> None:
        if append:
            _check_appendable(path, header)
        self.path, self._record, self._header, self._append = path, record, header, append
        self._places = {column: place for place, column in enumerate(header)}
        self._echoed = {column: place for column, place in self._places.items() if column not in RESULT_COLUMNS}
        self._spool: IO[str] | None = None
        self._done = 0

    def catch_up(self) -> None:
        """As far as the first row that has no result yet."""
        self._spool = self._spool or TemporaryFile("w+", dir=self._record.folder, **_TEXT)  # noqa: SIM115
        writer = csv.writer(self._spool)
        while result := self._record.finished.get(self._done):
            writer.writerow(self._next_line(result))

    def write(self) -> None:
        with _all_or_nothing(self.path, append=self._append) as file:
            writer = csv.writer(file)
            if not file.tell():
                writer.writerow(map(escape_cell, self._header))
            if self._spool:
                with self._spool as spool:
                    spool.seek(0)
                    copyfileobj(spool, file)
            writer.writerows(map(self._next_line, self._record.results[self._done :]))

    def discard(self) -> None:
        """In place of `write`."""
        if self._spool:
            self._spool.close()

    def _next_line(self, result: Result) -> list[str]:
        row, line = self._record.rows[self._done], [""] * len(self._header)
        ours = result_cells(row, result, self._record.manifest.request.settings)
        for cells, known in ((row.cells, self._echoed), (ours, self._places)):
            for column, text in cells.items():
                if text and column in known:
                    line[known[column]] = text if text[0] in _HARMLESS or text is NOT_TIMED else escape_cell(text)
        self._done += 1
        return line


@contextmanager
def _all_or_nothing(path: Path, *, append: bool) -> Iterator[IO[str]]:
    """Runs that share the file take turns, and one that fails midway, as on a full disk, takes its lines back."""
    with path.open("a+b", buffering=0) as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        start = held.seek(0, os.SEEK_END) if append else held.truncate(0)
        try:
            with path.open("a", **_TEXT) as file:
                if start and os.pread(held.fileno(), 1, start - 1) not in b"\r\n":
                    file.write("\r\n")
                yield file
        except BaseException:
            held.truncate(start)
            raise


def _check_appendable(path: Path, header: list[str]) -> None:
    if path.exists() and path.stat().st_size:
        with path.open(newline="", encoding="utf-8-sig", errors="replace") as file, suppress(csv.Error):
            if next(csv.reader(file), None) == [escape_cell(column) for column in header]:
                return
        raise UsageError(f"cannot append to {path}: it has other columns. Name a new file.")
