"""What MatmulTensor must compute."""

import numpy as np

__golden__ = {"kernel": {"matmul_tensor": "matmul_tensor_golden"}}


def matmul_tensor_golden(a, b, **_):
    """float64 holds sums of int8 products exactly, and is far quicker to multiply than integers."""
    product = a.astype(np.float64) @ b.astype(np.float64)
    return product.astype(np.int32 if a.dtype == np.int8 else a.dtype)
