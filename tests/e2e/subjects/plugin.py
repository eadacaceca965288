"""A plugin for functions of torch and of ops.py."""

import numpy as np
import ops
import torch

__golden__ = {
    "e2e": {
        "torch.nn.functional.softmax": "softmax",
        "torch.addmm": "addmm",
        "torch.sub": "wrong_on_purpose",
        "torch.mul": "float32_only",
        "torch.exp": "left_in_float64",
        "torch.square": "square",
        "torch.tanh.backward": "tanh_with_gradient",
        "torch.sin": "shifted_sine",
        "ops.idle": "forgets_to_return",
        "ops.uses_input_as_scratch": "edits_its_inputs",
    }
}
__input__ = {"e2e": {"torch.sqrt": "positive_in_place", "torch.log": "positive_returned"}}
__spec__ = {
    "ops.add_in_blocks": "ItselfSpec",
    "torch.abs": "PreprocessSpec",
    "torch.cos": "CrossSpec",
    "torch.transpose": "GraphSpec",
}


def softmax(x, dim, stacklevel, dtype, **kwargs):
    assert (dim, dtype, x.dtype) == (1, None, torch.float32)
    assert (kwargs["testcase_name"], kwargs["tensor_dtypes"], kwargs["backend"]) == ("filled", ("float32",), "cpu")
    return x.exp() / x.exp().sum(dim, keepdim=True)


def addmm(input, mat1, mat2, *, beta, alpha, out):
    assert out.shape == input.shape
    return beta * input + alpha * mat1 @ mat2


def wrong_on_purpose(x, y):
    return x + y


def float32_only(x, y):
    return (x @ torch.eye(x.shape[-1])) * y


def left_in_float64(x):
    return np.exp(x.double().numpy())


def square(x):
    return x * x


def tanh_with_gradient(x):
    return x.tanh(), 1 - x.tanh() ** 2


def shifted_sine(x, *, phase):
    return (x + phase).sin()


def forgets_to_return(x, y):
    x + y


def edits_its_inputs(x, y):
    return x.add_(y)


def positive_in_place(x, **kwargs):
    assert kwargs["input_ranges"] == ((-9, -1),)
    x.abs_()


def positive_returned(x):
    return [x.abs()]


class ItselfSpec:
    golden = ops.add_in_blocks


class PreprocessSpec:
    def golden(x):
        return 2 * x.abs()

    def npu_preprocess(x):
        return {"input": 2 * x}


class CrossSpec:
    golden = "numpy.cos"
    third_party = "torch.cos"
    tolerance = {"float32": {"standard": "cross_check"}}  # noqa: RUF012


class GraphSpec:
    class torch_graph(torch.nn.Module):
        """Leaves its input as it is, so that a test can tell that it ran."""

        def __init__(self, dim0):
            super().__init__()
            self.dim0 = dim0

        def forward(self, x, dim1):
            return x.transpose(self.dim0, dim1).t()
