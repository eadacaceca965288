import numpy as np
import pytest
import torch

from ttk_mcp.errors import CaseError

UNARY = "const aclTensor* self, aclTensor* out"
ADD = "const aclTensor* self, const aclTensor* other, const aclScalar* alpha, aclTensor* out"
ADD_ROW = {"tensor_view_shapes": "((3,),(3,),(3,))", "scalar_dtypes": "('float32',)"}


def register(project, marker, function):
    project.write("golden.py", f'import torch\nseen = []\n__{marker}__ = {{"aclnn": {{"aclnnOp": "f"}}}}\n{function}')


def test_a_golden_gets_every_c_parameter_in_order(project, aclnn):
    register(project, "golden", "def f(self, *rest, **kwargs): seen.extend([self, *rest, kwargs]); return self")
    trial = aclnn(
        "aclnnOp",
        "const aclTensor* self, const aclIntArray* dims, const aclScalar* alpha, const aclTensor* bias, aclTensor* out",
        tensor_view_shapes="((2,3),None,(2,3))",
        tensor_dtypes="('bfloat16',)",
        tensor_view_strides="((1,2),None,None)",
        scalar_dtypes="('float16',)",
        attributes="{'dims': [1], 'alpha': 0.5, 'for_the_plugin': 1}",
    )
    trial.golden(trial.make_inputs(), promote=True)
    x, dims, alpha, bias, out, keywords = trial.plugin.golden.function.__globals__["seen"]
    assert (x.dtype, x.stride(), dims, bias, out.dtype) == (torch.float32, (1, 2), [1], None, torch.bfloat16)
    assert (alpha.dtype, alpha.shape, alpha.item()) == (torch.float32, (), 0.5)
    expected = {"for_the_plugin": 1, "use_torch": True, "use_numpy": False, "scalar_dtypes": ("float32",)}
    assert keywords.items() >= (expected | {"tensor_dtypes": ("float32", None, "bfloat16")}).items()


def test_one_dtype_that_torch_lacks_makes_every_tensor_numpy(project, aclnn):
    register(project, "golden", "def f(x, *, use_numpy): return x.view() * use_numpy")
    trial = aclnn("aclnnOp", UNARY, tensor_view_shapes="((4,),(4,))", tensor_dtypes="('float32','int4')")
    inputs = trial.make_inputs()
    assert trial.golden(inputs, promote=False)[0].tolist() == inputs[0].tolist()


@pytest.mark.parametrize(
    "body",
    [
        "x.copy_(y)",
        "return y, None",
        "return y.double().numpy(), y",
        "return y, y, alpha",
        "return y, y, alpha, out",
    ],
)
def test_an_input_hook_edits_in_place_or_returns_the_inputs(project, aclnn, body):
    register(project, "input", f"def f(x, y, alpha, out):\n    {body}" + "; return None" * body.startswith("x."))
    x, y, _ = aclnn("aclnnOp", ADD, **ADD_ROW).make_inputs()
    assert (x.dtype, x.tolist()) == (np.float32, y.tolist())


def test_an_input_hook_may_swap_its_tensors(project, aclnn):
    register(project, "input", "def f(x, y, *rest): return y, x")
    x, y, _ = aclnn("aclnnOp", ADD, input_data_ranges="((1,1),(2,2))", **ADD_ROW).make_inputs()
    assert (x[0], y[0]) == (2, 1)


def test_a_scalar_without_a_value_is_drawn_from_its_range(aclnn):
    (scalar,) = aclnn("aclnnAdd", ADD, scalar_data_ranges="((5,6),)", **ADD_ROW).scalars
    assert scalar.shape == () and 5 <= scalar <= 6


@pytest.mark.parametrize(
    ("name", "parameters", "cells", "source", "expected"),
    [
        ("aclnnAdd", ADD, ADD_ROW | {"attributes": "{'alpha': 10}"}, "torch.add", [22] * 3),
        (
            "aclnnInplaceMuls",
            "aclTensor* selfRef, const aclScalar* other",
            {"tensor_view_shapes": "((2,),)", "scalar_dtypes": "('float32',)", "attributes": "{'other': 3}"},
            "torch.mul",
            [6, 6],
        ),
        (
            "aclnnMean",
            "const aclTensor* self, const aclIntArray* dim, bool keepDim, aclDataType dtype, aclTensor* out",
            {"tensor_view_shapes": "((2,3),(2,1))", "attributes": "{'dim': [1], 'keepDim': True, 'dtype': 0}"},
            "torch.mean",
            [[2], [2]],
        ),
        (
            "aclnnCat",
            "const aclTensorList* tensors, int64_t dim, aclTensor* out",
            {"tensor_view_shapes": "(((1,),(2,)),(3,))", "attributes": "{'dim': 0}"},
            "torch.cat",
            [2] * 3,
        ),
        (
            "aclnnMatmul",
            "const aclTensor* self, const aclTensor* mat2, aclTensor* out, int8_t cubeMathType",
            {"tensor_view_shapes": "((1,3),(3,1),(1,1))", "attributes": "{'cubeMathType': 1}"},
            "torch.matmul",
            [[12]],
        ),
    ],
)
def test_the_torch_function_of_the_same_name_stands_in(aclnn, name, parameters, cells, source, expected):
    trial = aclnn(name, parameters, input_data_ranges="((2,2),)", **cells)
    assert trial.golden(trial.make_inputs(), promote=True)[0].tolist() == expected
    assert (trial.golden_source, trial.warnings) == (f"built-in {source}", [])


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("aclnnAbsV2", UNARY), ("aclnnSave", UNARY), ("aclnnExp", "const aclTensor* self, double base, aclTensor* out")],
)
def test_no_golden_is_guessed(aclnn, name, parameters):
    trial = aclnn(name, parameters, tensor_view_shapes="((2,),(2,))", attributes="{'base': 2}")
    with pytest.raises(CaseError, match="has no golden"):
        trial.golden(trial.make_inputs(), promote=True)
