from dataclasses import replace
from itertools import product

from project import row

from ttk_mcp.diagnose.clusters import clusters
from ttk_mcp.reply import render

OPS = """
    import torch

    def half_tail(x):
        out = x.abs()
        if x.dtype == torch.float16:
            out[..., x.shape[-1] // 16 * 16 :] = 0
        return out

    def by_mode(x, mode):
        if mode == "strict":
            raise ValueError("no")
        return -x.abs() if x.numel() > 100 else x.abs()

    def unlucky(x, lot):
        return x.abs() + (lot in (2, 5, 9, 12))

    def fails_if_empty(x):
        x.max()
        return x.abs()

    def golden(x, mode=None, lot=None):
        return x.abs()
"""


def separations(desk, rows):
    desk.write("ops.py", OPS)
    record = desk.record(
        *(cells | {"testcase_name": f"case{at}", "golden_api": "ops.golden"} for at, cells in enumerate(rows))
    )
    return [(cluster.kind, cluster.count, cluster.separation) for cluster in clusters(record)]


def test_a_dtype_and_a_remainder_are_told_from_the_passes(desk):
    shapes = [(3, 32), (2, 40), (48,), (5, 2, 41), (4, 64), (7, 100), (16, 56), (200,)]
    rows = [row("", "ops.half_tail", (shape,), (dtype,)) for shape, dtype in product(shapes, ("float16", "float32"))]
    separation = "all float16, last dimension not a multiple of 16; none of the 11 passing rows is like this"
    assert separations(desk, rows) == [("tail_block", 5, separation)]


def test_each_cause_has_a_cluster_with_an_account_of_its_own(desk):
    choices = product((16, 33, 64, 101, 128, 999), ("fast", "exact", "strict"))
    rows = [row("", "ops.by_mode", ((size,),), attributes={"mode": mode}) for size, mode in choices]
    assert sorted(separations(desk, rows)) == [
        ("exception", 6, "all mode = 'strict'; none of the 6 passing rows is like this"),
        ("scale", 6, "all element count at least 101; none of the 6 passing rows is like this"),
    ]


def test_nothing_is_claimed_where_nothing_tells_the_rows_apart(desk):
    rows = [row("", "ops.unlucky", attributes={"lot": lot}) for lot in range(16)]
    assert separations(desk, rows) == [("offset", 4, "")]


def test_too_few_rows_show_no_pattern(desk):
    rows = [row("", "ops.half_tail", ((40,),), (dtype,)) for dtype in ("float16", "float32")]
    assert separations(desk, rows) == [("tail_block", 1, "")]


def test_an_empty_tensor_is_no_multiple_of_a_block(desk):
    shapes = [(5, 0), (0,), (2, 3, 0), (3,), (5, 7), (2, 3, 9), (11,), (4, 5)]
    rows = [row("", "ops.fails_if_empty", (shape,)) for shape in shapes]
    assert separations(desk, rows) == [
        ("exception", 3, "all with an empty tensor; none of the 5 passing rows is like this")
    ]
    # Nor does one that passes say anything about the others.
    rows = [row("", "ops.half_tail", (shape,), ("float16",)) for shape in [(0, 17), (0, 33), (0, 35), *shapes[3:]]]
    assert separations(desk, rows) == [("unwritten_output", 5, "")]


def test_a_tiling_key_separates_only_from_rows_that_took_another(desk):
    separations(desk, [row("", "ops.unlucky", attributes={"lot": lot}) for lot in range(16)])
    record = desk.record()

    def with_keys(passes):
        for at, result in record.finished.items():
            facts = passes if result.status == "pass" else {"tiling_key": 0, "block_dim": 4}
            record.finished[at] = replace(result, legs=(replace(result.legs[0], facts=facts),))
        return clusters(record)[0].separation

    assert with_keys({}) == ""
    assert with_keys({"tiling_key": 1}).startswith("all tiling key 0; none")


def test_with_no_case_named_the_one_that_the_summary_points_to_is_explained(desk):
    cases = [(200, "fast"), (16, "strict"), (17, "strict")]
    separations(desk, [row("", "ops.by_mode", ((size,),), attributes={"mode": mode}) for size, mode in cases])
    record = desk.record()
    summary, diagnosis = desk.workspace.report(record), desk.workspace.diagnose(record, None, seconds=0)
    assert diagnosis.case == summary.causes[0].cases[0] == "case1"
    assert summary.causes[1].reason not in render(diagnosis)
