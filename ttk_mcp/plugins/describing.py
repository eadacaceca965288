"""The `describe` hook, which turns a row's own columns into shapes and dtypes."""

from collections.abc import Mapping
from typing import Any

from ttk_mcp.plugins.hooks import Hooks
from ttk_mcp.plugins.loader import load_plugin


def describe(hooks: Hooks, parameters: Mapping[str, Any]) -> tuple[Any, Any]:
    """The shapes and the dtypes; None for whichever the plugin does not give."""
    hook = load_plugin(hooks).describe
    if hook is None:
        return None, None
    match hook.run(dict(parameters)):
        case Mapping() as description if description.keys() & {"shapes", "dtypes"}:
            return description.get("shapes"), description.get("dtypes")
        case tuple((shapes, dtypes)):
            return shapes, dtypes
    raise hook.error('must return {"shapes": ..., "dtypes": ...}')
