from itertools import product

from project import row

from ttk_mcp.diagnose.clusters import clusters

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
    separation = "all float16, last dimension not a multiple of 16 (true of 0 of 11 passing rows)"
    assert separations(desk, rows) == [("tail_block", 5, separation)]


def test_each_cause_has_a_cluster_with_an_account_of_its_own(desk):
    choices = product((16, 33, 64, 101, 128, 999), ("fast", "exact", "strict"))
    rows = [row("", "ops.by_mode", ((size,),), attributes={"mode": mode}) for size, mode in choices]
    assert sorted(separations(desk, rows)) == [
        ("exception", 6, "all mode = 'strict' (true of 0 of 6 passing rows)"),
        ("scale", 6, "all element count at least 101 (true of 0 of 6 passing rows)"),
    ]


def test_nothing_is_claimed_where_nothing_tells_the_rows_apart(desk):
    rows = [row("", "ops.unlucky", attributes={"lot": lot}) for lot in range(16)]
    assert separations(desk, rows) == [("offset", 4, "")]
