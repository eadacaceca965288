"""One stored run, from its request to a result for every row."""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ttk_mcp.cases.model import Row
from ttk_mcp.cases.read import read_rows
from ttk_mcp.cases.select import select_rows
from ttk_mcp.errors import UsageError
from ttk_mcp.runs.applicability import check_applicable
from ttk_mcp.runs.engine import Engine
from ttk_mcp.runs.planning import Planner
from ttk_mcp.runs.request import RunRequest
from ttk_mcp.runs.result import UNWELL, Result
from ttk_mcp.runs.store import Manifest, Record, Store


class Run:
    """Constructing it reads and checks everything, and may raise UsageError; `execute` does the work."""

    def __init__(self, request: RunRequest, engine: Engine, store: Store) -> None:
        self._engine = engine
        self._cancelled = threading.Event()
        rows = _selected_rows(request, store)
        run_id = store.new_id()
        request = _with_dump_folder(request, store.folder(run_id))
        self._planner = planner = Planner(request, engine.workspace, rows)
        check_applicable(request, planner.modes)
        self.record = store.create(Manifest(run_id, request, planner.hashes(), planner.warnings), rows)

    def execute(self, on_progress: Callable[[Record], None] = lambda _: None) -> None:
        with closing(self._engine.outcomes(self._planner, self._cancelled)) as outcome_lists:
            for outcomes in outcome_lists:
                self.record.append([self._with_log(result, log) if log else result for _, result, log in outcomes])
                on_progress(self.record)

    def cancel(self) -> None:
        self._cancelled.set()

    def _with_log(self, result: Result, log: str) -> Result:
        return replace(result, log=self.record.write_log(result.position, log))


def _selected_rows(request: RunRequest, store: Store) -> list[Row]:
    rows = read_rows(request.path, encoding=request.encoding, sheet=request.sheet)
    if request.mode and Path(request.path).is_dir():
        rows = [row for row in rows if row.mode == request.mode]
    rows = select_rows(rows, request.selection, seed=request.settings.seed)
    if request.failed_in is None:
        return rows
    earlier = store.open(request.failed_in)
    failed = {result.name for result in earlier.results if result.status in UNWELL}
    if not failed:
        raise UsageError(f"no case failed in the run {earlier.run_id}")
    return [row for row in rows if row.name in failed]


def _with_dump_folder(request: RunRequest, run_folder: Path) -> RunRequest:
    dumps = request.settings.dumps
    dumps = replace(dumps, directory=dumps.directory or str(run_folder / "dump"))
    return replace(request, settings=replace(request.settings, dumps=dumps))
