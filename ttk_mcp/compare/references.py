"""The results that outputs are judged against: the goldens, and others that are computed only when needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ttk_mcp.errors import CaseError
from ttk_mcp.tensors.arrays import Array

Results = Sequence[Array | None]
"""By flat output."""

_JITTERS = 3


@dataclass
class References:
    """Each callback is called at most once, so share one value among the legs of a case."""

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

    @cached_property
    def unpromoted_results(self) -> Results:
        """Empty where there is no such run, or it fails: many functions lack a half-precision form on a CPU."""
        return _or_nothing(self.unpromoted) if self.unpromoted and self.promoted and self.independent else ()

    @cached_property
    def jittered_results(self) -> list[Results]:
        return [_or_nothing(self.jittered, attempt) for attempt in range(_JITTERS)] if self.jittered else []

    @cached_property
    def third_party_results(self) -> Results | None:
        return self.third_party() if self.third_party else None


def _or_nothing(compute: Callable[..., Results], *arguments: int) -> Results:
    """These runs can only excuse a miss, so one that fails leaves the miss standing."""
    try:
        return compute(*arguments)
    except CaseError:
        return ()
