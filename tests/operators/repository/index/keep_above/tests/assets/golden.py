import numpy as np

__golden__ = {"kernel": {"keep_above": "golden"}}


def golden(xs, total, *, threshold, step=1, **_):
    values = np.concatenate([x.ravel()[::step] for x in xs])
    kept = values[values > threshold]
    start = -7 if values.dtype.kind == "i" else 0.5
    return kept, total + kept.size, np.array([start + values.size - kept.size], values.dtype)
