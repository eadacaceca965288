"""Replies as JSON values that any client can read, and cut down to a size."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from ttk_mcp.compact import field_values

T = TypeVar("T")

_EXACT_IN_JAVASCRIPT = 1 << 53
# Fields that are useless once cut.
_WHOLE = frozenset({"reproduce", "run_id", "counts", "path", "folder", "log", "shape", "index", "left_out"})
_CUTS = ((20, 1200), (10, 600), (6, 400), (4, 300), (3, 200), (2, 150), (1, 100))


def to_plain(value: Any) -> Any:
    """Numbers that JSON or JavaScript would spoil become text."""
    match value:
        case str():
            return value if value.isascii() else value.encode(errors="backslashreplace").decode()
        case int() if abs(value) >= _EXACT_IN_JAVASCRIPT:
            return str(value)
        case float() if not math.isfinite(value):
            return str(value)
        case list() | tuple():
            return [to_plain(item) for item in value]
        case Mapping():
            return {str(key): to_plain(item) for key, item in value.items()}
    return to_plain(field_values(value)) if is_dataclass(value) else value


def json_size(value: Any) -> int:
    return len(json.dumps(to_plain(value), ensure_ascii=False, separators=(",", ":")).encode())


def fit(reply: T, most_bytes: int, left_out: str) -> T:
    """Shorten lists and texts until the reply fits. Its `left_out` field then says how to get the whole."""
    cut: Any = reply
    for items, characters in _CUTS:
        if json_size(cut) <= most_bytes:
            break
        cut = replace(_cut(reply, items, characters), left_out=left_out)
    return cut  # type: ignore[no-any-return]


def _cut(value: Any, items: int, characters: int) -> Any:
    match value:
        case str() if len(value) > characters:
            return f"{value[: characters * 2 // 3]} [...] {value[-characters // 3 :]}"
        case list() | tuple():
            return type(value)(_cut(item, items, characters) for item in value[:items])
        case dict():
            return {key: _cut(item, items, characters) for key, item in list(value.items())[: 4 * items]}
    if is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in fields(value) if field.name not in _WHOLE)
        return replace(value, **{name: _cut(getattr(value, name), items, characters) for name in names})
    return value
