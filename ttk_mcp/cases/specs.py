"""Builds a row's tensors from its shape, dtype, format, range and view cells."""

from dataclasses import replace
from math import prod
from typing import Any, NamedTuple

from ttk_mcp.cases import entries
from ttk_mcp.cases.cells import Cells
from ttk_mcp.cases.entries import DEFAULT_RANGE
from ttk_mcp.cases.inference import KEYWORD, infer_shapes
from ttk_mcp.cases.literal import brief
from ttk_mcp.cases.slots import Layout, Shapes, layout_of, members, nest, read_shapes
from ttk_mcp.tensors.dtypes import DTYPES
from ttk_mcp.tensors.spec import DataRange, Shape, Slot, TensorSpec, View

_INTEGER_RANGES = {name: dtype.integer_range for name, dtype in DTYPES.items() if dtype.kind in ("int", "uint")}


class Tensors(NamedTuple):
    layout: Layout = ()
    flat: tuple[TensorSpec | None, ...] = ()
    named_range: str | None = None

    @property
    def slots(self) -> tuple[Slot, ...]:
        return nest(self.flat, self.layout)


def read_views(cells: Cells) -> Tensors:
    """The tensors of an aclnn or e2e row."""
    layout, shapes = _shapes(cells, "tensor_view_shapes", "tensor_dtypes")
    if not layout:
        return Tensors()
    formats = cells.per_tensor("tensor_formats", entries.formats, layout)
    tensors = _build(cells, layout, shapes, "tensor_dtypes", "input_data_ranges", formats, formats)
    storages = cells.per_tensor("tensor_storage_shapes", entries.storage_shapes, layout, exact=True)
    strides = cells.per_tensor("tensor_view_strides", entries.strides, layout, exact=True)
    offsets = cells.per_tensor("tensor_view_offsets", entries.offsets, layout, exact=True)
    if cells.problems or not (storages or strides or offsets):
        return tensors
    blank = (None,) * len(shapes)
    views = zip(tensors.flat, storages or blank, strides or blank, offsets or blank, strict=True)
    flat = tuple(tensor and _viewed(cells, index, tensor, *view) for index, (tensor, *view) in enumerate(views))
    return tensors._replace(flat=flat)


def read_scalars(cells: Cells) -> Tensors:
    dtypes = cells.entries("scalar_dtypes", entries.dtypes)
    if not dtypes:
        return Tensors()
    shapes = tuple(() if dtype else None for dtype in members(dtypes))
    scalars = _build(cells, layout_of(dtypes), shapes, "scalar_dtypes", "scalar_data_ranges")
    if scalars.named_range:
        cells.refuse("scalar_data_ranges", f"{brief(scalars.named_range)} is not a range", "write (low, high)")
    return scalars


def read_inputs(cells: Cells) -> Tensors:
    """The inputs of a kernel row."""
    layout, shapes = _shapes(cells, "input_shapes", "input_dtypes")
    if not layout:
        return Tensors()
    formats = cells.per_tensor("input_formats", entries.formats, layout)
    ori_formats = cells.per_tensor("input_ori_formats", entries.formats, layout)
    ori_shapes = _ori_shapes(cells, "input_ori_shapes", layout, shapes)
    ori_formats = _either(ori_formats, formats)
    return _build(cells, layout, shapes, "input_dtypes", "input_data_ranges", formats, ori_formats, ori_shapes)


def read_outputs(cells: Cells, inputs: Tensors, attributes: dict[str, Any]) -> Tensors:
    """The outputs of a kernel row."""

    def infer(column: str, *, logical: bool) -> tuple[Layout, Shapes]:
        shapes = tuple(tensor and ((logical and tensor.ori_shape) or tensor.shape) for tensor in inputs.flat)
        return (None if cells.problems else cells.read(column, infer_shapes, shapes, attributes)) or ((), ())

    text = cells.text.get("output_shapes", "")
    ori_text = cells.text.get("output_ori_shapes", "")
    if text in ("", "None"):
        cells.refuse("output_shapes", "the cell is blank", "write each output's shape, like ((2, 3),), or ELEWISE")
        return Tensors()
    is_inferred = KEYWORD.fullmatch(text)
    layout, shapes = infer("output_shapes", logical=False) if is_inferred else _shapes(cells, "output_shapes")
    if not layout:
        return Tensors()
    if KEYWORD.fullmatch(ori_text or text):
        ori_shapes = infer("output_ori_shapes" if ori_text else "output_shapes", logical=True)[1]
        if ori_shapes and len(ori_shapes) != len(shapes):
            cells.refuse("output_ori_shapes", f"it gives {len(ori_shapes)} shapes for {len(shapes)} outputs")
            return Tensors()
    else:
        ori_shapes = _ori_shapes(cells, "output_ori_shapes", layout, shapes)
    formats = cells.per_tensor("output_formats", entries.formats, layout)
    ori_formats = cells.per_tensor("output_ori_formats", entries.formats, layout)
    formats, ori_formats = _either(formats, ori_formats), _either(ori_formats, formats)
    return _build(cells, layout, shapes, "output_dtypes", "", formats, ori_formats, ori_shapes)


