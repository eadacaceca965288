"""Control of the allocators in a worker."""

import os
import resource
from pathlib import Path

from ttk_mcp._native import numerics

_LARGEST_RESERVE = 4 << 30
_OVERCOMMIT_POLICY = Path("/proc/sys/vm/overcommit_memory")


def keep_freed_memory() -> None:
    """Keep freed buffers in this process for the next case: faulting pages in costs more than computing on them."""
    numerics.keep_freed_memory(_huge_page_reserve())


def release_freed_memory() -> None:
    """Give the buffers kept so far back to the system, before a worker goes idle."""
    numerics.trim_heap()
    keep_freed_memory()


def _huge_page_reserve() -> int:
    """Untouched addresses are free, unless a limit or the kernel's policy counts them as memory."""
    limits = (resource.getrlimit(limit)[0] for limit in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    if any(limit != resource.RLIM_INFINITY for limit in limits):
        return 0
    if not _OVERCOMMIT_POLICY.exists() or _OVERCOMMIT_POLICY.read_bytes().strip() == b"2":
        return 0
    return min(_LARGEST_RESERVE, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4)


class poisoned_malloc:
    """Inside this context fresh memory holds 0xFF, so a result left over in a reused buffer cannot pass again.

    That covers every numpy array, and with glibc every other allocation of more than 1 KiB.
    """

    def __enter__(self) -> None:
        self._numpy_allocator = numerics.set_numpy_allocator(numerics.POISONING_ALLOCATOR)
        numerics.poison_malloc(True)

    def __exit__(self, *_: object) -> None:
        numerics.poison_malloc(False)
        numerics.set_numpy_allocator(self._numpy_allocator)
