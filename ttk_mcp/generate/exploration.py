"""A stock of valid rows for one operator, as varied as can be found. Suites and proposals are picked from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random

from ttk_mcp.cases.unparse import case_cells
from ttk_mcp.errors import UsageError
from ttk_mcp.generate import data, traits
from ttk_mcp.generate.boundaries import find_boundaries
from ttk_mcp.generate.breeding import Breeder
from ttk_mcp.generate.candidates import ROW_BYTES, TOO_LARGE, Candidate
from ttk_mcp.generate.discovery import Discovery
from ttk_mcp.generate.goals import knobs_of, turned
from ttk_mcp.generate.oracle import Oracle
from ttk_mcp.generate.recipes import Recipe
from ttk_mcp.generate.selection import ASPECTS, Entry, select
from ttk_mcp.generate.stock import Stock
from ttk_mcp.generate.traits import Trait

_STOCK_PER_ROW, _AMPLE_STOCK = 6, 6000
_LEAST_LINES, _MOST_LINES, _LINES_PER_PARENT = 12, 144, 3
_SELECTIONS = 4
_STEERED = 16


@dataclass(frozen=True)
class Need:
    """A kind of row that a suite lacks. A blank field is free."""

    dtypes: tuple[str, ...] = ()
    """Of the inputs and then the outputs, or of the first few."""
    tiling_key: int | None = None
    size: str = ""
    """One of `traits.size_classes`."""
    values: str = ""
    """One of `data.VALUES`."""
    formats: tuple[str, ...] = ()


class Exploration:
    """Raises UsageError if no row is valid. No kernel is compiled."""

    def __init__(self, oracle: Oracle, seed: int, rows: int) -> None:
        self._oracle, self._random = oracle, Random(seed)
        discovery = Discovery(oracle)
        families = [discovery.family(first) for first in discovery.first_rows()]
        if not families:
            raise UsageError(discovery.why_none())
        self.golden_problem, self.unheeded = discovery.golden_problem, list(discovery.unheeded)
        self._stock = Stock(families, oracle.operator.cores)
        self._breeders = [Breeder(oracle, self._stock, family, self._random) for family in families]
        for breeder in self._breeders:
            breeder.breed(min(_AMPLE_STOCK, _STOCK_PER_ROW * rows) // len(families))
        if oracle.operator.kernel and not oracle.is_late:
            self._probe_tiling(families[0].first.recipe, min(max(_LEAST_LINES, rows * 9 // 16), _MOST_LINES))

    @property
    def reached(self) -> dict[str, list[str]]:
        """By aspect, the values that valid rows can have."""
        return by_aspect(self._stock.reached)

    @property
    def unreached(self) -> dict[Trait, str]:
        """What a suite should have and no valid row was found to, and why."""
        return self._stock.unreached

    def pick(self, count: int) -> list[Entry]:
        """The most varied first."""
        entries = self._stock.entries
        for _ in range(_SELECTIONS):
            picked = select(list(entries.values()), count)
            if len(confirmed := self._confirm(picked)) == len(picked):
                return confirmed
        return select([entry for entry in entries.values() if entry.is_confirmed], count)

    def sample(self, count: int) -> list[dict[str, str]]:
        return [self.cells(entry, f"sample_{number:03}") for number, entry in enumerate(self.pick(count), 1)]

    def propose(self, needs: Sequence[Need]) -> list[dict[str, str] | None]:
        """The cells of a cheap row for each need; None where none was found."""
        found = [self._fill(need) for need in needs]
        return [self.cells(entry, f"needed_{at:03}") if entry else None for at, entry in enumerate(found, 1)]

    def cells(self, entry: Entry, suffix: str) -> dict[str, str]:
        return cells_of(self._oracle, entry.candidate, suffix)

    def _probe_tiling(self, first: Recipe, lines: int) -> None:
        """The lines start from small rows that between them have each dtype, tiling key and rule."""
        stock, spread = self._stock, (traits.DTYPE, traits.KEY, traits.RULE)
        choices = [
            Entry(each, tuple(trait for trait in stock.traits(each) if trait.aspect in spread))
            for each in stock.telling()
            if len(each.recipe.shape) <= max(3, len(first.shape))
        ]
        small = [
            self._shrunk(entry.candidate.recipe, bool(first.sizes))
            for entry in select(choices, lines // _LINES_PER_PARENT)
        ]
        parents = [
            each.recipe for each in self._oracle.judge(small) if isinstance(each, Candidate) and not stock.is_weak(each)
        ]
        for candidate, marks in find_boundaries(self._oracle, parents or [first], lines):
            found = (*stock.traits(candidate), *marks)
            if candidate.draft.nbytes <= ROW_BYTES:
                stock.entries[candidate.draft.identity] = Entry(candidate, found)
                continue
            for trait in found:
                if trait.aspect in (traits.KEY, traits.CORES, traits.BOUNDARY):
                    stock.miss(trait, TOO_LARGE.reason)

    def _shrunk(self, recipe: Recipe, is_aligned: bool) -> Recipe:
        sizes = {knob: 32 if is_aligned else self._random.choice((3, 5, 6, 7, 9)) for knob in knobs_of(recipe)}
        values = self._random.choice((data.PLAIN, data.PLAIN, "positive"))
        members = min(recipe.members, 3)
        return replace(turned(recipe, sizes), values=values, view="", indices=data.INDICES[0], members=members)

    def _confirm(self, picked: Sequence[Entry]) -> list[Entry]:
        """Those that stand up to the golden, with smaller values if need be. The others leave the stock."""
        stock, doubted = self._stock, [entry for entry in picked if not entry.is_confirmed]
        outcomes = {entry.identity: entry for entry in picked if entry.is_confirmed}
        for entry, ruling in zip(doubted, self._oracle.confirm([each.candidate for each in doubted]), strict=True):
            stock.entries.pop(entry.identity, None)
            if not isinstance(ruling, Candidate) or ruling.split != entry.candidate.split:
                continue
            if entry.candidate.golden:
                outcomes[entry.identity] = replace(entry, is_confirmed=True)
            elif found := stock.traits(ruling):
                marks = [trait for trait in entry.traits if trait.aspect.startswith(traits.BOUNDARY)]
                outcomes[entry.identity] = Entry(ruling, (*found, *marks), is_confirmed=True)
            else:
                for trait in entry.traits:
                    if trait.aspect == traits.BOUNDARY:
                        stock.miss(trait, f"the golden is then {ruling.weakness}")
        confirmed = {each.identity: each for entry in picked if (each := outcomes.get(entry.identity))}
        stock.entries |= confirmed
        return list(confirmed.values())

    def _fill(self, need: Need) -> Entry | None:
        wanted = [trait for trait in (Trait(traits.SIZE, need.size), Trait("values", need.values)) if trait.value]
        if not self._fitting(need, wanted):
            recipes = [entry.candidate.recipe for entry in self._fitting(need, [])[:_STEERED]]
            for breeder in self._breeders:
                breeder.steer(recipes, wanted)
        likeliest = self._fitting(need, wanted)[:_SELECTIONS]
        return next((confirmed for entry in likeliest for confirmed in self._confirm([entry])), None)

    def _fitting(self, need: Need, wanted: Sequence[Trait]) -> list[Entry]:
        """The plainest first."""

        def fuss(entry: Entry) -> tuple[bool, bool, bool, int]:
            candidate = entry.candidate
            is_odd = candidate.recipe.values != data.PLAIN or bool(candidate.recipe.view)
            return not traits.is_substantial(candidate), is_odd, not entry.is_full, entry.cost

        entries = self._stock.entries.values()
        return sorted(
            (each for each in entries if set(wanted) <= set(each.traits) and _takes_path(each, need)), key=fuss
        )


def by_aspect(found: Iterable[Trait]) -> dict[str, list[str]]:
    distinct = sorted(set(found), key=lambda trait: (len(trait.value) * trait.value.isdigit(), trait.value))
    listed = {aspect: [trait.value for trait in distinct if trait.aspect == aspect] for aspect in ASPECTS}
    return {aspect: values for aspect, values in listed.items() if values}


def cells_of(oracle: Oracle, candidate: Candidate, suffix: str) -> dict[str, str]:
    operator, subject = oracle.operator, oracle.target.subject
    case = candidate.draft.case(operator.mode, operator.name, f"{operator.name.replace('.', '_')}_{suffix}")
    socs = (operator.soc,) if subject.soc and operator.kernel else ()
    return case_cells(replace(case, golden_api=subject.golden_api, soc_series=socs))


def _takes_path(entry: Entry, need: Need) -> bool:
    candidate = entry.candidate
    combination, split = candidate.recipe.combination, candidate.split
    dtypes = combination.dtypes if combination else tuple(spec.dtype for spec in candidate.draft.input_specs)
    has_formats = not combination or combination.formats[: len(need.formats)] == need.formats
    has_key = need.tiling_key is None or (split is not None and split.key == need.tiling_key)
    return has_key and has_formats and dtypes[: len(need.dtypes)] == need.dtypes
