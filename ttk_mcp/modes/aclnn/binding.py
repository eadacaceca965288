"""Matches a row to the parameters of an aclnn function."""

from dataclasses import dataclass
from typing import Any

from ttk_mcp.operators.aclnn_signature import ParameterType, Signature


@dataclass(frozen=True)
class Argument:
    name: str
    type: ParameterType
    index: int | None = None
    """A tensor's or tensor list's place in `Case.tensors`; a scalar's or scalar list's in `Case.scalars`."""
    value: Any = None
    """For every other type, the checked value. A dtype is its ACL id."""


@dataclass(frozen=True)
class Binding:
    signature: Signature
    arguments: tuple[Argument, ...]
    outputs: tuple[int, ...]
    """The slots that the operator writes, ascending."""
    inplace: frozenset[int]
    """The outputs that are inputs too."""
