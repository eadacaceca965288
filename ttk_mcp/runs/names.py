"""Case names as file names."""

import hashlib
import re

_SAFE = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,119}")


def file_name(name: str) -> str:
    """The name itself where it is plain and short. Otherwise its plain part and a hash, so that no two collide."""
    if _SAFE.fullmatch(name):
        return name
    digest = hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:12]
    return f"{re.sub(r'[^A-Za-z0-9_]+', '_', name)[:100]}-{digest}"
