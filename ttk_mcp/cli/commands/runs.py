"""`ttk runs`."""

from argparse import ArgumentParser, Namespace

from ttk_mcp.api import Workspace
from ttk_mcp.cli.commands import Outcome


def add_flags(parser: ArgumentParser) -> None:
    """It has none of its own."""


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    return workspace.list_stored(), 0
