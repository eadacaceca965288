"""A function that is wrong on purpose, to show a diagnosis."""

import torch

BLOCK = 64


def add(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    out = torch.zeros_like(x)
    for block in range(x.shape[-1] // BLOCK):  # The fault: rounding down drops a last, partial block.
        columns = slice(block * BLOCK, (block + 1) * BLOCK)
        out[..., columns] = x[..., columns] + y[..., columns]
    return out
