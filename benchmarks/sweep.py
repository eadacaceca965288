"""Times each feature through the CLI, an MCP client and Python, and prints Markdown tables."""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import chdir, suppress
from functools import partial
from math import isqrt
from pathlib import Path
from typing import Any, NamedTuple

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from ttk_mcp.python import Session
from ttk_mcp.tensors.dtypes import DTYPES
from ttk_mcp.tensors.fill import draw
from ttk_mcp.tensors.formats import convert
from ttk_mcp.tensors.memory import keep_freed_memory
from ttk_mcp.tensors.spec import Shape, TensorSpec

BIN = Path(sys.executable).parent
APIS = {"torch.add": 2, "torch.mul": 2, "torch.maximum": 2, "torch.tanh": 1, "torch.sigmoid": 1, "torch.abs": 1}
FLOATS = ("float32", "float16", "bfloat16")
METHODS = ("auto", "mixed", "stat_rel_err", "close", "cosine", "binary", "requant", "cross_check")
LARGE = 1 << 22
"""About so many elements are in a large tensor."""

FUNCTIONS = """
def right(x, y):
    return x + y

def tail_wrong(x, y):
    out = x + y
    out[-1 - len(out) // 100 :] += 30
    return out

def all_wrong(x, y):
    return x * y * 30
"""
PLUGIN = """
__spec__ = {"functions.right": "Spec", "functions.tail_wrong": "Spec", "functions.all_wrong": "Spec"}

class Spec:
    golden = third_party = "torch.add"
"""
OUTCOMES = {"right": "Pass", "tail_wrong": "1% wrong", "all_wrong": "All wrong"}

Row = dict[str, Any]
Work = Callable[[], object]


def tree_cpu_seconds(pid: int = 0) -> float:
    """Of a process and all its descendants, alive or reaped."""
    process = Path("/proc", str(pid or os.getpid()))
    with suppress(OSError):  # It has ended meanwhile.
        own = time.clock_gettime(~pid << 3 | 2)  # The id that clock_getcpuclockid would give, which Python lacks.
        reaped = sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[13:15]))
        children = [int(child) for file in process.glob("task/*/children") for child in file.read_text().split()]
        return own + reaped / os.sysconf("SC_CLK_TCK") + sum(map(tree_cpu_seconds, children))
    return 0


def print_table(heads: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    print("\n| " + " | ".join(heads) + " |\n" + "|---" * len(heads) + "|")
    for cells in lines:
        print("| " + " | ".join(cells) + " |", flush=True)


def write_csv(path: str, rows: list[Row]) -> None:
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["testcase_name", *dict.fromkeys(column for row in rows for column in row)])
        writer.writeheader()
        writer.writerows({"testcase_name": f"case_{index}", **row} for index, row in enumerate(rows))


def e2e_row(api: str, shapes: Sequence[Shape], dtype: str, **cells: object) -> Row:
    return {"api_name": api, "tensor_view_shapes": tuple(shapes), "tensor_dtypes": (dtype,), **cells}


def add_row(function: str, shape: Shape, dtype: str = "float32", **cells: object) -> Row:
    return e2e_row(f"functions.{function}", [shape, shape], dtype, golden_api="torch.add", **cells)


