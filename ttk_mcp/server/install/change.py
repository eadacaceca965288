"""What became of one file, and how a file is written."""

import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Change:
    path: str
    """From the project's folder."""
    outcome: Literal["added", "updated", "removed", "unchanged", "kept", "to do"]
    """`kept` is the user's own version of something of ours; `to do` needs the user's hand."""
    note: str = ""


def write_whole(path: Path, data: bytes) -> None:
    """In one step, so that a full disk loses nothing. A link stays a link, and a private file stays private."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
