"""Finds the sizes at which a tiling changes its plan, by turning one size at a time and bisecting."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import prod

from ttk_mcp.generate.answers import Split
from ttk_mcp.generate.candidates import ROW_BYTES, Candidate
from ttk_mcp.generate.drafts import Draft
from ttk_mcp.generate.goals import Knob, knobs_of, turned
from ttk_mcp.generate.oracle import Oracle
from ttk_mcp.generate.recipes import Recipe, Unfit
from ttk_mcp.generate.traits import BOUNDARY, Trait
from ttk_mcp.tensors.spec import Shape

_ANCHORS = (32, 64)
_SURVEYED_BYTES = 1 << 36
"""Tilings are asked about sizes far beyond those of rows, to say what a suite leaves out."""
_LEAST_TILE = 64
_MOST_EDGES = 8


@dataclass
class _Edge:
    """Between two sizes lies the first at which `is_past` holds."""

    name: str
    cause: str
    before: int
    after: int
    is_past: Callable[[Split], bool]


@dataclass
class _Line:
    """The rows that differ from a recipe in one size."""

    recipe: Recipe
    knobs: tuple[Knob, ...]
    label: str
    anchors: list[list[Shape]] = field(default_factory=list)
    seen: dict[int, tuple[Draft, Split]] = field(default_factory=dict)

    def at(self, size: int) -> Recipe:
        # Matrices are kept from being square, which would hide a mix-up of their sides.
        return turned(self.recipe, {knob: size + self._skew * at for at, knob in enumerate(self.knobs)})

    def draft(self, size: int) -> Draft | None:
        """Its outputs are extrapolated from the anchors', which spares running the golden on large tensors."""
        step = Fraction(size - _ANCHORS[0], _ANCHORS[1] - _ANCHORS[0])
        shapes = [
            tuple(max(0, int(a + (b - a) * step)) for a, b in zip(first, second, strict=False))
            for first, second in zip(*self.anchors, strict=False)
        ]
        try:
            draft = self.at(size).draft().with_outputs(shapes)
        except Unfit:
            return None
        return draft if draft.nbytes <= _SURVEYED_BYTES else None

    @property
    def _skew(self) -> int:
        return 3 * (len(set(self.recipe.shape[-2:])) > 1)


