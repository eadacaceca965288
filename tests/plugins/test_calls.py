import json
import random

import ml_dtypes
import numpy as np
import pytest
import torch

from ttk_mcp.cases.rows import build_row
from ttk_mcp.errors import CaseError
from ttk_mcp.plugins.calls import Arguments, Hook
from ttk_mcp.plugins.comparing import CompareContext, Judgement, run_compare, run_pre_compare
from ttk_mcp.plugins.results import golden_arrays, undone_promotion
from ttk_mcp.plugins.third_party import run_third_party

X = np.array([[1, -2], [3, 4]], np.float32)


def call(target, named, keywords=None, **others):
    return Hook(target, "the golden").call(Arguments(list(named.values()), keywords or {}, named, **others))


def test_a_function_gets_the_keywords_that_it_takes_and_dropped_attributes_warn():
    warnings = []
    offer = {"extras": {"testcase_name": "a", "device": "cpu"}, "warnings": warnings}
    everything = call(lambda x, **kwargs: kwargs, {"x": 1}, {"axis": 0, "x": 5}, **offer)
    assert (everything, warnings) == ({"testcase_name": "a", "device": "cpu", "axis": 0}, [])
    assert call(lambda x, *, device: device, {"x": 1}, {"axis": 0}, **offer) == "cpu"
    assert warnings[0].endswith("does not take the attributes axis")


def test_a_function_may_leave_off_omitted_tensors_and_spare_values_but_no_others():
    assert call(lambda x: x, {"x": 1, "bias": None, "out": 2}, spare=1) == 1
    with pytest.raises(CaseError, match="takes 1 positional argument"):
        call(lambda x: x, {"x": 1, "bias": 2})


def test_a_class_draws_on_the_pool_by_name_twice():
    class Golden:
        def __init__(self, alpha, beta=5):
            self.built = alpha, beta

        def __call__(self, y, x, *, device, **rest):
            return self.built, x, y, device, rest

    result = call(Golden, {"x": 1, "y": 2}, {"alpha": 3}, extras={"device": "cpu", "testcase_name": "a"})
    assert result == ((3, 5), 1, 2, "cpu", {"alpha": 3})


def test_a_class_gets_self_through_args_and_renamed_inputs_by_position():
    class Starred:
        def __call__(self, *args, **kwargs):
            return args, kwargs

    class Renamed(torch.nn.Module):
        def forward(self, a, y):
            return a, y

    assert call(Starred, {"self": 1, "other": 2}) == ((1,), {"other": 2})
    warnings = []
    assert call(Renamed, {"self": 1, "y": 2}, {"alpha": 3}, warnings=warnings) == (1, 2)
    assert warnings[0].endswith("does not take the attributes alpha")


def test_a_class_that_needs_an_unknown_name_is_told_the_known_ones():
    class Golden:
        def __init__(self, alhpa): ...

    with pytest.raises(CaseError, match=r"needs 'alhpa'.*did you mean 'alpha'"):
        call(Golden, {"x": 1}, {"alpha": 2})


@pytest.mark.parametrize(
    ("target", "keywords"),
    [("np.sum", {"axis": 1}), (np.sum, {"axis": 1}), ("torch.sum", {"dim": 1}), ("torch.ops.aten.sum", {"dim": [1]})],
)
def test_a_library_function_keeps_its_attributes_and_gets_no_extras(target, keywords):
    warnings = []
    result = call(target, {"x": X}, keywords | {"mode": 1}, extras={"testcase_name": "a"}, warnings=warnings)
    assert golden_arrays(result, "")[0].tolist() == [-1, 7]
    assert warnings[0].endswith("does not take the attributes mode")


def test_numpy_sums_bfloat16_in_float32_and_rounds_once():
    total = call("numpy.sum", {"x": np.ones(1024, ml_dtypes.bfloat16)})
    assert (total.dtype, float(total)) == (ml_dtypes.bfloat16, 1024)


def test_torch_gets_a_tensor_of_sizes_as_a_list():
    assert call("torch.broadcast_to", {"x": X, "shape": np.array([3, 2, 2])}).shape == (3, 2, 2)


