"""Finds a first valid row, and then which other rules give valid rows."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import log

from ttk_mcp.generate.answers import Refusal
from ttk_mcp.generate.guesses import Choice, Option, choices
from ttk_mcp.generate.interface import Interface
from ttk_mcp.generate.oracle import Candidate, Oracle
from ttk_mcp.generate.recipes import TRIED_DTYPES, Recipe
from ttk_mcp.generate.rules import Rule, applies_to, read_rules

# Sizes that differ, so that a wrong relation seldom holds by chance. Square and aligned ones come when those fail.
_SHAPES = ((7, 5), (7, 5, 3), (7,), (2, 5, 11, 9), (32, 32), (2, 4, 32, 64), (2, 3, 5, 7, 9))
_ALIGNED = dict.fromkeys("KMN", 32)
_BATCHES = (8, 56, 192, 768, 2048, 4096)
_HOPELESS_AFTER = 256
_MOST_OVERLOADS = 6
_PARENTS = 3


@dataclass(frozen=True, eq=False)
class Family:
    """What is known to be valid for one interface."""

    first: Candidate
    options: tuple[Option, ...] = ()
    """Each gave a valid row, of those that a suite should vary."""
    witnesses: tuple[Candidate, ...] = ()
    unmet: tuple[tuple[Rule, str], ...] = ()
    """The user's rules that gave no valid row, and why."""


class Discovery:
    def __init__(self, oracle: Oracle) -> None:
        self._oracle = oracle
        interfaces = oracle.operator.interfaces
        self._stated = read_rules(oracle.target.subject.rules, interfaces)
        self._interfaces = [each for each in interfaces if applies_to(self._stated, each)][:_MOST_OVERLOADS]
        self._refusals: list[Refusal] = []
        self.golden_problem = ""
        """Why the search went on without the golden."""

    def first_row(self) -> Candidate | None:
        return next(self.first_rows(), None)

    def first_rows(self) -> Iterator[Candidate]:
        """One for each interface that has any."""
        operator = self._oracle.operator
        rows = self._first_rows()
        if first := next(rows, None):
            yield first
        elif (operator.kernel or operator.is_users) and (reason := self._commonest("golden")):
            self._oracle.do_without_golden()
            self.golden_problem = reason
            rows = self._first_rows()
        yield from rows

    def why_none(self) -> str:
        reasons = (self._commonest(by) for by in ("operator", "host", "golden"))
        return "; ".join(filter(None, reasons)) or self._commonest("rules") or "the rules fit no one overload"

    def family(self, first: Candidate) -> Family:
        varied = [choice for choice in choices(first.recipe.interface, self._stated) if choice.is_varied]
        untried = list(dict.fromkeys(option for choice in varied for option in choice.options if option))
        reshaped = self._oracle.judge([replace(first.recipe, shape=shape) for shape in _SHAPES[:4]])
        witnesses = {each.draft.identity: each for each in (first, *reshaped) if isinstance(each, Candidate)}
        valid = [option for option in untried if all(rule in first.recipe.rules.values() for rule in option)]
        parents, reasons = [first.recipe, *(replace(first.recipe, shape=shape) for shape in _SHAPES[:4])], {}
        for _ in range(2):  # Some rules are valid only beside another, such as a bias beside a weight.
            trials = [(option, parent.with_rules(option)) for parent in parents for option in untried]
            parents = []
            for (option, recipe), verdict in zip(trials, self._oracle.judge([each for _, each in trials]), strict=True):
                if isinstance(verdict, Refusal):
                    reasons[option] = verdict.reason
                # A guess that gives a row we already have may be valid only by chance.
                elif verdict.draft.identity not in witnesses or option[0] in self._stated:
                    witnesses[verdict.draft.identity] = verdict
                    if option not in valid:
                        valid.append(option)
                        parents.append(recipe)
            untried = [option for option in untried if option not in valid]
            parents = parents[:: len(parents) // (4 * _PARENTS) + 1]
        unmet = tuple((option[0], reasons[option]) for option in untried if option[0] in self._stated)
        return Family(first, tuple(valid), tuple(witnesses.values()), unmet)

    def _first_rows(self) -> Iterator[Candidate]:
        batches: Sequence[int] = _BATCHES
        for interface in self._interfaces:
            if found := self._first_row(interface, batches):
                batches = _BATCHES[:3]  # A further overload is not worth a long search.
                yield found

    def _first_row(self, interface: Interface, batches: Sequence[int]) -> Candidate | None:
        recipes, reasons = _likeliest_first(interface, self._stated), Counter[Refusal]()
        for size in batches:
            for verdict in self._oracle.judge(list(islice(recipes, size))):
                if isinstance(verdict, Candidate) and _is_sound(verdict):
                    return verdict
                refusal = verdict if isinstance(verdict, Refusal) else _doubt(verdict)
                reasons[refusal] += 1
                self._refusals.append(refusal)
            # A golden that gives one answer to every guess is missing or broken.
            answers = [count for refusal, count in reasons.items() if refusal.by == "golden"]
            if self._oracle.is_late or (len(answers) == 1 and reasons.total() >= _HOPELESS_AFTER and answers[0] > 8):
                break
        return None

    def _commonest(self, by: str) -> str:
        reasons = Counter(refusal.reason for refusal in self._refusals if refusal.by == by)
        return reasons.most_common(1)[0][0] if reasons else ""


def _is_sound(candidate: Candidate) -> bool:
    return candidate.split is not None or not candidate.warning


def _doubt(candidate: Candidate) -> Refusal:
    return Refusal("host", candidate.warning)


def _likeliest_first(interface: Interface, stated: Sequence[Rule]) -> Iterator[Recipe]:
    conditions = tuple(rule for rule in stated if not rule.target)
    ways: list[Choice] = choices(interface, stated)
    columns = sorted(
        range(len(interface.combinations or TRIED_DTYPES)),
        key=lambda column: bool(interface.combinations) and interface.combinations[column].dtypes[0] != "float32",
    )
    counts = [len(_SHAPES), len(columns), *(len(choice.options) for choice in ways)]
    for shape, column, *picks in _cheapest_first(counts, [1, 2, *(choice.reluctance for choice in ways)]):
        rules = {rule.target: rule for choice, at in zip(ways, picks, strict=True) for rule in choice.options[at]}
        sizes = _ALIGNED if _SHAPES[shape][-1] % 32 == 0 else {}
        yield Recipe(interface, rules, conditions, columns[column], _SHAPES[shape], sizes=sizes)


def _cheapest_first(counts: Sequence[int], weights: Sequence[float]) -> Iterator[tuple[int, ...]]:
    """Every tuple of picks, each once, by the sum of the weighted logarithms of their ranks."""
    heap = [(0.0, (0,) * len(counts), 0)]
    while heap:
        cost, picks, last = heapq.heappop(heap)
        yield picks
        for at in range(last, len(counts)):
            if (pick := picks[at] + 1) < counts[at]:
                step = weights[at] * log((pick + 1) / pick)
                heapq.heappush(heap, (cost + step, (*picks[:at], pick, *picks[at + 1 :]), at))
