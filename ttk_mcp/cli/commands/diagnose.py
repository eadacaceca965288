"""`ttk diagnose`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ttk_mcp.api import Workspace
from ttk_mcp.cli import values
from ttk_mcp.cli.commands import RUN_HELP, Outcome


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", default="last", help=RUN_HELP)
    parser.add_argument(
        "-t",
        "--testcase",
        metavar="CASE",
        help="the case (default: cluster all failures, and explain one of the commonest)",
    )
    parser.add_argument(
        "--seconds",
        type=values.at_least(0, float),
        default=5,
        help="the time for reruns that test causes (default: 5); 0 runs nothing",
    )
    parser.add_argument("--picture", type=values.path, metavar="FILE", help="write a PNG map of the wrong elements")


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    record = workspace.open_run(flags.run)
    diagnosis = workspace.diagnose(record, flags.testcase, flags.seconds)
    if not flags.picture:
        return diagnosis, 0
    picture = workspace.error_map(record, flags.testcase)
    if picture.png:
        Path(flags.picture).write_bytes(picture.png)
    return replace(diagnosis, picture=f"{flags.picture}: " * bool(picture.png) + picture.caption), 0
