"""What a strong suite does, which of that a row does, and the fewest rows that do the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Literal, NamedTuple

from ttk_mcp.audit.answers import Coverage, Examination, Line, Mutant
from ttk_mcp.cases.model import Row

GoalKind = Literal["sound_row", "independent_golden", "wrong_output", "dtypes", "tiling_key", "lines"]


class Goal(NamedTuple):
    kind: GoalKind
    target: Mutant | Line | str | int | None = None
    dtypes: tuple[str, ...] = ()
    """Those of the rows that must catch a mutant."""


@dataclass(eq=False)
class Witness:
    """A row, of the suite or proposed for it, whose outputs were compared."""

    row: Row
    found: Examination
    combination: str = ""
    """Its dtypes, in the words of the goals of that kind."""
    coverage: Coverage | None = None

    @property
    def is_sound(self) -> bool:
        """Zeros may be all that an operator gives. If they are not, a mutant shows it."""
        return self.found.flaw in (None, "zero_golden")

    @property
    def may_be_proposed(self) -> bool:
        """An empty tensor often takes a path of its own."""
        return self.is_sound or self.found.flaw == "empty_output"

    def raises(self) -> set[Goal]:
        """The goals that a suite has once it holds this row."""
        goals = {Goal("wrong_output", mutant, self.found.dtypes) for mutant in self.found.tried}
        return goals | {Goal("lines", line) for line in (self.coverage or Coverage()).written}

    def meets(self) -> set[Goal]:
        found = self.found
        goals = {Goal("wrong_output", mutant, found.dtypes) for mutant in found.caught}
        goals |= {Goal("lines", line) for line in (self.coverage or Coverage()).reached}
        if self.may_be_proposed:
            goals.add(Goal("tiling_key", found.tiling_key))
        if self.is_sound:
            goals |= {Goal("sound_row"), Goal("dtypes", self.combination)}
        if not found.is_own_golden:
            goals.add(Goal("independent_golden"))
        return goals


def raised(witnesses: Iterable[Witness]) -> set[Goal]:
    return set().union(*(witness.raises() for witness in witnesses))


def met(witnesses: Iterable[Witness]) -> set[Goal]:
    return set().union(*(witness.meets() for witness in witnesses))


def coverage_of(witnesses: Iterable[Witness]) -> Coverage:
    return reduce(or_, (witness.coverage for witness in witnesses if witness.coverage), Coverage())


def cover(wanted: set[Goal], already: set[Goal], candidates: Sequence[Witness]) -> list[Witness]:
    """Greedy, and closed under the goals that the chosen rows raise. A row that fails is a last resort."""
    goals, done = set(wanted), set(already)
    offers = {candidate: candidate.meets() for candidate in candidates}
    chosen: list[Witness] = []
    while useful := {candidate: gain for candidate, meets in offers.items() if (gain := len((meets & goals) - done))}:
        best = max(useful, key=lambda each: (not each.found.failure, useful[each], -each.row.elements))
        chosen.append(best)
        goals |= best.raises()
        done |= offers[best]
    for candidate in chosen[:]:  # A later choice may do all that an earlier one was chosen for.
        others = [each for each in chosen if each is not candidate]
        if not ((wanted | raised(others)) & offers[candidate]) - already - met(others):
            chosen = others
    return chosen
