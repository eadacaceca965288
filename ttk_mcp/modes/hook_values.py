"""What every mode tells a hook about its row, and how it takes back the tensors that an input hook returns."""

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any

import numpy as np

from ttk_mcp.cases.literal import parse_literal
from ttk_mcp.cases.references import BATCH_COLUMNS
from ttk_mcp.modes.trial import Arrays, Context
from ttk_mcp.plugins.calls import Hook
from ttk_mcp.plugins.results import as_array
from ttk_mcp.tensors.arrays import Array, cast, contiguous, dtype_name, host_shape, numpy_dtype
from ttk_mcp.tensors.dtypes import DTYPES
from ttk_mcp.tensors.spec import Slot, TensorSpec
from ttk_mcp.tensors.views import view_of


def describe_slots(slots: Sequence[Slot], fact: Callable[[TensorSpec], Any]) -> tuple[Any, ...]:
    """One fact about each tensor, nested as the slots are."""
    return tuple(describe_slots(slot, fact) if isinstance(slot, tuple) else slot and fact(slot) for slot in slots)


def input_ranges(slots: Sequence[Slot]) -> tuple[Any, ...]:
    return describe_slots(slots, lambda spec: spec.data_range.numbers)


def batch_keywords(context: Context) -> dict[str, Any]:
    """The batch columns, as hooks get them."""
    columns = BATCH_COLUMNS if context.case.batch else ()
    return {column: parse_literal(context.row.cells[column]) for column in columns}


def as_input(hook: Hook, name: str, array: Array, spec: TensorSpec) -> Array:
    """A tensor that the input hook returned, in the dtype and shape that the row declares."""
    dtype = DTYPES[spec.dtype]
    holds_bits = array.dtype == np.uint8 and dtype.kind == "float" and dtype.bits <= 8
    if holds_bits:
        array = array.view(numpy_dtype(spec.dtype))
    elif dtype_name(array) != dtype_name(numpy_dtype(spec.dtype)):
        is_pairs = spec.dtype == "complex32" and array.dtype.kind != "c"
        array = cast(array, "float16" if is_pairs else spec.dtype)
    shape = host_shape(spec.shape, spec.dtype)
    if array.size != prod(shape):
        complaint = f"returned the shape {array.shape} for {name}, and the row declares {spec.shape}"
        raise hook.error(complaint, "Return each input in its own shape, or correct the row.")
    return contiguous(array).reshape(shape)


def store_inputs(
    hook: Hook, storages: Arrays, specs: Sequence[TensorSpec | None], returned: Iterable[tuple[int, str, Any]]
) -> None:
    """Writes what the hook returned, each value with its flat index and its name, into the tensors' views."""
    # A value may be a view of another input, so all are read before any is written.
    updates = []
    for index, name, value in returned:
        spec, storage = specs[index], storages[index]
        if spec and storage is not None and (array := as_array(value, hook.source)) is not None:
            updates.append((view_of(storage, spec), as_input(hook, name, array, spec).copy()))
    for tensor, array in updates:
        tensor[...] = array
