"""What a suite should have, each with a way to turn a valid recipe into one that may have it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from random import Random

from ttk_mcp.generate import data, traits
from ttk_mcp.generate.discovery import Family
from ttk_mcp.generate.guesses import Option
from ttk_mcp.generate.recipes import MOST_RANK, TRIED_DTYPES, Recipe
from ttk_mcp.generate.traits import Trait

Edit = Callable[[Recipe, Random], Recipe]
Knob = int | str
"""A size that can be turned: an axis of the free shape, or a letter."""

_LENGTHS = (
    1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 100, 127, 128, 129, 200, 255, 256, 257,
    300, 511, 512, 513, 700, 1000, 1023, 1024, 1025, 2047, 2049, 3001, 4095, 4097,
)  # fmt: skip
_LIST_LENGTHS = (1, 2, 3, 5, 17)
_AXES = {"first": 0, "middle": 1, "last": -1, "negative": -2}


@dataclass(frozen=True)
class Goal:
    trait: Trait
    edit: Edit
    share: float = 1
    """Among the goals of its aspect, when they are combined at random."""


def goals_for(family: Family, has_views: bool) -> Iterator[Goal]:
    interface, witnesses = family.first.recipe.interface, family.witnesses
    for column, dtypes in enumerate(interface.combinations or TRIED_DTYPES):
        yield Goal(Trait(traits.DTYPE, str(dtypes)), _setting(column=column))
    for option in family.alternatives:
        yield Goal(Trait(traits.RULE, option[0].text), partial(_with_option, option))
    if not interface.inputs:
        return
    for rank in range(MOST_RANK + 1):
        yield Goal(Trait("rank", str(rank)), partial(_with_rank, rank))
    yield from _size_goals()
    for values in data.VALUES:
        yield Goal(Trait("values", values), _setting(values=values))
    if any(witness.draft.has_indices for witness in witnesses):
        yield from (Goal(Trait("indices", indices), _setting(indices=indices)) for indices in data.INDICES)
    if any("AXIS" in rule.names for option in family.options for rule in option):
        yield from (Goal(Trait("axis", place), _setting(axis=axis)) for place, axis in _AXES.items())
    if any(operand.is_list for operand in interface.inputs):
        yield from (Goal(Trait("list length", str(count)), _setting(members=count)) for count in _LIST_LENGTHS)
    if has_views:
        yield from (Goal(Trait("view", view), _setting(view=view)) for view in data.VIEWS)


def knobs_of(recipe: Recipe) -> list[Knob]:
    """Those of the first input come first, in the order of its axes."""
    uses_shape = any("SHAPE" in rule.names for rule in recipe.rules.values())
    return [*range(len(recipe.shape) * uses_shape), *recipe.letters]


def turned(recipe: Recipe, sizes: dict[Knob, int]) -> Recipe:
    shape = tuple(sizes.get(axis, size) for axis, size in enumerate(recipe.shape))
    letters = {knob: size for knob, size in sizes.items() if isinstance(knob, str)}
    return replace(recipe, shape=shape, sizes={**recipe.sizes, **letters})


def resized(recipe: Recipe, random: Random, least_bits: int = 5, most_bits: int = 18) -> Recipe:
    """Other sizes throughout. Half of the time those that were equal stay so, as an operator may need."""
    budget = 2 ** random.uniform(least_bits, most_bits)
    knobs, is_tied = knobs_of(recipe), random.random() < 0.5
    groups: dict[object, list[Knob]] = {}
    for knob in random.sample(knobs, len(knobs)):
        groups.setdefault(_size(recipe, knob) if is_tied else (knob,), []).append(knob)
    sizes: dict[Knob, int] = {}
    for left, group in zip(range(len(groups), 0, -1), groups.values(), strict=True):
        share = budget ** (random.uniform(0.5, 1.6) / left if left > 1 else 1) if budget > 1 else 1
        length = random.choice([each for each in _LENGTHS if each == 1 or each ** len(group) <= share][-4:])
        sizes |= dict.fromkeys(group, length)
        budget /= length ** len(group)
    return replace(turned(recipe, sizes), axis=random.randrange(-MOST_RANK, MOST_RANK), seed=random.getrandbits(32))


def _size_goals() -> Iterator[Goal]:
    def goal(name: str, edit: Edit, share: float = 1) -> Goal:
        return Goal(Trait(traits.SIZE, name), edit, share)

    yield goal(traits.EMPTY, _emptied)
    for place in ("first", "middle", "last"):
        yield Goal(Trait(traits.EMPTY_AXIS, place), partial(_emptied_at, _AXES[place]))
    yield goal(traits.SINGLE, lambda recipe, _: turned(recipe, dict.fromkeys(knobs_of(recipe), 1)))
    for block_bytes in traits.BLOCK_BYTES:
        for side, step in traits.SIDES.items():
            yield goal(traits.block_size(side, block_bytes), partial(_with_row_bytes, block_bytes, step))
    yield goal(traits.LONG, partial(_stretched, -1, traits.LONG_ROW))
    yield goal(traits.MANY, partial(_stretched, 0, traits.MANY_ROWS))
    yield goal(traits.LARGE, partial(_enlarged, traits.LARGE_SIZE, (1, 2)), share=0.5)
    yield goal(traits.BROAD, partial(_enlarged, traits.BROAD_SIDE**2, (2,)), share=2)


def _setting(**fields: object) -> Edit:
    return lambda recipe, _: replace(recipe, **fields)  # type: ignore[arg-type]


def _with_option(option: Option, recipe: Recipe, _: Random) -> Recipe:
    return recipe.with_rules(option)


def _with_rank(rank: int, recipe: Recipe, random: Random) -> Recipe:
    """The last axes stay, as they are the ones that an operator most often constrains."""
    kept = recipe.shape[max(0, len(recipe.shape) - rank) :]
    added = (random.randint(1, 3) for _ in range(rank - len(kept)))
    return replace(recipe, shape=(max(*kept, 37),) if rank == 1 and kept else (*added, *kept))


def _size(recipe: Recipe, knob: Knob) -> int:
    return recipe.size(knob) if isinstance(knob, str) else recipe.shape[knob]


def _lead_knobs(recipe: Recipe) -> list[Knob]:
    lead = recipe.rules.get(f"{recipe.interface.inputs[0].name}.shape")
    return [*lead.sizes] if lead and "SHAPE" not in lead.names else list(range(len(recipe.shape)))


def _emptied(recipe: Recipe, random: Random) -> Recipe:
    return turned(recipe, dict.fromkeys(random.sample(knobs_of(recipe), min(1, len(knobs_of(recipe)))), 0))


def _emptied_at(axis: int, recipe: Recipe, random: Random) -> Recipe:
    if len(recipe.shape) < 3 and (axis == 1 or len(recipe.shape) < 2):
        recipe = _with_rank(3 if axis == 1 else 2, recipe, random)
    knobs = _lead_knobs(recipe)
    return turned(recipe, {knobs[axis % len(knobs)]: 0} if knobs else {})


def _with_row_bytes(block_bytes: int, step: int, recipe: Recipe, random: Random) -> Recipe:
    dtype = recipe.combination.dtypes[0] if recipe.combination else TRIED_DTYPES[recipe.column]
    *others, last = _lead_knobs(recipe) or [0]
    length = traits.block_length(block_bytes, dtype) + step
    # The other axes become 1 at times, so that the whole tensor has that size.
    sizes = dict.fromkeys(others, random.choice((1, length))) if len(others) < 2 and random.random() < 0.4 else {}
    return turned(recipe, sizes | {last: length})


def _stretched(at: int, beyond: int, recipe: Recipe, random: Random) -> Recipe:
    knobs = _lead_knobs(recipe) or [0]
    short = {knob: min(_size(recipe, knob), 3 if len(knobs) > 2 else 40) for knob in _lead_knobs(recipe)}
    return turned(recipe, short | {knobs[at]: _ragged(random.randint(beyond + 1, 5 * beyond), random)})


def _enlarged(beyond: int, axis_counts: tuple[int, ...], recipe: Recipe, random: Random) -> Recipe:
    """The last one or two axes grow, and the others shrink."""
    knobs = _lead_knobs(recipe)
    grown = knobs[-random.choice(axis_counts) :]
    short = {knob: max(1, min(_size(recipe, knob), 2)) for knob in knobs if knob not in grown}
    if beyond >= traits.LARGE_SIZE:
        size = beyond * random.uniform(1.1, 2.2) / prod(short.values())
    else:
        size = beyond * random.uniform(1.1, 4)
    side = round(size ** (1 / max(1, len(grown))))
    if random.random() < 0.4:  # A square.
        return turned(recipe, short | dict.fromkeys(grown, side | 1))
    return turned(recipe, short | {knob: _ragged(side + random.randrange(50), random) for knob in grown})


def _ragged(size: int, random: Random) -> int:
    """Odd, but at times aligned, for an operator that takes nothing else."""
    return size | 1 if random.random() < 0.8 else (size | 63) + 1
