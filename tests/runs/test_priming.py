import subprocess
import sys
from pathlib import Path

from project import is_alive, wait_until

PRIMES = """
import os, sys
from ttk_mcp.runs.workers.priming import priming_memory

def children():
    print(open(f"/proc/self/task/{os.getpid()}/children").read(), flush=True)

with priming_memory(1 << 28):
    children()
    sys.stdin.readline()
children()
"""


def start():
    command = [sys.executable, "-c", PRIMES]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_the_memory_is_touched_and_then_given_back():
    with start() as parent:
        statm = Path(f"/proc/{int(parent.stdout.readline())}/statm")
        wait_until(lambda: int(statm.read_text().split()[1]) > int(statm.read_text().split()[0]) * 0.9)
        assert parent.communicate("\n")[0].split() == []


def test_the_memory_is_given_back_if_the_coordinator_is_killed():
    with start() as parent:
        child = int(parent.stdout.readline())
        parent.kill()
    wait_until(lambda: not is_alive(child))
