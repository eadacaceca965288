"""The results that outputs are judged against: the goldens, and others that are computed only when needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ttk_mcp._native import numerics
from ttk_mcp.errors import CaseError
from ttk_mcp.tensors.arrays import Array, dtype_name, in_native_order, numpy_dtype
from ttk_mcp.tensors.dtypes import DTYPES

Results = Sequence[Array | None]
"""By flat output."""

JITTERS = 3


@dataclass
class References:
    """What the callbacks show is kept, so share one value among the legs of a case."""

    goldens: Results
    promoted: bool = False
    """Whether the goldens were computed on inputs that were widened."""
    independent: bool = True
    """False when the golden is the same function on the same device."""
    dtypes: Sequence[str | None] | None = None
    """What each output must be. Where this is not known, the golden decides."""
    unpromoted: Callable[[], Results] | None = None
    jittered: Callable[[int], Results] | None = None
    """The promoted goldens of the inputs after the seeded jitter of this number."""
    third_party: Callable[[], Results | None] | None = None
    largest_changes: dict[int, float] = field(default_factory=dict, init=False)
    """By output, how far the jitters move its golden, once that has been measured."""

    @cached_property
    def unpromoted_results(self) -> Results:
        """Empty where there is no such run, or it fails: many functions lack a half-precision form on a CPU."""
        return _or_nothing(self.unpromoted) if self.unpromoted and self.promoted and self.independent else ()

    @cached_property
    def sways(self) -> dict[int, Array]:
        """By output, the most that the jitters move each element of its golden."""
        sways: dict[int, Array] = {}
        for attempt in range(JITTERS):
            _widen(sways, self.jittered_result(attempt), self.goldens)
        return sways

    @cached_property
    def third_party_results(self) -> Results | None:
        return self.third_party() if self.third_party else None

    def jittered_result(self, attempt: int) -> Results:
        return _or_nothing(self.jittered, attempt) if self.jittered else ()

    def forget_other_runs(self) -> None:
        for name in ("unpromoted_results", "sways"):
            vars(self).pop(name, None)
        self.largest_changes.clear()


def _widen(sways: dict[int, Array], results: Results, goldens: Results) -> None:
    for index, (result, golden) in enumerate(zip(results, goldens, strict=False)):
        if result is None or golden is None or (result.shape, result.dtype) != (golden.shape, golden.dtype):
            continue
        if dtype_name(golden) in DTYPES:
            if index not in sways:
                sways[index] = np.zeros(golden.shape, numpy_dtype("bfloat16"))  # A tolerance needs few digits.
            numerics.widen_sway(in_native_order(result), in_native_order(golden), sways[index])


def _or_nothing(compute: Callable[..., Results], *arguments: int) -> Results:
    """These runs can only excuse a miss, so one that fails leaves the miss standing."""
    try:
        return compute(*arguments)
    except CaseError:
        return ()
