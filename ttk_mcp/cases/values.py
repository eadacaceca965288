"""Reads the cells whose meaning does not depend on the row's tensors. Most recur down a file, hence the caches."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ttk_mcp.cases.literal import LiteralError, brief, parse_literal

_ON = frozenset({"true", "yes", "y", "on"})
_OFF = frozenset({"false", "no", "n", "off"})


def is_blank(text: str) -> bool:
    """Whether a cell says nothing, as the fillers of a shared template do."""
    return text in ("", "None", "()", "[]", "{}")


def as_items(value: Any) -> tuple[Any, ...]:
    """The members of a tuple or list; a bare value stands for a tuple of one."""
    if isinstance(value, tuple | list):
        return tuple(value)
    return () if value is None else (value,)


def as_integer(value: Any) -> int:
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise LiteralError(f"{brief(value)} is not an integer")


def read_text(text: str) -> str | None:
    return None if text == "None" else text


@lru_cache(maxsize=64)
def read_flag(text: str) -> bool:
    word = text.lower()
    if word in _ON or word in _OFF:
        return word in _ON
    with suppress(LiteralError):
        if (value := parse_literal(text, loose=True)) is None or isinstance(value, int | float):
            return value != 0
    raise LiteralError(f"{brief(text)} is neither true nor false", "write True or False")


@lru_cache(maxsize=256)
def read_priority(text: str) -> int:
    with suppress(LiteralError):
        return as_integer(parse_literal(text) or 0)
    raise LiteralError(f"{brief(text)} is not an integer", "write one in plain digits, or leave the cell blank")


def read_expected_error(text: str) -> str | None:
    word = text.lower()
    if word in _OFF or word in ("0", "0.0", "none"):
        return None
    return "" if word in _ON or word in ("1", "1.0", "any") else text


@lru_cache(maxsize=64)
def read_soc_series(text: str) -> tuple[str, ...]:
    return tuple(name for name in re.findall(r"-?\w[\w.-]*", text) if name != "None")


@lru_cache(maxsize=256)
def read_indexes(text: str) -> tuple[int | None, ...]:
    return tuple(None if item is None else as_integer(item) for item in as_items(parse_literal(text)))


def read_attributes(text: str) -> dict[str, Any]:
    """A dict of the row's own: plugins may change what they are given."""
    attributes: dict[str, Any] = _copy(_shared_attributes(text))
    return attributes


@lru_cache(maxsize=1024)
def _shared_attributes(text: str) -> dict[str, Any]:
    value = None if is_blank(text) else parse_literal(text)
    if value is None:
        return {}
    if not isinstance(value, dict) or not all(isinstance(key, str) for key in value):
        raise LiteralError(f"{brief(value)} is not a dict of names and values", "write it like {'dim': -1}")
    return value


def _copy(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    return type(value)(map(_copy, value)) if isinstance(value, (list, tuple)) else value


@lru_cache(maxsize=64)
def read_paths(text: str) -> tuple[str | None, ...]:
    """Flat, however the cell nests them. One path needs no quotes."""
    return _paths(parse_literal(text) if text[0] in "([\"'" else text)


def _paths(value: Any) -> tuple[str | None, ...]:
    if isinstance(value, tuple | list):
        return tuple(path for item in value for path in _paths(item))
    if value is not None and (not isinstance(value, str) or "\0" in value):
        raise LiteralError(f"{brief(value)} is not a path", "write it like ('x.bin', 'y.npy')")
    return (None if value in ("", "None") else value,)
