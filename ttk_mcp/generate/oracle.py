"""Says which recipes give valid rows, by asking shape inference, the golden and the tiling, in workers.

No output of the operator is ever read. A row that it would get wrong, or crash on, is as valid as any other.
"""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf, prod
from typing import Any

from ttk_mcp.cases.model import Case
from ttk_mcp.errors import Fault, UsageError
from ttk_mcp.generate import data
from ttk_mcp.generate.answers import Refusal, Results, Split
from ttk_mcp.generate.drafts import Draft
from ttk_mcp.generate.interface import Operator
from ttk_mcp.generate.recipes import Recipe, Unfit
from ttk_mcp.generate.subject import Target
from ttk_mcp.runs.engine import Engine
from ttk_mcp.runs.result import Result
from ttk_mcp.tensors.dtypes import DTYPES
from ttk_mcp.tensors.spec import Shape

ROW_BYTES = 48 << 20
"""The most that the tensors of one generated row take."""

_INSIDE = "ttk_mcp.generate.inside"
_BUILD_SECONDS = 600
_ANSWER_SECONDS = 30
_TOO_LARGE = Refusal("limit", f"its tensors would take more than {ROW_BYTES >> 20} MiB")


@dataclass(frozen=True)
class Candidate:
    """A valid row."""

    recipe: Recipe
    draft: Draft
    split: Split | None = None
    results: Results | None = None
    is_inferred: bool = False
    warning: str = ""


Verdict = Candidate | Refusal


class Oracle:
    def __init__(self, engine: Engine, target: Target, seconds: float = inf) -> None:
        self._engine, self.target = engine, target
        self._deadline = time.monotonic() + seconds
        self._search = secrets.token_hex()
        self._verdicts: dict[str, Verdict] = {}
        self.uses_golden = True
        row = target.row(Case("interface", target.mode, target.name))
        (found,) = engine.probe(target.request(_BUILD_SECONDS), [row], f"{_INSIDE}.reading:read_operator")
        if not isinstance(found, Operator):
            fault: Fault = found.faults[0] if isinstance(found, Result) else found
            raise UsageError("\n".join(filter(None, (fault.message, fault.detail, fault.next_step))))
        self.operator = found

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    @property
    def refusals(self) -> list[Refusal]:
        return [verdict for verdict in self._verdicts.values() if isinstance(verdict, Refusal)]

    def do_without_golden(self) -> None:
        self.uses_golden = False
        self._verdicts.clear()

    def judge(self, recipes: Sequence[Recipe]) -> list[Verdict]:
        verdicts = [_drafted(recipe) for recipe in recipes]
        drafted = {each.draft.identity: each for each in verdicts if isinstance(each, Candidate)}
        new: dict[str, Verdict] = {key: each for key, each in drafted.items() if key not in self._verdicts}
        for stage in (self._infer, self._consult, self._tile):
            if left := {key: each for key, each in new.items() if isinstance(each, Candidate)}:
                new |= zip(left, stage(list(left.values())), strict=True)
        self._verdicts |= new
        return [self._recall(each) if isinstance(each, Candidate) else each for each in verdicts]

    def tile(self, drafts: Sequence[Draft]) -> list[Split | None]:
        """Takes the drafts' outputs on trust, and so needs no data, however large they are."""
        return [split if isinstance(split, Split) else None for split in self._ask_host("tile", drafts)]

    def ask(self, cases: Sequence[Case], function: str, *arguments: object) -> list[Any]:
        rows = [self.target.row(case) for case in cases]
        return self._engine.probe(self.target.request(_ANSWER_SECONDS), rows, f"{_INSIDE}.{function}", *arguments)

    def _recall(self, drafted: Candidate) -> Verdict:
        verdict = self._verdicts[drafted.draft.identity]
        if isinstance(verdict, Refusal) or verdict.recipe is drafted.recipe:
            return verdict
        return replace(verdict, recipe=drafted.recipe, draft=replace(drafted.draft, outputs=verdict.draft.outputs))

    def _ask_host(self, function: str, drafts: Sequence[Draft]) -> list[Any]:
        cases = [draft.case("kernel", self.operator.kernel) for draft in drafts]
        return self.ask(cases, f"host:{function}", self._search) if cases else []

    def _infer(self, candidates: list[Candidate]) -> Sequence[Verdict]:
        if not self.operator.kernel:
            return candidates
        return _each(candidates, self._ask_host("infer", [each.draft for each in candidates]), _with_inference)

    def _consult(self, candidates: list[Candidate]) -> Sequence[Verdict]:
        operator = self.operator
        asks_operator = operator.is_users or (operator.mode == "aclnn" and not operator.kernel)
        if not self.uses_golden and not asks_operator:
            return candidates

        def case(candidate: Candidate) -> Case:
            """A golden's result is fitted to its declared shape, unless that is said to be unknown."""
            made = candidate.draft.case(operator.mode, operator.name)
            return (
                made if candidate.is_inferred else replace(made, unknown_shape_indexes=tuple(range(len(made.outputs))))
            )

        cases = [case(each) for each in candidates]
        # Where no OpDef lists the dtypes, the golden must show that it takes the very ones of the row.
        flags = (bool(operator.kernel), self.uses_golden, asks_operator and operator.mode == "e2e")
        verdicts = _each(candidates, self.ask(cases, "goldens:consult", *flags), _with_results)
        if asks_operator and operator.mode == "aclnn":  # It checks its outputs, so the golden had to shape them first.
            return self._plan_installed(verdicts)
        return verdicts

    def _plan_installed(self, verdicts: list[Verdict]) -> list[Verdict]:
        cases = [each.draft.case("aclnn", self.operator.name) for each in verdicts if isinstance(each, Candidate)]
        answers = iter(self.ask(cases, "goldens:consult", False, False, True))
        return [
            answer if isinstance(each, Candidate) and isinstance(answer := next(answers), Refusal) else each
            for each in verdicts
        ]

    def _tile(self, candidates: list[Candidate]) -> Sequence[Verdict]:
        if not self.operator.kernel:
            return candidates
        return _each(candidates, self._ask_host("tile", [each.draft for each in candidates]), _with_split)


