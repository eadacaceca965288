"""Control of the C allocator in a worker. Both switches need glibc, and do nothing without it."""

from ttk_mcp._native import numerics


def keep_freed_memory() -> None:
    """Keep freed buffers in this process for the next case: faulting pages in costs more than computing on them."""
    numerics.keep_freed_memory()


class poisoned_malloc:
    """Inside this context fresh memory holds 0xFF, so a result left over in a reused buffer cannot pass again."""

    def __enter__(self) -> None:
        numerics.poison_malloc(True)

    def __exit__(self, *_: object) -> None:
        numerics.poison_malloc(False)
