"""`ttk audit`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import get_args

from ttk_mcp.api import Workspace
from ttk_mcp.audit.reply import shortened
from ttk_mcp.cli import requests, values
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.cli.run_flags import add_input_flags
from ttk_mcp.reply import render
from ttk_mcp.runs.request import DeviceChoice, RunRequest, Scheduling
from ttk_mcp.settings import Ascend, Distribution, Method, Settings

_TEXT_CHARACTERS = 6000
_CASE_SECONDS = 600


def add_flags(parser: ArgumentParser) -> None:
    add_input_flags(parser)
    add = parser.add_argument
    add("-o", "--output", type=values.path, metavar="FILE", help="add the proposed rows to this CSV file")
    add("--seconds", type=values.at_least(0, float), default=inf, help="stop after this long (default: no limit)")
    add = parser.add_argument_group("as for a run").add_argument
    add("--seed", type=values.at_least(0), default=0, metavar="N", help="fixes the inputs (default: 0)")
    add("--input-dist", choices=get_args(Distribution), default="uniform", help="how inputs are drawn")
    add("--plugin", type=values.paths, action="extend", default=[], metavar="A,B", help="plugin files or folders")
    add("--compare", choices=get_args(Method), default="auto", help="the comparison method (default: auto)")
    add("--backend", metavar="NAME", help="cpu, npu, gpu, or another that `ttk info` lists (default: the best)")
    add("--cpu", dest="backend", action="store_const", const="cpu", help="the same as --backend cpu")
    add("--op-dir", type=values.path, metavar="DIR", help="the operator's folder (default: found from the case file)")
    add("--plat", "--platform", metavar="SOC", help="the SoC (default: the card's, or one that the operator declares)")
    add("--compile-opts", action="append", default=[], metavar="OPT", help="an option for the compiler")
    add("--clear-atomic", action="store_true", help="zero outputs and workspace before a launch")


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    audit = workspace.audit(_request(flags), flags.seconds, flags.output and Path(flags.output))
    if audit.proposals and not audit.written_to:
        audit = replace(audit, next_step="repeat this with -o FILE to add the proposed rows to a case file")
    if not flags.json:
        audit = shortened(audit, lambda each: len(render(each)), _TEXT_CHARACTERS, "Shortened; --json prints it all.")
    return audit, audit.exit_status


def _request(flags: Namespace) -> RunRequest:
    ascend = Ascend(
        op_dir=flags.op_dir, soc=flags.plat, compile_options=tuple(flags.compile_opts), clear_atomic=flags.clear_atomic
    )
    return RunRequest(
        flags.input,
        encoding=flags.encoding,
        sheet=flags.sheet,
        selection=requests.selection(flags),
        plugins=tuple(flags.plugin),
        settings=Settings(seed=flags.seed, distribution=flags.input_dist, method=flags.compare, ascend=ascend),
        devices=DeviceChoice(flags.backend),
        scheduling=Scheduling(timeout_s=_CASE_SECONDS),
    )
