"""A case, and the row of a file that it was read from."""

from dataclasses import dataclass, field
from typing import Any

from ttk_mcp.settings import Mode
from ttk_mcp.tensors.spec import Slot


@dataclass(frozen=True)
class Tolerance:
    """A row's own numbers for one output. None is a blank."""

    rtol: float | None = None
    ptol: float | None = None
    atol: float | None = None


@dataclass(frozen=True)
class Case:
    name: str
    mode: Mode
    operator: str
    """`op_name` or `api_name`, as written."""
    tensors: tuple[Slot, ...] = ()
    """Kernel mode: the inputs. Other modes: every tensor parameter, outputs too."""
    outputs: tuple[Slot, ...] = ()
    """Kernel mode only."""
    scalars: tuple[Slot, ...] = ()
    """Aclnn mode only: rank-0 specs."""
    attributes: dict[str, Any] = field(default_factory=dict)
    tolerances: tuple[Tolerance, ...] = ()
    """By flat output; a single one covers them all."""
    output_indexes: tuple[int, ...] = ()
    """`output_tensor_indexes`, counted from 0."""
    inplace_indexes: tuple[int | None, ...] = ()
    """`output_inplace_indexes`, or e2e's `inplace_input_indexes`; each mode has its own reading."""
    unknown_shape_indexes: tuple[int, ...] = ()
    golden_api: str | None = None
    expect_error: str | None = None
    """Text that the operator's refusal must contain; empty accepts any refusal, None expects none."""
    input_files: tuple[str | None, ...] = ()
    """Manual binaries, by flat tensor."""
    golden_files: tuple[str | None, ...] = ()
    third_party_files: tuple[str | None, ...] = ()
    dump_prefix: str | None = None
    enabled: bool = True
    priority: int = 0
    soc_series: tuple[str, ...] = ()
    device_ids: str | None = None


@dataclass(frozen=True)
class Problem:
    """Why a row cannot be used."""

    column: str
    message: str
    fix: str = ""


@dataclass(frozen=True)
class Row:
    """One data row of a case file: a case, or the problems that keep it from being one."""

    file: str
    line: int
    index: int
    """Among its table's data rows, from 0."""
    name: str
    mode: Mode
    cells: dict[str, str]
    """The text of every cell, by column, unknown columns too."""
    case: Case | None
    problems: tuple[Problem, ...] = ()
    warnings: tuple[str, ...] = ()
