"""Fills the stock by changing valid rows: first towards each goal alone, then towards several at random."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from ttk_mcp.generate import data, traits
from ttk_mcp.generate.answers import Refusal
from ttk_mcp.generate.candidates import Candidate
from ttk_mcp.generate.discovery import Family
from ttk_mcp.generate.goals import Goal, goals_for, resized
from ttk_mcp.generate.oracle import Oracle
from ttk_mcp.generate.recipes import Recipe
from ttk_mcp.generate.stock import Stock
from ttk_mcp.generate.traits import Trait

_TRIES = (3, 6, 16)
_MIXING_ROUNDS = 8
_WORTH_A_WEAK_ROW = (traits.RULE, "values")
_PARENT_BYTES = 1 << 16
# How often a mixed row changes each aspect, before it is resized and after.
_BEFORE_RESIZING = ((traits.DTYPE, 1), ("rank", 0.3), (traits.RULE, 0.6), (traits.RULE, 0.4), ("list length", 0.7))
_AFTER_RESIZING = (("values", 0.8), ("indices", 0.6), ("view", 0.4), (traits.SIZE, 0.4), (traits.EMPTY_AXIS, 0.08))


class Breeder:
    def __init__(self, oracle: Oracle, stock: Stock, family: Family, random: Random) -> None:
        self._oracle, self._stock, self._family, self._random = oracle, stock, family, random
        self._goals = list(goals_for(family, has_views=oracle.operator.mode != "kernel"))

    def breed(self, count: int) -> None:
        stock = self._stock
        wanted = len(stock.entries) + count
        for rule, reason in self._family.unmet:
            stock.miss(Trait(traits.RULE, rule.text), reason)
        if self._oracle.operator.is_users:
            self._try_dtypes()
        stock.add(self._family.witnesses)
        ways = defaultdict(list)
        for goal in self._pursue():
            ways[goal.trait.aspect].append(goal)
        for _ in range(_MIXING_ROUNDS):
            if (lacking := wanted - len(stock.entries)) > 0 and not self._oracle.is_late:
                parents = self._random.choices(self._parents(), k=lacking)
                stock.add(self._oracle.judge_finite([self._mixed(parent, ways) for parent in parents]))

    def steer(self, recipes: Sequence[Recipe], wanted: Sequence[Trait]) -> None:
        """Stocks those of the recipes that are this family's, changed to have the traits."""
        own = [recipe for recipe in recipes if recipe.interface is self._family.first.recipe.interface]
        for goal in self._goals:
            if goal.trait in wanted:
                own = [goal.edit(recipe, self._random) for recipe in own]
        self._stock.add(self._oracle.judge_finite(own))

    def _try_dtypes(self) -> None:
        """A user's function that fails on the plainest row in some dtypes, and not in all, is not meant for those."""
        goals = [goal for goal in self._goals if goal.trait.aspect == traits.DTYPE]
        rulings = self._oracle.judge([goal.edit(self._family.first.recipe, self._random) for goal in goals])
        errors = [each.trouble if isinstance(each, Candidate) else None for each in rulings]
        for goal, error in zip(goals, errors, strict=True):
            if error and "" in errors:
                self._stock.leave_out(goal.trait, error)

    def _pursue(self) -> list[Goal]:
        """Gives the goals that were met."""
        random, stock = self._random, self._stock
        met: set[Trait] = set()
        weak: dict[Trait, Candidate] = {}
        for tries in _TRIES:
            parents = self._parents()
            attempts = [goal for goal in self._goals if goal.trait not in met for _ in range(tries)]
            starts = [random.choice(parents) for _ in attempts]
            starts = [resized(start, random, 6, 10) if random.random() < 0.5 else start for start in starts]
            recipes = [goal.edit(start, random) for goal, start in zip(attempts, starts, strict=True)]
            for goal, ruling in zip(attempts, self._oracle.judge_finite(recipes), strict=True):
                if isinstance(ruling, Refusal):
                    stock.miss(goal.trait, ruling.reason)
                elif goal.trait in stock.traits(ruling):
                    met.add(goal.trait)
                    stock.add([ruling])
                elif goal.trait.aspect in _WORTH_A_WEAK_ROW and goal.trait in stock.traits(ruling, even_if_weak=True):
                    weak[goal.trait] = ruling
                else:
                    weakness = f"the golden is then {ruling.weakness}"
                    stock.miss(goal.trait, weakness if stock.is_weak(ruling) else "no valid row has it")
            if self._oracle.is_late:
                break
        for trait, candidate in weak.items():
            if trait not in met:
                stock.add_for(trait, candidate)
        return [goal for goal in self._goals if goal.trait in met]

    def _mixed(self, recipe: Recipe, ways: dict[str, list[Goal]]) -> Recipe:
        recipe = self._changed(recipe, ways, _BEFORE_RESIZING)
        recipe = resized(recipe, self._random) if self._random.random() < 0.9 else recipe
        return self._changed(recipe, ways, _AFTER_RESIZING)

    def _changed(self, recipe: Recipe, ways: dict[str, list[Goal]], chances: Sequence[tuple[str, float]]) -> Recipe:
        for aspect, chance in chances:
            if (goals := ways.get(aspect)) and self._random.random() < chance:
                (goal,) = self._random.choices(goals, [goal.share for goal in goals])
                recipe = goal.edit(recipe, self._random)
        return recipe

    def _parents(self) -> list[Recipe]:
        first = self._family.first.recipe
        small = [
            replace(each.recipe, view="", indices=data.INDICES[0])
            for each in self._stock.telling()
            if each.recipe.interface is first.interface
            and each.recipe.values == data.PLAIN
            and each.draft.nbytes <= _PARENT_BYTES
        ]
        return small or [first]
