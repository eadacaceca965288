import math
import random

import pytest

from ttk_mcp.devices.model import Device
from ttk_mcp.runs.hardware import lanes
from ttk_mcp.runs.workers.backlog import Backlog, Group, Task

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
        batch = backlog.take(device, False, None, set(), most=most, memory=memory)
        assert len(batch) <= most
        assert len({task.group for task in batch}) <= 1
        assert all(device in (task.devices or CARDS) and task.memory <= memory for task in batch)
        taken += batch
    assert sorted(task.item for task in taken) == list(range(200))


def test_workers_are_dealt_over_the_cards_in_turn():
    assert lanes(CARDS, 2) == CARDS + CARDS
