"""`ttk merge`."""

from argparse import ArgumentParser, Namespace

from ttk_mcp.api import Workspace
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.cli.commands.show import report
from ttk_mcp.cli.report_files import ReportFiles
from ttk_mcp.cli.run_flags import add_report_flags


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("shards", nargs="+", metavar="RUN", help="each shard's id, or the folder that it is stored in")
    add_report_flags(parser)


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    record = workspace.merge_runs(flags.shards)
    return report(workspace, record, ReportFiles(workspace, flags, record, csv_by_default=False), flags)
