"""The tasks that wait for a worker, and which of them goes next."""

from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ttk_mcp.devices.model import Device

_BATCH_BYTES = 1 << 26


class Group(NamedTuple):
    """Tasks that may share a worker, because they load the same user code."""

    search_path: tuple[str, ...] = ()
    code: Hashable = None


@dataclass(slots=True)
class Task:
    item: Any
    group: Group
    memory: int = 0
    """The bytes that it needs while it runs."""
    devices: frozenset[Device] | None = None
    """The only devices that may take it."""


class Backlog:
    """Large tasks go first, so that no long one is left to run alone at the end."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._queues: dict[tuple[Group, frozenset[Device] | None], deque[Task]] = {}
        self._count = 0
        self.put_back(sorted(tasks, key=lambda task: task.memory, reverse=True))

    def __len__(self) -> int:
        return self._count

    def put_back(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self._queues.setdefault((task.group, task.devices), deque()).append(task)
            self._count += 1

    def take(
        self, device: Device, pinned_only: bool, group: Group | None, busy: set[Group], *, most: int, memory: float
    ) -> list[Task]:
        """Up to `most` tasks of one group, each within `memory`, that the device may take.

        The worker's present `group` is preferred, then one that no other worker is `busy` with.
        """
        keys = [key for key in self._queues if (device in key[1] if key[1] else not pinned_only)]
        for key in sorted(keys, key=lambda key: (key[0] != group, key[0] in busy)):
            if batch := self._take_from(self._queues[key], most, memory):
                self._count -= len(batch)
                if not self._queues[key]:
                    del self._queues[key]
                return batch
        return []

    @staticmethod
    def _take_from(queue: deque[Task], most: int, memory: float) -> list[Task]:
        end, pop = (0, queue.popleft) if queue[0].memory <= memory else (-1, queue.pop)
        batch: list[Task] = []
        total = 0
        while queue and len(batch) < most and total < _BATCH_BYTES and queue[end].memory <= memory:
            batch.append(pop())
            total += batch[-1].memory
        return batch
