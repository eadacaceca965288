"""Splits a pointwise call into blocks that fit a processor's cache."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from math import prod

import numpy as np

from ttk_mcp.modes.trial import Arrays
from ttk_mcp.tensors.arrays import Array, host_shape
from ttk_mcp.tensors.spec import Shape, TensorSpec

_BLOCK_ELEMENTS = 1 << 17

Block = tuple[slice, ...]


def common_shape(specs: Sequence[TensorSpec | None], outs: Collection[int], written: Collection[int]) -> Shape | None:
    """The broadcast of the inputs, if they are plain and whatever is written has that shape."""
    given = {index: spec for index, spec in enumerate(specs) if spec}
    if any(spec.view or host_shape(spec.shape, spec.dtype) != spec.shape for spec in given.values()):
        return None
    try:
        shape = np.broadcast_shapes(*[spec.shape for index, spec in given.items() if index not in outs])
    except ValueError:
        return None
    return shape if all(given[index].shape == shape for index in given.keys() & written) else None


def blocks(shape: Shape) -> Iterator[Block]:
    """Each lies in one piece in memory."""
    steps = [max(1, _BLOCK_ELEMENTS // prod(shape[axis + 1 :])) for axis in range(len(shape))]
    cuts = ([slice(at, at + step) for at in range(0, size, step)] for size, step in zip(shape, steps, strict=True))
    return product(*cuts)


def parts(arrays: Arrays, block: Block) -> Arrays:
    """What each array gives to a block of their broadcast. It keeps its rank, which counts in type promotion."""
    return [None if array is None else _part(array, block[len(block) - array.ndim :]) for array in arrays]


def _part(array: Array, block: Block) -> Array:
    cuts = tuple([slice(None) if size == 1 else cut for size, cut in zip(array.shape, block, strict=True)])
    return array[cuts] if cuts else array
