"""A golden plugin for trace.csv: `ttk e2e -i cases/e2e/trace.csv --plugin cases/e2e/trace_golden.py`.

Nothing is wider than float64, complex128 or an integer, so torch.trace cannot be its own golden for those.
"""

import torch

__golden__ = {"e2e": {"torch.trace": "trace_golden"}}


def trace_golden(x, **_):
    return torch.diagonal(x).sum()
