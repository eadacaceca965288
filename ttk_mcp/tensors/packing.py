"""Between arrays and the bytes that a device or a dump holds, where two 4-bit values share a byte, low half first."""

from math import prod

import numpy as np

from ttk_mcp.tensors.arrays import Array, contiguous, host_shape, numpy_dtype
from ttk_mcp.tensors.dtypes import DTYPES
from ttk_mcp.tensors.spec import Shape


def to_device_bytes(array: Array, name: str) -> Array:
    """Flat uint8. It shares the array's memory where it can."""
    raw = contiguous(array).reshape(-1).view(np.uint8)
    if DTYPES[name].bits != 4:
        return raw
    packed = raw[0::2] & 0x0F
    packed[: raw.size // 2] |= raw[1::2] << 4
    return packed


def from_device_bytes(buffer: Array | bytes | bytearray | memoryview, shape: Shape, name: str) -> Array:
    """The tensor at the start of `buffer`. It shares that memory unless its values have 4 bits."""
    raw = np.frombuffer(buffer, np.uint8, DTYPES[name].device_bytes(shape))
    if DTYPES[name].bits == 4:
        raw = np.stack([raw & 0x0F, raw >> 4], axis=-1).reshape(-1)[: prod(shape)]
    return raw.view(numpy_dtype(name)).reshape(host_shape(shape, name))
