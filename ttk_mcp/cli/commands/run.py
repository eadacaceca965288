"""`ttk kernel`, `ttk aclnn` and `ttk e2e`."""

import signal
from argparse import ArgumentParser, Namespace

from ttk_mcp.api import Workspace
from ttk_mcp.cli import requests
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.cli.commands.show import report
from ttk_mcp.cli.progress import progress
from ttk_mcp.cli.report_files import ReportFiles
from ttk_mcp.cli.run_flags import add_run_flags


def add_flags(parser: ArgumentParser) -> None:
    add_run_flags(parser)


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    started = workspace.prepare_run(requests.run_request(flags, workspace.choose_seed(flags.seed, flags.failed_in)))
    files = ReportFiles(flags, started.record, csv_by_default=not flags.validate)
    interruptions: list[int] = []

    def stop(number: int, _: object) -> None:
        interruptions.append(number)
        started.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    with progress(started.record, show=flags.print, file=flags.po) as listener:
        started.execute(listener)
    summary, status = report(started.record, files, flags)
    return summary, 128 + interruptions[0] if interruptions else status
