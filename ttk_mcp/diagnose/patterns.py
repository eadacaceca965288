"""Causes that show in where the wrong elements lie."""

import math
from collections.abc import Iterator

from ttk_mcp.compare.verdict import Evidence
from ttk_mcp.diagnose.finding import Finding, finding

# Some elements of a broken block are right by luck, as zeros are after a ReLU.
_DENSE = 0.25
_LUCKY_ELEMENTS = 8


def patterns(evidence: Evidence) -> Iterator[Finding]:
    """Likeliest first."""
    if tail := _tail(evidence):
        yield finding("tail_block", f"{tail}{_contents(evidence)}")
    if 2 * evidence.poison > evidence.wrong:
        yield finding(
            "unwritten_output", f"{evidence.poison} wrong elements still hold what the buffer was filled with"
        )


def _tail(evidence: Evidence) -> str | None:
    size = math.prod(evidence.shape)
    # Innermost first, as that is the axis that kernels cut into blocks.
    for axis, spread in reversed(list(enumerate(evidence.axes))):
        length = evidence.shape[axis]
        if length < size and _is_tail(spread.first, spread.last, length, evidence.wrong * length / size):
            whole_rows = evidence.first % (size // length) == 0
            if axis or whole_rows:
                return (
                    f"all errors are in the last {length - spread.first} of {length} indexes on axis {axis}"
                    + _block(spread.first, length)
                )
    if _is_tail(evidence.first, evidence.last, size, evidence.wrong):
        return f"all errors are in the last {size - evidence.first} of {size} elements{_block(evidence.first, size)}"
    return None


def _is_tail(first: int, last: int, length: int, wrong: float) -> bool:
    span = length - first
    reaches_the_end = length - 1 - last <= min(_LUCKY_ELEMENTS, span // 2)
    return 0 < span < first and reaches_the_end and wrong >= _DENSE * span


def _block(start: int, length: int) -> str:
    """The smallest power of two that has its last partial block at `start`."""
    block = 1 << (length - start).bit_length()
    return f"; {length} leaves {length - start} over blocks of {block} or more" if start % block == 0 else ""


def _contents(evidence: Evidence) -> str:
    if evidence.poison == evidence.wrong:
        return "; they were never written"
    return "; they are all zero" if evidence.zero == evidence.wrong else ""
