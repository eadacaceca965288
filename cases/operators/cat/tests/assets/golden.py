"""What Cat must compute. A spec class holds the golden together with how to judge it."""

import numpy as np

__spec__ = {"cat": "Cat", "aclnnCat": "AclnnCat"}

# Nothing is computed, so no bit may change.
EXACT = {dtype: {"standard": "binary_equal"} for dtype in ("float32", "float16", "bfloat16")}


class Cat:
    tolerance = EXACT

    @staticmethod
    def golden(x, dim=0, **_):
        """A tensor list arrives as one argument, and attributes as keywords."""
        return np.concatenate(x, axis=dim)


class AclnnCat:
    tolerance = EXACT

    @staticmethod
    def golden(x, dim, out, **_):
        import torch  # Here, so that kernel mode need not load it.

        return torch.cat(x, dim)
