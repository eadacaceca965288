"""The dtype helpers that TTK's plugins import."""

from typing import TYPE_CHECKING

import numpy as np

from ttk_mcp.errors import CaseError
from ttk_mcp.tensors.arrays import Array, dtype_name, numpy_dtype
from ttk_mcp.tensors.dtypes import DTYPES
from ttk_mcp.tensors.packing import from_device_bytes, to_device_bytes

if TYPE_CHECKING:
    import torch


_PACKED_FLOAT4 = "float4_e2m1fn_x2"
"""The one 4-bit dtype that torch, if recent, can hold. Others travel as uint8."""


def _scalar_type(name: str) -> type[np.generic]:
    try:
        scalar_type: type[np.generic] = numpy_dtype(name).type
    except CaseError as error:
        raise RuntimeError(f"{error}: {error.fault.next_step}") from error
    return scalar_type


def numpy_bfloat16() -> type[np.generic]:
    return _scalar_type("bfloat16")


def numpy_int4() -> type[np.generic]:
    return _scalar_type("int4")


def numpy_float8_e4m3fn() -> type[np.generic]:
    return _scalar_type("float8_e4m3fn")


def numpy_float8_e5m2() -> type[np.generic]:
    return _scalar_type("float8_e5m2")


def numpy_float8_e8m0() -> type[np.generic]:
    return _scalar_type("float8_e8m0")


def numpy_float4_e2m1() -> type[np.generic]:
    return _scalar_type("float4_e2m1")


def numpy_float4_e1m2() -> type[np.generic]:
    return _scalar_type("float4_e1m2")


def numpy_hifloat8() -> type[np.generic]:
    return _scalar_type("hifloat8")


def numpy_to_torch_tensor(array: Array | None, is_complex32: bool = False) -> "torch.Tensor | None":
    """Shares the array's memory, except that 4-bit values are packed in pairs along the last axis."""
    # Imported late: a plugin that wants only a dtype should not wait for torch.
    import torch

    from ttk_mcp.tensors.torch_bridge import to_torch

    if array is None:
        return None
    array = np.asarray(array)
    name = dtype_name(array)
    if name not in DTYPES or DTYPES[name].bits != 4:
        return to_torch(array, "complex32" if is_complex32 else None)
    if not array.ndim or array.shape[-1] % 2:
        raise ValueError(f"packing {name} needs an even last axis, not the shape {array.shape}")
    packed = to_torch(to_device_bytes(array, name).reshape(*array.shape[:-1], array.shape[-1] // 2))
    return packed.view(getattr(torch, _PACKED_FLOAT4, torch.uint8)) if name == "float4_e2m1" else packed


def torch_to_numpy_tensor(tensor: "torch.Tensor | None") -> Array | None:
    import torch

    from ttk_mcp.tensors.torch_bridge import to_numpy

    if tensor is None:
        return None
    if not isinstance(tensor, torch.Tensor):
        raise TypeError(f"expected a torch tensor, not {type(tensor).__name__}")
    if tensor.dtype != getattr(torch, _PACKED_FLOAT4, None):
        return to_numpy(tensor)
    *leading, pairs = tensor.shape
    return from_device_bytes(to_numpy(tensor.view(torch.uint8).contiguous()), (*leading, 2 * pairs), "float4_e2m1")
