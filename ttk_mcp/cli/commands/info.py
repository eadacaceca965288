"""`ttk info`."""

from argparse import ArgumentParser, Namespace

from ttk_mcp.api import Workspace
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.cli.shared_flags import FILE


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--config", **FILE, help="a ttk.conf.yaml")


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    return workspace.list_devices(flags.config), 0
