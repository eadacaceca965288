"""The server as a raw client sees it: each line on its standard output, and how it ends."""

import json
import os
import signal
import subprocess
import threading
from contextlib import contextmanager

import pytest
from project import BIN, is_alive, row, wait_until

_SECONDS = 60

NOISY = """
    import atexit, ctypes, os, subprocess, sys
    import torch

    print("at import")
    atexit.register(print, "at exit")

    def noisy(x):
        print("from Python")
        os.write(1, b"from the descriptor\\n")
        ctypes.CDLL(None).printf(b"from C, unflushed")
        subprocess.run(["sh", "-c", "echo from a child; cat"], check=True)
        return x.abs()

    def exits(x):
        sys.exit(3)

    def spoilt(x):
        return torch.tensor([torch.nan, torch.inf, -torch.inf]) if x.is_floating_point() else x * 0 + 2**62 + 1
"""
HANGS_AT_IMPORT = """
    import os, time
    from pathlib import Path

    Path(f"{os.getpid()}.pid").touch()
    time.sleep(600)
"""


class Wire:
    def __init__(self, process):
        self.process = process

    def send(self, method, params, **more):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}) + "\n")
        self.process.stdin.flush()

    def receive(self):
        """Strictly: JSON has no NaN, and JavaScript no integer beyond 2^53."""

        def exact(text):
            assert abs(int(text)) < 2**53
            return int(text)

        return json.loads(self.process.stdout.readline(), parse_constant=pytest.fail, parse_int=exact)

    def ask(self, method, **params):
        self.send(method, params, id=1)
        return self.receive()["result"]

    def initialize(self, revision="2025-06-18"):
        client = {"name": "raw", "version": "0"}
        result = self.ask("initialize", protocolVersion=revision, capabilities={}, clientInfo=client)
        self.send("notifications/initialized", {})
        return result

    def call(self, tool, **arguments):
        return self.ask("tools/call", name=tool, arguments=arguments)["structuredContent"]


@contextmanager
def served(project, *flags, **environment):
    with subprocess.Popen(
        [BIN / "ttk-mcp", "stdio", *flags],
        cwd=project.root,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | environment,
    ) as process:
        watchdog = threading.Timer(_SECONDS, process.kill)
        watchdog.start()
        try:
            yield Wire(process)
        finally:
            watchdog.cancel()
            process.kill()


def test_an_old_client_gets_its_own_revision_and_the_named_workspace(project):
    (project.root / "inner").mkdir()
    with served(project, "--workspace", "~/inner", HOME=str(project.root)) as wire:
        for revision in ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"):
            greeting = wire.initialize(revision)
            assert greeting["protocolVersion"] == revision
            assert wire.ask("tools/list")["tools"]
        assert len(greeting["instructions"].encode()) <= 2048
        case = {"testcase_name": "a", "op_name": "abs", "input_shapes": [[4]], "input_dtypes": ["int8"]}
        case |= {"output_shapes": [[4]], "output_dtypes": ["int8"]}
        assert wire.call("write_case", path="a.csv", cases=[case])["path"] == str(project.root / "inner/a.csv")


def test_only_strict_json_reaches_the_client_whatever_is_printed_or_computed(project):
    project.write("ops.py", NOISY)
    project.write("site/sitecustomize.py", "import atexit\natexit.register(print, 'from a library, at exit')\n")
    project.write_cases(
        row("noisy", "ops.noisy", golden_api="torch.abs"),
        row("exits", "ops.exits", golden_api="torch.abs"),
        row("floats", "ops.spoilt", "((3,),)", golden_api="torch.abs"),
        row("integers", "ops.spoilt", "((3,),)", "int64", golden_api="torch.abs"),
    )
    with served(project, PYTHONPATH=str(project.root / "site")) as wire:
        wire.initialize()
        wire.process.stdin.write('{"jsonrpc": "2.0", "id": 7, "method": 5}\n')
        wire.process.stdin.flush()
        assert "error" in wire.receive()
        counts = wire.call("run_cases", path="cases.csv", device="cpu", wait=50)["counts"]
        assert (counts["pass"], counts["fail"], sum(counts.values())) == (1, 2, 4)
        worst = {
            case: {
                one["actual"] for one in wire.call("diagnose_failure", run_id="last", case=case)["outputs"][0]["worst"]
            }
            for case in ("floats", "integers")
        }
        assert worst == {"floats": {"nan", "inf", "-inf"}, "integers": {str(2**62 + 1)}}
        wire.process.stdin.close()
        assert (wire.process.stdout.read(), wire.process.wait()) == ("", 0)


@pytest.mark.parametrize("end", [None, signal.SIGTERM, signal.SIGINT], ids=["end of input", "SIGTERM", "SIGINT"])
def test_a_busy_server_ends_when_told_and_leaves_no_worker_and_loses_no_result(project, end):
    project.write("stuck.py", HANGS_AT_IMPORT)
    stuck = row("stuck", "stuck.f", golden_api="torch.abs")
    project.write_cases(row("done"), stuck)

    def workers():
        return [path.stem for path in project.root.glob("*.pid")]

    with served(project) as wire:
        wire.initialize()
        wire.call("run_cases", path="cases.csv", device="cpu", wait=0)
        wait_until(lambda: wire.call("get_run", run_id="last", wait=0)["counts"]["pass"])
        # Unlike a run, this call waits in a thread that cannot be cancelled.
        wire.send("tools/call", {"name": "write_case", "arguments": {"path": "more.csv", "cases": [stuck]}}, id=2)
        wait_until(lambda: len(workers()) == 2)
        if end:
            wire.process.send_signal(end)
        else:
            wire.process.stdin.close()
        assert wire.process.wait(10) == (-end if end else 0)
    wait_until(lambda: not any(map(is_alive, workers())))
    assert project.ttk("show", "last", "--json").statuses == {"done": "pass", "stuck": "skip"}
