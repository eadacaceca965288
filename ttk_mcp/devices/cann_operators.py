"""An operator as CANN has it installed: its definition, its build script and its released binaries."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from ttk_mcp.cases.literal import parse_literal
from ttk_mcp.cases.model import flatten
from ttk_mcp.devices import cann
from ttk_mcp.errors import CaseError, Fault, did_you_mean
from ttk_mcp.operators.definition import Attribute, AttributeType, Definition, Parameter
from ttk_mcp.operators.locate import op_name_of, plain_name
from ttk_mcp.operators.toolchain import Call, Kernel
from ttk_mcp.tensors.dtypes import DTYPES, SPELLINGS
from ttk_mcp.tensors.formats import PRIVATE_FORMATS
from ttk_mcp.tensors.spec import Slot

Entry = dict[str, Any]

_ATTRIBUTE_TYPES: dict[str, AttributeType] = {
    "bool": "bool",
    "int": "int",
    "type": "int",
    "float": "float",
    "str": "string",
    "listBool": "list_bool",
    "listInt": "list_int",
    "listFloat": "list_float",
    "listListInt": "list_list_int",
}


@dataclass(frozen=True)
class InstalledOperator:
    definition: Definition
    folder: Path
    """Its package's `tbe` folder."""
    soc: str
    core_type: str

    @cached_property
    def script(self) -> Path:
        """The Python file that compiles it. A split package outranks the legacy one."""
        name = f"dynamic/{self.definition.kernel_file}.py"
        found = _ranked([*self.folder.glob(f"*impl/{name}"), *self.folder.glob(f"*impl/ops_*/{name}")])
        if not found:
            raise _missing(f"{self.folder} defines {self.definition.op_type}, but has no {name} to build it")
        return found[0]

    def sources(self) -> list[Path]:
        """What a compiled kernel depends on: CANN's version, and for a custom package all of its sources."""
        root = cann.find_root()
        versions = [*root.glob("*/version.info"), *root.glob("share/info/*/version.info")] if root else []
        custom = list(self.folder.glob("*_impl/**/*"))
        if custom:  # A kernel for constant shapes has its tiling built in.
            custom += self.folder.glob("op_tiling/**/*.so")
        return [self.script, *versions, *(file for file in custom if file.is_file() and file.suffix != ".pyc")]

    def released_kernel(self, call: Call) -> Kernel:
        lists, name = self.folder / "kernel" / "config" / self.soc, f"{self.definition.kernel_file}.json"
        for file in _ranked([*lists.glob(name), *lists.glob(f"ops_*/{name}")]):
            for binary in _read_json(file)["binList"]:
                if self._serves(binary, call):
                    return read_kernel(self.folder / "kernel" / binary["binInfo"]["jsonFilePath"])
        raise _missing(f"{lists} has no released binary of {self.definition.op_type} for these dtypes and attributes")

    def _serves(self, binary: Entry, call: Call) -> bool:
        values = dict(zip((each.name for each in self.definition.attributes), call.attributes, strict=True))
        fixed = [each for each in binary.get("attrs") or () if each and each.get("value") is not None]
        tensors = [
            *zip(binary["inputs"], call.inputs, strict=False),
            *zip(binary["outputs"], call.outputs, strict=False),
        ]
        return all(_fits(*pair) for pair in tensors) and all(
            json.dumps(each["value"]) == json.dumps(values.get(each["name"])) for each in fixed
        )


def read_kernel(description: Path) -> Kernel:
    metadata = json.loads(description.read_bytes())
    binary = description.with_name(metadata.get("binFileName", description.stem) + metadata.get("binFileSuffix", ".o"))
    return Kernel(binary, {"workspace": {"num": 0}, **metadata})


def find_installed(root: Path, soc: str, name: str) -> InstalledOperator:
    """`name` is a row's `op_name`. Custom packages come first."""
    for folder, op_type, entry in _entries(root, soc):
        if name == entry.get("opInterface", {}).get("value") or plain_name(name) == plain_name(op_type):
            core_type = entry.get("coreType", {}).get("value", "AiCore").split(",")[0]
            return InstalledOperator(_definition(op_type, entry), folder, soc, core_type)
    known = (op_name_of(op_type) for _, op_type, _ in _entries(root, soc))
    message = f"no installed package defines {name} for {soc}{did_you_mean(name, known)}"
    raise _missing(message, "Install the operator's package, and name it in ASCEND_CUSTOM_OPP_PATH.")


