"""What workers answer about a draft."""

from dataclasses import dataclass
from typing import Literal

from ttk_mcp.tensors.spec import Shape


@dataclass(frozen=True)
class Refusal:
    by: Literal["rules", "limit", "host", "golden", "operator"]
    reason: str


@dataclass(frozen=True)
class Split:
    """How the tiling divides a case."""

    key: int
    cores: int
    fields: dict[str, int]


@dataclass(frozen=True)
class Results:
    """Of the golden, for each output."""

    shapes: tuple[Shape, ...]
    dtypes: tuple[str, ...]
    is_telling: bool = True
    """False when they are mostly NaN and infinities, which hide what an operator computes."""
    raised: str = ""
    """The error of a user's function, where it did not refuse on purpose."""


@dataclass(frozen=True)
class Sample:
    """A glimpse of one tensor."""

    shape: Shape
    dtype: str
    first: str
    least: str = ""
    greatest: str = ""
    not_finite: int = 0

    def __str__(self) -> str:
        span = f", from {self.least} to {self.greatest}" * bool(self.least)
        return f"{self.dtype} {self.shape}: {self.first}{span}" + f", {self.not_finite} not finite" * bool(
            self.not_finite
        )
