"""`ttk diagnose`."""

from argparse import ArgumentParser, Namespace

from ttk_mcp.api import Workspace
from ttk_mcp.cli.commands import RUN_HELP, Outcome


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", default="last", help=RUN_HELP)
    parser.add_argument("-t", "--testcase", metavar="CASE", help="the case (default: the first that failed)")


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    return workspace.diagnose(workspace.open_run(flags.run), flags.testcase), 0
