"""What Cast must compute."""

import ml_dtypes
import numpy as np

__spec__ = {"cast": "Cast", "aclnnCast": "AclnnCast"}

DTYPES = {0: np.float32, 1: np.float16, 2: np.int8, 3: np.int32, 27: ml_dtypes.bfloat16}

# A wrong rounding mode is off by one step at most, which any tolerance would let through.
EXACT = {dtype: {"standard": "binary_equal"} for dtype in ("float32", "float16", "bfloat16")}


class Cast:
    tolerance = EXACT

    @staticmethod
    def golden(x, dst_type, **_):
        return x.astype(np.float32).astype(DTYPES[dst_type])


class AclnnCast:
    tolerance = EXACT

    @staticmethod
    def golden(x, dst_type, out, **_):
        return Cast.golden(x.float().numpy(), dst_type)
