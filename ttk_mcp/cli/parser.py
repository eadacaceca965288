"""The subcommands of `ttk`. The command-line page of the manual is generated from these definitions."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Collection
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from ttk_mcp.cli import values
from ttk_mcp.errors import UsageError

COMMANDS = {
    "kernel": ("run", "build AscendC kernels and run cases on them"),
    "aclnn": ("run", "run cases through aclnn C APIs"),
    "e2e": ("run", "run cases on PyTorch, TensorFlow or your own functions"),
    "list": ("list_cases", "list the cases of a file, and their problems"),
    "write": ("write", "check cases, and add them to a CSV file or replace them there by name"),
    "show": ("show", "summarise a stored run, or write its reports"),
    "diagnose": ("diagnose", "say why a case failed"),
    "shrink": ("shrink", "reduce a failing case to a minimal row that fails for the same cause"),
    "compare": ("compare", "say what changed between two runs"),
    "describe": ("describe", "say what an operator takes, and give a valid row to start from"),
    "golden": ("golden", "scaffold a golden plugin, or try one alone on a case"),
    "generate": ("generate", "write a generalization suite"),
    "audit": ("audit", "say how strong a suite is, and propose the rows that it lacks"),
    "casts": ("casts", "plan the fewest casts that a SoC supports for a chain of dtypes"),
    "merge": ("merge", "join the shards of a run"),
    "runs": ("runs", "list the stored runs, their dumps, and the build cache"),
    "prune": ("prune", "remove old runs, dumps or builds"),
    "info": ("info", "list the devices, and say why the others cannot be used"),
    "selftest": ("selftest", "check that a card, or the emulator, can be driven"),
}
"""The module and the purpose of each."""


class _NotedStore(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None) -> None:
        setattr(namespace, self.dest, values)
        namespace.given |= {self.dest}


class Parser(ArgumentParser):
    """`given` names the flags that were given a value, be it their default."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _NotedStore)
        self.set_defaults(given=frozenset())

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")


def command_module(name: str) -> ModuleType:
    return import_module(f"ttk_mcp.cli.commands.{COMMANDS[name][0]}")


def build_parser(wanted: Collection[str]) -> ArgumentParser:
    """Only the `wanted` subcommands get their flags, so that no other has to be loaded."""
    parser = Parser(prog="ttk", description="Test tensor operators in batches: CSV cases in, verdicts and causes out.")
    parser.add_argument("-v", "--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (_, purpose) in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if name in wanted:
            add_common_flags(command)
            command_module(name).add_flags(command)
    return parser


def add_common_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, and nothing else, on stdout")
    parser.add_argument("--workspace", type=values.path, default=".", metavar="DIR", help="where .ttk/ is kept")