@pytest.mark.parametrize("seed", [0, 1])
def test_global_generators_follow_the_seed_and_the_name(seed):
    def draws(seed, case):
        return call(lambda: (np.random.rand(), random.random(), torch.rand(1).item()), {}, seed=seed, case=case)

    assert draws(seed, "a") == draws(seed, "a")
    assert len({*draws(seed, "a"), *draws(seed, "b"), *draws(seed + 1, "a")}) == 9


def test_results_of_any_library_and_nesting_become_flat_arrays():
    returned = (torch.ones(2, dtype=torch.bfloat16), [[X], np.float16(2)], None, torch.ones(1, requires_grad=True))
    described = [array if array is None else (array.dtype.name, array.shape) for array in golden_arrays(returned, "")]
    assert described == [("bfloat16", (2,)), ("float32", (2, 2)), ("float16", ()), None, ("float32", (1,))]


@pytest.mark.parametrize("returned", [None, [], [None], "UNSUPPORTED", {"y": X}, (array for array in [X])])
def test_a_golden_that_returns_no_tensor_is_an_error(returned):
    with pytest.raises(CaseError, match="my_golden returned"):
        golden_arrays(returned, "my_golden")


def test_a_golden_that_casts_its_promoted_inputs_back_is_noticed():
    assert "undoes the promotion" in undone_promotion([X], ["float32"], {"float32"})
    assert not undone_promotion([X.astype(np.float64), X], ["float32", "float16"], {"float32", "float16"})
    assert not undone_promotion([X], ["float32"], {"float16"})


def test_the_third_party_is_the_first_allowed_provider_on_its_own_tensors(plugin):
    loaded = plugin("""\
    class OpTestSpec:
        third_party = {"torch": lambda alpha, x: x.abs() * alpha, "numpy": "np.negative"}
    """)
    arguments = Arguments([X], {"alpha": 2}, {"x": X})
    assert run_third_party(loaded, arguments)[0].tolist() == [[2, 4], [6, 8]]
    assert run_third_party(loaded, arguments, ["numpy"])[0].tolist() == (-X).tolist()
    with pytest.raises(CaseError, match="none is installed and allowed"):
        run_third_party(loaded, arguments, ["tf"])


def compared(function, outputs=(X,), groups=()):
    cells = {"testcase_name": "a", "api_name": "torch.abs", "tensor_view_shapes": "((2,2),)", "tensor_dtypes": "fp32"}
    row = build_row(cells)
    return run_compare(Hook(function, "it"), outputs, outputs, groups, CompareContext.of(row.case, row, [X]))


def test_pre_compare_edits_copies_or_returns_everything():
    def in_place(output, golden):
        output[0] = golden[1] = 0

    (output,), (golden,) = run_pre_compare(Hook(in_place, "it"), [X], [X])
    assert (output.tolist(), golden.tolist(), X[0, 0]) == ([[0, 0], [3, 4]], [[1, -2], [0, 0]], 1)
    outputs, _ = run_pre_compare(Hook(lambda a, g: (a[::-1], g), "it"), [X, -X], [X, -X], (2,))
    assert outputs[0].tolist() == (-X).tolist()
    with pytest.raises(CaseError, match="returned 1 tensors for the 2"):
        run_pre_compare(Hook(lambda a, g: a, "it"), [X], [X])


def test_compare_gets_its_context_by_name_and_gives_plain_entries():
    def compare(output, golden, compare_context):
        metrics = {"cell": compare_context.csv_fields["tensor_dtypes"], "worst": np.float32("nan")}
        return {"pass": np.False_, "precision": np.float32(50), "diff_indices": np.arange(999), "metrics": metrics}

    (judgement,) = compared(compare)
    assert judgement == Judgement(False, "50.0%", "", tuple(range(100)), {"cell": "fp32", "worst": None})
    json.dumps(vars(judgement), allow_nan=False)
    assert compared(lambda *all, **kwargs: {"pass": not kwargs, "precision": "ok"}) == [Judgement(True, "ok")]


@pytest.mark.parametrize(
    "entries",
    [
        None,
        True,
        [],
        {"pass": True, "precision": 100},
        [{"pass": True}] * 2,
        [{"pass": "False", "precision": 0}] * 2,
        [{"pass": np.array([True, False]), "precision": 0}] * 2,
    ],
)
def test_compare_must_judge_every_output_unmistakably(entries):
    with pytest.raises(CaseError):
        compared(lambda *all: entries, outputs=(X, X))
