"""Lets an operator on the CPU read large drawn inputs where they are, since they can always be drawn again."""

from collections.abc import Callable, Collection

from ttk_mcp.modes.trial import Arrays
from ttk_mcp.tensors.arrays import digest
from ttk_mcp.tensors.memory import is_large_and_aligned


class Loan:
    def __init__(self, inputs: Arrays, written: Collection[int], draw: Callable[[], Arrays]) -> None:
        """`draw` must give the `inputs` again, bit for bit."""
        self.inputs, self._draw = inputs, draw
        self.digests = {
            index: digest(array)
            for index, array in enumerate(inputs)
            if array is not None and index not in written and is_large_and_aligned(array)
        }
        """Of those that are lent."""

    def settle(self, before: Arrays) -> None:
        """The operator keeps what it has changed. Here and in `before`, its place is taken by what was drawn."""
        changed = [
            index
            for index, array in enumerate(self.inputs)
            if array is not None and index in self.digests and digest(array) != self.digests[index]
        ]
        drawn = self._draw() if changed else []
        for index in changed:
            self.inputs[index] = before[index] = drawn[index]
