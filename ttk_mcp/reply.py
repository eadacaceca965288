"""What an operation gives back: a frozen dataclass that can also say itself in plain text."""

from collections.abc import Iterator, Sequence
from typing import Protocol

Lines = Iterator[str | None]
"""A line that is empty or None is left out."""

# Users' text must not be able to steer a terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


class Reply(Protocol):
    def lines(self) -> Lines:
        """All that the fields say, as some clients show a model only the text and others only the fields."""


def render(reply: Reply) -> str:
    return printable("\n".join(filter(None, reply.lines())))


def printable(text: str) -> str:
    return text.translate(_CONTROLS).encode(errors="backslashreplace").decode()


def after(prefix: str, text: str) -> str:
    """Nothing at all when there is no text."""
    return prefix + text if text else ""


def some_of(names: Sequence[str], count: int) -> str:
    """The first few of `count` names."""
    return ", ".join(names) + f" and {count - len(names)} more" * (count > len(names))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
