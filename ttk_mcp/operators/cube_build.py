"""Building a kernel that uses the cube. As on a card, its source is compiled once for each kind of core."""

import re
import subprocess
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ttk_mcp.operators.cache import BuildError
from ttk_mcp.operators.compiler import compile_file, run
from ttk_mcp.operators.socs import Soc

_MEMORIES = {"ubuf": "UB", "cbuf": "L1", "ca": "L0A", "cb": "L0B", "cc": "L0C", "biasbuf": "BIAS"}
_QUALIFIER = re.compile(rf"\b__({'|'.join(_MEMORIES)})__\b")
_ARRAY = re.compile(
    rf"(?:static )?{_QUALIFIER.pattern}(?P<type>[\w:<>\s]+?)\b(?P<name>\w+)(?P<extents>(?:\s*\[[^;\]]+\])+)\s*;"
)


def export(symbol: str, soc: Soc, *cube_fields: str) -> str:
    """The line by which a library names its kernel to the emulator."""
    fields = ", ".join([f'"{soc.name}"', "ttk_call_entry", *cube_fields])
    return f'extern "C" [[gnu::visibility("default")]] const ttk::emulator::Kernel {symbol} = {{{fields}}};'


@dataclass(frozen=True)
class CubeBuild:
    soc: Soc
    vectors_per_cube: int
    lines: Sequence[str]
    """The variant's source, which defines `ttk_call_entry`."""
    flags: Sequence[str]
    folder: Path
    cwd: Path

    def link(self, symbol: str, link_flags: Sequence[str]) -> list[str]:
        """Makes kernel.so in the folder, and gives the user's files that it was made from."""
        cube_entry = 'extern "C" void ttk_cube_entry(uint8_t* const* slots)'
        defined = f"{cube_entry} {{ ttk_call_entry(slots); }}"
        exported = [f"{cube_entry};", export(symbol, self.soc, "ttk_cube_entry", str(self.vectors_per_cube))]
        if self.vectors_per_cube:
            inputs = self._compile("CUBE", [defined]) + self._compile("VEC", exported)
            # Both objects define the kernel's functions, each differently, so the cube's are made private.
            subprocess.run(["objcopy", "-G", "ttk_cube_entry", "-R", ".group", "cube.o"], cwd=self.folder, check=True)
        else:
            inputs = self._compile("CUBE", [*exported, defined])
        objects = sorted(self.folder.glob("*.o"))
        run([*map(str, objects), "-o", "kernel.so", *link_flags], self.folder)
        for file in objects:
            file.unlink()
        return inputs

    def _compile(self, core: str, closing: list[str]) -> list[str]:
        source, expanded, output = (self.folder / f"{core.lower()}{suffix}" for suffix in (".cpp", ".ii", ".o"))
        opening = [
            *(f"#undef __{qualifier}__" for qualifier in _MEMORIES),
            *(f"#define __DAV_{family}{core}__ 1" for family in ("", f"C{self.soc.cce_aicore}_")),
            *(["#undef g_coreType", "#define g_coreType 1"] if core == "CUBE" else []),
        ]
        source.write_text("\n".join([*opening, *self.lines, *closing, ""]), encoding="utf-8")
        inputs = compile_file(str(source), self.flags, expanded, self.cwd, ("-E", "-fpch-preprocess"))
        expanded.write_text(_with_arrays_on_chip(expanded.read_text(encoding="latin-1")), encoding="latin-1")
        try:
            run([*self.flags, "-fno-gnu-unique", "-c", str(expanded), "-o", str(output)], self.cwd)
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
