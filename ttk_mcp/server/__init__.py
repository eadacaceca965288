"""The `ttk-mcp` command."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from ttk_mcp.runs.workers.pool import Pool


def main() -> None:
    parser = ArgumentParser(prog="ttk-mcp", description="Serve ttk's operations to a coding agent over MCP.")
    commands = parser.add_subparsers(dest="command", required=True)
    stdio = commands.add_parser("stdio", help="serve on standard input and output")
    stdio.add_argument("--workspace", type=Path, default=Path(), help="the only folder that tools write in")
    flags = parser.parse_args()
    if not flags.workspace.is_dir():
        parser.error(f"the workspace {flags.workspace} is not a folder")
    os.chdir(flags.workspace)

    # Nothing but the protocol may reach the client, whatever a library prints as it loads or at exit.
    wire = os.dup(1)
    os.dup2(2, 1)
    with Pool() as pool:
        pool.warm("e2e")
        from ttk_mcp.server.protocol import serve

        serve(Path.cwd(), pool, wire)
    sys.exit(0)
