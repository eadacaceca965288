"""What becomes of each kind of row. They all go through the CLI in one run."""

import pytest
from e2e.rows import kinds, row

ONE, TWO, THREE = [(4, 33)], [(4, 33)] * 2, [(4, 33)] * 3
F = "torch.nn.functional"
VIEW = {"storages": [(15,)], "strides": [(5, 1)], "offsets": [1]}
OUT_VIEW = {"outs": [1], "storages": [(4, 3), (4, 8)], "strides": [None, (8, 1)]}


def add(function, dtype="float32", shapes=TWO, **cells):
    return row(f"ops.{function}", shapes, dtype, golden="torch.add", **cells)


def square(function, **cells):
    return row(f"ops.{function}.backward", ONE, golden="torch.square", **cells)


PASSING = {
    "scalar for a tensor": row("torch.add", ONE, attributes={"other": 3, "alpha": 2}),
    "scalar in the middle": row("torch.where", TWO, ("bool", "float32"), {"input": 1.5}),
    "overload by attribute": row("torch.max", ONE, attributes={"dim": 1, "keepdim": "true"}),
    "overload by slots": row("torch.max", TWO),
    "overload by value": row("torch.linalg.norm", ONE, attributes={"ord": "fro"}),
    "numpy's spelling": row("torch.sum", ONE, attributes={"axis": 0, "keepdims": True}),
    "torch's spelling": row("torch.sum", ONE, attributes={"dim": 0, "keepdim": True}, golden="numpy.sum"),
    "number for a list": row("torch.flip", ONE, attributes={"dims": 0}),
    "keyword of the binding": row("torch.nonzero", ONE, attributes={"as_tuple": True}),
    "dtype by name": row("torch.sum", ONE, "float16", {"dtype": "fp32"}),
    "dtype by ACL id": row("torch.Tensor.to", ONE, attributes={"dtype": 27}),
    "torch constant": row("torch.Tensor.float", ONE, "float16", {"memory_format": "torch.preserve_format"}),
    "reduction by name": row("torch.ops.aten.mse_loss", TWO, attributes={"reduction": "sum"}),
    "factory": row("torch.arange", (), (), {"end": 9, "dtype": "float16"}),
    "variadic": row("torch.einsum", [(3, 4), (4, 5)], attributes={"equation": "ij,jk->ik"}),
    "dispatched in Python": row(f"{F}.max_pool2d", [(1, 2, 8, 8)], attributes={"kernel_size": 2, "return_indices": 1}),
    "omitted": row(f"{F}.layer_norm", [(4, 33), None, (33,)], attributes={"normalized_shape": [33]}),
    "mixed widths": row(f"{F}.batch_norm", [(4, 33), (33,), (33,)], ("bf16", "fp32", "fp32"), ranges=[(1, 2)]),
    "list in and out": row("torch._foreach_abs", [[(2, 3), (4,)]]),
    "list in place": row("torch._foreach_mul_", [[(2, 3), (4,)]], attributes={"scalar": 3}),
    "method out of order": row("torch.Tensor.where", THREE, ("float32", "bool", "float32")),
    "operator in place": row("torch.Tensor.__iadd__", TWO),
    "method in place, named": row("torch.Tensor.add_", TWO, outs=[0], golden="ops.add"),
    "inplace attribute": row(f"{F}.relu", ONE, attributes={"inplace": True}),
    "named outs of a schema": row(
        "torch.ops.aten.max", [(4, 33), (4,), (4,)], ("f32", "f32", "s64"), {"dim": 1}, outs=[1, 2]
    ),
    "empty out": row("torch.add", [*TWO, (0,)], outs=[2]),
    "number returned": row("torch.Tensor.item", [()]),
    "sparse returned": row("torch.Tensor.to_sparse", ONE),
    "reserved attribute": row("torch.abs", ONE, attributes={"batch_deterministic_level": 1}),
    "untrackable argument": row(
        f"{F}.cross_entropy.backward", [(4, 3), (4,), (3,)], ("f32", "s64", "f32"), ranges=[(0, 2)]
    ),
    "backward in place": row("torch.Tensor.mul_.backward", TWO),
    "user": add("add", "bfloat16"),
    "user integers": add("add", "int8"),
    "user complex": add("add", "complex64"),
    "user with numpy golden": row("ops.add", TWO, "float16", golden="numpy.add"),
    "user golden left in float64": row("ops.add", TWO, "float16", golden="ops.returns_float64"),
    "user widens as its golden does": row("torch.Tensor.float", ONE, "float16", golden="ops.widened"),
    "attribute between tensors": row("ops.scaled", TWO, attributes={"factor": 3}, golden="ops.scaled_reference"),
    "fixed tensor": row("ops.pick", [(4, 3), (2,)], ("f32", "s64"), {"index": [2, 0]}, golden="ops.pick_reference"),
    "conversions": row(
        "ops.converted",
        ONE,
        attributes={
            "ratio": "1/8",
            "flag": "true",
            "sizes": 3,
            "dtype": "half",
            "nothing": "None",
            "layout": "torch.strided",
        },
        golden="ops.cast",
    ),
    "attribute of the golden alone": row("honest.sum_of_rows", ONE, attributes={"dim": -1}, golden="torch.sum"),
    "user variadic": add("total"),
    "edited attribute": row("ops.edits_its_list", ONE, attributes={"dims": [1]}, golden="honest.sum_of_rows"),
    "edited attribute again": row("ops.edits_its_list", ONE, attributes={"dims": [1]}, golden="honest.sum_of_rows"),
    "view": row("ops.checks_its_view", [(3, 2)], golden="torch.neg", **VIEW),
    "output by position": add("add_into", shapes=THREE, outs=[2]),
    "output by keyword": add("add_out", "float16", THREE, outs=[2]),
    "golden that needs out": row("ops.add_into", THREE, golden="ops.add_out", outs=[2]),
    "declared in place": add("add_in_place", inplace=[0]),
    "declared and returned": add("add_in_place_and_return", inplace=[0]),
    "golden in place too": row("ops.add_in_place_and_return", TWO, golden="ops.add_in_place", inplace=[0]),
    "module": row("ops.relu_module", ONE, golden="torch.relu"),
    "autograd function": row("ops.Square.apply.backward", ONE, "float16", {"slope": 2}, golden="torch.square"),
    "softmax backward": row("honest.softmax_by_log.backward", ONE, attributes={"dim": 1}, golden="torch.softmax"),
    "registered operator": row("torch.ops.acme.axpy", TWO, attributes={"alpha": "1/4"}, golden="torch.add"),
    "written by its schema": row("torch.ops.acme.bump", TWO, golden="torch.add"),
    "complex32 as its own golden": row("torch.clone", ONE, "complex32"),
    "expected refusal": row("ops.raises", TWO, expect_error="must be even"),
}

