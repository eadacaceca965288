"""Running the system's C++ compiler."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ttk_mcp.errors import CaseError, Fault
from ttk_mcp.operators.cache import BuildError, cached, digest_of, file_digest
from ttk_mcp.operators.codes import HOST_DIR, KERNEL_DIR
from ttk_mcp.operators.diagnostics import explain

_COMMON_FLAGS = ("-pipe", "-fmax-errors=3", "-fdiagnostics-color=never", "-fno-diagnostics-show-caret")


@dataclass(frozen=True)
class Precompiled:
    """A header of ours, with the flags that it is compiled with and that every file using it must share."""

    header: str
    flags: tuple[str, ...]
    sources: tuple[Path, ...]
    """The folders of ours that those files may include from."""

    @property
    def recipe(self) -> tuple[str, ...]:
        return (compiler_identity(), *map(_folder_digest, self.sources), self.header, *self.flags)

    def arguments(self) -> list[str]:
        """The flags, and those that load the header. Precompiles it on first use."""
        return [*self.flags, "-include", str(cached("header", self.recipe, self._build).folder / "precompiled.h")]

    def _build(self, folder: Path) -> list[str]:
        (folder / "precompiled.h").write_text(f'#include "{self.header}"\n', encoding="utf-8")
        run([*self.flags, "-x", "c++-header", "precompiled.h", "-o", "precompiled.h.gch"], folder)
        return []


def compile_file(source: str, flags: Sequence[str], output: Path, cwd: Path, then: Sequence[str] = ()) -> list[str]:
    """Compile one file, and give the files that it read, other than ours and the system's."""
    rules = output.with_suffix(".d")
    finished = attempt([*flags, "-MMD", "-MT", "_", "-MF", str(rules), source, "-o", str(output), *then], cwd)
    if finished.returncode == 0:
        return _read_rules(rules.read_text(encoding="utf-8", errors="surrogateescape"), output)
    # Without a full list of inputs, or after a failure that is the machine's, the outcome must not be remembered.
    listed = attempt([*flags, "-fpch-preprocess", "-MM", "-MT", "_", source], cwd)
    fault = explain(finished.stderr, cwd)
    repeatable = listed.returncode == 0 and "line" in fault.facts
    raise BuildError(fault, _read_rules(listed.stdout, output) if repeatable else ())


def run(arguments: Sequence[str], cwd: Path) -> None:
    finished = attempt(arguments, cwd)
    if finished.returncode:
        raise BuildError(explain(finished.stderr, cwd))


def attempt(arguments: Sequence[str], cwd: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [compiler_path(), *_COMMON_FLAGS, *arguments],
        cwd=cwd,
        env={**os.environ, "LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def build_library(name: str, source_text: str, *, flags: Iterable[str] = (), libraries: Iterable[str] = ()) -> Path:
    """A shared library from generated C++. `libraries` are arguments for the linker."""
    flags, libraries = ("-std=c++17", "-fPIC", "-shared", *flags), tuple(libraries)

    def build(folder: Path) -> list[str]:
        source = folder / f"{name}.cpp"
        source.write_text(source_text, encoding="utf-8")
        return compile_file(str(source), flags, folder / f"lib{name}.so", Path("/"), libraries)

    recipe = (compiler_identity(), _folder_digest(HOST_DIR), source_text, flags, libraries)
    try:
        return cached(name, recipe, build).folder / f"lib{name}.so"
    except BuildError as error:
        raise CaseError("error", error.fault) from None


@cache
def compiler_path() -> str:
    name = os.environ.get("CXX") or "g++"
    if found := shutil.which(name):
        return found
    message = f"operators are built with the C++ compiler {name!r}, which is not on the PATH"
    raise CaseError("error", Fault("environment", message, "Install g++ 12 or later, or name one with CXX."))


@cache
def compiler_identity() -> str:
    binary = Path(compiler_path()).resolve()
    return f"{binary} {file_digest(str(binary))}"


def builder_identity() -> str:
    """Changes with this package, since another release may build the same sources differently."""
    return _folder_digest(Path(__file__).parent, "*.py")


@cache
def _folder_digest(folder: Path, pattern: str = "*") -> str:
    files = sorted(str(file) for file in folder.rglob(pattern) if file.is_file())
    return digest_of(" ".join(file + file_digest(file) for file in files).encode())


def _read_rules(rules: str, output: Path) -> list[str]:
    """The user's files among the prerequisites of a make rule. A path stays relative if the compiler had it so."""
    words = re.findall(r"(?:\\[ #]|\S)+", rules.replace("\\\n", " ").removeprefix("_:"))
    generated = (f"{HOST_DIR}/", f"{KERNEL_DIR}/", f"{output.parent}/")
    files = []
    for word in words:
        named = re.sub(r"\\(?=[ #])|\$(?=\$)", "", word)
        if not named.startswith(generated) and not named.endswith(("/precompiled.h", "/precompiled.h.gch")):
            files.append(named)
    return files
