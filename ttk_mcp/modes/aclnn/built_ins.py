"""The torch functions that stand in for an aclnn function's golden when no plugin has one."""

import re
from functools import cache

from ttk_mcp.plugins.calls import Hook
from ttk_mcp.plugins.libraries import aten_schemas

_ALIASES = {
    "aminmax_all": "aminmax",
    "aminmax_dim": "aminmax",
    "arg_max": "argmax",
    "arg_min": "argmin",
    "batch_mat_mul": "bmm",
    "is_close": "isclose",
    "is_finite": "isfinite",
    "is_inf": "isinf",
    "log_sum_exp": "logsumexp",
    "max": "amax",
    "max_dim": "max",
    "min": "amin",
    "min_dim": "min",
    "one": "ones_like",
    "std_mean_correction": "std_mean",
    "var_correction": "var",
    "zero": "zeros_like",
}
_OVERLOAD = re.compile(r"(_tensor|_scalar)+$")
_NAMESPACES = ("torch", "torch.nn.functional", "torch.ops.aten")


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


@cache
def built_in_golden(api: str, takes_scalar: bool) -> Hook | None:
    """The aten operator of the same name. A `V2` is another operator, and has none."""
    import torch

    name = snake_case(api.removeprefix("aclnn")).removeprefix("inplace_")
    candidates = [_ALIASES.get(name, name), _OVERLOAD.sub("", name)]
    if takes_scalar:
        candidates.append(name.removesuffix("s"))
    modules = (torch, torch.nn.functional, torch.ops.aten)
    for candidate in candidates:
        if any("Tensor" in str(result.type) for schema in aten_schemas(candidate) for result in schema.returns):
            path = next(path for path, module in zip(_NAMESPACES, modules, strict=True) if hasattr(module, candidate))
            return Hook(f"{path}.{candidate}", "the built-in golden")
    return None
