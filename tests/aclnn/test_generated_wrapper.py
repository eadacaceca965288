"""Operator directories, called on the emulator through the function that is generated from their OpDef."""

import shutil
from pathlib import Path

import pytest
from project import REPOSITORY, Project, row

PLUGIN = """
import torch

__golden__ = {"aclnn": {"aclnnPick": "pick", "aclnnPickTensor": "pick"}}

def pick(total, xs, bounds, scale, bias, shifts, size, gain, weights, flags, label, *_, **__):
    mix = shifts[1] + gain * (weights or [1])[0] + (flags or [0])[0] + len(label or "abc")
    values = torch.cat([x.reshape(-1) for x in xs])
    values = values[(values >= bounds[0]) & (values <= bounds[1])]
    return [total + len(values) + mix, scale * values + (0 if bias is None else bias)]
"""
HAND_WRITTEN = """
aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other, {}aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceAddGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                            uint64_t* workspaceSize, aclOpExecutor** executor);
"""


def pick(name, bounds, bias=None, members="((2,9),(2,9))", optionals=(), **cells):
    attributes = repr({"bounds": bounds, "listSize": 2, "gain": 0.5, **dict(optionals)})
    shapes = f"((1,),{members},{bias},(36,))"
    return row(name, "aclnnPick", shapes, scalar_dtypes="('float64',('int8','int64'))", attributes=attributes) | cells


@pytest.fixture(scope="module")
def picks(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("plugin.py", PLUGIN)
    as_tensor = {"api_name": "aclnnPickTensor", "tensor_view_shapes": "((1,),((2,9),(2,9)),(2,),None,(36,))"}
    project.write_cases(
        pick("some", [-1, 1]),
        pick(
            "optionals", [-2, 2], (1,), optionals={"weightsOptional": [8], "flagsOptional": [1], "labelOptional": "x"}
        ),
        pick("views", [0, 1], tensor_storage_shapes="((5,),((9,2),(2,9)),None,(72,))")
        | {"tensor_view_strides": "(None,((1,2),(9,1)),None,(2,))", "tensor_view_offsets": "(3,0,0,1)"},
        pick("tensor_form", [-1, 0], **as_tensor, tensor_dtypes="('float32','float32','int64',None,'float32')"),
        pick("tiling_refuses", [1, -1]),
        pick("required_left_out", [0, 1], tensor_view_shapes="(None,((2,9),(2,9)),None,(36,))"),
        pick("no_room", [-2, 2], members="((2,999),(2,999))"),
        pick("other_name", [0, 1], api_name="aclnnPickV2"),
    )
    directory = Path(__file__).parent / "operators" / "pick"
    return project.ttk(
        "aclnn", "-i", "cases.csv", "--plugin", "plugin.py", "--op-dir", directory, "--cpu", "--json"
    ).cases


@pytest.mark.parametrize("name", ["some", "optionals", "views", "tensor_form"])
def test_every_kind_of_parameter_reaches_the_tiling_and_the_kernel(picks, name):
    assert (picks[name]["status"], picks[name]["reason"]) == ("pass", "")


@pytest.mark.parametrize(
    ("name", "status", "reason"),
    [
        ("tiling_refuses", "error", "tiling"),
        ("required_left_out", "error", "aclnnPickGetWorkspaceSize returned 161002: input total of Pick is required"),
        ("no_room", "fail", "pickedOut"),
        ("other_name", "invalid", "gives aclnnPick and aclnnPickTensor, not aclnnPickV2"),
    ],
)
def test_trouble_behind_the_wrapper_reaches_the_result(picks, name, status, reason):
    assert picks[name]["status"] == status
    assert reason in picks[name]["reason"]


def run_beside_op_api(project, extra_parameter, *rows):
    shutil.copytree(REPOSITORY / "cases/operators/add", project.root / "add")
    project.write("add/op_api/aclnn_add.h", HAND_WRITTEN.format(extra_parameter))
    project.write_cases(*rows)
    return project.ttk("aclnn", "-i", "cases.csv", "--op-dir", "add", "--cpu", "--json").cases


def test_a_hand_written_function_lends_its_names_and_the_result_says_that_it_was_not_built(project):
    named = row("named", "aclnnAdd", "((8,),(8,),(8,))", attributes="{'other': 3}")
    empty = row("empty", "aclnnAdd", "((0,),(0,),(0,))")
    cases = run_beside_op_api(project, "", named, empty, row("in_place", "aclnnInplaceAdd", "((8,),(8,))"))
    assert cases["named"]["status"] == "pass"
    assert cases["named"]["warnings"] == [
        "the hand-written op_api/ was not built: "
        "aclnnAdd(aclTensor* self, aclTensor* other, aclTensor* out) was generated from the OpDef"
    ]
    assert "every output is empty, so no kernel was launched" in cases["empty"]["warnings"]
    assert cases["in_place"]["status"] == "error"
    assert cases["in_place"]["reason"].endswith("its op_api/ is not built")


def test_a_row_for_a_different_hand_written_function_is_not_blamed(project):
    scaled = row("scaled", "aclnnAdd", "((8,),(8,),(8,))", scalar_dtypes="('float32',)")
    case = run_beside_op_api(project, "const aclScalar* alpha, ", scaled)["scaled"]
    assert case["status"] == "error"
    assert "but the row is written for aclnnAdd(aclTensor* self, aclTensor* other, aclScalar* alpha" in case["reason"]
