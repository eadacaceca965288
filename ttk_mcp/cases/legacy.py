"""Restates a row that has the columns of TTK's forerunners in today's columns."""

from typing import Any

from ttk_mcp.cases.cells import Cells
from ttk_mcp.cases.columns import LEGACY_NAMES
from ttk_mcp.cases.literal import LiteralError, format_literal, parse_literal
from ttk_mcp.cases.slots import flat_count, nest, read_shapes, shape_entries
from ttk_mcp.cases.values import as_items, is_blank, read_attributes, read_indexes

# Where a `stc_` cell is blank, its `dyn_` twin stands in.
_STAND_INS = LEGACY_NAMES | {f"dyn_{new}": new for new in ("input_dtypes", "input_formats", "input_ori_formats")}
_LIST_LENGTHS = {
    "stc_input_as_list_distribution": "input_shapes",
    "input_as_list_distribution": "input_shapes",
    "output_as_list_distribution": "output_shapes",
    "tensor_list_distribution": "tensor_view_shapes",
}
ATTRIBUTE_COLUMNS = ("other_compilation_params", "other_runtime_params")


def modernise(cells: Cells) -> dict[str, str]:
    """Fills today's columns where they are blank. Gives the old column that each was filled from."""
    text = cells.text = dict(cells.text)
    origins = {}
    for old, new in _STAND_INS.items():
        if text.get(old) and not text.get(new):
            text[new], origins[new] = text[old], old
    if origins.get("input_shapes") and (restored := cells.read("const_input_indexes", _restore_constants, text)):
        text.update(restored)
    for column, shape_column in _LIST_LENGTHS.items():
        if not is_blank(text.get(column, "")) and text.get(shape_column):
            text[shape_column] = cells.read(column, _group, text[shape_column]) or text[shape_column]
    return origins


def _group(lengths: str, shapes_text: str) -> str:
    """Flat shapes as lists of the given lengths, where 0 is a plain tensor."""
    layout, shapes = read_shapes(shapes_text)
    if any(layout):
        return shapes_text
    layout = tuple(length or None for length in read_indexes(lengths))
    if any(length and length < 0 for length in layout) or flat_count(layout) > len(shapes):
        raise LiteralError(f"the lengths do not fit {len(shapes)} shapes", "write a list as a tuple of shapes instead")
    return format_literal(nest(shapes, layout))


def _restore_constants(indexes_text: str, text: dict[str, str]) -> dict[str, str]:
    """Puts back the constant inputs, which only the `dyn_` cells list. Their values are in the attributes."""
    indexes = sorted(index for index in read_indexes(indexes_text) if index is not None)
    dynamic = shape_entries(text.get("dyn_inputs") or "()")
    static = shape_entries(text["input_shapes"])
    if not indexes or len(static) + len(indexes) != len(dynamic):
        return {}
    if indexes[0] < 0 or indexes[-1] >= len(dynamic):
        raise LiteralError(f"the indexes are not all among the {len(dynamic)} inputs")
    shapes = list(static)
    values = list(read_attributes(text.get("other_runtime_params", "")).values())
    for place, index in enumerate(indexes):
        shapes.insert(index, (len(as_items(values[place])),) if len(values) == len(indexes) else dynamic[index])
    restored = {"input_shapes": format_literal(shapes)}
    for column in ("input_dtypes", "input_formats", "input_ori_formats", "input_ori_shapes"):
        twin = shapes if column == "input_ori_shapes" else _items(text.get(f"dyn_{column}"))
        entries = list(shape_entries(text.get(column) or "()") if twin is shapes else _items(text.get(column)))
        if len(entries) == len(static) and len(twin) == len(dynamic):
            for index in indexes:
                entries.insert(index, twin[index])
            restored[column] = format_literal(entries)
    return restored


def _items(text: str | None) -> tuple[Any, ...]:
    return as_items(parse_literal(text or "()", loose=True))
