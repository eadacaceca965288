"""A pool of valid rows for one operator, as varied as can be found. Suites and proposals are picked from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random

from ttk_mcp.cases.write import case_cells
from ttk_mcp.errors import UsageError
from ttk_mcp.generate import data, traits
from ttk_mcp.generate.answers import Refusal
from ttk_mcp.generate.boundaries import find_boundaries
from ttk_mcp.generate.discovery import Discovery, Family
from ttk_mcp.generate.goals import Goal, goals_for, knobs_of, resized, turned
from ttk_mcp.generate.oracle import ROW_BYTES, Candidate, Oracle
from ttk_mcp.generate.recipes import Recipe
from ttk_mcp.generate.selection import ASPECTS, Entry, select
from ttk_mcp.generate.traits import Trait

_TRIES = (3, 6, 16)
_MIXING_ROUNDS = 8
_LEAST_POOL, _POOL_PER_ROW = 600, 3
_PARENT_BYTES = 1 << 16
_LINE_PARENTS, _LINES = 24, 64
_RESELECTIONS = 4


@dataclass(frozen=True)
class Gap:
    """Something that a suite lacks. A blank field is free."""

    dtypes: tuple[str, ...] = ()
    """Of the inputs and then the outputs, or of the first few."""
    tiling_key: int | None = None
    size: str = ""
    """One of `traits.size_classes`."""
    values: str = ""
    """One of `data.VALUES`."""


class Exploration:
    """Raises UsageError if no row is valid. No kernel is compiled."""

    def __init__(self, oracle: Oracle, seed: int = 0, rows: int = 0) -> None:
        self._oracle, self._random = oracle, Random(seed)
        self._entries: dict[str, Entry] = {}
        self._goals: dict[Family, list[Goal]] = {}
        self._reasons: dict[Trait, Counter[str]] = defaultdict(Counter)
        self._unsupported: dict[Trait, str] = {}
        self.discovery = discovery = Discovery(oracle)
        families = [discovery.family(first) for first in discovery.first_rows()]
        if not families:
            raise UsageError(no_valid_row(oracle, discovery))
        self._varied = {
            option[0] for family in families for option in family.options if _is_a_choice(option[0].target, family)
        }
        for family in families:
            self._pursue(family, max(_LEAST_POOL, _POOL_PER_ROW * rows) // len(families))
        if oracle.operator.kernel:
            self._probe_tiling()

    @property
    def reached(self) -> dict[str, list[str]]:
        """By aspect, the values that valid rows can have."""
        return by_aspect(trait for entry in self._entries.values() for trait in entry.traits)

    @property
    def unreached(self) -> dict[Trait, str]:
        """What a suite should have and no valid row was found to, with the commonest reason."""
        reached = {trait for entry in self._entries.values() for trait in entry.traits}
        return {trait: reasons.most_common(1)[0][0] for trait, reasons in self._reasons.items() if trait not in reached}

    def pick(self, count: int) -> list[Entry]:
        for _ in range(_RESELECTIONS):
            picked = select(list(self._entries.values()), count)
            if self._check(picked):
                return picked
        return select([entry for entry in self._entries.values() if entry.is_checked], count)

    def propose(self, gaps: Sequence[Gap], prefix: str = "gap") -> list[dict[str, str] | None]:
        """The cells of a cheap row for each gap; None where none was found."""
        found = [self._fill(gap) for gap in gaps]
        return [entry and self.cells(entry, f"{prefix}_{number:03}") for number, entry in enumerate(found, 1)]

    def cells(self, entry: Entry, suffix: str) -> dict[str, str]:
        return cells_of(self._oracle, entry.candidate, suffix)

    def _pursue(self, family: Family, size: int) -> None:
        """First each goal alone, and then the ones that were met, in random combinations."""
        random, start = self._random, len(self._entries)
        self._add(family.witnesses)
        self._goals[family] = goals = list(goals_for(family, has_views=self._oracle.operator.mode != "kernel"))
        goals = [
            goal
            for goal in goals
            if goal.trait.aspect != traits.RULE or goal.trait.value in {r.text for r in self._varied}
        ]
        for rule, reason in family.unmet:
            self._reasons[Trait(traits.RULE, rule.text)][reason] += 1
        self._try_dtypes(family, [goal for goal in goals if goal.trait.aspect == traits.DTYPE])
        met: set[Trait] = set()
        for tries in _TRIES:
            parents = self._parents(family)
            attempts = [(goal, random.choice(parents)) for goal in goals if goal.trait not in met for _ in range(tries)]
            recipes = [
                goal.edit(resized(parent, random, 6, 10) if random.random() < 0.5 else parent, random)
                for goal, parent in attempts
            ]
            for (goal, _), verdict in zip(attempts, self._oracle.judge(recipes), strict=True):
                reason = verdict.reason if isinstance(verdict, Refusal) else ""
                if isinstance(verdict, Candidate) and goal.trait in self._traits(verdict):
                    met.add(goal.trait)
                    self._add([verdict])
                self._reasons[goal.trait][reason or "no valid row has it"] += 2 if reason else 1
        ways = defaultdict(list)
        for goal in goals:
            if goal.trait in met:
                ways[goal.trait.aspect].append(goal)
        for _ in range(_MIXING_ROUNDS):
            if (lacking := start + size - len(self._entries)) <= 0 or self._oracle.is_late:
                break
            parents = self._parents(family)
            self._add(self._oracle.judge([self._mixed(random.choice(parents), ways) for _ in range(lacking)]))

    def _try_dtypes(self, family: Family, goals: Sequence[Goal]) -> None:
        """A user's function that fails on the plainest row of a dtype, and not of all, was not written for it."""
        verdicts = self._oracle.judge([goal.edit(family.first.recipe, self._random) for goal in goals])
        raised = [each.results.raised if isinstance(each, Candidate) and each.results else None for each in verdicts]
        if "" in raised:
            self._unsupported |= {goal.trait: error for goal, error in zip(goals, raised, strict=True) if error}
        for trait, error in self._unsupported.items():
            self._reasons[trait][error] += sum(_TRIES) * 4

    def _mixed(self, recipe: Recipe, ways: dict[str, list[Goal]]) -> Recipe:
        random = self._random
        recipe = replace(recipe, values=data.PLAIN, view="", indices=data.INDICES[0])
        for aspect, chance in (("dtypes", 1), ("rank", 0.3), ("rule", 0.6), ("rule", 0.4), ("list length", 0.7)):
            if ways.get(aspect) and random.random() < chance:
                recipe = random.choice(ways[aspect]).edit(recipe, random)
        if random.random() < 0.9:
            recipe = resized(recipe, random)
        for aspect, chance in (("values", 0.8), ("indices", 0.6), ("view", 0.4), ("size", 0.35)):
            if ways.get(aspect) and random.random() < chance:
                goal = random.choice(ways[aspect])
                if goal.mixes or random.random() < (0.3 if goal.trait.value == traits.LARGE else 1):
                    recipe = goal.edit(recipe, random)
        return recipe

    def _parents(self, family: Family) -> list[Recipe]:
        interface = family.first.recipe.interface
        candidates = (entry.candidate for entry in self._entries.values())
        small = [
            replace(each.recipe, view="", indices=data.INDICES[0])
            for each in candidates
            if each.recipe.interface is interface
            and each.draft.nbytes <= _PARENT_BYTES
            and each.recipe.values == data.PLAIN
            and traits.is_substantial(each)
        ]
        return small or [family.first.recipe]

    def _probe_tiling(self) -> None:
        """Lines start from small rows that between them have each dtype, tiling key and rule."""
        spread = (traits.DTYPE, traits.KEY, traits.RULE)
        plain = [
            Entry(entry.candidate, tuple(trait for trait in entry.traits if trait.aspect in spread))
            for entry in self._entries.values()
            if len(entry.candidate.recipe.shape) <= max(3, len(next(iter(self._goals)).first.recipe.shape))
        ]
        parents = [self._shrunk(entry.candidate.recipe) for entry in select(plain, _LINE_PARENTS)]
        verdicts = self._oracle.judge(parents)
        parents = [each.recipe for each in verdicts if isinstance(each, Candidate)]
        for point in find_boundaries(self._oracle, parents or [next(iter(self._goals)).first.recipe], _LINES):
            candidate, found = point.candidate, (*self._traits(point.candidate), *point.traits)
            if candidate.draft.nbytes > ROW_BYTES:
                for trait in found:
                    if trait.aspect in (traits.KEY, traits.CORES, traits.BOUNDARY):
                        self._reasons[trait][f"it needs tensors of more than {ROW_BYTES >> 20} MiB"] += 1
            else:
                self._entries[candidate.draft.identity] = Entry(candidate, found, is_checked=False)

    def _shrunk(self, recipe: Recipe) -> Recipe:
        """Sizes stay aligned if they were, and equal if they all were."""
        first = next(iter(self._goals)).first.recipe
        knobs = knobs_of(recipe)
        sizes = {knob: 32 if first.sizes else self._random.choice((2, 3, 5, 7, 9)) for knob in knobs}
        values = self._random.choice((data.PLAIN, data.PLAIN, "positive"))
        return replace(
            turned(recipe, sizes), values=values, view="", indices=data.INDICES[0], members=min(recipe.members, 3)
        )

    def _check(self, entries: Sequence[Entry]) -> bool:
        """Has the golden see those that it has not. False if any was not what it seemed."""
        unchecked = [entry for entry in entries if not entry.is_checked]
        is_unchanged = True
        for entry, verdict in zip(
            unchecked, self._oracle.judge([each.candidate.recipe for each in unchecked]), strict=True
        ):
            identity = entry.candidate.draft.identity
            if isinstance(verdict, Candidate) and verdict.split == entry.candidate.split:
                self._entries[identity] = Entry(verdict, entry.traits)
                is_unchanged &= verdict.draft.outputs == entry.candidate.draft.outputs
            else:
                del self._entries[identity]
                is_unchanged = False
        return is_unchanged

    def _fill(self, gap: Gap) -> Entry | None:
        wanted = {Trait(traits.SIZE, gap.size), Trait("values", gap.values)}
        wanted = {trait for trait in wanted if trait.value}

        def fitting(needs: set[Trait]) -> list[Entry]:
            found = (entry for entry in self._entries.values() if needs <= set(entry.traits) and _has_path(entry, gap))
            return sorted(
                found, key=lambda entry: (not traits.is_substantial(entry.candidate), not entry.is_checked, entry.cost)
            )

        if not fitting(wanted):
            recipes = [entry.candidate.recipe for entry in fitting(set())[: _TRIES[-1]]]
            for family, goals in self._goals.items():
                for goal in (goal for goal in goals if goal.trait in wanted):
                    interface = family.first.recipe.interface
                    recipes = [
                        goal.edit(each, self._random) if each.interface is interface else each for each in recipes
                    ]
            self._add(self._oracle.judge(recipes))
        self._check(fitting(wanted)[:1])
        return next((entry for entry in fitting(wanted) if entry.is_checked), None)

    def _traits(self, candidate: Candidate) -> list[Trait]:
        if Trait(traits.DTYPE, traits.dtypes_of(candidate)) in self._unsupported:
            return []
        return traits.traits_of(candidate, self._varied, self._oracle.operator.cores)

    def _add(self, verdicts: Iterable[Candidate | Refusal]) -> None:
        for each in verdicts:
            if isinstance(each, Candidate) and (found := self._traits(each)):
                self._entries.setdefault(each.draft.identity, Entry(each, tuple(found)))


