import ctypes
import subprocess

import pytest

from ttk_mcp._native import installed_dir
from ttk_mcp.devices.card import open_card
from ttk_mcp.devices.model import Device


@pytest.fixture
def card():
    return open_card(Device("emulator", 0))


@pytest.fixture
def acl(card):
    """The CPU runtime's C functions, with nothing of the launcher between."""
    library = ctypes.CDLL(str(card.root / "lib64" / "libnnopbase.so"), ctypes.RTLD_GLOBAL)
    library.aclGetRecentErrMsg.restype = ctypes.c_char_p
    return library


@pytest.fixture(scope="session")
def compile_library(tmp_path_factory):
    def build(source):
        library = tmp_path_factory.mktemp("library") / "library.so"
        includes = [f"-I{installed_dir() / folder}" for folder in ("cann/include", "ascendc/kernel")]
        command = ["g++", "-std=c++17", "-shared", "-fPIC", *includes, "-xc++", "-", "-o", library]
        subprocess.run(command, input=source, text=True, check=True)
        return library

    return build
