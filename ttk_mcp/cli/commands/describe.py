"""`ttk describe`, and the flags that name an operator."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from ttk_mcp.api import Workspace
from ttk_mcp.cli import values
from ttk_mcp.cli.commands import Outcome
from ttk_mcp.generate.subject import Subject

OPERATOR_HELP = "an operator's folder or op_name, an aclnn API, or a dotted path such as torch.add"


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("operator", help=OPERATOR_HELP)
    add_subject_flags(parser)


def run(workspace: Workspace, flags: Namespace) -> Outcome:
    description = workspace.describe(subject_of(flags))
    step = (
        "`ttk golden --scaffold` starts a golden" if description.golden == "none" else "`ttk generate` writes a suite"
    )
    return replace(description, next_step=step), 0


def add_subject_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--mode", choices=("kernel", "aclnn", "e2e"), help="aclnn takes a folder's operator through its aclnn API")
    add("--op-dir", type=values.path, metavar="DIR", help="where to look for an operator that is given by name")
    add("--plat", "--platform", metavar="SOC", help="the SoC (default: one that the operator declares)")
    add("--plugin", type=values.paths, action="extend", default=[], metavar="A,B", help="plugin files or folders")
    add("--compile-opts", action="append", default=[], metavar="OPTION", help="as for `ttk kernel`; may be repeated")
    add("--golden-api", metavar="API", help="the reference function of a Python API")
    add("--rule", action="append", default=[], metavar="RULE", help="a relation between arguments; may be repeated")


def subject_of(flags: Namespace, file: str = "cases.csv") -> Subject:
    # A path is the shell's, which need not be in the workspace.
    name = values.path(flags.operator) if os.sep in flags.operator or flags.operator in (".", "..") else flags.operator
    plugins, rules = tuple(flags.plugin), tuple(flags.rule)
    return Subject(
        name,
        values.path(file),
        flags.mode,
        flags.op_dir,
        flags.plat,
        plugins,
        flags.golden_api,
        rules,
        tuple(flags.compile_opts),
    )
