"""Between numpy arrays and torch tensors, without copying."""

from typing import Any

import numpy as np
import torch

from ttk_mcp.tensors.arrays import Array, dtype_name, numpy_dtype
from ttk_mcp.tensors.dtypes import DTYPES

_TORCH_SPELLINGS = {"float8_e8m0": "float8_e8m0fnu"}

TORCH_DTYPES: dict[str, torch.dtype] = {
    name: getattr(torch, _TORCH_SPELLINGS.get(name, name))
    for name, dtype in DTYPES.items()
    if dtype.bits >= 8 and hasattr(torch, _TORCH_SPELLINGS.get(name, name))
}
"""The dtypes that this version of torch can compute in or copy."""

DTYPE_NAMES = {dtype: name for name, dtype in TORCH_DTYPES.items()}

# torch and numpy each know these, but cannot hand them to each other; they cross as integers of the same width.
_CARRIERS: dict[torch.dtype, tuple[torch.dtype, np.dtype[Any]]] = {
    dtype: (torch.int16, np.dtype(np.int16)) if name == "bfloat16" else (torch.uint8, np.dtype(np.uint8))
    for name, dtype in TORCH_DTYPES.items()
    if name == "bfloat16" or name.startswith("float8")
}


def to_torch(array: Array, name: str | None = None) -> torch.Tensor:
    """Shares the array's memory and strides. complex32 needs its `name`. TypeError for a dtype that torch lacks."""
    if array.dtype.isbuiltin != 2:
        tensor = torch.from_numpy(array)
        return torch.view_as_complex(tensor) if name == "complex32" and not tensor.is_complex() else tensor
    dtype = TORCH_DTYPES.get(dtype_name(array))
    if dtype is None:
        raise TypeError(f"torch has no {dtype_name(array)}")
    return torch.from_numpy(array.view(_CARRIERS[dtype][1])).view(dtype)


def to_numpy(tensor: torch.Tensor) -> Array:
    """Shares the memory and strides of a tensor on the CPU, and copies any other. complex32 gains an axis of 2."""
    dtype = tensor.dtype
    if dtype in _CARRIERS:
        bits = (tensor.resolve_neg() if tensor.is_neg() else tensor).view(_CARRIERS[dtype][0])
        return to_numpy(bits).view(numpy_dtype(DTYPE_NAMES[dtype]))
    if dtype is torch.complex32:
        tensor = torch.view_as_real(tensor.resolve_conj())
    try:
        return tensor.numpy()
    except (RuntimeError, TypeError):  # Forcing costs a microsecond, so the usual tensor goes without.
        return tensor.numpy(force=True)
