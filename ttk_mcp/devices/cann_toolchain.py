"""The toolchain for a real card: an installed operator, compiled and tiled by CANN itself."""

import atexit
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ttk_mcp.cases.literal import LiteralError, parse_literal
from ttk_mcp.devices.cann_operators import find_installed, read_kernel
from ttk_mcp.devices.card import Card
from ttk_mcp.errors import CaseError, Fault, Kind
from ttk_mcp.operators.cache import builds_started, cached, digest_of
from ttk_mcp.operators.definition import Parameter
from ttk_mcp.operators.toolchain import Call, Kernel, Leg, Program, Tiling
from ttk_mcp.settings import Settings
from ttk_mcp.tensors.packing import from_device_bytes
from ttk_mcp.tensors.spec import Shape, Slot, TensorSpec

_DTYPE_NAMES = {"float64": "double"}
_ATTRIBUTE_TYPE_NAMES = {"string": "str"}


class CannToolchain:
    def __init__(self, name: str, card: Card, settings: Settings) -> None:
        self._card, self._settings = card, settings
        self._operator = find_installed(card.root, card.soc, name)
        self.soc = card.soc
        self.definition = self._operator.definition

    def prepare(self, call: Call, leg: Leg) -> Program:
        self._card.set_deterministic(self._settings.deterministic_level)
        started, builds = time.perf_counter(), builds_started()
        released = leg == "bin" and self._settings.legs.released_binary
        kernel = self._operator.released_kernel(call) if released else self._compile(call, leg)
        seconds = time.perf_counter() - started if builds_started() != builds else 0.0
        if "oom" in str(kernel.metadata.get("supportInfo", {}).get("op_debug_config")):
            message = "a kernel built with op_debug_config=oom takes arguments that ttk does not pass"
            raise CaseError("error", Fault("unsupported_api", message, "Build without it: guard bands do that job."))
        return Program(_built_in_tiling(kernel) if leg == "cst" else self._tile(call, kernel), kernel, seconds)

    def _compile(self, call: Call, leg: Leg) -> Kernel:
        request = self._request(call, leg) | {"action": "compile", "static": leg == "cst"}
        recipe = json.dumps(request)
        name = f"{self.definition.kernel_function}_{leg}_{digest_of(recipe.encode())}"

        def build(folder: Path) -> Iterator[str]:
            reply = _ask(request | {"folder": str(folder), "kernel_name": name}, "compile_error")
            description = folder / "kernel_meta" / f"{name}.json"
            if not description.is_file():
                raise CaseError("error", Fault("compile_error", f"CANN's compiler left no {description.name}"))
            metadata = {"compileInfo": reply["compile_info"], **json.loads(description.read_bytes())}
            description.write_text(json.dumps(metadata), encoding="utf-8")
            return map(str, self._operator.sources())

        folder = cached("cann", (str(self._card.root.resolve()), recipe), build).folder
        return read_kernel(folder / "kernel_meta" / f"{name}.json")

    def _tile(self, call: Call, kernel: Kernel) -> Tiling:
        extras = {"action": "tile", "static": False, "compile_info": kernel.metadata.get("compileInfo") or {}}
        reply = _ask(self._request(call, "cst") | extras, "tiling_error")
        return Tiling(
            reply["block_dim"],
            reply["tiling_key"],
            bytes.fromhex(reply["tiling_data"]),
            tuple(reply.get("workspaces") or ()),
            _if_set(reply.get("schedule_mode", kernel.metadata.get("schedule_mode"))),
            _if_set(reply.get("local_memory_size")) or None,
            bool(reply.get("clear_atomic")),
        )

    def _request(self, call: Call, leg: Leg) -> dict[str, Any]:
        """Only the `cst` leg tells real dims and values."""
        operator, definition = self._operator, self.definition
        values = iter([call.values.get(index) for index in range(max(call.values, default=-1) + 1)])

        def describe(parameter: Parameter, slot: Slot) -> Any:
            if isinstance(slot, tuple):
                return [describe(parameter, member) for member in slot]
            value = next(values, None)
            return slot and _describe(parameter.name, slot, leg, value if leg == "cst" else None)

        return {
            "soc": self._card.model,
            "core_type": operator.core_type,
            "path": str(operator.folder),
            "module": ".".join(operator.script.relative_to(operator.folder).with_suffix("").parts),
            "function": definition.kernel_function,
            "op_type": definition.op_type,
            "inputs": list(map(describe, definition.inputs, call.inputs)),
            "outputs": list(map(describe, definition.outputs, call.outputs)),
            "attrs": [
                {"name": each.name, "dtype": _ATTRIBUTE_TYPE_NAMES.get(each.type, each.type), "value": value}
                for each, value in zip(definition.attributes, call.attributes, strict=True)
            ],
            "options": _build_options(self._settings),
        }


