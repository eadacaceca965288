"""The report files that the flags ask for. They are checked before a run, so that its results cannot be lost."""

import os
import re
import stat
from argparse import Namespace
from pathlib import Path

from ttk_mcp.errors import UsageError
from ttk_mcp.reports.result_csv import check_appendable, result_header, write_results
from ttk_mcp.runs.store import Record


class ReportFiles:
    def __init__(self, flags: Namespace, record: Record, *, csv_by_default: bool) -> None:
        self._record, self._append = record, bool(flags.append)
        self._header = result_header(record, flags.title)
        self._junit = Path(flags.junit) if flags.junit else None
        self.csv = _default_csv(record) if csv_by_default else None
        if named := flags.output or flags.append:
            self.csv = Path(named if named.lower().endswith(".csv") else f"{named}.csv")
        if not record.rows:  # An empty selection must not wipe an earlier result.
            self.csv = None
        inputs = {Path(file).resolve() for file in {row.file for row in record.rows}}
        for path in filter(None, (self.csv, self._junit)):
            if path.resolve() in inputs:
                raise UsageError(f"{path} is an input of this run; name another file for the results")
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
                raise UsageError(f"cannot write the results to {path}")
        if self.csv and self._append:
            check_appendable(self.csv, self._header)

    def write(self) -> None:
        if self.csv:
            write_results(self._record, self.csv, self._header, append=self._append)
        if self._junit:
            from ttk_mcp.reports.junit import write_junit  # Late: the XML library is slow to load.

            write_junit(self._record, self._junit)


def _default_csv(record: Record) -> Path:
    """Beside the input, as in TTK. For a folder, or beside a read-only input, in the run's own folder."""
    request = record.manifest.request
    source = Path(request.path)
    sheet = (
        "_" + re.sub(r'[ %\\/:*?"<>|]', lambda match: f"%{ord(match[0]):02X}", request.sheet) if request.sheet else ""
    )
    beside = source.is_file() and os.access(source.parent, os.W_OK) and source.parent.stat().st_mode & stat.S_IWUSR
    return (source.parent if beside else record.folder) / f"{source.stem}{sheet}_result.csv"
