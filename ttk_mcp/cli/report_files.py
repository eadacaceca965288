"""The files and the baseline that the flags name. They are checked before a run, so that none of it is in vain."""

import os
import re
import stat
from argparse import Namespace
from pathlib import Path

from ttk_mcp.api import Workspace
from ttk_mcp.errors import UsageError
from ttk_mcp.reports.result_csv import check_appendable, result_header, write_results
from ttk_mcp.runs.store import Record


class ReportFiles:
    def __init__(self, workspace: Workspace, flags: Namespace, record: Record, *, csv_by_default: bool) -> None:
        self.baseline = workspace.open_baseline(flags.baseline, record) if flags.baseline else None
        self.html = Path(flags.html) if flags.html else None
        self._record, self._append = record, bool(flags.append)
        self._header = result_header(record, flags.title)
        self._junit = Path(flags.junit) if flags.junit else None
        self.csv = _default_csv(record) if csv_by_default else None
        if named := flags.output or flags.append:
            self.csv = Path(named if named.lower().endswith(".csv") else f"{named}.csv")
        if not record.rows:  # An empty selection must not wipe an earlier result.
            self.csv = None
        check_writable(record, self.csv, self._junit, self.html)
        if self.csv and self._append:
            check_appendable(self.csv, self._header)

    def write(self) -> None:
        if self.csv:
            write_results(self._record, self.csv, self._header, append=self._append)
        if self._junit:
            from ttk_mcp.reports.junit import write_junit  # Late: the XML library is slow to load.

            write_junit(self._record, self._junit)


def check_writable(record: Record, *paths: Path | None) -> None:
    taken = {Path(file).resolve(): "an input of this run" for file in record.manifest.hashes}
    for path in filter(None, paths):
        if use := taken.get(path.resolve()):
            raise UsageError(f"{path} is {use}; name another file for the results")
        taken[path.resolve()] = "named for two reports"
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise UsageError(f"cannot write the results to {path}")


def _default_csv(record: Record) -> Path:
    """Beside the input, as in TTK. For a folder, or beside a read-only input, in the run's own folder."""
    request = record.manifest.request
    source = Path(request.path)
    sheet = (
        "_" + re.sub(r'[ %\\/:*?"<>|]', lambda match: f"%{ord(match[0]):02X}", request.sheet) if request.sheet else ""
    )
    beside = source.is_file() and os.access(source.parent, os.W_OK) and source.parent.stat().st_mode & stat.S_IWUSR
    return (source.parent if beside else record.folder) / f"{source.stem}{sheet}_result.csv"
