"""The valid rows found so far, and why no row was found for other traits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ttk_mcp.generate.candidates import Candidate, Ruling
from ttk_mcp.generate.discovery import Family
from ttk_mcp.generate.selection import Entry
from ttk_mcp.generate.traits import DTYPE, Trait, dtypes_of, is_empty, traits_of


class Stock:
    def __init__(self, families: Sequence[Family], most_cores: int) -> None:
        self.entries: dict[str, Entry] = {}
        """By the identity of their drafts."""
        self.varied = {option[0] for family in families for option in family.alternatives}
        self._most_cores = most_cores
        self._can_tell = any(not each.weakness for family in families for each in family.witnesses)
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

    def is_weak(self, candidate: Candidate) -> bool:
        """Its golden hides what the operator computes, and that of other rows does not."""
        return self._can_tell and bool(candidate.weakness) and not is_empty(candidate)

    def traits(self, candidate: Candidate, *, even_if_weak: bool = False) -> list[Trait]:
        is_unsupported = Trait(DTYPE, dtypes_of(candidate)) in self._unsupported
        if is_unsupported or (self.is_weak(candidate) and not even_if_weak):
            return []
        return traits_of(candidate, self.varied, self._most_cores)

    def telling(self) -> list[Candidate]:
        """Those that compute enough to be the start of other rows."""
        return [each.candidate for each in self.entries.values() if any(t.aspect == DTYPE for t in each.traits)]

    def add_for(self, trait: Trait, candidate: Candidate) -> None:
        """A weak row, such as one with a scale of zero, is credited with nothing but what it is there for."""
        self.entries.setdefault(candidate.draft.identity, Entry(candidate, (trait,)))

    def add(self, rulings: Iterable[Ruling]) -> None:
        for each in rulings:
            if isinstance(each, Candidate) and (traits := self.traits(each)):
                self.entries.setdefault(each.draft.identity, Entry(each, tuple(traits)))

    def miss(self, trait: Trait, reason: str) -> None:
        self._reasons[trait][reason] += 1

    def leave_out(self, dtype: Trait, reason: str) -> None:
        self._unsupported[dtype] = reason
