"""Times the diagnosis and the shrinking of million-element cases on a warm server: `python benchmarks/diagnosis.py`."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

ROUNDS = 5
SHAPE = (1001, 1003)
FUNCTIONS = """
import torch

def tail(x, y):
    out = torch.empty_like(x)
    whole = x.numel() // 64 * 64
    out.view(-1)[:whole] = (x + y).view(-1)[:whole]
    return out

def shift(x, y):
    return (x + y).roll(3, -1)

def narrow(x, y):
    return (x.half() + y.half()).float()

def formula(x, y):
    return x * y
"""
NAMES = ("tail", "shift", "narrow", "formula")


async def timed(client: Client, tool: str, **arguments: object) -> tuple[float, Any]:
    started = time.perf_counter()
    reply = await client.call_tool(tool, arguments)
    if reply.is_error:
        sys.exit(f"{tool} failed: {reply.content}")
    return time.perf_counter() - started, reply.structured_content


async def measure(folder: Path) -> None:
    (folder / "faults.py").write_text(FUNCTIONS, encoding="utf-8")
    cells = {"golden_api": "torch.add", "tensor_view_shapes": [SHAPE, SHAPE], "tensor_dtypes": ["float32"]}
    cases = [{"testcase_name": name, "api_name": f"faults.{name}", **cells} for name in NAMES]
    server = StdioServerParameters(command=str(Path(sys.executable).with_name("ttk-mcp")), args=["stdio"], cwd=folder)
    async with Client(server) as client:
        await timed(client, "write_case", path="cases.csv", cases=cases)
        print(f"{'fault':9}{'first finding':15}{'diagnosis':>10}{'slowest':>9}{'shrinking':>11}  elements")
        for name in NAMES:
            times = []
            for _ in range(ROUNDS):  # Each run has a fresh seed.
                await timed(client, "run_cases", path="cases.csv", device="cpu")
                seconds, diagnosis = await timed(client, "diagnose_failure", run_id="last", case=name)
                times.append(seconds)
            seconds, shrunk = await timed(client, "shrink_case", run_id="last", case=name)
            kind, sizes = diagnosis["findings"][0]["kind"], f"{shrunk['elements_before']:,} to {shrunk['elements']}"
            print(f"{name:9}{kind:15}{median(times):8.2f} s{max(times):7.2f} s{seconds:9.2f} s  {sizes}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        anyio.run(measure, Path(name))
