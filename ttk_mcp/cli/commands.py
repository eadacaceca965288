"""What each subcommand does: one call of the API, and a reply to print."""

import json
import os
import shlex
import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ttk_mcp.api import Workspace
from ttk_mcp.cli import requests
from ttk_mcp.cli.parser import build_parser
from ttk_mcp.cli.progress import progress
from ttk_mcp.cli.report_files import ReportFiles
from ttk_mcp.errors import CaseError, UsageError
from ttk_mcp.reports.plain import to_plain
from ttk_mcp.reports.summary import outcome, summarise
from ttk_mcp.reports.text import render
from ttk_mcp.runs.store import Record
from ttk_mcp.runs.workers.pool import Pool

Outcome = tuple[object, int]
"""A reply, and the exit status."""

_USAGE = 2
_INTERRUPTED = 130


def dispatch(arguments: list[str], pool: Pool) -> int:
    try:
        return _dispatch(arguments, pool)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (UsageError, CaseError, OSError) as error:
        if os.environ.get("TTK_DEBUG"):
            raise
        print(f"ttk: error: {error}", file=sys.stderr)
        if "--json" in arguments:
            _print(json.dumps({"error": str(error)}))
        return _USAGE


def _dispatch(arguments: list[str], pool: Pool) -> int:
    parser, commands = build_parser()
    if arguments[:1] == ["geir"]:
        raise UsageError("GE graphs are not supported; `ttk kernel` runs the same rows as single kernels")
    if "help" in arguments[:2]:
        arguments = [*(word for word in arguments[:2] if word in commands), "--help"]
    flags = parser.parse_args(arguments)
    if flags.version:
        from importlib.metadata import version  # Late: slow to load.

        _print(f"ttk-mcp {version('ttk-mcp')}")
        return 0
    if flags.command is None:
        parser.print_help()
        return 0
    reply, status = _COMMANDS[flags.command](Workspace(Path(flags.workspace), pool), flags)
    _print(json.dumps(to_plain(reply)) if flags.json else render(reply))
    return status


def _run(workspace: Workspace, flags: Namespace) -> Outcome:
    run = workspace.prepare_run(requests.run_request(flags, workspace.choose_seed(flags.seed, flags.failed_in)))
    files = ReportFiles(flags, run.record, csv_by_default=not flags.validate)
    interruptions: list[int] = []

    def stop(number: int, _: object) -> None:
        interruptions.append(number)
        run.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    with progress(run.record, show=flags.print, file=flags.po) as listener:
        run.execute(listener)
    summary, status = _report(run.record, files, flags)
    return summary, 128 + interruptions[0] if interruptions else status


def _show(workspace: Workspace, flags: Namespace) -> Outcome:
    record = workspace.open_run(flags.run)
    return _report(record, ReportFiles(flags, record, csv_by_default=False), flags)


def _report(record: Record, files: ReportFiles, flags: Namespace) -> Outcome:
    files.write()
    summary = replace(summarise(record), result_file=str(files.csv or ""))
    if flags.json:
        summary = replace(summary, cases=[outcome(result) for result in record.results])
    if summary.causes:
        name = summary.causes[0].cases[0]
        case = [f"-t={name}"] if name.startswith("-") else ["-t", name]
        summary = replace(summary, next_step=shlex.join(["ttk", "diagnose", record.run_id, *case]))
    return summary, summary.exit_status


def _list(workspace: Workspace, flags: Namespace) -> Outcome:
    listing = workspace.list_cases(flags.input, requests.selection(flags), encoding=flags.encoding, sheet=flags.sheet)
    return listing, int(any(case.problems and case.enabled for case in listing.cases))


def _write(workspace: Workspace, flags: Namespace) -> Outcome:
    try:
        cases = json.loads(flags.cases or sys.stdin.buffer.read())
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the cases are not JSON: {error}") from error
    return workspace.write_cases(Path(flags.output), cases if isinstance(cases, list) else [cases]), 0


def _diagnose(workspace: Workspace, flags: Namespace) -> Outcome:
    return workspace.diagnose(workspace.open_run(flags.run), flags.testcase), 0


def _info(workspace: Workspace, flags: Namespace) -> Outcome:
    return workspace.list_devices(flags.config), 0


_COMMANDS: dict[str, Callable[[Workspace, Namespace], Outcome]] = {
    "kernel": _run,
    "aclnn": _run,
    "e2e": _run,
    "show": _show,
    "list": _list,
    "write": _write,
    "diagnose": _diagnose,
    "info": _info,
}


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