def find_boundaries(oracle: Oracle, parents: Sequence[Recipe], most_lines: int) -> list[tuple[Candidate, list[Trait]]]:
    """Rows that only the tiling has seen, each with the boundaries that it lies at."""
    lines = _anchored(oracle, _lines(parents)[:most_lines])
    _visit(oracle, [(line, 4**power) for line in lines for power in range(16)])
    edges = [(line, edge) for line in lines for edge in _edges(line)]
    open_edges = edges
    while (open_edges := [pair for pair in open_edges if pair[1].after - pair[1].before > 1]) and not oracle.is_late:
        middles = [(edge.before + edge.after) // 2 for _, edge in open_edges]
        _visit(oracle, [(line, middle) for (line, _), middle in zip(open_edges, middles, strict=True)])
        for (line, edge), middle in zip(open_edges, middles, strict=True):
            if middle in line.seen and edge.is_past(line.seen[middle][1]):
                edge.after = middle
            elif middle in line.seen:
                edge.before = middle
        open_edges = [pair for pair, middle in zip(open_edges, middles, strict=True) if middle in pair[0].seen]

    marks = [(line, *mark) for line, edge in edges for mark in _marks(edge)]
    marks += [(line, *mark) for line in lines for mark in _tile_marks(line, oracle.operator.cores)]
    marks += [(line, size, "", "") for line in lines for size in line.seen if _is_power_of_four(size)]
    _visit(oracle, [(line, size) for line, size, *_ in marks])
    found: dict[tuple[int, int], tuple[Candidate, list[Trait]]] = {}
    for line, size, name, cause in marks:
        if size in line.seen:
            _, labels = found.setdefault((id(line), size), (Candidate(line.at(size), *line.seen[size]), []))
            if name:
                labels += [Trait(BOUNDARY, name), Trait("boundary along", f"{line.label}: {name}, {cause}")]
    return [(candidate, list(dict.fromkeys(labels))) for candidate, labels in found.values()]


def _lines(parents: Sequence[Recipe]) -> list[_Line]:
    """Each parent's first line, then each one's second, so that a cut at any length leaves none out."""
    lines = []
    for place, recipe in enumerate(parents):
        knobs = knobs_of(recipe)
        axes = [knob for knob in knobs if isinstance(knob, int)]
        ways: dict[tuple[Knob, ...], str] = {(letter,): letter for letter in recipe.letters}
        if axes:
            ways |= {tuple(axes[-2:]): "the last two axes", (axes[0],): "the first axis", (axes[-1],): "the last axis"}
        elif len(knobs) > 1:
            ways[tuple(knobs)] = "every size"
        for turn, (way, label) in enumerate(ways.items()):
            lines.append(((turn + place) % len(ways), _Line(recipe, way, label)))
    return [line for _, line in sorted(lines, key=lambda pair: pair[0])]


def _anchored(oracle: Oracle, lines: list[_Line]) -> list[_Line]:
    rulings = iter(oracle.judge([line.at(size) for line in lines for size in _ANCHORS]))
    for line in lines:
        found = [next(rulings) for _ in _ANCHORS]
        line.anchors = [
            [spec.shape for spec in each.draft.output_specs] for each in found if isinstance(each, Candidate)
        ]
    return [line for line in lines if len(line.anchors) == len(_ANCHORS)]


def _visit(oracle: Oracle, places: Sequence[tuple[_Line, int]]) -> None:
    unseen = {(id(line), size): (line, size) for line, size in places if size > 0 and size not in line.seen}
    drafted = [(line, size, draft) for line, size in unseen.values() if (draft := line.draft(size))]
    for (line, size, draft), split in zip(drafted, oracle.tile([draft for *_, draft in drafted]), strict=True):
        if split:
            line.seen[size] = draft, split


def _ladder(line: _Line) -> list[tuple[int, Split]]:
    return [(size, line.seen[size][1]) for size in sorted(line.seen) if _is_power_of_four(size)]


def _is_power_of_four(size: int) -> bool:
    return size.bit_count() == 1 and size.bit_length() % 2 == 1


def _edges(line: _Line) -> list[_Edge]:
    ladder = _ladder(line)
    edges: list[_Edge] = []

    def first(name: str, cause: str, is_past: Callable[[Split], bool], least: int = 0) -> None:
        for (before, early), (after, late) in pairwise(ladder):
            if is_past(late) and not is_past(early):
                if after > least and line.seen[before][0].nbytes < ROW_BYTES:
                    edges.append(_Edge(name, cause, before, after, is_past))
                return

    splits = [split for _, split in ladder]
    for key in dict.fromkeys(split.key for split in splits):
        first("a new tiling key", str(key), partial(_has_key, key))
    most = max((split.cores for split in splits), default=0)
    first("a second core", "", lambda split: split.cores > 1)
    first("the last core", "", lambda split: split.cores >= most)
    for name in splits[0].fields if splits else ():
        start, end = splits[0].fields[name], splits[-1].fields.get(name)
        if _is_level(splits[-2:], name):  # A length that has stopped growing is that of a full tile.
            first("a full tile", name, partial(_has_reached, name, end), _LEAST_TILE)
        first("a larger share", name, partial(_has_left, name, start), _LEAST_TILE)
    return edges[:_MOST_EDGES]


def _has_key(key: int, split: Split) -> bool:
    return split.key == key


def _has_reached(name: str, value: int | None, split: Split) -> bool:
    return split.fields.get(name) == value


def _has_left(name: str, value: int, split: Split) -> bool:
    return split.fields.get(name) != value


def _is_level(splits: Sequence[Split], name: str) -> bool:
    return len({split.fields.get(name) for split in splits}) == 1


def _marks(edge: _Edge) -> Iterator[tuple[int, str, str]]:
    yield edge.before, f"before {edge.name}", edge.cause
    yield edge.after, f"at {edge.name}", edge.cause
    if edge.name == "the last core":
        yield edge.after + 1, f"past {edge.name}", edge.cause
    if edge.name in ("a full tile", "a larger share"):
        yield (edge.after * 9 // 8) | 1, f"past {edge.name}", edge.cause
        # A third tile is the first to reuse a double buffer.
        yield (edge.after * 7 // 3) | 1, f"over twice {edge.name}", edge.cause


def _tile_marks(line: _Line, cores: int) -> Iterator[tuple[int, str, str]]:
    """A field that stays the same on large inputs may be a tile's length: fill one, or one on each core, exactly."""
    ladder = _ladder(line)
    if len(ladder) < 2 or len(line.knobs) > 1:
        return
    (_, penultimate), (size, last) = ladder[-2:]
    rest = max(prod(spec.shape) for spec in line.seen[size][0].input_specs) // size or 1
    tiles = {
        length: name
        for name, length in last.fields.items()
        if length > _LEAST_TILE and _is_level((penultimate, last), name)
    }
    for length, name in list(tiles.items())[:2]:
        for full in dict.fromkeys((length, length // rest, cores * length // rest)):
            yield full, "whole tiles", name
            yield full + 1, "whole tiles and one element", name
            yield (full * 7 // 3) | 1, "several tiles and a tail", name
