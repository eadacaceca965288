"""Runs that go on while the server answers other calls."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from ttk_mcp.api import Workspace
from ttk_mcp.runs.run import Run
from ttk_mcp.runs.store import Record, is_running

_AT_ONCE = 16
_REMEMBERED = 4
_PROGRESS_SECONDS = 0.5


class BackgroundRuns:
    """The latest runs stay in memory, so that asking about them is instant."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._threads = ThreadPoolExecutor(_AT_ONCE)
        self._runs: dict[str, tuple[Run, Future[None]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for run_id in self._runs:
            self.cancel(run_id)
        self._threads.shutdown()

    def start(self, run: Run) -> str:
        ended = [run_id for run_id, (_, future) in self._runs.items() if future.done()]
        for run_id in ended[:-_REMEMBERED]:
            del self._runs[run_id]
        self._runs[run.record.run_id] = run, self._threads.submit(run.execute)
        return run.record.run_id

    def cancel(self, run_id: str) -> None:
        if known := self._runs.get(run_id):
            known[0].cancel()

    def is_running(self, run_id: str) -> bool:
        known = self._runs.get(run_id)
        return not known[1].done() if known else is_running(self._workspace.run_folder(run_id))

    def record(self, run_id: str) -> Record:
        known = self._runs.get(run_id)
        return known[0].record if known else self._workspace.open_run(run_id)

    async def wait(
        self, run_id: str, seconds: float, report: Callable[[float, float | None, str | None], Awaitable[None]]
    ) -> None:
        """Until the run ends or the time is up. Raises what stopped the run, such as a full disk."""
        if run_id not in self._runs:
            return
        run, future = self._runs[run_id]
        ended, deadline, reported = asyncio.wrap_future(future), time.monotonic() + seconds, -1
        while not future.done() and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait([ended], timeout=min(left, _PROGRESS_SECONDS))
            done, total = len(run.record.finished), len(run.record.rows)
            if not future.done() and done > reported:
                reported = done
                await report(done, total, f"run {run_id}: {done} of {total} cases done")
        if future.done():
            future.result()
