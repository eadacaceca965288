"""Touches memory while a nursery imports, and frees it for the workers.

A virtual machine's host may back a page only when it is first touched, at seconds a gigabyte. The kernel hands out
the pages that were freed last, so this moves some of that cost to a time when all but one CPU are idle.
"""

import mmap
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE, Popen

_LEAST_BYTES, _MOST_BYTES = 1 << 28, 1 << 31


@contextmanager
def priming_memory(size: float) -> Iterator[None]:
    if size < _LEAST_BYTES:
        yield
        return
    command = [sys.executable, "-I", "-S", __file__, str(int(min(size, _MOST_BYTES)))]
    with Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL) as child:
        try:
            yield
        finally:
            child.kill()


def _hold(size: int) -> None:
    memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_HUGEPAGE)
    memory[:: mmap.PAGESIZE] = bytes(len(range(0, size, mmap.PAGESIZE)))
    sys.stdin.read()  # Ends if the coordinator dies.


if __name__ == "__main__":
    _hold(int(sys.argv[1]))
