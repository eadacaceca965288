import operator

import numpy as np
import pytest
from ml_dtypes import bfloat16

# Whole numbers with repeats: sums are exact, and ties show.
X, Z = np.random.default_rng(0).integers(-50, 50, (2, 256)).astype(np.float32)
ROWS, SQUARE = X.reshape(4, 64), X.reshape(16, 16)
SHUFFLE = np.random.default_rng(1).permutation(256).astype(np.uint32)
HALVES = X.astype(np.float16)
BYTES = np.arange(200, dtype=np.uint8)


def padded(rows, left, right, value=-1):
    return np.pad(rows, ((0, 0), (left, right)), constant_values=value)


FIVES = X[:21].reshape(3, 7)[:, :5]
EXAMPLES = {
    # kernel, x, z, numbers: y
    "accumulate_rows": (X, None, [], ROWS.sum(0)),
    "counter_mask": (X, None, [70], np.where(np.arange(256) < 70, X + 1, 0)),
    "masked_cast": (HALVES, None, [], padded(ROWS[:2, :40], 0, 24, 0)),
    "select.every_bit": (X, Z, [2], np.where(X > 0, X, Z)),
    "select.first_repeat": (X, Z, [0], np.where(np.tile(ROWS[0], 4) > 0, X, Z)),
    "select_by_register": (X, Z, [], np.maximum(X, Z)[:64]),
    "select_scalar_in_register": (X, Z, [], np.where(X > Z, X, Z[0])[:64]),
    "total": (X[:203], None, [], X[:203].sum(keepdims=True)),
    "largest": (X, None, [], np.array([X.max(), np.uint32(X.argmax()).view(np.float32)])),
    "row_sums": (X, None, [], ROWS[:, :50].sum(1)),
    "row_minima": (X, None, [], np.stack([ROWS.argmin(1).astype(np.uint32).view(np.float32), ROWS.min(1)], 1)),
    "block_maxima": (X, None, [], X.reshape(-1, 8).max(1)),
    "pair_sums": (X, None, [], X.reshape(-1, 2).sum(1)),
    "matrix_sums.columns": (X, None, [0], SQUARE[:, :13].sum(0)),
    "matrix_sums.rows": (X, None, [1], SQUARE[:, :13].sum(1)),
    "gather": (X, SHUFFLE * 4, [], X[SHUFFLE]),
    "scatter": (X, SHUFFLE * 4, [], X[SHUFFLE.argsort()]),
    "odd_elements": (X, None, [], X[1::2]),
    "positives": (X, None, [], np.float32([*X[X > 0], *[0] * ((X <= 0).sum() - 1), (X > 0).sum()])),
    "blocks": (X[:16], None, [], X[:16].repeat(8)),
    "broadcast.rows": (X[:16], None, [1, 16], np.tile(X[:16], 5)),
    "broadcast.columns": (X[:5], None, [5, 1], X[:5].repeat(16)),
    "transpose": (HALVES, None, [], HALVES.reshape(16, 16).T),
    "transpose_blocks": (X[:128], None, [], X[:128].reshape(16, 8).T),
    "argsort.ascending": (X, None, [0], X.argsort(kind="stable").astype(np.uint32)),
    "argsort.descending": (X, None, [1], (-X).argsort(kind="stable").astype(np.uint32)),
    "merge_sort": (X[:128], None, [], (-X[:128]).argsort(kind="stable").astype(np.uint32)),
    "strided_blocks": (X, None, [], padded(X[:72].reshape(3, 24)[:, :8], 0, 8, 0)),
    "padded_rows.value": (X, None, [1, 1], padded(FIVES, 1, 2)),
    "padded_rows.value_to_the_block": (X, None, [0, 0], padded(FIVES, 0, 3)),
    "padded_rows.first_element": (X, None, [0, 0, 1], np.hstack([FIVES, FIVES[:, :1].repeat(3, 1)])),
    "compact_rows": (X, None, [], X[:56].reshape(8, 7)[:, :5]),
    "looped_rows": (X, None, [], X.reshape(4, 4, 16)[:2, :2, :8]),
    "padded_transpose": (X, None, [], padded(X[:12].reshape(4, 3).T, 1, 1)),
    "rows_out": (X, None, [], padded(X[:48].reshape(3, 16)[:, :5], 0, 1, 0)),
    "registers": (BYTES, None, [], (BYTES.astype(int) ** 2 >> 8).astype(np.uint8)),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_call_puts_its_elements_where_documented(launch, name):
    x, z, numbers, expected = EXAMPLES[name]
    launched = launch(f"layouts.{name.partition('.')[0]}", x, z, np.zeros(expected.size, expected.dtype), numbers)
    np.testing.assert_array_equal(launched.values, expected.ravel())


@pytest.mark.parametrize("seed", range(25))
def test_masks_and_strides_address_blocks_of_32_bytes(launch, seed):
    random = np.random.default_rng(seed)
    mask, repeats = random.choice([-1, random.integers(-(2**63), 2**63)]), random.integers(0, 5)
    block_strides, repeat_strides = random.integers([1, 0, 0], 3), random.integers(0, 17, 3)
    a, b = random.integers(0, 100, (2, 1024)).astype(np.float32)
    lanes = np.flatnonzero(mask >> np.arange(64) & 1)
    expected = np.zeros_like(a)
    for repeat in range(repeats):
        to, first, second = (repeat * repeat_strides[:, None] + lanes // 8 * block_strides[:, None]) * 8 + lanes % 8
        expected[to] = a[first] + b[second]
    launched = launch("layouts.masked_add", a, b, numbers=[mask, repeats, *block_strides, *repeat_strides])
    np.testing.assert_array_equal(launched.values, expected)


@pytest.mark.parametrize(("mode", "name"), list(enumerate(["lt", "gt", "eq", "le", "ge", "ne"])))
def test_compare_gives_a_bit_for_each_element_lowest_first(launch, mode, name):
    expected = np.packbits(getattr(operator, name)(X // 20, Z // 20), bitorder="little")
    np.testing.assert_array_equal(launch("layouts.compare", X // 20, Z // 20, expected * 0, [mode]).values, expected)


def test_compare_on_910b_drops_a_partial_repeat_and_says_so(launch):
    launched = launch("layouts.compare", X[:80], y=np.zeros(10, np.uint8), numbers=[2], soc="ascend910b")
    assert launched.y.tolist() == [255] * 8 + [0] * 2
    assert [warning["kind"] for warning in launched.report["warnings"]] == ["misaligned"]


def test_compare_on_910b_leaves_the_mask_for_the_next_call(launch):
    launched = launch("layouts.mask_outlives_compare", X, Z, soc="ascend910b")
    np.testing.assert_array_equal(launched.values, np.where(np.arange(256) < 10, np.maximum(X, Z), 0))


def test_and_on_910b_counts_halfwords_whatever_the_dtype_and_says_so(launch):
    launched = launch("layouts.bitwise_and", np.full(16, -1, np.int32), soc="ascend910b")
    assert launched.y.tolist() == [-1] * 8 + [0] * 8
    assert "counts elements of 16 bits" in launched.report["warnings"][0]["message"]


def test_a_dtype_that_910b_lacks_is_a_warning(launch):
    (warning,) = launch("layouts.bfloat16_sum", X.astype(bfloat16), soc="ascend910b").report["warnings"]
    assert "Add on bfloat16 is not documented for ascend910b" in warning["message"]


def test_widening_in_place_destroys_its_own_source_as_on_a_device(launch):
    y = launch("layouts.widen_in_place", HALVES, y=X * 0).values
    assert np.array_equal(y[:64], X[:64])
    assert not np.array_equal(y[64:], X[64:])


@pytest.mark.parametrize(("mode", "expected"), [(0, 1 + SQUARE.sum(0)), (1, SQUARE.max(0))])
def test_atomic_copies_from_many_cores_combine(launch, mode, expected):
    launched = launch("layouts.atomic_copies", X, y=expected * 0, numbers=[mode], cores=16)
    np.testing.assert_array_equal(launched.values, expected)


def test_printed_text_is_kept_for_each_core(launch):
    text = 'core {}: 1.50 é" 9223372036854775808%\nDumpTensor: desc=7, float32 in buffer: [0.25, 0.25, undefined]\n'
    printed = launch("layouts.printing", X, cores=2).report["printed"]
    assert printed == [{"core": core, "text": text.format(core)} for core in range(2)]


def test_warps_exchange_values_also_after_diverging(launch):
    x, lane = X.astype(np.int32).reshape(-1, 32), np.arange(32)
    ballots = np.packbits(x % 2, axis=1, bitorder="little").view(np.int32)
    odd_sums = np.where(lane % 2, x[:, 1::2].sum(1, keepdims=True), x)
    expectations = [
        x[:, np.where(lane % 16 < 13, lane + 3, lane)],
        x[:, lane ^ 1],
        x[:, [5] * 32],
        ballots.repeat(32, 1),
        odd_sums[:, np.maximum(lane - 1, 0)],
    ]
    for call, expected in enumerate(expectations):
        np.testing.assert_array_equal(launch("layouts.warps", x, numbers=[call], cores=4).values, expected)


@pytest.mark.parametrize("divisor", [1, 2, 7, 1000, 2**31 - 1])
def test_division_by_magic_number_is_exact(launch, divisor):
    x = np.random.default_rng(divisor).integers(0, 2**31, 2048, np.uint32)
    np.testing.assert_array_equal(launch("layouts.quotients", x, numbers=[divisor]).values, x // divisor)


@pytest.mark.parametrize(("soc", "byte"), [("ascend950", 255), ("ascend910b", 0)])
def test_nan_differs_from_itself_except_on_910b(launch, soc, byte):
    launched = launch("layouts.compare", X * np.nan, y=np.zeros(32, np.uint8), numbers=[5], soc=soc)
    assert launched.values.tolist() == [byte] * 32
