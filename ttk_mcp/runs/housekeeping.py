"""Lists and prunes what piles up: runs, their dumps, and builds."""

import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from ttk_mcp.operators.cache import cache_root
from ttk_mcp.reply import Lines
from ttk_mcp.runs.store import Store, is_running

_DAY = 24 * 3600
_IN_USE_SECONDS = 600


@dataclass(frozen=True)
class RunInfo:
    run_id: str
    path: str
    bytes: int
    dump_bytes: int
    running: bool


@dataclass(frozen=True)
class Stored:
    runs: list[RunInfo]
    """Oldest first."""
    builds: int
    build_bytes: int
    build_folder: str

    def lines(self) -> Lines:
        for run in self.runs:
            notes = f", dumps {_size(run.dump_bytes)}" * bool(run.dump_bytes) + ", running" * run.running
            yield f"{run.run_id}  {run.path}  ({_size(run.bytes)}{notes})"
        yield f"{len(self.runs)} run(s); {self.builds} build(s), {_size(self.build_bytes)}, in {self.build_folder}"


@dataclass(frozen=True)
class Pruning:
    runs: bool = False
    dumps: bool = False
    builds: bool = False
    keep: int = 0
    """How many of the latest runs to spare, with their dumps."""
    older_than_days: float = 0


@dataclass(frozen=True)
class Pruned:
    removed: list[str]
    bytes: int

    def lines(self) -> Lines:
        yield f"Removed {len(self.removed)} folder(s), {_size(self.bytes)}."


def list_stored(store: Store) -> Stored:
    runs = []
    for run_id in store.run_ids():
        folder = store.folder(run_id)
        path = store.manifest(folder).request.path
        runs.append(RunInfo(run_id, path, _bytes(folder), _bytes(folder / "dump"), is_running(folder)))
    return Stored(runs, len(_builds()), _bytes(cache_root()), str(cache_root()))


def prune(store: Store, pruning: Pruning) -> Pruned:
    """Never a run that is going on, nor a build that one may be using."""
    now, age = time.time(), pruning.older_than_days * _DAY
    folders = [store.folder(run_id) for run_id in store.run_ids()[: -pruning.keep or None]]
    old = [run for run in folders if now - (run / "results.jsonl").stat().st_mtime >= age and not is_running(run)]
    doomed = old if pruning.runs else [run / "dump" for run in old if pruning.dumps and (run / "dump").is_dir()]
    if pruning.builds:
        doomed += [build for build in _builds() if now - build.stat().st_mtime >= max(age, _IN_USE_SECONDS)]
    freed = sum(map(_bytes, doomed))
    for folder in doomed:
        shutil.rmtree(folder)
    return Pruned(list(map(str, doomed)), freed)


def _builds() -> list[Path]:
    return [path for path in cache_root().glob("*") if path.is_dir()]


def _bytes(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file())


def _size(count: int) -> str:
    return f"{count / (1 << 20):,.1f} MiB"
