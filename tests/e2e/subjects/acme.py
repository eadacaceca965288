"""Registers torch.ops.acme."""

import torch

library = torch.library.Library("acme", "DEF")
library.define("axpy(Tensor x, Tensor other, float alpha=1.0) -> Tensor")
library.impl("axpy", lambda x, other, alpha=1.0: x + alpha * other, "CPU")
library.define("bump(Tensor(a!) x, Tensor other) -> ()")


@torch.library.impl(library, "bump", "CPU")
def bump(x, other):
    x.add_(other)
