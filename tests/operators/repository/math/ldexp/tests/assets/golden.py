import numpy as np

__golden__ = {"kernel": {"ldexp": "golden"}}


def golden(x, exponent, bias=None, *, negate=False, **_):
    return np.ldexp(-x if negate else x, exponent[0]) + (0 if bias is None else bias)
