"""Which files a worker has read, so that it can be replaced when one of them changes."""

import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from ttk_mcp.operators.cache import cache_root
from ttk_mcp.operators.locate import SOURCE_SUFFIXES

Stamp = tuple[int, int, int, int] | None

_VOLATILE = ("/proc/", "/sys/", "/dev/")


def stamp(path: str) -> Stamp:
    try:
        stat = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino


class Watcher:
    """Notes every module, library and data file that this process reads from now on."""

    def __init__(self, mode: str) -> None:
        # Operator builds check their own sources, and a new worker would have to load the golden's libraries again.
        self._ignored = () if mode == "e2e" else SOURCE_SUFFIXES
        self._volatile = (*_VOLATILE, f"{cache_root()}/")
        self._seen: set[str] = set()
        self._news: dict[str, Stamp] = {}
        sys.addaudithook(self._on_event)
        self._load_user_modules_from_source()

    def take_news(self) -> dict[str, Stamp]:
        news, self._news = self._news, {}
        return news

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if arguments[2] & os.O_ACCMODE == os.O_RDONLY:
                self._note(arguments[0])
        elif event == "import":
            self._note(arguments[1])
        elif event == "ctypes.dlopen":
            self._note(arguments[0])

    def _note(self, file: object) -> None:
        if isinstance(file, str | os.PathLike):
            path = os.path.abspath(os.fsdecode(file))  # noqa: PTH100
            if path not in self._seen and not path.startswith(self._volatile) and not path.endswith(self._ignored):
                self._seen.add(path)
                self._news[path] = stamp(path)

    def _load_user_modules_from_source(self) -> None:
        """A .pyc counts as current if size and whole seconds agree, so a quick one-character edit would be missed."""
        load_cached = SourceFileLoader.get_code
        installed = (os.path.dirname(os.__file__), os.path.dirname(__file__).removesuffix("runs/workers"))  # noqa: PTH120

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = loader.get_filename(name)
            if path.startswith(installed) or "-packages/" in path:
                self._note(path)
                return load_cached(loader, name)
            return loader.source_to_code(loader.get_data(path), path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
