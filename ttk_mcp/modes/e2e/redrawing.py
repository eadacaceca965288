"""Lets large drawn inputs go while the golden runs on its own copies, so that its result can take their memory."""

from collections.abc import Callable

import numpy as np

from ttk_mcp.modes.trial import Arrays

_SPACER_BYTES = 1 << 23


class Redrawable:
    """Made straight after `inputs`, which `draw` must give again bit for bit. The list is refilled in place."""

    def __init__(self, inputs: Arrays, draw: Callable[[], Arrays]) -> None:
        self._inputs, self._draw, self._is_gone = inputs, draw, False
        # It lies next to them, untouched. Without it, an aligned result of their very size would not fit.
        self._spacer: object = np.empty(_SPACER_BYTES, np.uint8)

    def let_go(self, inputs: Arrays) -> None:
        if inputs is self._inputs:
            self._is_gone, self._spacer = True, None
            inputs.clear()

    def restore(self) -> None:
        if self._is_gone:
            self._inputs[:], self._is_gone = self._draw(), False
