"""What MatmulObject must compute."""

import numpy as np

__golden__ = {"kernel": {"matmul_object": "matmul_object_golden"}}


def matmul_object_golden(a, b, bias=None, *, transpose_b=False, **_):
    product = a.astype(np.float64) @ (b.T if transpose_b else b).astype(np.float64)
    return (product if bias is None else product + bias).astype(a.dtype)
