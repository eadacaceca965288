"""Small operators that between them use every build mechanism, and ways to copy, edit and call them."""

import shutil
import uuid
from pathlib import Path

import pytest
from project import REPOSITORY

from ttk_mcp.errors import CaseError
from ttk_mcp.tensors.spec import TensorSpec

ADD = REPOSITORY / "cases/operators/add"
LIBRARY = Path(__file__).parent / "repository"
LDEXP = LIBRARY / "math/ldexp"
KEEP_ABOVE = LIBRARY / "index/keep_above"


def tensor(*shape, dtype="float32", **more):
    return TensorSpec(shape, dtype, **more)


def copy_of(operator, folder):
    return Path(shutil.copytree(operator, folder / operator.name))


def edit(file, old, new):
    """Also appends a comment that no cache has seen, so that the file must be compiled."""
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(f"{text.replace(old, new, 1)}// {uuid.uuid4()}\n", encoding="utf-8")


def line_of(file, text):
    return next(number for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1) if text in line)


def refusal(function, *arguments, **keywords):
    with pytest.raises(CaseError) as caught:
        function(*arguments, **keywords)
    return caught.value
