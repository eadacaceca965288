"""The nurseries, and the idle workers that stay warm between runs. Several threads may share a pool."""

import threading
from collections.abc import Hashable
from typing import TYPE_CHECKING, Self

from ttk_mcp.runs.workers.nursery import Nursery, usable_cpus

if TYPE_CHECKING:
    from ttk_mcp.runs.workers.worker import Worker


class Pool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._nurseries: dict[str, Nursery] = {}
        self._idle: list[Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wind_down(self) -> None:
        """Let the processes end while the caller does its last work. Only `close` may follow."""
        for nursery in self._nurseries.values():
            nursery.dismiss()

    def close(self) -> None:
        while self._nurseries:
            self._nurseries.popitem()[1].close()
        while self._idle:
            self._idle.pop().release()

    def warm(self, mode: str) -> Nursery:
        """Start loading a mode's libraries, without waiting for them."""
        with self._lock:
            nursery = self._nurseries.get(mode)
            if nursery is None or not nursery.alive:
                if nursery:
                    nursery.close()
                nursery = self._nurseries[mode] = Nursery(mode)
            return nursery

    def borrow(self, mode: str, key: Hashable) -> "Worker":
        from ttk_mcp.runs.workers.worker import Worker  # Late: `warm` is called before anything else has loaded.

        while worker := self._take_idle((mode, key)):
            if worker.is_current():
                return worker
            worker.stop()
        return Worker(self.warm(mode), (mode, key))

    def give_back(self, worker: "Worker") -> None:
        with self._lock:
            self._idle.append(worker)
            oldest = self._idle.pop(0) if len(self._idle) > max(8, usable_cpus()) else None
        if oldest:
            oldest.stop()

    def _take_idle(self, key: Hashable) -> "Worker | None":
        with self._lock:
            worker = next((worker for worker in reversed(self._idle) if worker.key == key), None)
            if worker:
                self._idle.remove(worker)
            return worker
