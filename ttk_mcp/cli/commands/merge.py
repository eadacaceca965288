"""`ttk merge`."""

from argparse import ArgumentParser, Namespace

from ttk_mcp.api import Workspace
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.cli.reporting import Reports
from ttk_mcp.cli.shared_flags import add_report_flags


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("shards", nargs="+", metavar="RUN", help="each shard's id, or the folder that it is stored in")
    add_report_flags(parser)


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    return Reports(workspace, flags, workspace.merge_runs(flags.shards)).outcome()
