"""What an output holds before the operator runs, so that an element it never writes cannot pass and can be told."""

from functools import cache

import numpy as np

from ttk_mcp.tensors.arrays import Array, host_shape, numpy_dtype
from ttk_mcp.tensors.dtypes import COMPLEX_PARTS, DTYPES
from ttk_mcp.tensors.spec import Shape

# Quiet NaNs, since copying through a float register may change a signalling one.
_NAN_POISON = {
    "float16": 0x7EA5,
    "bfloat16": 0x7FE5,
    "float32": 0x7FE5_A5A5,
    "float64": 0x7FFD_A5A5_A5A5_A5A5,
    "float8_e5m2": 0x7F,
    "float8_e4m3fn": 0x7F,
    "float8_e8m0": 0xFF,
    "hifloat8": 0x80,
}
_DEFAULT_NAN = {"float16": 0x7E00, "bfloat16": 0x7FC0, "float32": 0x7FC0_0000, "float64": 0x7FF8 << 48}


@cache
def poison_bits(name: str) -> int:
    """Of one scalar on the host: a NaN with a payload that arithmetic does not produce, or else bytes of 0xA5."""
    dtype = DTYPES[COMPLEX_PARTS.get(name, name)]
    if dtype.bits == 4:
        return 0x0D
    return _NAN_POISON.get(dtype.name) or int.from_bytes(b"\xa5" * dtype.itemsize)


def unwritten_patterns(name: str) -> list[int]:
    """The bits of a scalar that nobody wrote: our poison first, then all bits set, then torch's deterministic fill."""
    dtype = DTYPES[COMPLEX_PARTS.get(name, name)]
    patterns = [poison_bits(name), 256**dtype.itemsize - 1]
    if dtype.name in _DEFAULT_NAN:
        patterns.append(_DEFAULT_NAN[dtype.name])
    elif dtype.kind == "int":
        patterns.append(dtype.integer_range[1])
    return list(dict.fromkeys(patterns))


def poison_bytes(name: str) -> bytes:
    """To repeat over a tensor's memory on a device."""
    if DTYPES[name].bits == 4:
        return bytes([poison_bits(name) * 0x11])
    return poisoned((1,), name).tobytes()


def poisoned(shape: Shape, name: str) -> Array:
    array = np.empty(host_shape(shape, name), numpy_dtype(name))
    array.reshape(-1).view(_scalar_bits(name)).fill(poison_bits(name))
    return array


@cache
def _scalar_bits(name: str) -> np.dtype[np.unsignedinteger]:
    return np.dtype(f"u{DTYPES[COMPLEX_PARTS.get(name, name)].itemsize}")
