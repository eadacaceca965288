"""The CPU build of an operator, for the SoC that suits a row."""

from pathlib import Path

from ttk_mcp.errors import CaseError, Fault
from ttk_mcp.modes.trial import Context
from ttk_mcp.operators.cpu import CpuToolchain
from ttk_mcp.operators.socs import runs_on


def cpu_toolchain(context: Context, directory: Path, name: str | None = None) -> CpuToolchain:
    """Without --plat the SoC is known only now, so this is where a row that excludes it is skipped."""
    case, settings = context.case, context.settings
    hints = (*case.soc_series, *Path(context.row.file).parent.parts)
    toolchain = CpuToolchain(directory, settings.ascend, settings.deterministic_level, name=name, soc_hints=hints)
    if not runs_on(case.soc_series, toolchain.soc):
        message = f"soc_series excludes {toolchain.soc}, which the operator would run on"
        raise CaseError("skip", Fault("environment", message))
    return toolchain