def ttk(line: str) -> None:
    done = subprocess.run([BIN / "ttk", *line.split()], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(f"ttk {line} failed: {done.stderr}")


class Feature(NamedTuple):
    """How each interface asks for it, if it can."""

    name: str
    command: str
    tool: Work | None = None
    python: Work | None = None


class Sweep:
    """Works in the current folder."""

    def __init__(self, seed: int, clock: Callable[[], float], session: Session) -> None:
        self._seed, self._clock, self._session = seed, clock, session
        self._random = random.Random(seed)
        Path("functions.py").write_text(FUNCTIONS, encoding="utf-8")
        Path("plugin.py").write_text(PLUGIN, encoding="utf-8")
        self._run(add_row("tail_wrong", (3, 5)), "fail")  # Warms the session.

    def commands(self) -> None:
        importing = partial(subprocess.run, [sys.executable, "-c", "import ttk_mcp.python"], check=True)
        cli_start, python_start = self._seconds(partial(ttk, "--help")), self._seconds(importing)
        server = StdioServerParameters(command=str(BIN / "ttk-mcp"), args=["stdio"], cwd=Path.cwd())
        started = self._clock()
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

            def call(tool: str, **arguments: object) -> Any:
                reply = portal.call(client.call_tool, tool, arguments)
                if reply.is_error:
                    sys.exit(f"{tool} failed: {reply.content}")
                return reply.structured_content

            portal.call(client.list_tools)
            starts = cli_start, self._clock() - started, python_start
            small, large = self._time_features(call, 20, 1000), self._time_features(call, 5000, LARGE)
        lines = [["Start-up", *(f"{seconds * 1e3:,.0f}" for seconds in starts)]]
        for name in small:
            pairs = zip(small[name], large[name], strict=True)
            lines.append([name, *("" if a is None else f"{a * 1e3:,.0f} / {b * 1e3:,.0f}" for a, b in pairs)])
        print_table(["ms, small / large", "CLI", "MCP", "Python"], lines)

    def dtypes(self) -> None:
        """The operator only copies, or reverses, and is numpy's, which has every dtype."""
        shape = self._matrix(LARGE)
        rows = {
            dtype: [e2e_row(api, [shape], dtype, golden_api="numpy.array") for api in ("numpy.copy", "numpy.flip")]
            for dtype in sorted(DTYPES, key=lambda name: name != "float32")
        }
        self._print_ratios("Dtype", ["Pass", "All wrong"], {name: (each, {}) for name, each in rows.items()})

    def methods(self) -> None:
        shape = self._matrix(LARGE)
        rows = [add_row(function, shape) | {"golden_api": None} for function in OUTCOMES]
        runs = {f"`{method}`": (rows, {"compare": method, "plugin": "plugin.py"}) for method in METHODS}
        self._print_ratios("Method", list(OUTCOMES.values()), runs)

    def views(self) -> None:
        m, n = self._matrix(LARGE)
        views: dict[str, tuple[Shape, Shape | None, Shape | None]] = {
            "Contiguous": ((m, n), None, None),
            "Contiguous, last axis of 2": ((m * n // 2, 2), None, None),
            "Padded rows": ((m, n), (m, n + 5), (n + 5, 1)),
            "Every second element": ((m, n), (m, 2 * n), (2 * n, 2)),
            "Broadcast rows": ((m, n), (n,), (0, 1)),
            "Transposed": ((m, n), (n, m), (1, m)),
            "Channels last": ((m // 32, 32, n), (m // 32, n, 32), (32 * n, 1, 32)),
        }
        runs = {}
        for name, (shape, storage, strides) in views.items():
            cells = {"tensor_storage_shapes": (storage,) * 2, "tensor_view_strides": (strides,) * 2}
            runs[name] = [add_row(function, shape, **cells) for function in OUTCOMES], {}
        self._print_ratios("Inputs", list(OUTCOMES.values()), runs)

    def formats(self) -> None:
        """In this process: a case that has a private format spends its time in the emulator."""
        keep_freed_memory()
        n, c = self._matrix(LARGE // 27)
        conversions = {
            ("ND", "FRACTAL_NZ"): (3 * n, 9 * c),
            ("NCHW", "NC1HWC0"): (3, c, n, 9),
            ("NHWC", "NC1HWC0"): (3, n, 9, c),
            ("NCHW", "NC1HWC0_C04"): (9, 3, n, c),
            ("NCDHW", "NDC1HWC0"): (3, c, 3, n, 3),
            ("NCHW", "FRACTAL_Z"): (3 * n, c, 3, 3),
            ("NCDHW", "FRACTAL_Z_3D"): (n, c, 3, 3, 3),
        }
        lines = []
        for (plain, private), shape in conversions.items():
            array = draw(TensorSpec(shape, "float16"), self._seed, 0)
            there = partial(convert, array, plain, private)
            back = partial(convert, there(), private, plain, shape)
            seconds = [self._seconds(work, 5) for work in (there, back)]
            copy = self._seconds(array.copy, 5)
            lines.append([f"{plain} to {private}", *(f"{each * 1e3:.1f} ms ({each / copy:.0f})" for each in seconds)])
        print_table(["Format (times a copy)", "There", "Back"], lines)

    def _time_features(self, call: Callable[..., Any], count: int, elements: int) -> dict[str, list[float | None]]:
        """On a suite of `count` small rows, a tenth of them failing, and on single cases of so many elements."""
        session, seed, shape, fewer = self._session, self._seed, self._matrix(elements), max(count // 10, 20)
        suite, failing, passing, audited, new = (
            f"{name}_{count}.csv" for name in ("suite", "failing", "passing", "audited", "new")
        )
        write_csv(suite, [self._small_row(fails=index % 10 == 0) for index in range(count)])
        write_csv(failing, [add_row("tail_wrong", shape, "float16")])
        write_csv(passing, [add_row("right", shape, "float16")])
        write_csv(audited, [self._small_row(fails=False) for _ in range(fewer)])
        run, run_here = (
            partial(call, "run_cases", seed=seed, device="cpu"),
            partial(session.run, suite, seed=seed, cpu=True),
        )
        before, after, one = (run(path=path)["run_id"] for path in (suite, suite, failing))
        report, audit = partial(call, "get_run", run_id=after), partial(call, "audit_cases", device="cpu")
        diagnose = partial(call, "diagnose_failure")
        generate = partial(call, "generate_cases", operator="torch.lerp", count=fewer, seed=seed)
        features = [
            Feature("List", f"list -i {suite}"),
            Feature("Validate", f"e2e -i {suite} --cpu --validate", None, partial(run_here, validate=True)),
            Feature("Run", f"e2e -i {suite} --cpu --seed {seed}", partial(run, path=suite), run_here),
            Feature("Summary", f"show {after}", report, partial(session.results, after)),
            Feature("Summary and CSV", f"show {after} -o results.csv"),
            Feature("Summary and JUnit", f"show {after} --junit junit.xml"),
            Feature("Summary and HTML", f"show {after} --html run.html", partial(report, html="run.html")),
            Feature("Compare two runs", f"compare {before} {after}", partial(report, baseline=before)),
            Feature(
                "Diagnose a run",
                f"diagnose {after}",
                partial(diagnose, run_id=after),
                partial(session.diagnose, run_id=after),
            ),
            Feature(
                "Diagnose a case",
                f"diagnose {one}",
                partial(diagnose, run_id=one),
                partial(session.diagnose, run_id=one),
            ),
            Feature("Shrink a case", f"shrink {one}", partial(call, "shrink_case", run_id=one)),
            Feature("Audit a case", f"audit -i {passing} --cpu", partial(audit, path=passing)),
            Feature("Audit a suite", f"audit -i {audited} --cpu", partial(audit, path=audited)),
            Feature(
                "Generate a suite",
                f"generate torch.lerp --count {fewer} --seed {seed} -o cli_{new}",
                partial(generate, path=new),
            ),
        ]
        return {
            name: [work and self._seconds(work) for work in (partial(ttk, command), tool, python)]
            for name, command, tool, python in features
        }

    def _print_ratios(self, head: str, outcomes: list[str], runs: dict[str, tuple[list[Row], Row]]) -> None:
        """Of each run's rows the first must pass and the others fail. The very first is the baseline."""
        lines, baseline = [], 0.0
        for name, (rows, options) in runs.items():
            times = []
            for row in rows:
                work = partial(self._run, row, "pass" if row is rows[0] else "fail", **options)
                times.append(self._seconds(work, 3))
                baseline = baseline or times[0]
            lines.append([name, *(f"{seconds * 1e3:.0f} ms ({seconds / baseline:.1f})" for seconds in times)])
        print_table([f"{head} (times the first)", *outcomes], lines)

    def _run(self, row: Row, status: str, **options: Any) -> None:
        write_csv("case.csv", [row])
        results = self._session.run("case.csv", cpu=True, seed=self._seed, **options)
        if results.status[0] != status:
            sys.exit(f"{row} with {options} should {status}, but is {results.status[0]}: {results.reason[0]}")

    def _seconds(self, work: Work, rounds: int = 1) -> float:
        """Of the best round."""
        times = []
        for _ in range(rounds):
            started = self._clock()
            work()
            times.append(self._clock() - started)
        return min(times)

    def _matrix(self, elements: int) -> tuple[int, int]:
        rows = self._random.randint(isqrt(elements) // 2, 2 * isqrt(elements))
        return rows, elements // rows

    def _small_row(self, *, fails: bool) -> Row:
        choose = self._random.choice
        shape, dtype = tuple(choose(range(2, 24)) for _ in range(choose((1, 2, 3)))), choose(FLOATS)
        if fails:
            return add_row(choose(("tail_wrong", "all_wrong")), shape, dtype)
        api = choose(list(APIS))
        return e2e_row(api, [shape] * APIS[api], dtype)


def main() -> None:
    parts = ["commands", "dtypes", "methods", "views", "formats"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seed", type=int, default=random.randrange(1000), help="fixes the shapes and the data")
    parser.add_argument("--cpu-time", action="store_true", help="of all the processes, for a machine that is busy")
    flags = parser.parse_args()
    print(f"Seed {flags.seed}, {'CPU' if flags.cpu_time else 'wall'} time.")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), Session() as session:
        sweep = Sweep(flags.seed, tree_cpu_seconds if flags.cpu_time else time.perf_counter, session)
        for part in flags.only:
            getattr(sweep, part)()


if __name__ == "__main__":
    main()
