"""Follows imports and includes through the user's code, without running or compiling any of it."""

# Not pathlib, which raises for a name that is too long, and is slow for the many files that are looked for in vain.
# ruff: noqa: PTH112, PTH113, PTH120

import os
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from ttk_mcp.operators.locate import SHARED_INCLUDES, repository_of, siblings_of

_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|[^#\n]*)", re.MULTILINE)
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([\w./+-]+)')


def python_closure(files: frozenset[str], folders: tuple[str, ...]) -> dict[str, str]:
    """The text of these files, and of the user's modules that they import."""
    texts: dict[str, str] = {}
    waiting = list(files)
    while waiting:
        file = os.path.normpath(waiting.pop())
        if file not in texts:
            texts[file] = Path(file).read_text(encoding="utf-8-sig", errors="replace")
            for module in imported_modules(texts[file]):
                name = module.lstrip(".")
                beside = os.path.dirname(file) + "/.." * max(0, len(module) - len(name) - 1)
                waiting += module_files(name, tuple(dict.fromkeys((beside, *folders))))
    return dict(sorted(texts.items()))


@lru_cache(maxsize=256)
def imported_modules(text: str) -> set[str]:
    modules = set()
    for package, listed in _IMPORT.findall(text):
        prefix = package if package.endswith(".") or not package else f"{package}."
        modules |= {prefix + item.split()[0] for item in listed.strip("()").split(",") if item.strip()}
    return modules


def module_files(dotted: str, folders: tuple[str, ...]) -> list[str]:
    """Those that importing the path would load. What follows the last module is a name inside it."""
    for stem in folders:
        files: list[str] = []
        for part in dotted.split("."):
            stem = f"{stem}/{part}"
            files += filter(os.path.isfile, (f"{stem}.py", f"{stem}/__init__.py") if part.isidentifier() else ())
            if not part.isidentifier() or not os.path.isdir(stem):
                break
        if files:
            return files
    return []


def package_folder(dotted: str, folders: tuple[str, ...]) -> Path | None:
    """That of the user's package in which the path starts."""
    name = dotted.partition(".")[0]
    paths = (f"{folder}/{name}" for folder in folders if name.isidentifier())
    return next((Path(path) for path in paths if os.path.isdir(path)), None)


class Includes:
    """Finds the headers that operators take from their siblings and their repository."""

    def __init__(self) -> None:
        self._names_in, self._siblings, self._exists = cache(_included_names), cache(siblings_of), cache(os.path.isfile)

    def beyond(self, sources: Iterable[str], directory: Path) -> list[str]:
        """What an operator's sources lead to, other than themselves."""
        repository = repository_of(directory)
        roots = [*(f"{repository}/{name}" for name in SHARED_INCLUDES), *map(str, (directory.parent, directory))]
        roots += [f"{directory}/op_host", f"{directory}/op_kernel"]
        own = set(sources)
        seen, waiting = set(own), list(own)
        while waiting:
            file = waiting.pop()
            for name in self._names_in(file):
                paths = [os.path.normpath(f"{folder}/{name}") for folder in (os.path.dirname(file), *roots)]
                found = set(filter(self._exists, paths)) or self._as_installed(name, directory, repository)
                waiting += found - seen
                seen |= found
        return sorted(seen - own)

    def _as_installed(self, name: str, directory: Path, repository: Path) -> set[str]:
        """CANN installs each operator's kernel folder under its name, beside the others' and `inc`."""
        head, _, rest = name.lstrip("./").partition("/")
        if not rest:
            return set()
        if head == "inc":
            home = repository / "common/inc"
        elif name.startswith("../") or self._exists(f"{directory.parent}/{head}/op_kernel/{rest}"):
            home = self._siblings(directory).get(head, directory)
        else:
            return set()
        return set(filter(self._exists, [os.path.normpath(f"{home}/op_kernel/{rest}")]))


def _included_names(file: str) -> set[str]:
    return set(map(os.fsdecode, _INCLUDE.findall(Path(file).read_bytes()))) if os.path.isfile(file) else set()
