"""What a strong suite does, which of that a row does, and the fewest rows that do the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Literal, NamedTuple

from ttk_mcp.audit.answers import Coverage, Examination, Line, Mutant
from ttk_mcp.cases.model import Row
from ttk_mcp.diagnose.edits import specs_of

GoalKind = Literal[
    "sound_row", "independent_golden", "wrong_output", "weak_row", "dtypes", "tiling_key", "empty_input", "lines",
]  # fmt: skip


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
        return self.found.flaw is None

    @property
    def is_evidence(self) -> bool:
        """Whether the paths that it takes count as tested. An empty tensor often takes one of its own."""
        return self.found.flaw in (None, "empty_output", "empty_input")

    @property
    def repair(self) -> Goal:
        """Met by any row of these shapes and dtypes that is evidence."""
        tensors = [(spec.shape, spec.dtype) for spec in specs_of(self.row.case)] if self.row.case else self.row.name
        return Goal("weak_row", str(tensors))

    def raises(self) -> set[Goal]:
        """The goals that a suite has once it holds this row."""
        goals = {Goal("wrong_output", mutant, self.found.dtypes) for mutant in self.found.tried}
        goals |= {Goal("lines", line) for line in (self.coverage or Coverage()).written}
        return goals if self.is_evidence else goals | {self.repair}

    def meets(self) -> set[Goal]:
        found = self.found
        goals = {Goal("wrong_output", mutant, found.dtypes) for mutant in found.caught}
        if self.is_evidence:
            goals |= {self.repair, Goal("tiling_key", found.tiling_key)}
            goals |= {Goal("lines", line) for line in (self.coverage or Coverage()).reached}
        if self.is_sound:
            goals |= {Goal("sound_row"), Goal("dtypes", self.combination)}
        if found.flaw == "empty_input":
            goals.add(Goal("empty_input"))
        if not found.is_own_golden:
            goals.add(Goal("independent_golden"))
        return goals


def raised(witnesses: Iterable[Witness]) -> set[Goal]:
    return set().union(*(witness.raises() for witness in witnesses))


def met(witnesses: Iterable[Witness]) -> set[Goal]:
    return set().union(*(witness.meets() for witness in witnesses))


def coverage_of(witnesses: Iterable[Witness]) -> Coverage:
    counted = ((each.coverage, each.is_evidence) for each in witnesses if each.coverage)
    return reduce(or_, (it if counts else replace(it, reached=frozenset()) for it, counts in counted), Coverage())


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
