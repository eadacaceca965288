import math
import random

import pytest

from ttk_mcp.devices.model import Device
from ttk_mcp.runs.hardware import lanes, times_cases
from ttk_mcp.runs.workers.backlog import Backlog, Group, Task, ceilings
from ttk_mcp.settings import Timing

CARDS = [Device("npu", index) for index in range(3)]
PINS = [frozenset(CARDS[:1]), frozenset(CARDS[1:])]


@pytest.mark.parametrize("seed", range(20))
def test_every_task_is_taken_once_within_its_pin_group_and_memory(seed):
    rng = random.Random(seed)
    tasks = [
        Task(index, Group(code=rng.randrange(4)), rng.randrange(100), rng.choice([None, None, *PINS]))
        for index in range(200)
    ]
    backlog, taken = Backlog(tasks), []
    while backlog:
        device, memory, most = rng.choice(CARDS), rng.choice([30, math.inf]), rng.randint(1, 9)
        batch = backlog.take(device, False, None, set(), most=most, memory=memory, ceiling=rng.randrange(120))
        assert len(batch) <= most
        assert len({task.group for task in batch}) <= 1
        assert all(device in (task.devices or CARDS) and task.memory <= memory for task in batch)
        taken += batch
    assert sorted(task.item for task in taken) == list(range(200))


def test_workers_are_dealt_over_the_cards_in_turn():
    assert lanes(CARDS, 2) == CARDS + CARDS


def test_a_second_worker_starts_halfway_down_and_then_helps_from_the_smallest_up():
    tasks = [Task(gib, Group(), gib << 30) for gib in range(1, 9)]
    backlog, (first, second) = Backlog(tasks), ceilings(tasks, 2)

    def take(ceiling):
        (task,) = backlog.take(CARDS[0], False, None, set(), most=1, memory=math.inf, ceiling=ceiling)
        return task.item

    assert [take(second) for _ in range(7)] == [6, 5, 4, 3, 2, 1, 7]
    assert take(first) == 8


def test_a_few_huge_tasks_among_small_ones_all_start_at_once():
    tasks = [Task(0, Group(), 1000)] * 500 + [Task(1, Group(), 1 << 32)] * 3
    assert ceilings(tasks, 3) == [1 << 32] * 3


@pytest.mark.parametrize(
    ("backend", "enabled", "timed"),
    [("npu", None, True), ("npu", False, False), ("cpu", None, False), ("cpu", True, True), ("emulator", True, False)],
)
def test_cards_are_timed_by_default_and_so_are_not_shared(backend, enabled, timed):
    assert times_cases(Timing(enabled=enabled), backend) is timed
