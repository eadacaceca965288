"""One row's cells while they are read, and what is found wrong with them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from ttk_mcp.cases.entries import EntryReader
from ttk_mcp.cases.literal import LiteralError
from ttk_mcp.cases.model import Problem
from ttk_mcp.cases.slots import Layout, is_per_member, members, spread
from ttk_mcp.reply import counted

T = TypeVar("T")


class Cells:
    """A cell that cannot be read is noted and counts as blank, so that one pass finds a row's every problem."""

    __slots__ = ("problems", "text", "warnings")

    def __init__(self, text: dict[str, str]) -> None:
        self.text = text
        self.problems: list[Problem] = []
        self.warnings: list[str] = []

    def refuse(self, column: str, message: str, fix: str = "") -> None:
        self.problems.append(Problem(column, message, fix))

    def warn(self, column: str, message: str) -> None:
        if (warning := f"{column}: {message}") not in self.warnings:
            self.warnings.append(warning)

    def read(self, column: str, reader: Callable[..., T], *arguments: Any) -> T | None:
        """None when the cell is blank or cannot be read."""
        if text := self.text.get(column):
            try:
                return reader(text, *arguments)
            except LiteralError as error:
                self.refuse(column, str(error), error.fix)
        return None

    def entries(self, column: str, reader: EntryReader) -> tuple[Any, ...]:
        return self.read(column, reader, []) or ()

    def per_tensor(self, column: str, reader: EntryReader, layout: Layout, *, exact: bool = False) -> tuple[Any, ...]:
        """A value or None for each flat tensor; nothing for a blank. If `exact`, surplus entries are a problem."""
        if not self.text.get(column) or not (found := self.read(column, _per_tensor, reader, layout, exact)):
            return ()
        for warning in found[1]:
            self.warn(column, warning)
        return found[0]


@lru_cache(maxsize=4096)
def _per_tensor(text: str, reader: EntryReader, layout: Layout, exact: bool) -> tuple[tuple[Any, ...], list[str]]:
    warnings: list[str] = []
    entries = reader(text, warnings)
    is_surplus = len(entries) > max(len(layout), 1) and not is_per_member(entries, layout)
    if is_surplus and any(members(entries[len(layout) :])):
        message = f"there are {len(entries)} entries for {counted(len(layout), 'tensor parameter')}"
        if exact:
            raise LiteralError(message, "give one for all, or one for each shape")
        warnings.append(f"{message}; the rest are ignored")
    return spread(entries, layout), warnings
