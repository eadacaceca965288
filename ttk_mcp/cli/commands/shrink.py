"""`ttk shrink`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ttk_mcp.api import Workspace
from ttk_mcp.cli import values
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.cli.shared_flags import FILE, add_run_argument


def add_flags(parser: ArgumentParser) -> None:
    add_run_argument(parser)
    add = parser.add_argument
    add("-t", "--testcase", metavar="CASE", help="the case (default: the one that the run's summary points to)")
    add("--seconds", type=values.at_least(0, float), default=20, help="the time to search (default: 20)")
    add("-o", "--output", **FILE, help="add the smaller case to this file")


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    shrunk = workspace.shrink(workspace.open_run(flags.run), flags.testcase, flags.seconds)
    if not flags.output:
        return replace(shrunk, next_step="keep it as a regression case: add -o FILE, or give it to `ttk write`"), 0
    if shrunk.regression["testcase_name"] == shrunk.case and Path(flags.output).exists():
        step = "it needs its old name to fail, and might replace the original row, so give -o a new file"
        return replace(shrunk, next_step=f"not written: {step}"), 2
    written = workspace.write_cases(Path(flags.output), [shrunk.regression])
    return replace(shrunk, written_to=written.path), 0
