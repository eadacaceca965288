"""`ttk casts`."""

from argparse import ArgumentParser, Namespace

from ttk_mcp.api import Workspace
from ttk_mcp.cli.commands import Outcome


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("chain", nargs="+", metavar="DTYPE", help="the dtypes in order, such as bf16 f32 f16")
    parser.add_argument("--plat", "--platform", "--soc", required=True, metavar="SOC", help="such as 910b or 950")


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    return workspace.plan_casts(flags.chain, flags.plat), 0