def _entries(root: Path, soc: str) -> Iterator[tuple[Path, str, Entry]]:
    opp = cann.opp_folder(root)
    folders = [package / "op_impl/ai_core/tbe" for package in (*cann.operator_packages(), opp / "built-in")]
    for folder in (*folders, opp / "op_impl/built-in/ai_core/tbe"):
        for file in _ranked(list(folder.glob(f"config/{soc}/aic-*ops-info*.json"))):
            yield from ((folder, op_type, entry) for op_type, entry in _read_json(file).items())


def _definition(op_type: str, entry: Entry) -> Definition:
    def numbered(side: str) -> list[Entry]:
        return [entry[key] for key in takewhile(entry.__contains__, (f"{side}{n}" for n in count()))]

    def parameters(side: str) -> tuple[Parameter, ...]:
        return tuple(_parameter(each, in_columns) for each in numbered(side))

    def named(key: str) -> str:
        return str(entry.get(key, {}).get("value") or op_name_of(op_type))

    in_columns = len({len(_items(each.get("dtype"))) for each in numbered("input") + numbered("output")}) == 1
    attributes = tuple(_attribute(name, entry[f"attr_{name}"]) for name in _items(entry.get("attr", {}).get("list")))
    return Definition(
        op_type, parameters("input"), parameters("output"), attributes, named("opFile"), named("opInterface")
    )


def _parameter(entry: Entry, in_columns: bool) -> Parameter:
    """Many operators choose their formats in code, and some their dtypes too. Those are left for CANN to judge."""
    return Parameter(
        entry["name"],
        entry.get("paramType", "required"),
        tuple(SPELLINGS.get(dtype, dtype) for dtype in _items(entry.get("dtype")) if in_columns),
        (),
        value_dependent=entry.get("valueDepend") in ("required", "optional"),
        shape_depends_on_data=entry.get("outputShapeDependOnCompute") == "true",
    )


def _attribute(name: str, entry: Entry) -> Attribute:
    if (type := _ATTRIBUTE_TYPES.get(entry["type"])) is None:
        message = f"the attribute {name} has the type {entry['type']}, which a case cannot supply"
        raise CaseError("error", Fault("unsupported_api", message))
    default = entry.get("defaultValue")
    if default is not None and type != "string":
        default = parse_literal(str(default).replace("true", "True").replace("false", "False") or "None")
    return Attribute(name, type, entry.get("paramType", "required") == "required", default)


def _fits(built: Entry | list[Entry] | None, slot: Slot) -> bool:
    """Whether a binary that was built for one tensor takes this one. Of a list, the first member speaks for all."""
    spec = next(iter(flatten([slot])), None)
    built = next(iter(built), None) if isinstance(built, list) else built
    if spec is None or not built:
        return spec is None
    dtype, by_width = SPELLINGS.get(built["dtype"]), built.get("dtype_match_mode") == "DtypeByte"
    same_dtype = dtype == spec.dtype or (
        by_width and dtype is not None and DTYPES[dtype].bits == DTYPES[spec.dtype].bits
    )
    format_mode = built.get("format_match_mode", "FormatDefault")
    plain = format_mode == "FormatDefault" and built["format"] == "ND" and spec.format not in PRIVATE_FORMATS
    return same_dtype and (format_mode == "FormatAgnostic" or plain or built["format"] == spec.format)


def _ranked(paths: list[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: ("legacy" in "/".join(path.parts[-3:]), path))


def _items(text: str | None) -> list[str]:
    return [item.strip() for item in text.split(",")] if text else []


@cache
def _read_json(file: Path) -> Any:
    return json.loads(file.read_bytes())


def _missing(message: str, next_step: str = "") -> CaseError:
    return CaseError("error", Fault("environment", message, next_step))
