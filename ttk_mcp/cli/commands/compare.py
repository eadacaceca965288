"""`ttk compare`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ttk_mcp.api import Workspace
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.cli.reporting import CHANGES_PRINTED, check_writable
from ttk_mcp.cli.shared_flags import add_comparison_flags, add_run_argument


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "baseline", nargs="?", default="last", help="a run's id or folder (default: the run before, of the same input)"
    )
    add_run_argument(parser)
    add_comparison_flags(parser)


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    record, html = workspace.open_run_or_folder(flags.run), Path(flags.html) if flags.html else None
    baseline = workspace.open_baseline(flags.baseline, record)
    check_writable(record, html)
    summary = workspace.report(record, baseline=baseline, slowdown=flags.slowdown, html=html)
    assert summary.comparison
    comparison = replace(summary.comparison, html_file=summary.html_file)
    got_worse = comparison.newly_failing or comparison.slower
    return comparison if flags.json else comparison.brief(CHANGES_PRINTED), 1 if got_worse else 0
