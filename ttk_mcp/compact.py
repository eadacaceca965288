"""For the dataclasses that a run holds one of for each row. With slots, they take half the memory.

Those that every row has are not frozen, which would make them slower to build. Treat them as if they were.
"""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any


class Compact:
    """A base for a dataclass with slots, whose own way of pickling is slow."""

    __slots__: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), _reader(self.__slots__)(self)


def field_values(value: Any) -> dict[str, Any]:
    """`vars` for any dataclass."""
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


@cache
def _reader(names: tuple[str, ...]) -> Callable[[Compact], tuple[Any, ...]]:
    return attrgetter(*names)