def _describe(name: str, spec: TensorSpec, leg: Leg, value: bytes | None) -> dict[str, Any]:
    def dims(shape: Shape) -> Shape:
        return {"cst": shape, "dyn": tuple(-1 if size else 0 for size in shape), "bin": (-2,)}[leg]

    shape = dims(spec.shape or (1,))
    description = {
        "name": name,
        "shape": shape,
        "ori_shape": dims((spec.shape if spec.ori_shape is None else spec.ori_shape) or (1,)),
        "dtype": _DTYPE_NAMES.get(spec.dtype, spec.dtype),
        "format": spec.format,
        "ori_format": spec.ori_format,
        "range": [(size, size) if size >= 0 else (1, None) for size in shape],
    }
    if value is not None:
        description["const_value"] = from_device_bytes(value, spec.shape, spec.dtype).reshape(-1).tolist()
    return description


def _built_in_tiling(kernel: Kernel) -> Tiling:
    metadata = kernel.metadata
    keys = [each.get("tilingKey", each["kernelName"].rpartition("_")[2]) for each in metadata.get("kernelList", ())]
    return Tiling(
        metadata["blockDim"],
        int(keys[0]) if keys else 0,
        None,
        tuple(metadata["workspace"].get("size", ())),
        _if_set(metadata.get("schedule_mode")),
        _if_set(metadata.get("localMemorySize")) or None,
        clear_atomic=True,
    )


def _if_set(value: int | None) -> int | None:
    """CANN writes "none" as -1, signed or not."""
    return value if value is not None and 0 <= value < 2**31 else None


def _build_options(settings: Settings) -> dict[str, Any]:
    options: dict[str, Any] = {"enable_deterministic_mode": 1} if settings.deterministic_level else {}
    for option in settings.ascend.compile_options:
        key, equals, text = option.partition("=")
        if not equals or not key.isidentifier():
            raise CaseError("error", Fault("environment", f"on a card --compile-opts takes KEY=VALUE, not {option!r}"))
        try:
            options[key] = parse_literal(text)
        except LiteralError:
            options[key] = text
    return options


def _ask(request: dict[str, Any], kind: Kind) -> dict[str, Any]:
    adapter = _adapter()
    assert adapter.stdin and adapter.stdout
    with suppress(BrokenPipeError):
        print(json.dumps(request), file=adapter.stdin, flush=True)
    if not (line := adapter.stdout.readline()):
        _adapter.cache_clear()
        adapter.communicate()
        message = f"CANN's process ended with the status {adapter.returncode} when asked to {request['action']}"
        raise CaseError("crash", Fault(kind if kind == "compile_error" else "crash", message))
    reply: dict[str, Any] = json.loads(line)
    if "error" not in reply:
        return reply
    message = f"CANN could not {request['action']} {request['op_type']}: {reply['error'].splitlines()[0]}"
    if reply["missing_module"]:
        step = "Install what CANN's Python needs, or set TTK_CANN_PYTHON to an interpreter that has it."
        raise CaseError("error", Fault("environment", message, step, reply["detail"]))
    raise CaseError("error", Fault(kind, message, detail=reply["detail"]))


@cache
def _adapter() -> subprocess.Popen[str]:
    """Kept, because CANN takes seconds to import. It ends when its input does."""
    command = [os.environ.get("TTK_CANN_PYTHON") or sys.executable, str(Path(__file__).with_name("cann_adapter.py"))]
    adapter = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    atexit.register(lambda: adapter.returncode is None and adapter.communicate())
    return adapter
