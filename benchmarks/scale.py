"""Shows how a run grows with its number of cases, and a case's peak memory beside the tensors that it must hold.

python benchmarks/scale.py [growth] [memory]
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

TTK = Path(sys.executable).with_name("ttk")
ADD = Path(__file__).parents[1] / "cases/operators/add"
MIB = 1 << 20
APIS = {"torch.add": 2, "torch.mul": 2, "torch.maximum": 2, "torch.exp": 1, "torch.sigmoid": 1, "torch.abs": 1}
BYTES = {"float32": (4, 8), "float16": (2, 4), "bfloat16": (2, 4)}
"""Of an element, and of a promoted one."""

Row = dict[str, object]


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    coordinator_bytes: int
    largest_process_bytes: int


def measure(mode: str, rows: list[Row], *flags: str | Path) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "cases.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, ["testcase_name", *rows[0]])
            writer.writeheader()
            writer.writerows({"testcase_name": f"case_{index}", **row} for index, row in enumerate(rows))
        started, coordinator_kib = time.perf_counter(), 0
        command = [TTK, mode, "-i", "cases.csv", "--cpu", "--json", "--print", "false", *flags]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(IndexError):  # It has ended meanwhile.
                coordinator_kib = int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
            time.sleep(0.02)
        seconds = time.perf_counter() - started
    _, process.returncode, usage = ended
    if process.returncode:
        sys.exit(f"a run of {rows[0]} did not pass")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, coordinator_kib << 10, usage.ru_maxrss << 10)


def e2e_row(api: str, shapes: list[tuple[int, ...]], dtype: str) -> Row:
    return {"api_name": api, "tensor_view_shapes": tuple(shapes), "tensor_dtypes": (dtype,) * len(shapes)}


def growth() -> None:
    def small_row() -> Row:
        api, shape = random.choice(list(APIS)), tuple(random.randint(1, 16) for _ in range(random.randint(1, 3)))
        return e2e_row(api, [shape] * APIS[api], random.choice(list(BYTES)))

    start_up = measure("e2e", [small_row()])
    print("  cases  wall us/case  CPU us/case  coordinator MB  (less the start-up of a one-case run)")
    for count in (10_000, 100_000):
        usage = measure("e2e", [small_row() for _ in range(count)])
        wall, cpu = ((total - fixed) / count * 1e6 for total, fixed in zip(usage[:2], start_up, strict=False))
        print(f"{count:7}{wall:14.0f}{cpu:13.0f}{usage.coordinator_bytes / 1e6:16.0f}")


def memory() -> None:
    def cases(side: int, dtype: str) -> dict[str, tuple[str, Row, int]]:
        """With the number of full-sized tensors that each has."""
        square, kinds = (side, side), {"input_dtypes": (dtype,), "output_dtypes": (dtype,)}
        kernel = {"op_name": "add", "input_shapes": (square, square), "output_shapes": (square,), **kinds}
        return {
            "torch.add": ("e2e", e2e_row("torch.add", [square, square], dtype), 3),
            "torch.exp": ("e2e", e2e_row("torch.exp", [square], dtype), 2),
            "torch.mul, broadcast": ("e2e", e2e_row("torch.mul", [(side, 1), (1, side)], dtype), 1),
            "add kernel": ("kernel", kernel, 3),
        }

    side = 8192
    print("case                  dtype     must hold MiB  peak MiB  ratio  (less the peak of a tiny case)")
    for dtype in ("float32", "float16"):
        for (name, (mode, row, tensors)), tiny in zip(
            cases(side, dtype).items(), cases(8, dtype).values(), strict=True
        ):
            flags = ["--op-dir", ADD] if mode == "kernel" else []
            # The tiny case runs twice, so that no compiler's memory is counted.
            base = min(measure(mode, [tiny[1]], *flags).largest_process_bytes for _ in range(2))
            peak = measure(mode, [row], *flags).largest_process_bytes - base
            held = tensors * side * side * sum(BYTES[dtype])
            print(f"{name:22}{dtype:10}{held / MIB:13.0f}{peak / MIB:10.0f}{peak / held:7.2f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["growth", "memory"]:
        {"growth": growth, "memory": memory}[part]()
