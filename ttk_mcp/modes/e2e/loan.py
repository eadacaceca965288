"""Lets an operator on the CPU read large drawn inputs where they are, since they can always be drawn again.

It is only for an operator that is done with them when it returns: a later write would reach the golden.
"""

from collections.abc import Callable, Collection

from ttk_mcp.modes.trial import Arrays
from ttk_mcp.tensors.arrays import digest
from ttk_mcp.tensors.memory import is_large_and_aligned


class Loan:
    def __init__(self, inputs: Arrays, written: Collection[int], draw: Callable[[], Arrays]) -> None:
        """`draw` must give the `inputs` again, bit for bit."""
        self.inputs, self._draw = inputs, draw
        self._digests = {
            index: digest(array)
            for index, array in enumerate(inputs)
            if array is not None and index not in written and is_large_and_aligned(array)
        }

    def __contains__(self, index: object) -> bool:
        return index in self._digests

    def settle(self, before: Arrays) -> None:
        """The operator keeps what it has changed. In the inputs and in `before`, that is replaced by a new draw."""
        changed = [
            index
            for index, array in enumerate(self.inputs)
            if array is not None and index in self and digest(array) != self._digests[index]
        ]
        drawn = self._draw() if changed else []
        for index in changed:
            self.inputs[index] = before[index] = drawn[index]
