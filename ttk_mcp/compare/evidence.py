"""Describes the wrong elements of a failed comparison while the arrays are still at hand."""

from math import isfinite
from sys import float_info

import numpy as np

from ttk_mcp._native import numerics
from ttk_mcp.compare.comparison import Comparison, Misses
from ttk_mcp.compare.verdict import AxisSpread, Evidence, Fit, WrongElement, folded
from ttk_mcp.tensors.arrays import Array, dtype_name
from ttk_mcp.tensors.dtypes import COMPLEX_PARTS, DTYPES, FLOAT_LIMITS
from ttk_mcp.tensors.poison import unwritten_patterns

_FEWEST_TO_FIT = 3
_GRID_ROWS, _GRID_COLUMNS = 32, 64


def gather_evidence(comparison: Comparison, misses: Misses) -> Evidence | None:
    """None if no single element is wrong, as when `cosine` fails on two tensors of zeros."""
    actual, golden, dtype = comparison.actual, comparison.golden, dtype_name(comparison.actual)
    limits = FLOAT_LIMITS.get(COMPLEX_PARTS.get(dtype, dtype))
    epsilon, smallest = (limits.epsilon, limits.smallest) if limits else (0, 1)
    patterns = unwritten_patterns(dtype)
    clues = numerics.gather_clues(
        actual, golden, misses.mask, misses.rtol, misses.atol or 0, epsilon, smallest, patterns
    )
    if not clues["wrong"]:
        return None
    line = (clues["scale"], clues["offset"], clues["rms_residual"] / (clues["rms_error"] or 1))
    can_fit = clues["finite"] >= _FEWEST_TO_FIT and dtype not in COMPLEX_PARTS and all(map(isfinite, line))
    return Evidence(
        shape=actual.shape,
        dtype=comparison.rule.dtype or dtype,
        wrong=clues["wrong"],
        worst=tuple(_describe(actual, golden, flat_index, misses) for flat_index in clues["worst"]),
        first=clues["first"],
        last=clues["last"],
        run_count=clues["run_count"],
        runs=tuple(clues["runs"]),
        axes=_spreads(misses.mask),
        poison=sum(clues["holding"]),
        own_poison=clues["holding"][0],
        zero=clues["zero"],
        nan=clues["nan"],
        inf=clues["inf"],
        golden_special=clues["golden_special"],
        fit=Fit(*line) if can_fit else None,
        max_error=clues["max_error"],
        rms_error=min(clues["rms_error"], clues["max_error"]),
        golden_rms=min(clues["golden_rms"], float_info.max),
        max_ulps=min(clues["max_ulps"], float_info.max),
        ulp_histogram=tuple(clues["ulp_histogram"].items()),
        grid=_grid(misses.mask),
    )


def _describe(actual: Array, golden: Array, flat_index: int, misses: Misses) -> WrongElement:
    index = tuple(int(place) for place in np.unravel_index(flat_index, actual.shape))
    allowed = None
    if misses.atol is not None:
        bound = min(misses.atol + misses.rtol * float(np.abs(np.complex128(golden[index].item()))), misses.cap)
        allowed = bound if isfinite(bound) else None
    return WrongElement(index, _text(actual[index]), _text(golden[index]), allowed)


def _text(value: np.generic) -> str:
    if isinstance(value, np.bool_) or DTYPES[dtype_name(value.dtype)].bits > 16:
        return str(value)
    return f"{value.item():.6g}"


def _grid(mask: Array) -> tuple[str, ...]:
    height, width = folded(mask.shape)
    counts: Array = mask.reshape(-1).view(np.uint8)
    if height * width > counts.size:
        counts = np.concatenate([counts, np.zeros(height * width - counts.size, np.uint8)])
    counts, area = counts.reshape(height, width), np.ones((1, 1), np.int64)
    for axis, length, most in ((1, width, _GRID_COLUMNS), (0, height, _GRID_ROWS)):
        if length > most:
            edges = np.arange(most + 1) * length // most
            counts = np.add.reduceat(counts, edges[:-1], axis, np.uint32)
            area = area * np.expand_dims(np.diff(edges), 1 - axis)
    digits = (ord("0") - (-9 * counts.astype(np.int64) // area)).astype(np.uint8)
    return tuple(row.tobytes().decode() for row in digits)


def _spreads(mask: Array) -> tuple[AxisSpread, ...]:
    """Folds one axis away at a time, so that the whole mask is read twice whatever its rank."""
    spreads = []
    for size in mask.shape:
        rows = mask.reshape(size, -1)
        places = np.max(rows, axis=1) if rows.shape[1] > 1 else rows[:, 0]
        first, last = int(places.argmax()), size - 1 - int(places[::-1].argmax())
        spreads.append(AxisSpread(first, last, int(np.count_nonzero(places))))
        mask = np.max(rows, axis=0)
    return tuple(spreads)
