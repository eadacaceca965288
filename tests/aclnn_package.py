"""Installs the sample aclnn functions of tests/aclnn/package."""

import shutil
import subprocess
from pathlib import Path

from ttk_mcp._native import installed_dir

SOURCES = Path(__file__).parent / "aclnn" / "package"


def install_samples(headers, library):
    for folder in (headers, library.parent):
        folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(SOURCES / "aclnn_samples.h", headers)
    flags = ["-std=c++17", "-shared", "-fPIC", f"-I{installed_dir() / 'cann' / 'include'}"]
    subprocess.run(["g++", *flags, SOURCES / "samples.cpp", "-o", library], check=True)
