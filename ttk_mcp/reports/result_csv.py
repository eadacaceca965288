"""TTK's result file. It holds the rows' own cells too, so it can be run again."""

import csv
from collections.abc import Iterable
from pathlib import Path

from ttk_mcp.cases.columns import RESULT_COLUMNS
from ttk_mcp.cases.formulas import escape_cell
from ttk_mcp.errors import UsageError
from ttk_mcp.reports.result_columns import NOT_TIMED, result_cells, result_columns
from ttk_mcp.runs.store import Record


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


def check_appendable(path: Path, header: list[str]) -> None:
    if path.exists() and path.stat().st_size:
        with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
            if next(csv.reader(file)) != [escape_cell(column) for column in header]:
                raise UsageError(f"cannot append to {path}: it has other columns. Name a new file.")


def write_results(record: Record, path: Path, header: list[str], *, append: bool = False) -> None:
    settings = record.manifest.request.settings
    places = {column: place for place, column in enumerate(header)}
    echoed = {column: place for column, place in places.items() if column not in RESULT_COLUMNS}
    with path.open("a" if append else "w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file)
        if not file.tell():
            writer.writerow(map(escape_cell, header))
        for row, result in zip(record.rows, record.results, strict=True):
            line = [""] * len(header)
            for cells, known in ((row.cells, echoed), (result_cells(row, result, settings), places)):
                for column, text in cells.items():
                    if text and column in known:
                        line[known[column]] = text if text[0].isalnum() or text is NOT_TIMED else escape_cell(text)
            writer.writerow(line)
