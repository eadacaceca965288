"""Where one operator's plugin code lies. Found by parsing, so it can be sent to a worker that will load it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Symbol:
    """A function or class in a plugin file."""

    file: str
    name: str


@dataclass(frozen=True)
class Hooks:
    spec: Symbol | None = None
    golden: Symbol | None = None
    input: Symbol | None = None

    @property
    def files(self) -> frozenset[str]:
        return frozenset(symbol.file for symbol in (self.spec, self.golden, self.input) if symbol)
