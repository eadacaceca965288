"""The compiled modules and libraries, and the headers that operators are built against."""

from importlib.util import find_spec
from pathlib import Path


def installed_dir() -> Path:
    """Where the build put its files. In an editable install that is not this source folder."""
    spec = find_spec(f"{__name__}.numerics")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent
