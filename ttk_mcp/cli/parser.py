"""The subcommands of `ttk`. The command-line page of the manual is generated from this."""

from argparse import ArgumentParser
from typing import NoReturn

from ttk_mcp.cli import values
from ttk_mcp.cli.run_flags import add_input_flags, add_report_flags, add_run_flags
from ttk_mcp.errors import UsageError

_RUN = "a run's id, or `last`"
_MODES = {
    "kernel": "build AscendC kernels and run cases on them",
    "aclnn": "run cases through aclnn C APIs",
    "e2e": "run cases on PyTorch, TensorFlow or your own functions",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")


def build_parser() -> tuple[ArgumentParser, dict[str, ArgumentParser]]:
    """The parser, and that of each subcommand."""
    parser = _Parser(prog="ttk", description="Test tensor operators in batches: CSV cases in, verdicts and causes out.")
    parser.add_argument("-v", "--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, purpose: str) -> ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        added.add_argument("--json", action="store_true", help="print one JSON object, and nothing else, on stdout")
        added.add_argument("--workspace", type=values.path, default=".", metavar="DIR", help="where .ttk/ is kept")
        return added

    for mode, purpose in _MODES.items():
        add_run_flags(command(mode, purpose))
    add_input_flags(command("list", "list the cases of a file, and their problems"))

    write = command("write", "check cases, and add them to a CSV file or replace them there by name")
    write.add_argument("-o", "--output", required=True, type=values.path, metavar="FILE", help="the case file")
    write.add_argument("cases", nargs="?", help="a JSON list of objects keyed by column (default: standard input)")

    show = command("show", "summarise a stored run, or write its reports")
    show.add_argument("run", nargs="?", default="last", help=_RUN)
    add_report_flags(show)

    diagnose = command("diagnose", "say why a case failed")
    diagnose.add_argument("run", nargs="?", default="last", help=_RUN)
    diagnose.add_argument("-t", "--testcase", metavar="CASE", help="the case (default: the first that failed)")

    info = command("info", "list the devices, and say why the others cannot be used")
    info.add_argument("--config", type=values.path, metavar="FILE", help="a ttk.conf.yaml")
    return parser, dict(commands.choices)
