"""Times the fill and the comparison beside a copy of the same bytes: `python benchmarks/numerics.py`."""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from ttk_mcp._native import numerics
from ttk_mcp.compare.judge import References, judge
from ttk_mcp.compare.rules import resolve_rules
from ttk_mcp.tensors.arrays import Array, promote
from ttk_mcp.tensors.fill import draw
from ttk_mcp.tensors.memory import keep_freed_memory
from ttk_mcp.tensors.spec import TensorSpec


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    """The best of five rounds, per call."""
    rounds = []
    for _ in range(5):
        start = time.process_time()
        for _ in range(repeats):
            work()
        rounds.append((time.process_time() - start) / repeats)
    return min(rounds)


def compare(output: Array, golden: Array, dtype: str) -> None:
    judge([output], resolve_rules([dtype]), References([golden], promoted=True))


def report(dtype: str, size: int) -> None:
    spec, repeats = TensorSpec((size,), dtype), max(1, 2**18 // size)
    output = draw(spec, time.time_ns(), 0)
    golden, other = promote(output), draw(spec, 1, 0)
    steps: dict[str, tuple[Callable[[], object], int]] = {
        "fill": (partial(draw, spec, 1, 0), output.nbytes),
        "promote": (partial(promote, output), golden.nbytes),
        "compare": (partial(compare, output, golden, dtype), output.nbytes + golden.nbytes),
        "compare, all wrong": (partial(compare, other, golden, dtype), output.nbytes + golden.nbytes),
    }
    for name, (work, nbytes) in steps.items():
        seconds = cpu_seconds(work, repeats)
        copy = cpu_seconds(partial(np.copyto, np.ones(nbytes, np.uint8), np.ones(nbytes, np.uint8)), repeats)
        print(f"{dtype:9} {size:>9} {name:19} {seconds * 1e6:12.1f} us {seconds / copy:8.2f} x copy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instructions", choices=(names := ["baseline", "avx2", "avx512"]), default="avx512")
    numerics.use_instruction_set(names.index(parser.parse_args().instructions))
    keep_freed_memory()
    for size in (2**8, 2**25):
        for dtype in ("float32", "float16", "bfloat16"):
            report(dtype, size)


if __name__ == "__main__":
    main()
