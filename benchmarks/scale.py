"""Shows how a run grows with its number of cases: `python benchmarks/scale.py`."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

TTK = Path(sys.executable).with_name("ttk")
APIS = {"torch.add": 2, "torch.mul": 2, "torch.maximum": 2, "torch.exp": 1, "torch.sigmoid": 1, "torch.abs": 1}
DTYPES = ("float32", "float16", "bfloat16")
ROUNDS = 3

Row = dict[str, object]


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    coordinator_bytes: float


def measure(rows: list[Row]) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "cases.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, ["testcase_name", *rows[0]])
            writer.writeheader()
            writer.writerows({"testcase_name": f"case_{index}", **row} for index, row in enumerate(rows))
        started, coordinator_kib = time.perf_counter(), 0
        command = [TTK, "e2e", "-i", "cases.csv", "--cpu", "--json", "--print", "false"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(IndexError):  # It has ended meanwhile.
                coordinator_kib = int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
            time.sleep(0.02)
        seconds = time.perf_counter() - started
    _, process.returncode, usage = ended
    if process.returncode:
        sys.exit(f"a run of {rows[0]} did not pass")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, coordinator_kib << 10)


def e2e_row(api: str, shapes: list[tuple[int, ...]], dtype: str) -> Row:
    return {"api_name": api, "tensor_view_shapes": tuple(shapes), "tensor_dtypes": (dtype,) * len(shapes)}


def growth() -> None:
    def small_row() -> Row:
        api, shape = random.choice(list(APIS)), tuple(random.randint(1, 16) for _ in range(random.randint(1, 3)))
        return e2e_row(api, [shape] * APIS[api], random.choice(DTYPES))

    def typical(count: int) -> Usage:
        usages = [measure([small_row() for _ in range(count)]) for _ in range(ROUNDS)]
        return Usage(*map(median, zip(*usages, strict=True)))

    start_up = typical(1)
    print("| Cases | Wall time a case | Less a one-case run | CPU time, less that run | Coordinator |")
    print("|---|---|---|---|---|")
    for count in (10_000, 100_000):
        usage = typical(count)
        times = usage.seconds, usage.seconds - start_up.seconds, usage.cpu_seconds - start_up.cpu_seconds
        each = " | ".join(f"{seconds / count * 1e6:.0f} µs" for seconds in times)
        print(f"| {count:,} | {each} | {usage.coordinator_bytes / 1e6:.0f} MB |")


if __name__ == "__main__":
    growth()
