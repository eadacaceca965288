"""The valid rows found so far, and why no row was found for other traits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ttk_mcp.generate.candidates import Candidate, Verdict
from ttk_mcp.generate.discovery import Family
from ttk_mcp.generate.selection import Entry
from ttk_mcp.generate.traits import DTYPE, Trait, dtypes_of, traits_of


class Stock:
    def __init__(self, families: Sequence[Family], most_cores: int) -> None:
        self.entries: dict[str, Entry] = {}
        """By the identity of their drafts."""
        self.varied = {option[0] for family in families for option in family.alternatives}
        self._most_cores = most_cores
        self._reasons: dict[Trait, Counter[str]] = defaultdict(Counter)
        self._unsupported: dict[Trait, str] = {}

    @property
    def reached(self) -> set[Trait]:
        return {trait for entry in self.entries.values() for trait in entry.traits}

    @property
    def unreached(self) -> dict[Trait, str]:
        """With the commonest reason for each."""
        reached = self.reached
        reasons = {trait: counts.most_common(1)[0][0] for trait, counts in self._reasons.items()} | self._unsupported
        return {trait: reason for trait, reason in reasons.items() if trait not in reached}

    def traits(self, candidate: Candidate) -> list[Trait]:
        if Trait(DTYPE, dtypes_of(candidate)) in self._unsupported:
            return []
        return traits_of(candidate, self.varied, self._most_cores)

    def add(self, verdicts: Iterable[Verdict]) -> None:
        for each in verdicts:
            if isinstance(each, Candidate) and (traits := self.traits(each)):
                self.entries.setdefault(each.draft.identity, Entry(each, tuple(traits)))

    def miss(self, trait: Trait, reason: str) -> None:
        self._reasons[trait][reason] += 1

    def leave_out(self, dtype: Trait, reason: str) -> None:
        self._unsupported[dtype] = reason
