"""A short way to write a row of an E2E case file."""

_COLUMNS = {
    "golden": "golden_api",
    "ranges": "input_data_ranges",
    "outs": "output_tensor_indexes",
    "inplace": "inplace_input_indexes",
    "storages": "tensor_storage_shapes",
    "strides": "tensor_view_strides",
    "offsets": "tensor_view_offsets",
}


def row(api, shapes, dtypes="float32", attributes=None, **cells):
    dtypes = (dtypes,) if isinstance(dtypes, str) else dtypes
    named = {_COLUMNS.get(key, key): value for key, value in cells.items()}
    return {"api_name": api, "tensor_view_shapes": shapes, "tensor_dtypes": dtypes, "attributes": attributes, **named}


def kinds(result):
    """Of the result's faults, then of its failed comparisons."""
    verdicts = [verdict for leg in result["legs"] for verdict in leg.get("verdicts", ())]
    return [each["kind"] for each in (*result["faults"], *verdicts) if each.get("kind")]
