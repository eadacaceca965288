"""Imports a nursery's libraries, which is most of a short run, without the work that they would do in vain."""

import dataclasses
import gc
import importlib
import inspect
import marshal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import MAGIC_NUMBER
from types import CodeType, ModuleType
from typing import Any

from ttk_mcp.files import cache_folder, write_whole

_MOST_METHODS = 4000
"""Several installs' worth. Beyond it, most are left over from old versions."""


def preload(*modules: str) -> None:
    # Libraries make no garbage as they load, and frozen objects stay shared with the forks.
    gc.disable()
    with _frames_looked_up_by_name(), _dataclass_methods_cached():
        for module in modules:
            with suppress(Exception):  # The worker that needs the module meets the same error, and reports it.
                importlib.import_module(module)
    gc.freeze()
    gc.enable()


@contextmanager
def _frames_looked_up_by_name() -> Iterator[None]:
    """torch notes where it registers each operator, for which `inspect` would resolve the path of every module."""
    search = inspect.getmodule

    def getmodule(object: Any, _filename: str | None = None) -> ModuleType | None:
        named = sys.modules.get(object.f_globals.get("__name__", "")) if inspect.isframe(object) else None
        return named or search(object, _filename)

    inspect.getmodule = getmodule
    try:
        yield
    finally:
        inspect.getmodule = search


@contextmanager
def _dataclass_methods_cached() -> Iterator[None]:
    """They are compiled from text at each start, a thousand of them with torch. Keep their code, as a .pyc would."""
    file = cache_folder() / f"dataclasses-{MAGIC_NUMBER.hex()}.bin"
    codes: dict[str, CodeType] = {}
    with suppress(OSError, EOFError, ValueError, TypeError):
        codes.update(marshal.loads(file.read_bytes()))
    known = len(codes)

    def run(text: str, *namespaces: Any) -> None:
        if text not in codes:
            codes[text] = compile(text, "<string>", "exec")
        exec(codes[text], *namespaces)

    vars(dataclasses)["exec"] = run
    try:
        yield
    finally:
        del vars(dataclasses)["exec"]
    if len(codes) > known:
        with suppress(OSError):
            write_whole(file, marshal.dumps(codes if known < _MOST_METHODS else {}))
