"""`ttk diagnose`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ttk_mcp.api import Workspace
from ttk_mcp.cli import values
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.cli.reporting import check_writable
from ttk_mcp.cli.shared_flags import FILE, add_run_argument


def add_flags(parser: ArgumentParser) -> None:
    add_run_argument(parser)
    add = parser.add_argument
    add("-t", "--testcase", metavar="CASE", help="the case (default: cluster all failures, and explain the commonest)")
    add("--seconds", type=values.at_least(0, float), default=5, help="the time for reruns; 0 runs nothing (default: 5)")
    add("--picture", **FILE, help="write a PNG map of the wrong elements")


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    record = workspace.open_run(flags.run)
    file = Path(flags.picture) if flags.picture else None
    check_writable(record, file)
    diagnosis = workspace.diagnose(record, flags.testcase, flags.seconds)
    if file is None:
        return diagnosis, 0
    picture = workspace.error_map(record, flags.testcase)
    if not picture.png:
        return replace(diagnosis, picture=picture.caption), 0
    file.write_bytes(picture.png)
    return replace(diagnosis, picture=f"{file}: {picture.caption}"), 0
