import numpy as np
import pytest

from ttk_mcp.compare.judge import References, judge
from ttk_mcp.compare.rules import resolve_rules
from ttk_mcp.tensors.arrays import dtype_name


@pytest.fixture(scope="session")
def verdict_of():
    """Judges one output of a declared dtype. Other results, such as `unpromoted`, are given as arrays."""

    def verdict_of(actual, golden, method="auto", *, row=None, plugin=None, dtype=None, independent=True, **others):
        dtype = dtype or dtype_name(actual)
        rules = resolve_rules([dtype], method, [row] if row else [], plugin and {dtype: plugin})
        callbacks = {name: lambda *_, result=result: [result] for name, result in others.items()}
        references = References([np.asarray(golden)], True, independent, [dtype], **callbacks)
        (verdict,) = judge([actual], rules, references)
        return verdict

    return verdict_of
