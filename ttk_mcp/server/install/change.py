"""What became of one file."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Change:
    path: str
    """From the project's folder."""
    outcome: Literal["added", "updated", "removed", "unchanged", "kept", "to do"]
    """`kept` is the user's own version of something of ours; `to do` needs the user's hand."""
    note: str = ""
