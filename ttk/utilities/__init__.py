"""What TTK's plugins import from it."""

from ttk.utilities.dtypes import (
    numpy_bfloat16,
    numpy_float4_e1m2,
    numpy_float4_e2m1,
    numpy_float8_e4m3fn,
    numpy_float8_e5m2,
    numpy_float8_e8m0,
    numpy_hifloat8,
    numpy_int4,
    numpy_to_torch_tensor,
    torch_to_numpy_tensor,
)

__all__ = [
    "numpy_bfloat16",
    "numpy_float4_e1m2",
    "numpy_float4_e2m1",
    "numpy_float8_e4m3fn",
    "numpy_float8_e5m2",
    "numpy_float8_e8m0",
    "numpy_hifloat8",
    "numpy_int4",
    "numpy_to_torch_tensor",
    "torch_to_numpy_tensor",
]
