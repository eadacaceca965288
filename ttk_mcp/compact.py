"""For the dataclasses that a run holds one of for each row. With slots, they take half the memory."""

from typing import Any


class Compact:
    """A base for a frozen dataclass with slots, whose own way of pickling is slow."""

    __slots__: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), tuple(map(self.__getattribute__, self.__slots__))


def field_values(value: Any) -> dict[str, Any]:
    """`vars` for any dataclass."""
    return {name: getattr(value, name) for name in value.__dataclass_fields__}
