"""What Trace must compute. ttk widens float inputs before it calls a golden, so the sums need no care here."""

import numpy as np

__golden__ = {"kernel": {"trace": "trace_golden"}, "aclnn": {"aclnnTrace": "aclnn_trace_golden"}}


def trace_golden(x, **_):
    return np.trace(x, dtype=np.int64 if x.dtype.kind in "biu" else None)


def aclnn_trace_golden(x, out, **_):
    return x.diagonal().sum()
