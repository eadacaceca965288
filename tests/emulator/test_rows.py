from functools import reduce

import numpy as np
import pytest

WIDTH, EPSILON = 20, 0.25
PADDED_A, PADDED_B = np.random.default_rng(0).uniform(-3, 3, (2, 3, 32)).astype(np.float16).astype(np.float64)
A, B = PADDED_A[:, :WIDTH], PADDED_B[:, :WIDTH]
GAMMA, BETA = B[:2]


def top(x):
    return x.max(1, keepdims=True)


def total(x):
    return x.sum(1, keepdims=True)


def in_blocks(column):
    return column.repeat(8, 1)


def padded(rows, pitch=32):
    return np.pad(rows, ((0, 0), (0, pitch - rows.shape[1])))


def softmax():
    sums, whole = total(np.exp(A - top(A))), np.exp(PADDED_A)
    of_a, of_b = (np.exp(x - top(A)) / sums for x in (PADDED_A, PADDED_B))
    return [of_a, in_blocks(sums), in_blocks(top(A)), of_b, whole / total(whole)]


def softmax_in_half():
    return [softmax()[0]] * 2


def flash_softmax():
    both = np.hstack([A, B])
    sums, factors = total(np.exp(both - top(both))), np.exp(top(A) - top(both))
    powers = np.exp(PADDED_A - top(A)), np.exp(PADDED_B - top(both))
    return [*powers, in_blocks(sums), in_blocks(top(both)), in_blocks(factors), sums, top(both), top(B)]


def softmax_gradient():
    return [(PADDED_A - total(A * B)) * PADDED_B, in_blocks(total(A * B))]


def layer_norm():
    rstd = (A.var(1, keepdims=True) + EPSILON) ** -0.5
    plain = (A - A.mean(1, keepdims=True)) * rstd
    return [padded(plain * GAMMA + BETA), A.mean(1), rstd, padded(plain), A.var(1), padded(plain * GAMMA), rstd]


def norms_in_half():
    rms = np.sqrt(total(A * A) / WIDTH + EPSILON)
    return [layer_norm()[0], A.mean(1), A.var(1), padded(A / rms * GAMMA), A.mean(1)]


def welford():
    two, samples = PADDED_A[:2], PADDED_A.ravel()[: 64 + WIDTH]
    columns = [samples[column::32] for column in range(32)]
    by_column = [column.mean() for column in columns], [column.var() * column.size for column in columns]
    results = [two.mean(), two.var(), samples.mean(), samples.var(), samples.mean(), samples.var(ddof=1)]
    return [two.mean(0), two.var(0) * 2, *by_column, results]


def top_k(a=A):
    largest, smallest = (np.argsort(np.nan_to_num(x, nan=-np.inf), kind="stable")[:, :5] for x in (-a, a))
    highs, lows = (np.take_along_axis(a, order, 1) for order in (largest, smallest))
    labels = np.where([[False], [True], [False]], WIDTH, 100 + smallest)
    in_normal_mode = [padded(result, 8) for result in (highs, largest, lows, labels)]
    return [*in_normal_mode, lows, 100 + smallest + [[0], [32], [64]]]


def assert_gives(launch, name, expected, a=PADDED_A, soc="ascend950"):
    dtype, tolerance = (np.float16, 1e-3) if name.endswith("half") else (np.float32, 1e-5)
    y = np.zeros((len(expected), 128), dtype)
    results = launch(f"rows.{name}", a.astype(dtype), PADDED_B.astype(dtype), y, soc=soc).values
    for number, (actual, wanted) in enumerate(zip(results, expected, strict=True)):
        whole = padded(np.reshape(wanted, (1, -1)), 128)[0]
        np.testing.assert_allclose(actual, whole, rtol=tolerance, atol=tolerance / 10, err_msg=f"result {number}")


@pytest.mark.parametrize("soc", ["ascend950", "ascend910b"])
@pytest.mark.parametrize(
    "family", [softmax, softmax_in_half, flash_softmax, softmax_gradient, layer_norm, norms_in_half, welford, top_k]
)
def test_calls_on_rows_agree_with_numpy(launch, family, soc):
    assert_gives(launch, family.__name__, family(), soc=soc)


def test_top_k_puts_nan_first_and_the_earlier_of_equals(launch):
    a = PADDED_A.round()
    a[:, [3, 7]] = np.nan
    assert_gives(launch, "top_k", top_k(a[:, :WIDTH]), a)


def test_a_sort_takes_a_config_that_belongs_to_a_template(launch):
    assert_gives(launch, "sort_in_a_template", [np.sort(PADDED_A[0])[::-1]])


def test_garbage_spoils_a_softmax_only_from_within_its_row(launch):
    x = PADDED_A.astype(np.float32)
    assert launch("rows.softmax_of_garbage", x, numbers=[0]).values[0, :8] == pytest.approx(softmax()[0][0, :8], 1e-5)
    assert launch("rows.softmax_of_garbage", x, numbers=[1]).finding["kind"] == "uninitialised_read"


def test_rows_must_start_on_a_block(launch):
    assert launch("rows.softmax_of_unaligned_rows", PADDED_A.astype(np.float32)).finding["kind"] == "misaligned"


def tree(values):
    values = list(values)
    while len(values) > 1:
        values = [*map(np.add, values[::2], values[1::2]), *values[len(values) // 2 * 2 :]]
    return values[0]


@pytest.mark.parametrize(
    ("soc", "kernel", "repeats", "order"),
    [
        ("ascend910b", "sum_by_count", 9, lambda x: reduce(np.add, map(tree, x))),
        ("ascend910b", "sum_by_mask", 9, lambda x: tree(map(tree, x[:, :41]))),
        ("ascend950", "sum_by_count", 4, lambda x: tree(reduce(np.add, x))),
        ("ascend950", "sum_by_count", 5, lambda x: tree(map(tree, x))),
    ],
)
def test_reduce_sum_adds_in_the_order_documented_for_the_soc(launch, soc, kernel, repeats, order):
    for x in np.random.default_rng(0).normal(size=(8, repeats, 64)).astype(np.float32):
        assert launch(f"rows.{kernel}", x, y=np.zeros(1, np.float32), numbers=[41], soc=soc).values[0] == order(x)
