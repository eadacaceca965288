"""`ttk list`."""

from argparse import ArgumentParser, Namespace

from ttk_mcp.api import Workspace
from ttk_mcp.cli import requests
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.cli.shared_flags import add_input_flags


def add_flags(parser: ArgumentParser) -> None:
    add_input_flags(parser)


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    listing = workspace.list_cases(flags.input, requests.selection(flags), encoding=flags.encoding, sheet=flags.sheet)
    return listing, int(any(case.problems and case.enabled for case in listing.cases))
