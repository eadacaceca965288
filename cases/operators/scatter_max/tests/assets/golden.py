"""What ScatterMax must compute. A golden gets its own copies of the inputs, so it may work in place."""

import numpy as np

__spec__ = {"scatter_max": "ScatterMax", "aclnnScatterMax": "AclnnScatterMax"}

# Every result is one of the inputs.
EXACT = {dtype: {"standard": "binary_equal"} for dtype in ("float32", "float16")}


class ScatterMax:
    tolerance = EXACT

    @staticmethod
    def golden(var, indices, updates, **_):
        updates = updates.reshape(indices.size, *var.shape[1:])
        indices = indices.reshape(-1)
        inside = (indices >= 0) & (indices < len(var))
        np.maximum.at(var, indices[inside], updates[inside])
        return var


class AclnnScatterMax:
    tolerance = EXACT

    @staticmethod
    def golden(var, indices, updates, use_locking, **_):
        return ScatterMax.golden(var.numpy(), indices.numpy(), updates.numpy())
