"""The audit of one operator: its goals, and the search for rows that meet those which its suite does not."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

from ttk_mcp.audit import variants
from ttk_mcp.audit.answers import Coverage, Examination
from ttk_mcp.audit.clock import TimedEngine
from ttk_mcp.audit.goals import Goal, Witness, cover, met, raised
from ttk_mcp.cases.columns import NAME
from ttk_mcp.cases.model import Case, Row
from ttk_mcp.cases.rows import build_row
from ttk_mcp.cases.unparse import case_cells
from ttk_mcp.errors import UsageError
from ttk_mcp.generate import traits
from ttk_mcp.generate.exploration import Exploration, Gap
from ttk_mcp.generate.interface import Combination
from ttk_mcp.generate.oracle import Oracle
from ttk_mcp.generate.subject import Subject, Target
from ttk_mcp.runs.request import RunRequest
from ttk_mcp.runs.result import Result

EXAMINE = "ttk_mcp.audit.inside.examine:examine"

_COUNT_LINES = "ttk_mcp.audit.inside.lines:count_lines"
_PARENTS = 2
_VARIED_ROWS = 48
_EXPLORING_SHARE = 0.4


class Search:
    """Its steps are taken in order, and raise OutOfTime. Every proposal has been run and audited as it is written."""

    def __init__(
        self, engine: TimedEngine, request: RunRequest, rows: list[Row], suite: list[Witness], names: Collection[str]
    ) -> None:
        """`names` are those that a proposal may not take."""
        self._engine, self._request, self._names = engine, request, names
        self.rows, self.suite = rows, suite
        self.operator = rows[0].operator
        self.goals = {Goal("sound_row")} | ({Goal("independent_golden")} if suite else set())
        self.declared: dict[str, Combination] = {}
        self.problems: list[str] = []
        """What could not be measured, and why."""
        self._pool: list[Witness] = []
        self._tried: dict[str, Witness | None] = {}
        self._columns: dict[tuple[str, int | None], str] = {}
        self._directory: Path | None = None
        self._exploration: Exploration | None = None

    @property
    def has_kernel(self) -> bool:
        return any(each.found.combination is not None for each in self.suite + self._pool)

    def all_goals(self) -> set[Goal]:
        return self.goals | raised(self.suite)

    def proposals(self) -> list[Witness]:
        return cover(self.all_goals(), met(self.suite), self._pool)

    def strengthen(self) -> None:
        """Tries other shapes and data for the dtypes whose mutants survive."""
        witnesses = self.suite + self.proposals()
        needy = {goal.dtypes for goal in raised(witnesses) - met(witnesses) if goal.kind == "wrong_output"}
        families: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for each in sorted(witnesses, key=lambda each: (not each.is_sound, each.row.elements < 64, each.row.elements)):
            if each.found.dtypes in needy:
                families[each.found.dtypes].append(each.row)
        if not any(each.is_sound for each in witnesses):
            families[()] = sorted(self.rows, key=lambda row: (not row.enabled, row.elements))
        for rows in families.values():
            parents = self._parents(rows)
            small = (each for parent in parents for each in variants.reshaped(parent))
            if not any(each.is_sound for each in self._try_refilled(small)):
                self._try_refilled(parents)

    def find_paths(self) -> None:
        """The dtypes and tiling keys that a row can have."""
        if self.has_kernel:
            self._explore()
        else:
            self._retype()
        self.strengthen()

    def measure_lines(self) -> None:
        """The small rows of each variant often reach everything, and the large ones are slow without optimisation."""
        if self._directory is None:
            return
        by_size = sorted(self.suite, key=lambda each: each.row.elements)
        variant_rows = {(each.found.combination, each.found.tiling_key): each for each in reversed(by_size)}
        found = self._coverages(list(variant_rows.values()))
        reached = frozenset().union(*(each.reached for each in found.values()))
        if not found or any(each.written - reached for each in found.values()):
            found |= self._coverages([each for each in by_size if each not in found])
        for witness, coverage in found.items():  # All or none, or lines would be called unreached that are not.
            witness.coverage = coverage

    def reach_lines(self) -> None:
        if not self._lacks_lines(self.suite):
            return
        self._count(self.proposals())
        if self._exploration and self._lacks_lines(self.suite + self.proposals()):
            varied = self._exploration.pick(_VARIED_ROWS)
            self._count(self._try(self._exploration.cells(entry, "") for entry in varied))
            self.strengthen()

    def _explore(self) -> None:
        sample = next(each for each in self.suite + self._pool if each.found.combination is not None)
        try:
            oracle = self._oracle(Subject.of(sample.row, self._request))
            if oracle.operator.soc != sample.found.soc:
                oracle = self._oracle(replace(oracle.target.subject, soc=sample.found.soc))
            self._directory = oracle.target.directory
            self._declare(oracle.operator.interfaces[0].combinations, sample.found.soc)
            self._exploration = exploration = Exploration(oracle, self._request.settings.seed)
        except UsageError as error:
            self.problems.append(f"the tiling keys of {self.operator}: {str(error).splitlines()[0]}")
            return
        if oracle.is_late:
            self.problems.append(f"the search for the tiling keys of {self.operator} was cut short")
        keys = {int(key) for key in exploration.reached.get(traits.KEY, ())}
        keys |= {each.found.tiling_key for each in self.suite if each.found.tiling_key is not None}
        self.goals |= {Goal("tiling_key", key) for key in keys}
        done = met(self.suite)
        paths = [Gap(each.dtypes) for name, each in self.declared.items() if Goal("dtypes", name) not in done]
        paths += [Gap(tiling_key=key) for key in sorted(keys) if Goal("tiling_key", key) not in done]
        self._try(filter(None, exploration.propose(paths)))

    def _oracle(self, subject: Subject) -> Oracle:
        seconds = _EXPLORING_SHARE * self._engine.deadline.seconds_left
        return Oracle(self._engine, Target(subject, self._engine.workspace), seconds)

    def _declare(self, combinations: Sequence[Combination], soc: str) -> None:
        self.declared = {str(combination): combination for combination in combinations}
        self.goals |= {Goal("dtypes", name) for name in self.declared}
        self._columns = {(soc, column): str(combination) for column, combination in enumerate(combinations)}
        for witness in self.suite + self._pool:
            self._name_combination(witness)

    def _name_combination(self, witness: Witness) -> None:
        found = witness.found
        is_declared = found.combination is not None
        named = self._columns.get((found.soc, found.combination), "")
        witness.combination = named if is_declared else variants.leading_float(found.dtypes)

    def _retype(self) -> None:
        """Nothing declares the dtypes, so a usual one is lacking only if the operator turns out to take it."""
        for witness in self.suite:
            self._name_combination(witness)
        floats = [each for each in self.suite + self.proposals() if each.combination and each.is_sound]
        if not floats:
            return
        model = max(floats, key=lambda each: (len(each.found.caught), -each.row.elements))
        lacking = [dtype for dtype in variants.USUAL_FLOATS if all(each.combination != dtype for each in floats)]
        cases = [variants.retyped(c, model.combination, new) for c in self._parents([model.row]) for new in lacking]
        passing = (each for each in self._try(map(case_cells, cases)) if not each.found.failure)
        self.goals |= {Goal("dtypes", each.combination) for each in passing}

    def _parents(self, rows: list[Row]) -> list[Case]:
        golden_api = next((each.row.cells.get("golden_api") or None for each in self.suite), None)
        cases = [row.case for row in rows if row.case and row.case.expect_error is None]
        return [variants.freed(case, golden_api) for case in cases[:_PARENTS]]

    def _try_refilled(self, cases: Iterable[Case]) -> list[Witness]:
        return self._try(case_cells(variant) for case in cases for variant in variants.refilled(case))

    def _try(self, cases: Iterable[dict[str, str]]) -> list[Witness]:
        """Those that turn out fit to propose, which join the pool."""
        rows = {row.name: row for row in map(self._row, cases)}
        new = [row for name, row in rows.items() if name not in self._tried]
        for row, found in zip(new, self._engine.probe(self._request, new, EXAMINE), strict=True):
            self._tried[row.name] = None
            if isinstance(found, Examination) and (witness := Witness(row, found)).may_be_proposed:
                self._name_combination(witness)
                self._tried[row.name] = witness
                self._pool.append(witness)
        return list(filter(None, map(self._tried.get, rows)))

    def _row(self, cells: dict[str, str]) -> Row:
        """Inputs follow from a case's name, so it gets its final one before it is tried."""
        stem, name = re.sub(r"\W", "_", self.operator), ""
        while not name or name in self._names:
            name = f"{stem}_audit_{blake2b(repr(cells | {NAME: name}).encode(), digest_size=4).hexdigest()}"
        return build_row(cells | {NAME: name}, file=self.rows[0].file, folder=self.rows[0].folder)

    def _lacks_lines(self, witnesses: list[Witness]) -> bool:
        return any(goal.kind == "lines" for goal in raised(witnesses) - met(witnesses))

    def _count(self, witnesses: list[Witness]) -> None:
        for witness, coverage in self._coverages([each for each in witnesses if each.coverage is None]).items():
            witness.coverage = coverage

    def _coverages(self, witnesses: list[Witness]) -> dict[Witness, Coverage]:
        settings = self._request.settings
        request = replace(self._request, settings=replace(settings, ascend=replace(settings.ascend, count_lines=True)))
        answers = self._engine.probe(request, [each.row for each in witnesses], _COUNT_LINES, self._directory)
        pairs = list(zip(witnesses, answers, strict=True))
        refusals = (each for witness, each in pairs if isinstance(each, Result) and witness in self.suite)
        if refusal := next(refusals, None):
            self.problems.append(f"the kernel lines of {refusal.name}: {refusal.reason}")
        return {witness: each for witness, each in pairs if isinstance(each, Coverage)}
