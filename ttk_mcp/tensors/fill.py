"""Input data. A tensor's values depend on the run's seed, the case's name and the tensor's index, and nothing else."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from hashlib import blake2b
from math import ceil, floor, isfinite, isnan, log10, trunc

import numpy as np

from ttk_mcp._native import numerics
from ttk_mcp.settings import Distribution
from ttk_mcp.tensors.arrays import Array, cast, contiguous, dtype_name, host_shape, numpy_dtype
from ttk_mcp.tensors.dtypes import COMPLEX_PARTS, DTYPES, FLOAT_LIMITS, DType
from ttk_mcp.tensors.memory import empty
from ttk_mcp.tensors.spec import DataRange, Shape, TensorSpec
from ttk_mcp.tensors.views import storage_shape

_Drawer = Callable[[Shape, int], Array]
"""Makes a tensor of a shape from a key."""

_JITTER_STREAM = 2**32
"""Beyond any tensor's index."""


def case_key(seed: int, case_name: str) -> int:
    return int.from_bytes(blake2b(f"{seed}:{case_name}".encode(errors="surrogatepass"), digest_size=8).digest())


def draw(spec: TensorSpec, key: int, index: int, distribution: Distribution = "uniform") -> Array:
    """The storage of the case's tensor at `index`."""
    values = spec.data_range
    numbers = (values.low, values.high, *values.planted)
    # Equal numbers would share a cache entry, though 0.0 and -0.0 give different tensors.
    drawer = _drawer(spec.dtype, numbers, distribution == "normal", repr(numbers) if 0 in numbers else "")
    return drawer(storage_shape(spec), numerics.derive_key(key, index))


def range_warning(spec: TensorSpec) -> str | None:
    """Says so if the dtype has no value in the tensor's range, which makes the tensor a constant."""
    dtype, values = DTYPES[spec.dtype], spec.data_range
    if dtype.kind == "bool" or not (isfinite(values.low) and isfinite(values.high)):
        return None
    if dtype.is_integral:
        low, high = _integer_bounds(dtype, values.low, values.high)
        if not values.low <= low <= high <= values.high:
            return f"no {dtype.name} lies in the range ({values.low}, {values.high}), so every element is {high}"
    elif max(values.low, -values.high) > FLOAT_LIMITS[COMPLEX_PARTS.get(dtype.name, dtype.name)].largest:
        return f"the range ({values.low}, {values.high}) lies beyond the largest {dtype.name}"
    return None


def jitter(array: Array, key: int, index: int, attempt: int) -> Array:
    """A copy with each finite float moved up or down by one epsilon of its dtype; other arrays as they are."""
    name = dtype_name(array)
    limits = FLOAT_LIMITS.get(COMPLEX_PARTS.get(name, name))
    if limits is None or DTYPES[name].promoted is None:
        return array
    moved = np.empty(array.shape, array.dtype)
    stream = numerics.derive_key(key, (attempt + 1) * _JITTER_STREAM + index)
    numerics.jitter(contiguous(array), moved, stream, limits.epsilon)
    return moved


def jittered(inputs: Sequence[Array | None], key: int, attempt: int) -> list[Array | None]:
    return [None if array is None else jitter(array, key, index, attempt) for index, array in enumerate(inputs)]


@lru_cache(maxsize=1024)
def _drawer(name: str, numbers: tuple[float, ...], normal: bool, _signs_of_zero: str) -> _Drawer:
    values = DataRange(numbers[0], numbers[1], numbers[2:])
    if DTYPES[name].is_integral:
        return _integer_drawer(DTYPES[name], values, normal)
    return _float_drawer(name, values, normal)


def _clamp(value: float, least: float, greatest: float) -> float:
    """An infinity becomes the limit, and NaN becomes 0."""
    return 0 if value != value else min(max(value, least), greatest)


def _integer_bounds(dtype: DType, low: float, high: float) -> tuple[int, int]:
    if dtype.kind == "bool":
        return (0, 1) if low <= 0 and high >= 1 else (int(low != 0 or high != 0),) * 2
    low, high = sorted(_clamp(bound, *dtype.integer_range) for bound in (low, high))
    return min(ceil(low), floor(high)), floor(high)


def _integer_drawer(dtype: DType, values: DataRange, normal: bool) -> _Drawer:
    low, high = _integer_bounds(dtype, values.low, values.high)
    if dtype.kind == "bool":
        extras = [int(value != 0) for value in values.planted]
    else:
        extras = [trunc(_clamp(value, *dtype.integer_range)) for value in values.planted]
    drawn_as = numpy_dtype(dtype.name) if dtype.bits >= 8 else np.dtype(np.int8)
    planted = np.array(list(dict.fromkeys([low, high, *extras])), drawn_as)

    def draw_integers(shape: Shape, key: int) -> Array:
        array = empty(shape, drawn_as)
        numerics.fill_integers(array, key, low % 2**64, high - low, normal)
        numerics.plant(array, key, planted, 0, 1)
        return array if dtype.bits >= 8 else cast(array, dtype.name)

    return draw_integers


def _float_drawer(name: str, values: DataRange, normal: bool) -> _Drawer:
    part = COMPLEX_PARTS.get(name, name)
    listed = [values.low, values.high, *values.planted]
    if name == "float8_e8m0":  # Positive powers of two only.
        low = values.low if 0 < values.low < np.inf else 2**-3
        constant = values.low == values.high == low
        values = DataRange(low, values.high if constant or low < values.high < np.inf else max(2**7, low))
        listed = [low] if values.low == values.high else []
    planted = _distinct(listed, part)
    lanes = [planted] if part == name else [planted, _distinct([value for value in listed if isfinite(value)], part)]
    fill = _float_filler(part, values, normal)
    constant = values.low == values.high or (isnan(values.low) and isnan(values.high))
    drawn_as = numpy_dtype(name)

    def draw_floats(shape: Shape, key: int) -> Array:
        array = empty(host_shape(shape, name), drawn_as)
        if constant:
            scalars = array.reshape(-1).view(planted.dtype).reshape(-1, len(lanes))
            scalars[:] = planted[0]
            scalars[:, 1:] = planted[0] if isfinite(values.low) else 0
        else:
            fill(array, key)
        for lane, lane_values in enumerate(lanes):
            numerics.plant(array, key, lane_values, lane, len(lanes))
        return array

    return draw_floats


def _float_filler(name: str, values: DataRange, normal: bool) -> Callable[[Array, int], None]:
    limits = FLOAT_LIMITS[name]
    low, high = sorted(_clamp(bound, -limits.largest, limits.largest) for bound in (values.low, values.high))
    first, last = trunc(log10(limits.smallest_normal)) + 1, trunc(log10(limits.largest))
    # Uniform values over a dtype's whole range would all be huge.
    if min(-low, high) >= 0.99 * limits.largest and name != "float64" and first <= last and not normal:
        return lambda array, key: numerics.fill_decades(array, key, first, last)
    return lambda array, key: numerics.fill_floats(array, key, low, high, normal)


def _distinct(values: list[float], name: str) -> Array:
    """The values in a float dtype, in order, without those that repeat an earlier one's bits."""
    rounded = cast(np.array([np.nan if isnan(value) else value for value in values], np.float64), name)
    return rounded[np.sort(np.unique(rounded.view(f"u{rounded.itemsize}"), return_index=True)[1])]
