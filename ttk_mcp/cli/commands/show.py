"""`ttk show`."""

from argparse import ArgumentParser, Namespace

from ttk_mcp.api import Workspace
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.cli.reporting import Reports
from ttk_mcp.cli.shared_flags import add_report_flags, add_run_argument


def add_flags(parser: ArgumentParser) -> None:
    add_run_argument(parser)
    add_report_flags(parser)


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    return Reports(workspace, flags, workspace.open_run(flags.run)).outcome()
