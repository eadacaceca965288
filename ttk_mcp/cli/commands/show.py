"""`ttk show`."""

import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from ttk_mcp.api import Workspace
from ttk_mcp.cli.commands import RUN_HELP, Outcome
from ttk_mcp.cli.report_files import ReportFiles
from ttk_mcp.cli.run_flags import add_report_flags
from ttk_mcp.reports.summary import outcome
from ttk_mcp.runs.store import Record, is_running

CHANGES_PRINTED = 20


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", default="last", help=RUN_HELP)
    add_report_flags(parser)


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    record = workspace.open_run(flags.run)
    return report(workspace, record, ReportFiles(workspace, flags, record, csv_by_default=False), flags)


def report(workspace: Workspace, record: Record, files: ReportFiles, flags: Namespace) -> Outcome:
    files.write()
    running = is_running(record.folder)
    summary = workspace.report(
        record, running=running, baseline=files.baseline, slowdown=flags.slowdown, html=files.html
    )
    summary = replace(summary, result_file=str(files.csv or ""))
    if summary.comparison and not summary.comparison.counts["measured"]:  # A gate that gauged nothing is not passed.
        summary = replace(summary, exit_status=summary.exit_status or 3)
    if flags.json:
        summary = replace(summary, cases=[outcome(result) for result in record.results])
    elif summary.comparison:
        summary = replace(summary, comparison=summary.comparison.brief(CHANGES_PRINTED))
    if summary.causes:
        name = summary.causes[0].cases[0]
        case = [f"-t={name}"] if name.startswith("-") else ["-t", name]
        summary = replace(summary, next_step=shlex.join(["ttk", "diagnose", record.run_id, *case]))
    if summary.state == "stopped":
        summary = replace(summary, next_step=f"ttk {record.rows[0].mode} --resume {record.run_id}")
    return summary, summary.exit_status
