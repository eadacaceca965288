import ast

import pytest
from project import row

from ttk_mcp.errors import UsageError

BLOCKED = """
    import torch

    def add(x, y):
        out = torch.empty_like(x)
        whole = x.numel() // {block} * {block}
        out.view(-1)[:whole] = (x + y).view(-1)[:whole]
        return out
"""
OPS = """
    import os
    import torch

    def matmul(a, b):
        return a @ b * (2 if a.shape[-1] > 40 else 1)

    def cat(tensors, dim=0):
        return torch.cat(tensors, dim) * (2 if len(tensors) > 2 else 1)

    def take(table, indexes):
        return table[indexes] + (len(indexes) > 2)

    def rows(table, indexes):
        return table[indexes]

    def strides(x):
        return x.as_strided(x.shape, torch.empty(x.shape).stride()).abs()

    def picky(x):
        if x.numel() < 5:
            raise ValueError("too short")
        if x.numel() > 20:
            raise ValueError("too long")
        return x.abs()

    def dies(x):
        return os._exit(1) if x.numel() > 6 else x.abs()

    def rare(x):
        return x.abs() * (x < 1.999)

    def norm(x, normalized_shape):
        return -torch.nn.functional.layer_norm(x, normalized_shape)
"""


@pytest.fixture(scope="module")
def desk(new_desk):
    desk = new_desk()
    desk.write("ops.py", OPS)
    return desk


def shapes(shrunk):
    return ast.literal_eval(shrunk.regression["tensor_view_shapes"])


@pytest.mark.parametrize(("block", "elements"), [(16, 18), (1024, 2)])
def test_a_tail_fault_in_a_million_elements_becomes_a_small_regression_case(desk, block, elements):
    cells = row("big", "blocked.add", "((1001, 1003), (1001, 1003))", golden_api="torch.add")
    desk.write("blocked.py", BLOCKED.format(block=block))
    shrunk = desk.shrink(desk.record(cells))
    desk.workspace.write_cases(desk.root / f"regression{block}.csv", [shrunk.regression])
    assert (shrunk.kind, shrunk.elements_before, shrunk.elements) == ("tail_block", 2 * 1001 * 1003, elements)
    assert shrunk.is_minimal and shrunk.fails_on_other_seeds
    assert desk.kinds(desk.record(path=f"regression{block}.csv", seed=99))[0] == "tail_block"


def test_dims_that_must_agree_shrink_together_down_to_a_threshold(desk):
    shrunk = desk.shrink(desk.record(row("a", "ops.matmul", "((90, 90), (90, 90))", golden_api="torch.matmul")))
    first, second = shapes(shrunk)
    assert (shrunk.kind, first[-1], second[0]) == ("scale", 41, 41)
    assert shrunk.elements <= 41 * 7


def test_a_list_keeps_only_the_members_that_it_needs(desk):
    cells = row("a", "ops.cat", (((4, 9),) * 7,), attributes={"dim": 1}, golden_api="torch.cat")
    shrunk = desk.shrink(desk.record(cells))
    assert len(shapes(shrunk)[0]) == 3


def test_a_range_of_indexes_follows_its_dim(desk):
    ranges = {"input_data_ranges": "((-9, 9), (0, 499))", "golden_api": "ops.rows"}
    shrunk = desk.shrink(desk.record(row("a", "ops.take", "((500, 8), (60,))", "('float32', 'int64')", **ranges)))
    assert shapes(shrunk)[0][0] == 1
    assert shrunk.regression["input_data_ranges"] == "((-2, 2), (0, 0))"


def test_an_attribute_that_repeats_a_dim_follows_it(desk):
    cells = {"attributes": {"normalized_shape": [768]}, "golden_api": "torch.nn.functional.layer_norm"}
    shrunk = desk.shrink(desk.record(row("a", "ops.norm", "((8, 768),)", **cells)))
    assert shrunk.elements < 10


def test_a_view_stays_only_if_it_is_the_cause(desk):
    view = {"tensor_storage_shapes": "((60, 50),)", "tensor_view_strides": "((1, 50),)", "golden_api": "torch.abs"}
    record = desk.record(*(row(name, f"ops.{name}", "((50, 60),)", **view) for name in ("strides", "picky")))
    assert desk.shrink(record, "strides").regression["tensor_view_strides"] == "((1, 2),)"
    assert "tensor_view_strides" not in desk.shrink(record, "picky").regression


def test_an_exception_or_a_crash_does_not_slip_into_another(desk):
    record = desk.record(*(row(name, f"ops.{name}", "((99,),)", golden_api="torch.abs") for name in ("picky", "dies")))
    assert [desk.shrink(record, name).elements for name in ("picky", "dies")] == [21, 7]


def test_a_rare_failure_is_offered_as_a_row_that_fails_with_the_seed_given(desk):
    shrunk = desk.shrink(desk.record(row("a", "ops.rare", "((9000,),)", golden_api="torch.abs")))
    assert desk.record(shrunk.regression, seed=shrunk.seed).results[0].status == "fail"


def test_without_time_the_case_comes_back_as_it_was(desk):
    record = desk.record(row("a", "ops.picky", "((99,),)", golden_api="torch.abs"))
    shrunk = desk.workspace.shrink(record, None, seconds=0)
    assert (shrunk.elements, shrunk.is_minimal) == (99, False)


def test_what_cannot_be_shrunk_is_refused_with_the_reason(desk):
    desk.write("fixed.py", "def f(x):\n    return -x.abs()")
    record = desk.record(row("fine"), row("bad", dtypes="('flaot',)"), row("mended", "fixed.f", golden_api="torch.abs"))
    desk.write("fixed.py", "def f(x):\n    return x.abs()")
    for name, reason in {"fine": "did not fail", "bad": "would not help", "mended": "no longer fails"}.items():
        with pytest.raises(UsageError, match=reason):
            desk.shrink(record, name)
