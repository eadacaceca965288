"""Compiling a kernel whose arrays, such as `__ubuf__ float sums[32];`, have to lie in on-chip memory."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ttk_mcp.operators.cache import BuildError
from ttk_mcp.operators.compiler import compile_file, run

_MEMORIES = {"ubuf": "UB", "cbuf": "L1", "ca": "L0A", "cb": "L0B", "cc": "L0C", "biasbuf": "BIAS"}
_QUALIFIER = re.compile(rf"\b__({'|'.join(_MEMORIES)})__\b")
_ARRAY = re.compile(
    rf"(?:static )?{_QUALIFIER.pattern}(?P<type>[\w:<>\s]+?)\b(?P<name>\w+)(?P<extents>(?:\s*\[[^;\]]+\])+)\s*;"
)


def compile_with_chip_arrays(
    lines: Sequence[str], flags: Sequence[str], output: Path, cwd: Path, then: Sequence[str]
) -> list[str]:
    """As `compile_file`, but the lines are preprocessed first, so that the arrays can be found and moved."""
    source, expanded = output.with_suffix(".cpp"), output.with_suffix(".ii")
    kept = [f"#undef __{qualifier}__" for qualifier in _MEMORIES]
    source.write_text("\n".join([*kept, *lines, ""]), encoding="utf-8")
    inputs = compile_file(str(source), flags, expanded, cwd, ("-E", "-fpch-preprocess"))
    expanded.write_text(_with_arrays_on_chip(expanded.read_text(encoding="latin-1")), encoding="latin-1")
    try:
        run([*flags, str(expanded), "-o", str(output), *then], cwd)
    except BuildError as error:  # With its inputs, an error in the source is remembered.
        raise BuildError(error.fault, inputs if "line" in error.fault.facts else ()) from None
    finally:
        expanded.unlink()
    return inputs


def _with_arrays_on_chip(source: str) -> str:
    """`__cbuf__ half tile[n];` becomes a reference into L1, where g++ would have put it on the stack."""
    seen: Counter[str] = Counter()

    def reference(array: re.Match[str]) -> str:
        seen[array[0]] += 1
        identity = zlib.crc32(array[0].encode("latin-1"), seen[array[0]])  # The same for both kinds of core.
        whole = " ".join((array["type"] + array["extents"]).split())
        place = f"AscendC::Hardware::{_MEMORIES[array[1]]}, {identity}U"
        return f"auto& {array['name']} = ttk::emulator::array_on_chip<{whole}>({place});" + "\n" * array[0].count("\n")

    return _QUALIFIER.sub("", _ARRAY.sub(reference, source))