def contiguous_strides(shape: Shape) -> Shape:
    return tuple(prod(max(size, 1) for size in shape[axis + 1 :]) for axis in range(len(shape)))


def _shapes(cells: Cells, column: str, dtype_column: str = "") -> tuple[Layout, Shapes]:
    if not cells.text.get(column) and any(members(cells.entries(dtype_column, entries.dtypes))):
        cells.refuse(column, f"the cell is blank, but {dtype_column} is not", "write it like ((2, 3), (3,))")
    return cells.read(column, read_shapes) or ((), ())


def _ori_shapes(cells: Cells, column: str, layout: Layout, shapes: Shapes) -> Shapes:
    if cells.text.get(column) == cells.text.get(column.replace("ori_", "")):
        return ()
    given = cells.per_tensor(column, entries.ori_shapes, layout)
    # One entry is the first tensor's, and can only be shared by those of the same shape.
    if len(set(given)) == 1 < len(given) and len(members(cells.entries(column, entries.ori_shapes))) == 1:
        given = tuple(given[0] if shape == shapes[0] else None for shape in shapes)
    return tuple(None if shape and min(shape) < 0 else shape for shape in given)


def _either(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(a or b for a, b in zip(first, second, strict=True)) if first and second else first or second


def _build(
    cells: Cells,
    layout: Layout,
    shapes: Shapes,
    dtype_column: str,
    range_column: str,
    formats: tuple[str | None, ...] = (),
    ori_formats: tuple[str | None, ...] = (),
    ori_shapes: Shapes = (),
) -> Tensors:
    blank = (None,) * len(shapes)
    dtypes = cells.per_tensor(dtype_column, entries.dtypes, layout, exact=True) or blank
    ranges = cells.per_tensor(range_column, entries.ranges, layout) or blank
    flat: list[TensorSpec | None] = []
    named_range = None
    for shape, dtype, drawn, format, ori_shape, ori_format in zip(
        shapes, dtypes, ranges, formats or blank, ori_shapes or blank, ori_formats or blank, strict=True
    ):
        if shape is None:
            flat.append(None)
            continue
        if dtype is None:
            if not any(problem.column == dtype_column for problem in cells.problems):
                fix = "give one dtype for all, like ('float32',), or one for each shape"
                cells.refuse(dtype_column, f"tensor {len(flat)} has no dtype", fix)
            return Tensors()
        if isinstance(drawn, str):
            named_range, drawn = drawn, None
        elif drawn and dtype in _INTEGER_RANGES:
            _check_fit(cells, range_column, drawn, dtype)
        ori_shape = None if ori_shape == shape else ori_shape
        flat.append(TensorSpec(shape, dtype, drawn or DEFAULT_RANGE, format or "ND", ori_shape, ori_format or "ND"))
    return Tensors(layout, tuple(flat), named_range)


def _check_fit(cells: Cells, column: str, drawn: DataRange, dtype: str) -> None:
    least, greatest = _INTEGER_RANGES[dtype]
    if drawn.high < least or drawn.low > greatest:
        cells.warn(column, f"({drawn.low}, {drawn.high}) lies outside {dtype}, so the tensor holds one value")


def _viewed(
    cells: Cells, index: int, tensor: TensorSpec, storage: Shape | None, strides: Shape | None, offset: int | None
) -> TensorSpec:
    shape = tensor.shape
    plain = View(shape, contiguous_strides(shape))
    view = View(storage or shape, strides or plain.strides, offset or 0)
    if len(view.strides) != len(shape):
        fix = "give one stride for each dimension, or None for a contiguous tensor"
        cells.refuse("tensor_view_strides", f"tensor {index} has the shape {shape} but the strides {strides}", fix)
        return tensor
    needed = view.offset + 1 + sum((size - 1) * stride for size, stride in zip(shape, view.strides, strict=True))
    if 0 not in shape and needed > prod(view.storage_shape):
        cells.refuse(
            "tensor_storage_shapes",
            f"tensor {index}, with shape {shape}, strides {view.strides} and offset {view.offset}, needs {needed} "
            f"elements, but its storage {view.storage_shape} has {prod(view.storage_shape)}",
            f"give it a larger storage, such as ({needed},)",
        )
    return tensor if view == plain else replace(tensor, view=view)