def by_aspect(found: Iterable[Trait]) -> dict[str, list[str]]:
    distinct = sorted(set(found), key=lambda trait: (len(trait.value) * trait.value.isdigit(), trait.value))
    listed = {aspect: [trait.value for trait in distinct if trait.aspect == aspect] for aspect in ASPECTS}
    return {aspect: values for aspect, values in listed.items() if values}


def cells_of(oracle: Oracle, candidate: Candidate, suffix: str) -> dict[str, str]:
    operator, subject = oracle.operator, oracle.target.subject
    case = candidate.draft.case(operator.mode, operator.name, f"{operator.name.replace('.', '_')}_{suffix}")
    socs = (operator.soc,) if subject.soc and operator.kernel else ()
    return case_cells(replace(case, golden_api=subject.golden_api, soc_series=socs))


def no_valid_row(oracle: Oracle, discovery: Discovery) -> str:
    example = "such as `w.shape = (x.shape[-1], N)` or `mode = 'sum'`"
    return f"found no valid row for {oracle.operator.name}: {discovery.why_none()}\nState what it needs in rules, {example}."


def _is_a_choice(target: str, family: Family) -> bool:
    return sum(option[0].target == target for option in family.options) > 1


def _has_path(entry: Entry, gap: Gap) -> bool:
    candidate = entry.candidate
    combination = candidate.recipe.combination
    dtypes = combination.dtypes if combination else tuple(spec.dtype for spec in candidate.draft.input_specs)
    has_key = gap.tiling_key is None or (candidate.split is not None and candidate.split.key == gap.tiling_key)
    return has_key and dtypes[: len(gap.dtypes)] == gap.dtypes
