"""Changes to a case that keep its parts in agreement."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from math import prod
from typing import Any

from ttk_mcp.cases.model import Case, flatten
from ttk_mcp.tensors.dtypes import DTYPES
from ttk_mcp.tensors.spec import DataRange, Shape, Slot, TensorSpec, View

AXIS_ATTRIBUTES = frozenset({"axis", "axes", "dim", "dims", "dim0", "dim1", "dim2", "perm", "start_dim", "end_dim"})
INDEX_DTYPES = frozenset({"int16", "int32", "int64", "uint32", "uint64"})

_MOST_PADDING = 8


def specs_of(case: Case) -> list[TensorSpec]:
    return [spec for spec in flatten(case.tensors + case.outputs) if spec]


def elements_of(case: Case) -> int:
    return sum(prod(spec.shape) for spec in flatten(case.tensors) if spec)


def each_tensor(case: Case, change: Callable[[int, TensorSpec], TensorSpec]) -> Case:
    """`change` gets each tensor with its flat number. Those of kernel mode's outputs follow those of its inputs."""
    numbers = iter(range(len(flatten(case.tensors + case.outputs))))

    def one(spec: TensorSpec | None) -> TensorSpec | None:
        number = next(numbers)
        return spec and change(number, spec)

    def changed(slots: Iterable[Slot]) -> tuple[Slot, ...]:
        return tuple(tuple(map(one, slot)) if isinstance(slot, tuple) else one(slot) for slot in slots)

    return replace(case, tensors=changed(case.tensors), outputs=changed(case.outputs))


def resized(case: Case, old: int, new: int, only: Callable[[int, int, int], bool] = lambda *_: True) -> Case:
    """Dims of one length change together, or those that `only(tensor, axis, rank)` picks. Index ranges follow."""

    def change(number: int, spec: TensorSpec) -> TensorSpec:
        def dims(shape: Shape) -> Shape:
            return tuple(new if dim == old and only(number, at, len(shape)) else dim for at, dim in enumerate(shape))

        spec = with_shape(spec, dims(spec.shape))
        ori_shape = spec.ori_shape and dims(spec.ori_shape)
        return replace(spec, ori_shape=ori_shape, data_range=_following(spec, old, new))

    return each_tensor(case, change)


def with_attributes_resized(case: Case, old: int, new: int) -> Case:
    """Attributes that repeat a length, or give a value for each of its indexes."""

    def change(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(change, value[:new] if len(value) == old > 4 else value))
        return new if type(value) is int and value == old else value

    attributes = {name: value if name in AXIS_ATTRIBUTES else change(value) for name, value in case.attributes.items()}
    return replace(case, attributes=attributes)


def with_shape(spec: TensorSpec, shape: Shape) -> TensorSpec:
    """A view keeps its character: the order of its axes, its steps, and some padding where it had any."""
    view = spec.view
    if view is None or shape == spec.shape:
        return replace(spec, shape=shape)
    if len(shape) != len(spec.shape):
        return replace(spec, shape=shape, view=None)
    strides = list(view.strides)
    extent = new_extent = 1
    for axis in sorted(range(len(shape)), key=lambda at: (view.strides[at], spec.shape[at])):
        if stride := view.strides[axis]:
            steps, padding = divmod(stride, extent)
            strides[axis] = max(1, steps * new_extent + min(padding, _MOST_PADDING))
            extent, new_extent = stride * max(spec.shape[axis], 1), strides[axis] * max(shape[axis], 1)
    return viewed(replace(spec, shape=shape), tuple(strides), min(view.offset, _MOST_PADDING))


def viewed(spec: TensorSpec, strides: Shape, offset: int) -> TensorSpec:
    """In a flat storage that holds the view, and would also hold the tensor if its strides were ignored."""
    last = sum(max(dim - 1, 0) * stride for dim, stride in zip(spec.shape, strides, strict=True))
    return replace(spec, view=View((offset + max(last + 1, prod(spec.shape)),), strides, offset))


def _following(spec: TensorSpec, old: int, new: int) -> DataRange:
    drawn = spec.data_range
    may_be_indexes = spec.dtype in INDEX_DTYPES and drawn != DataRange()
    if not may_be_indexes or not (drawn.high in (old - 1, old) or new <= drawn.high < old):
        return drawn
    high = new if drawn.high == old else new - 1
    low = max(min(drawn.low, high), -new) if drawn.low >= -old else drawn.low
    planted = (high if value == drawn.high else value for value in drawn.planted)
    return DataRange(low, high, tuple(value for value in planted if value <= high or value > old))


def is_float(spec: TensorSpec) -> bool:
    return not DTYPES[spec.dtype].is_integral
