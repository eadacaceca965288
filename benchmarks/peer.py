"""Times ttk beside pytest with torch.testing, doing the same work on the same fresh suites.

    python benchmarks/peer.py BENCH_DIR [--rounds 3] [--suites one small large]

BENCH_DIR holds make_suite.py and peer_pytest.py.
"""

import argparse
import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import anyio
from mcp import Client, StdioServerParameters

BIN = Path(sys.executable).parent
WARM_CALLS = 20
# Other installed plugins would slow the peer down.
PLAIN_PYTEST = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}


def wall_time(command: list[str | Path], folder: Path, **environment: str) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return seconds


async def warm_server_time(suite: Path) -> float:
    server = StdioServerParameters(command=str(BIN / "ttk-mcp"), args=["stdio"], cwd=suite.parent)
    times = []
    async with Client(server) as client:
        for _ in range(1 + WARM_CALLS):
            started = time.perf_counter()
            reply = await client.call_tool("run_cases", {"path": suite.name, "device": "cpu"})
            times.append(time.perf_counter() - started)
            assert reply.structured_content["exit_status"] == 0, reply
    return median(times[1:])


def one_round(bench: Path, size: str, folder: Path) -> dict[str, float]:
    suite = folder / "suite.csv"
    subprocess.run([sys.executable, bench / "make_suite.py", size, str(secrets.randbelow(10**9)), suite], check=True)
    peer = [BIN / "pytest", "-q", "-p", "no:cacheprovider", "-p", "xdist", bench / "peer_pytest.py", "-n"]
    times = {
        f"pytest -n {workers}": wall_time([*peer, workers], folder, CASES=str(suite), **PLAIN_PYTEST)
        for workers in ("0", "2")
    }
    times["ttk"] = wall_time([BIN / "ttk", "e2e", "-i", suite, "--cpu"], folder)
    if size == "one":
        times["warm server"] = anyio.run(warm_server_time, suite)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--suites", nargs="+", default=["one", "small", "large"])
    flags = parser.parse_args()
    for size in flags.suites:
        with tempfile.TemporaryDirectory() as folder:
            rounds = [one_round(flags.bench.resolve(), size, Path(folder)) for _ in range(flags.rounds)]
        times = {name: median(times[name] for times in rounds) for name in rounds[0]}
        peer = min(times.pop("pytest -n 0"), times.pop("pytest -n 2"))
        for name, seconds in times.items():
            print(f"{size:6}{name:12}{seconds:8.3f} s   peer {peer:6.2f} s   {peer / seconds:6.1f}x")


if __name__ == "__main__":
    main()
