"""Functions of an installed package, called by their header through the CLI."""

import pytest
from aclnn_package import install_samples
from project import Project, row

PLUGIN = """
import torch

__golden__ = {"aclnn": {"aclnnEcho": "echo", "aclnnTwice": "twice", "aclnnCopyEach": "each", "aclnnCopy": "copy"}}

def echo(*_, expected, **__):
    return torch.tensor(expected, dtype=torch.float64)

def twice(self, *_, **__):
    return [self, self]

def each(x, *_, **__):
    return list(x)

def copy(self, *_, **__):
    return self
"""
ECHOED = {
    "a": -(2**40), "scalar": 0.5, "b": True, "ints": [1, -2], "c": 1e300, "d": 0.25, "text": "mean", "e": -128, "f": -7,
    "dtype": "bf16", "from": 9, "g": 2**63, "bools": [False, False, True], "scalars": [3, 4], "floats": [1.5],
}  # fmt: skip
EXPECTED = [-(2**40), 0.5, 1, -2, 1e300, 0.25, 4, -128, -7, 27, 9, 2**63, 1, 4, 1.5]
VIEWS = {
    "tensor_storage_shapes": "((3,2),(20,),(2,8))",
    "tensor_view_strides": "((1,2),(0,2),(8,2))",
    "tensor_view_offsets": "(0,5,1)",
}


def echo(name, bias, extras, expected):
    attributes = repr({**ECHOED, **extras, "expected": expected})
    shapes, scalars = f"({bias},(17,))", "('float32',('int64','int64'))"
    return row(name, "aclnnEcho", shapes, "('float32','float64')", scalar_dtypes=scalars, attributes=attributes)


def copy(vice, **cells):
    return row(vice, "aclnnCopy", "((8,),(8,))", attributes=repr({"vice": vice}), **cells)


ROWS = [
    echo("nulls", None, {}, [-1, *EXPECTED, -1]),
    echo("present", (1,), {"biasOptional": 6, "sizesOptional": []}, [6, *EXPECTED, 0]),
    row("views", "aclnnAdd", "((2,3),(2,3),(2,3))", scalar_dtypes="('float32',)", **VIEWS),
    row("in_place", "aclnnInplaceNeg", "((2,3),)", tensor_storage_shapes="((3,4),)", tensor_view_strides="((1,4),)"),
    *(row(f"twice_{n}", "aclnnTwice", "((4,),(4,),(4,))", attributes=repr({"spoilt": n})) for n in range(3)),
    *(row(f"each_{n}", "aclnnCopyEach", "(((2,),(3,)),((2,),(3,)))", attributes=repr({"spoilt": n})) for n in range(3)),
    *map(copy, ("behaves", "does_nothing", "changes_input", "overruns_workspace", "writes_before_output")),
    *map(copy, ("grows_output", "refuses")),
    copy("writes_between_strides", tensor_storage_shapes="(None,(16,))", tensor_view_strides="(None,(2,))"),
    copy("refuses", expect_error="not to my taste") | {"testcase_name": "refuses_as_expected"},
    row("never_built", "aclnnNeverBuilt", "((1,),)"),
    row("misspelt", "aclnnCopyEech", "((1,),)"),
]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    install_samples(folder / "op_api" / "include", folder / "op_api" / "lib" / "libcust_opapi.so")
    return folder


def run(project, rows, **env):
    project.write("plugin.py", PLUGIN)
    project.write_cases(*rows)
    env = {name: str(value) for name, value in env.items()}
    return project.ttk("aclnn", "-i", "cases.csv", "--plugin", "plugin.py", "--cpu", "--json", env=env)


@pytest.fixture(scope="module")
def cases(package, tmp_path_factory):
    return run(Project(tmp_path_factory.mktemp("project")), ROWS, ASCEND_CUSTOM_OPP_PATH=package).cases


@pytest.mark.parametrize(
    "name", ["nulls", "present", "views", "in_place", "twice_2", "each_2", "behaves", "refuses_as_expected"]
)
def test_an_honest_function_passes(cases, name):
    assert (cases[name]["status"], cases[name]["reason"]) == ("pass", "")


@pytest.mark.parametrize(
    ("name", "status", "reason"),
    [
        ("twice_0", "fail", "output 0"),
        ("twice_1", "fail", "output 1"),
        ("each_1", "fail", "output 1"),
        ("does_nothing", "fail", "8 of 8"),
        ("changes_input", "fail", "of the input self, which is not in-place"),
        ("overruns_workspace", "fail", "wrote bytes 1000 to 1000 of workspace, which has 64"),
        ("writes_before_output", "fail", "wrote bytes -4 to -1 of out"),
        ("writes_between_strides", "fail", "wrote outside the view of out, between bytes 4 and 7"),
        ("grows_output", "fail", "gave out the shape (9,), but the row made room for (8,)"),
        ("refuses", "error", "aclnnCopyGetWorkspaceSize returned 161002: self is not to my taste"),
        ("never_built", "error", "aclnnNeverBuilt is declared, but it is not in"),
        ("misspelt", "error", "did you mean 'aclnnCopyEach'?"),
    ],
)
def test_each_misbehaviour_is_named(cases, name, status, reason):
    assert cases[name]["status"] == status
    assert reason in cases[name]["reason"]


def test_a_named_library_outranks_the_packages(project, package):
    project.write(
        "broken/op_api/include/aclnn_copy.h", "int aclnnCopyGetWorkspaceSize(int, uint64_t*, aclOpExecutor**);"
    )
    named = {"TTK_OP_API_HEADER_PATH": package / "op_api/include", "TTK_OP_API_SO_PATH": package / "op_api/lib"}
    finished = run(project, [copy("behaves")], ASCEND_CUSTOM_OPP_PATH=project.root / "broken", **named)
    assert finished.statuses == {"behaves": "pass"}
