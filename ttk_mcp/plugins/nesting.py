"""The layers pass tensors flat. User code sees a tensor list as one argument."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from ttk_mcp.tensors.spec import Slot

Groups = Sequence[int | None]
"""For each parameter: None for a tensor, or the length of a tensor list."""


def groups_of(slots: Iterable[Slot]) -> tuple[int | None, ...]:
    return tuple(len(slot) if isinstance(slot, tuple) else None for slot in slots)


def nest(flat: Iterable[Any], groups: Groups) -> list[Any]:
    """One value for each group. Values beyond the groups stay as they are."""
    values = iter(flat)
    nested = [next(values, None) if size is None else list(islice(values, size)) for size in groups]
    return [*nested, *values]


def leaves(value: Any) -> list[Any]:
    """What lists and tuples hold, at any depth."""
    if isinstance(value, list | tuple):
        return [leaf for member in value for leaf in leaves(member)]
    return [value]


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, list):
        return [map_leaves(function, member) for member in value]
    if isinstance(value, tuple):
        return tuple(map_leaves(function, member) for member in value)
    return function(value)