# name: the row, its status, the kind of what is wrong, and text in its reason
OTHERS = {
    "stdlib": (row("os.getpid", ()), "invalid", "invalid_case", "standard library"),
    "builtins": (row("builtins.abs", ONE), "invalid", "invalid_case", "standard library"),
    "stdlib with side effects": (row("this.s", ONE), "invalid", "invalid_case", "standard library"),
    "stdlib through torch": (row("torch.os.getpid", ()), "invalid", "invalid_case", "standard library"),
    "stdlib re-exported": (row("ops.getpid", ()), "invalid", "invalid_case", "standard library"),
    "stdlib in a partial": (row("ops.frozen_getpid", ()), "invalid", "invalid_case", "standard library"),
    "stdlib method": (row("ops.here.exists", ()), "invalid", "invalid_case", "standard library"),
    "builtin method": (row("ops.__dict__.keys", ()), "invalid", "invalid_case", "standard library"),
    "stdlib call slot": (row("ops.getpid.__call__", ()), "invalid", "invalid_case", "standard library"),
    "stdlib golden": (row("torch.abs", ONE, golden="math.fabs"), "invalid", "invalid_case", "standard library"),
    "no dot": (row("add", TWO), "invalid", "invalid_case", "not a dotted path"),
    "misspelt function": (row("torch.sofmax", ONE), "invalid", "invalid_case", "did you mean 'softmax'"),
    "misspelt operator": (row("torch.ops.aten.sofmax", ONE), "invalid", "invalid_case", "did you mean 'softmax'"),
    "misspelt module": (row("honnest.add", ONE), "invalid", "invalid_case", "did you mean 'honest'"),
    "class": (row("torch.nn.ReLU", ONE), "invalid", "invalid_case", "is a class"),
    "not callable": (row("ops.torch.nn", ONE), "invalid", "invalid_case", "not a function"),
    "vendor package": (row("torch_npu.npu_gelu", ONE), "error", "environment", "torch_npu, which is not installed"),
    "vendor namespace": (row("torch.ops.npu.gelu", ONE), "error", "environment", "torch_npu, which is not installed"),
    "broken module": (row("unloadable.f", ONE, expect_error="no licence"), "error", "compile_error", "unloadable.py:1"),
    "broken function": (row("ops.has_a_typo", ONE, expect_error="True"), "error", "compile_error", "NameError"),
    "misspelt optional": (row("torch.add", TWO, attributes={"alpah": 2}), "invalid", "invalid_case", "mean 'alpha'"),
    "misspelt required": (row("torch.softmax", ONE, attributes={"dimm": 1}), "invalid", "invalid_case", "mean 'dim'"),
    "misspelt by user": (add("add_in_blocks", attributes={"blocksize": 2}), "invalid", "invalid_case", "'block_size'"),
    "misspelt dtype": (row("torch.sum", ONE, attributes={"dtype": "flaot32"}), "invalid", "invalid_case", "'float32'"),
    "missing attribute": (row("torch.topk", ONE), "invalid", "invalid_case", "needs an attribute for 'k'"),
    "missing tensor": (row("torch.matmul", ONE), "invalid", "invalid_case", "needs a tensor slot for 'other'"),
    "surplus tensor": (row("torch.add", THREE), "invalid", "invalid_case", "at most 2"),
    "tensor for a list": (row("torch.cat", ONE), "invalid", "invalid_case", "needs a tensor list"),
    "dtype that torch lacks": (row("torch.abs", [(4, 32)], "int4"), "invalid", "invalid_case", "no dtype int4"),
    "such an output": (row("torch.abs", TWO, ["fp32", "int4"], outs=[1]), "invalid", "invalid_case", "no dtype int4"),
    "golden that does not fit": (row("ops.add", TWO, golden="torch.abs"), "invalid", "invalid_case", "golden_api"),
    "no golden": (row("ops.add", TWO), "error", "golden_error", "has no golden"),
    "its own golden": (row("ops.add", TWO, golden="ops.add"), "error", "golden_error", "has no golden"),
    "re-export without golden": (row("ops.torch_add", TWO), "error", "golden_error", "has no golden"),
    "operator without golden": (row("torch.ops.acme.axpy", TWO), "error", "golden_error", "has no golden"),
    "golden raises": (row("ops.add", TWO, golden="ops.raises"), "error", "golden_error", "ops.py:"),
    "nothing wider": (row("torch.add", TWO, "int32"), "skip", None, "golden_api"),
    "same by another name": (row("torch.add", TWO, "float64", golden="torch.Tensor.add"), "skip", None, "golden_api"),
    "bit cast": (row("torch.Tensor.view", ONE, attributes={"dtype": "int32"}), "skip", "golden_error", "other shapes"),
    "generator": (row("torch.rand", (), (), {"size": [3], "generator": {"seed": 1}}), "skip", None, "random numbers"),
    "random": (row(f"{F}.dropout", ONE), "skip", "golden_error", "random numbers"),
    "raises": (add("raises"), "error", "exception", "ValueError: shapes must be even (ops.py:"),
    "exits": (add("exits"), "error", "exception", "SystemExit"),
    "zeroes inputs": (add("zeroes_its_inputs"), "fail", "input_modified", "x (slot 0)"),
    "right but modifies": (add("uses_input_as_scratch"), "fail", "input_modified", "x (slot 0)"),
    "writes around a view": (
        row("ops.ignores_strides_of_out", [(4, 3)] * 2, golden="torch.neg", **OUT_VIEW),
        *("fail", "input_modified", "outside its view"),
    ),
    "out of another shape": (row("torch.add", [*TWO, (33, 4)], outs=[2]), "fail", "wrong_shape", "resized out"),
    "ignores out": (add("ignores_out", shapes=THREE, outs=[2]), "fail", None, "132 of 132"),
    "idle in place": (add("idle", inplace=[0]), "fail", None, "of 132"),
    "returns nothing": (add("idle"), "fail", "wrong_shape", "returned no tensor"),
    "returns a none": (add("returns_a_none", ("float32", "float64")), "fail", None, ""),
    "returns text": (add("returns_text"), "fail", "wrong_dtype", "a str"),
    "too wide": (add("returns_float32", "float16"), "fail", "wrong_dtype", "float32"),
    "as wide as the golden": (add("returns_float64"), "fail", "wrong_dtype", "float64"),
    "too narrow": (add("returns_float16"), "fail", "wrong_dtype", "float16"),
    "the other half": (add("returns_float16", "bfloat16"), "fail", "wrong_dtype", "float16"),
    "narrower of two": (add("returns_float32", ("float32", "float64")), "fail", "wrong_dtype", "float32"),
    "not widened": (row("ops.add", TWO, "float16", golden="ops.returns_float32"), "fail", "wrong_dtype", "float16"),
    "flattened": (add("returns_flat"), "fail", "wrong_shape", "(132,)"),
    "surplus output": (add("returns_two"), "error", "golden_error", ""),
    "empty": (add("returns_empty"), "fail", None, "132 of 132"),
    "empty integers": (add("returns_empty", "int32"), "fail", None, "132 of 132"),
    "empty from numpy": (add("returns_numpy_empty"), "fail", None, "132 of 132"),
    "partly empty": (add("leaves_last_row", "float16"), "fail", None, "33 of 132"),
    "wrong gradient": (square("Square.apply", attributes={"slope": 3}), "fail", None, "output 1"),
    "ignores upstream": (square("SquareIgnoringUpstream.apply"), "fail", None, "output 1"),
    "no gradient": (square("detached_square"), "error", "exception", "differentiable"),
}  # fmt: skip

