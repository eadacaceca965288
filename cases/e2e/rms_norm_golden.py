"""The golden for rms_norm.csv. It is given wider tensors than the function, so it needs no casts of its own."""

import torch

__golden__ = {"e2e": {"norms.rms_norm": "rms_norm"}}


def rms_norm(x: torch.Tensor, weight: torch.Tensor, eps: float) -> torch.Tensor:
    return x / (x.square().mean(-1, keepdim=True) + eps).sqrt() * weight
