"""Works towards a valid row one refusal at a time, where too many guesses would have to be right at once."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from itertools import count

from ttk_mcp.generate.answers import Refusal
from ttk_mcp.generate.candidates import Candidate, Ruling
from ttk_mcp.generate.recipes import Recipe

_MOST_STEPS = 40


class Approach:
    """A refusal that has not been seen before shows that its recipe passed a check, so the search goes on from there.

    One change to a recipe can break any check that it passes, and shows nothing of those after the one that it fails.
    So the more changes give another refusal, the further it got.
    """

    def __init__(
        self, judge: Callable[[Sequence[Recipe]], list[Ruling]], neighbours: Callable[[Recipe], Iterable[Recipe]]
    ) -> None:
        self._judge, self._neighbours = judge, neighbours
        self.progress: dict[Refusal, int] = {}
        """For each refusal that the search went on from, how far its recipe got."""

    def search(self, refused: Iterable[tuple[Recipe, Refusal]], is_late: Callable[[], bool]) -> Candidate | None:
        seen: set[str] = set()
        order = count()
        waiting: list[tuple[int, int, Recipe, Refusal]] = []

        def note(recipe: Recipe, refusal: Refusal, progress: int) -> None:
            if refusal.is_telling and refusal.check not in seen:
                seen.add(refusal.check)
                heapq.heappush(waiting, (-progress, next(order), recipe, refusal))

        for recipe, refusal in refused:
            note(recipe, refusal, 0)
        while waiting and len(self.progress) < _MOST_STEPS and not is_late():
            *_, parent, reached = heapq.heappop(waiting)
            recipes, refusals = list(self._neighbours(parent)), []
            for ruling in self._judge(recipes):
                if isinstance(ruling, Candidate):
                    return ruling
                refusals.append(ruling)
            self.progress[reached] = sum(each.is_telling and each.check != reached.check for each in refusals)
            for recipe, refusal in zip(recipes, refusals, strict=True):
                note(recipe, refusal, self.progress[reached])
        return None