def _drafted(recipe: Recipe) -> Verdict:
    try:
        draft = recipe.draft()
    except Unfit as unfit:
        return Refusal("rules", str(unfit))
    return _TOO_LARGE if draft.nbytes > ROW_BYTES else Candidate(recipe, draft)


def _each(candidates: list[Candidate], answers: list[Any], apply: Callable[[Candidate, Any], Verdict]) -> list[Verdict]:
    pairs = zip(candidates, answers, strict=True)
    verdicts = [answer if isinstance(answer, Refusal) else apply(candidate, answer) for candidate, answer in pairs]
    return [_TOO_LARGE if isinstance(each, Candidate) and each.draft.nbytes > ROW_BYTES else each for each in verdicts]


def _with_inference(candidate: Candidate, shapes: list[Shape] | Result | None) -> Verdict:
    if not isinstance(shapes, list):
        return candidate
    draft = candidate.draft
    most = max((prod(spec.shape) for spec in draft.input_specs), default=1)
    known = [
        tuple(most if size < 0 else size for size in shape)
        if operand.data_dependent or min(shape, default=0) >= 0
        else None
        for operand, shape in zip(draft.output_operands(), shapes, strict=True)
    ]
    return replace(candidate, draft=draft.with_outputs(known), is_inferred=None not in known)


def _with_results(candidate: Candidate, results: Results | Result) -> Verdict:
    if isinstance(results, Result):
        return Refusal("golden", results.reason)
    draft, warning = candidate.draft, ""
    if draft.outputs and results.shapes:
        if len(results.shapes) != len(draft.output_specs):
            return Refusal(
                "golden", f"the golden returns {len(results.shapes)} tensors for {len(draft.output_specs)} outputs"
            )
        pairs = zip(draft.output_operands(), results.shapes, strict=True)
        shapes = [None if operand.data_dependent else shape for operand, shape in pairs]
        # The golden has the last word, or a fault of the shape inference would be written into the rows.
        shaped = draft.with_outputs(shapes, () if draft.interface.combinations else results.dtypes)
        if candidate.is_inferred and shaped.outputs != draft.outputs:
            warning = "the shape inference disagrees with the golden"
        draft = shaped
    dtypes = [spec.dtype for spec in draft.output_specs] or results.dtypes
    if _leaves_the_integers(candidate, dtypes):
        return Refusal("limit", "floats that an integer output cannot hold have no defined result")
    return replace(candidate, draft=draft, results=results, warning=warning)


def _leaves_the_integers(candidate: Candidate, output_dtypes: Sequence[str]) -> bool:
    values, outputs = candidate.recipe.values, [DTYPES[dtype] for dtype in output_dtypes]
    floats = [spec for spec in candidate.draft.input_specs if not DTYPES[spec.dtype].is_integral]
    if values == data.PLAIN or not floats or not outputs or any(each.kind not in ("int", "uint") for each in outputs):
        return False
    least, greatest = outputs[0].integer_range
    return values in data.NOT_FINITE or any(s.data_range.low < least or s.data_range.high > greatest for s in floats)


def _with_split(candidate: Candidate, split: Split | Result) -> Verdict:
    if isinstance(split, Split):
        return replace(candidate, split=split)
    if candidate.results is None:
        return Refusal("host", f"the tiling did not finish: {split.reason}")
    return replace(candidate, warning=f"the tiling does not finish ({split.reason})")
