"""Functions under test for user_functions.csv and rms_norm.csv. A case names one by its path: `norms.rms_norm`."""

import torch


def rms_norm(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    wide = x.float()
    return (wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + eps) * weight).to(x.dtype)


def softmax(x: torch.Tensor, dim: int) -> torch.Tensor:
    exponentials = (x.float() - x.amax(dim, keepdim=True)).exp()
    return (exponentials / exponentials.sum(dim, keepdim=True)).to(x.dtype)
