"""Functions of numpy, torch and TensorFlow as goldens: finding them, and giving them tensors of their own kind."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from importlib import import_module
from typing import Any, Literal

import numpy as np

from ttk_mcp.plugins.nesting import map_leaves
from ttk_mcp.tensors.arrays import cast, dtype_name

Library = Literal["numpy", "torch", "tensorflow"]

ROOTS: dict[str, Library] = {
    "numpy": "numpy",
    "np": "numpy",
    "torch": "torch",
    "tf": "tensorflow",
    "tensorflow": "tensorflow",
    "npu_device": "tensorflow",
    "npu_bridge": "tensorflow",
}
"""What a dotted path may start with."""

PROVIDERS: dict[str, Library] = {"torch": "torch", "tf": "tensorflow", "tensorflow": "tensorflow", "numpy": "numpy"}
"""The library that each key of `third_party` stands for."""

ALIASES = {"np": "numpy", "tf": "tensorflow"}


def resolve(path: str) -> Any:
    root, *names = path.split(".")
    return reduce(_member, names, import_module(ALIASES.get(root, root)))


def _member(parent: Any, name: str) -> Any:
    if inspect.ismodule(parent) and not hasattr(parent, name) and parent.__name__.startswith("npu_"):
        return import_module(f"{parent.__name__}.{name}")  # These packages do not import their submodules.
    return getattr(parent, name)


def library_of(target: Any) -> Library | None:
    """The library that a callable or a dotted path belongs to; None for the user's own code."""
    if isinstance(target, np.ufunc):
        return "numpy"
    path = target if isinstance(target, str) else getattr(getattr(target, "__objclass__", target), "__module__", "")
    return ROOTS.get((path or "").partition(".")[0])


def to_numpy(value: Any) -> Any:
    """A torch or TensorFlow tensor as an array; anything else as it is."""
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        from ttk_mcp.tensors import torch_bridge

        return torch_bridge.to_numpy(value)
    if (tensorflow := sys.modules.get("tensorflow")) and tensorflow.is_tensor(value):
        return np.asarray(value)
    return value


@contextmanager
def passing_graph() -> Iterator[None]:
    """Drops what a hook adds to TensorFlow 1's empty default graph, which every later session would have to load."""
    had_nodes = _default_graph_has_nodes()
    try:
        yield
    finally:
        if not had_nodes and _default_graph_has_nodes():
            sys.modules["tensorflow"].compat.v1.reset_default_graph()


def _default_graph_has_nodes() -> bool:
    compat = getattr(sys.modules.get("tensorflow"), "compat", None)
    return compat is not None and compat.v1.get_default_graph().version > 0


def to_library(library: Library, value: Any) -> Any:
    """`value` with each tensor in it made one of the library's."""

    def convert(leaf: Any) -> Any:
        array = to_numpy(leaf)
        if library == "numpy" or not isinstance(array, np.ndarray):
            return array
        if library == "tensorflow":
            return import_module("tensorflow").convert_to_tensor(array)
        from ttk_mcp.tensors import torch_bridge

        return torch_bridge.to_torch(array) if leaf is array else leaf

    return map_leaves(convert, value)


def keyword_names(library: Library, function: Any) -> frozenset[str] | None:
    """The keywords that a library function takes; None where that is not known."""
    if isinstance(function, np.ufunc):
        return frozenset()  # Its `dtype`, `order` and `where` are not what an operator means by those names.
    try:
        parameters = inspect.signature(function).parameters.values()
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            return frozenset(parameter.name for parameter in parameters)
    except (TypeError, ValueError):
        pass
    schemas = aten_schemas(getattr(function, "__name__", "")) if library == "torch" else []
    names = frozenset(argument.name for schema in schemas for argument in schema.arguments)
    # torch's functions also answer to numpy's `axis`.
    return (names | {"axis"} if "dim" in names else names) or None


def aten_schemas(name: str) -> list[Any]:
    return list(import_module("torch")._C._jit_get_schemas_for_operator(f"aten::{name}"))


def call_numpy(function: Callable[..., Any], positional: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """Computes bfloat16 in float32, since numpy would round after every step of a sum, and rounds once."""
    narrow = False

    def widen(value: Any) -> Any:
        nonlocal narrow
        if isinstance(value, np.ndarray) and value.dtype.name == "bfloat16":
            narrow = True
            return value.astype(np.float32)
        return value

    def round_back(value: Any) -> Any:
        widened = isinstance(value, np.ndarray | np.generic) and dtype_name(np.asarray(value)) == "float32"
        return cast(np.asarray(value), "bfloat16") if widened else value

    result = function(*map_leaves(widen, positional), **keywords)
    return map_leaves(round_back, result) if narrow else result


def call_torch(function: Callable[..., Any], positional: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """A kernel takes sizes and axes as integer tensors, where torch may want a list."""
    try:
        return function(*positional, **keywords)
    except TypeError:
        listed = [value.tolist() if _holds_sizes(to_numpy(value)) else value for value in positional[1:]]
        if all(new is old for new, old in zip(listed, positional[1:], strict=True)):
            raise
    return function(positional[0], *listed, **keywords)


def _holds_sizes(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind == "i"
