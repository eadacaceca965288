"""The numpy functions that stand in for a kernel's golden when no plugin has one.

Only element-wise functions qualify: a reduction or a sort of the same name has other defaults than the operator.
"""

from functools import cache

import numpy as np

from ttk_mcp.cases.model import Case
from ttk_mcp.plugins.calls import Hook
from ttk_mcp.tensors.spec import TensorSpec

_ALIASES = {
    "assign_add": "add",
    "assign_sub": "subtract",
    "floor_div": "floor_divide",
    "mod": "fmod",
    "mul": "multiply",
    "neg": "negative",
    "sub": "subtract",
    **{f"a{name}": f"arc{name}" for name in ("cos", "cosh", "sin", "sinh", "tan", "tan2", "tanh")},
    **{f"is_{name}": f"is{name.replace('_', '')}" for name in ("close", "finite", "inf", "nan", "neg_inf", "pos_inf")},
}
_COMPOSED = {"isclose": 2, "isneginf": 1, "isposinf": 1}
"""Element-wise, though not ufuncs; with their numbers of inputs."""


def built_in_golden(case: Case) -> Hook | None:
    name = _ALIASES.get(case.operator, case.operator)
    function = vars(np).get(name)
    arity = function.nin if isinstance(function, np.ufunc) and not function.signature else _COMPOSED.get(name)
    fits = arity == len(case.tensors) and all(isinstance(slot, TensorSpec) for slot in case.tensors)
    return _hook(name) if fits else None


@cache
def _hook(name: str) -> Hook:
    return Hook(f"numpy.{name}", "the built-in golden")