WARNED = {
    "private format": (row("torch.abs", ONE, tensor_formats=["FRACTAL_NZ"]), "tensor_formats has no effect"),
    "no out": (row("torch.Tensor.abs", TWO, outs=[1]), "has no `out`"),
    "not for the golden": (add("add_in_blocks", attributes={"block_size": 8}), "is not given the attribute"),
}


@pytest.fixture(scope="module")
def results(run_rows):
    return run_rows(PASSING | {name: entry[0] for name, entry in (OTHERS | WARNED).items()}, "--cpu")


@pytest.mark.parametrize("name", PASSING)
def test_a_right_call_passes(results, name):
    assert results[name]["status"] == "pass", results[name]["reason"]


@pytest.mark.parametrize("name", OTHERS)
def test_a_row_that_does_not_pass_says_why(results, name):
    _, status, kind, text = OTHERS[name]
    result = results[name]
    assert result["status"] == status, result["reason"]
    assert text in result["reason"]
    assert kind is None or kinds(result)[0] == kind


@pytest.mark.parametrize("name", WARNED)
def test_what_a_row_says_in_vain_is_a_warning(results, name):
    assert results[name]["status"] == "pass"
    assert WARNED[name][1] in "".join(results[name]["warnings"])


def test_a_module_of_the_standard_library_is_not_even_imported(results):
    assert not results["stdlib with side effects"].get("log")


def test_only_a_users_missing_function_may_be_written_later(results):
    assert results["misspelt module"]["faults"][0]["facts"] == {"unresolved": 1}
    assert not results["misspelt function"]["faults"][0].get("facts")


def test_a_result_names_its_golden(results):
    assert results["user"]["golden_source"] == "torch.add on the CPU"
