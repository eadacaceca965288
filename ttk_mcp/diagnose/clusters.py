"""A run's failures, grouped by cause, and what tells each group from the passes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from random import Random

from ttk_mcp.cases.rows import build_row
from ttk_mcp.diagnose.stored import findings
from ttk_mcp.diagnose.traits import Traits, traits_of
from ttk_mcp.errors import Kind, Status
from ttk_mcp.runs.result import UNWELL, Result
from ttk_mcp.runs.store import Record

_NAMES_SHOWN = 5
_MOST_VALUES = 3
_SHORTLIST = 24
_SAMPLE = 400
"""Of failures, and of passes. Reading a row's traits takes about as long as running a small case."""
# Any one row is the largest or the smallest in some respect.
_FEWEST_FOR_A_THRESHOLD = 3


@dataclass(frozen=True)
class Cluster:
    kind: Kind
    status: Status
    operator: str
    count: int
    cases: list[str]
    """The first few."""
    reason: str
    """That of the first case."""
    separation: str
    """What all of these rows have, and the operator's passing rows lack. Empty if there is no such thing."""


def clusters(record: Record, results: Sequence[Result] | None = None) -> list[Cluster]:
    """Largest first. Nothing is run."""
    results = record.results if results is None else results
    groups: dict[tuple[Kind, Status, str, object], list[Result]] = defaultdict(list)
    for result in results:
        if result.status in UNWELL:
            first = findings(result)[0]
            site = None if result.status == "invalid" else first.facts.get("line")
            groups[first.kind, result.status, record.rows[result.position].operator, site].append(result)
    separation = separator(record, results)
    return [
        Cluster(
            kind,
            status,
            operator,
            len(group),
            [result.name for result in group[:_NAMES_SHOWN]],
            group[0].reason,
            separation(group),
        )
        for (kind, status, operator, _), group in sorted(groups.items(), key=lambda item: -len(item[1]))
    ]


def separator(record: Record, results: Sequence[Result]) -> Callable[[list[Result]], str]:
    """A function that says what tells some failures from the passes of their operators among `results`."""
    passes: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        if result.status == "pass":
            passes[record.rows[result.position].operator].append(result)

    @cache
    def traits(position: int) -> Traits | None:
        case = build_row(record.rows[position].cells).case
        return traits_of(case, record.finished[position]) if case else None

    def described(some: list[Result]) -> list[Traits]:
        drawn = Random(0).sample(some, _SAMPLE) if len(some) > _SAMPLE else some
        return list(filter(None, (traits(result.position) for result in drawn)))

    def separation(failures: list[Result]) -> str:
        operators = dict.fromkeys(record.rows[result.position].operator for result in failures)
        passing = [result for operator in operators for result in passes[operator]]
        if not passing or failures[0].status == "invalid":
            return ""
        text = _separation(described(failures), described(passing))
        return f"in a sample, {text}" if text and max(len(failures), len(passing)) > _SAMPLE else text

    return separation


def _separation(failing: list[Traits], passing: list[Traits]) -> str:
    """The fewest phrases, up to three, that are true of every failure and together of the fewest passes."""
    if not failing or not passing:
        return ""
    # Each phrase's passes are the bits of one integer. Of phrases that fit the same passes, the plainest stays.
    phrases: dict[int, str] = {}
    for phrase, holds in _shared(failing):
        phrases.setdefault(int("".join("01"[holds(traits)] for traits in passing), 2), phrase)
    shortlist = [bits for bits in phrases if bits.bit_count() < len(passing)][:_SHORTLIST]

    chosen: tuple[int, ...] = ()
    left = len(passing)
    for count in (1, 2, 3):
        for combination in combinations(shortlist, count):
            matching = -1
            for bits in combination:
                matching &= bits
            # A longer account has to be much better, or it only fits the noise.
            if matching.bit_count() < (left if count <= len(chosen) or not chosen else left / 2):
                chosen, left = combination, matching.bit_count()
    if 2 * left > len(passing):
        return ""
    account = ", ".join(phrases[bits] for bits in chosen)
    return f"{'all ' * (len(failing) > 1)}{account} (true of {left} of {len(passing)} passing rows)"


def _shared(failing: list[Traits]) -> Iterator[tuple[str, Callable[[Traits], bool]]]:
    """What is true of them all, the plainest first, each with its test."""
    first = failing[0]
    for name in first.choices:
        values = sorted({traits.choices.get(name, "unset") for traits in failing})
        if len(values) <= min(_MOST_VALUES, max(1, len(failing) // 2)):
            yield name + " or ".join(values), _is_among(name, values)
    for phrase in first.flags:
        if all(phrase in traits.flags for traits in failing):
            yield phrase, _has(phrase)
    for name in first.measures if len(failing) >= _FEWEST_FOR_A_THRESHOLD else ():
        measured = [traits.measures.get(name, 0) for traits in failing]
        yield f"{name} at least {min(measured):,}", _is_within(name, min(measured), float("inf"))
        yield f"{name} at most {max(measured):,}", _is_within(name, 0, max(measured))


def _is_among(name: str, values: list[str]) -> Callable[[Traits], bool]:
    return lambda traits: traits.choices.get(name, "unset") in values


def _has(phrase: str) -> Callable[[Traits], bool]:
    return lambda traits: phrase in traits.flags


def _is_within(name: str, least: float, most: float) -> Callable[[Traits], bool]:
    return lambda traits: least <= traits.measures.get(name, 0) <= most
