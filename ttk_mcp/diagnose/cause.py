"""When two failures count as the same."""

import re
from dataclasses import dataclass

from ttk_mcp.diagnose.finding import Finding
from ttk_mcp.errors import Kind, Status


@dataclass(frozen=True)
class Cause:
    status: Status
    kind: Kind
    site: str
    """For a fault that was seen as it happened: its source line, or else its message without the numbers."""

    @classmethod
    def of(cls, status: Status, first: Finding) -> "Cause":
        if first.confidence != "certain":
            return cls(status, first.kind, "")
        if "line" in first.facts:
            return cls(status, first.kind, f"{first.facts.get('file')}:{first.facts['line']}")
        return cls(status, first.kind, re.sub(r"[\W\d]+", " ", first.evidence))
