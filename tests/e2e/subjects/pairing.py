"""Functions whose results are easily paired with the wrong reference."""

import torch

__input__ = {"e2e": {"pairing.subtract_backwards": "swap"}}

_SCRATCH = torch.empty(4, dtype=torch.int32)


def swap(a, b):
    return b, a


def subtract_backwards(a, b):
    return b - a


def sum_and_difference(a, b):
    return {"sum": a + b, "difference": a - b}


def difference_and_sum(a, b):
    return {"difference": a - b, "sum": a + b}


def names_mixed_up(a, b):
    return {"difference": a + b, "sum": a - b}


def sum_alone(a, b):
    return a + b


def sum_and_nothing(a, b):
    return a + b, None


def sum_in_first_dtype(a, b):
    return (a + b).to(a.dtype)


def increment_in_scratch(x):
    return _SCRATCH.copy_(x + 1)


def decrement_in_scratch(x):
    return _SCRATCH.copy_(x - 1)
