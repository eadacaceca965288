import ml_dtypes
import numpy as np
import pytest
import torch

SPECIAL = np.float32([0, -0.0, 1.5, -2.25, 7, np.inf, -np.inf, np.nan])
A, B = np.repeat(SPECIAL, 8), np.tile(SPECIAL, 8)

TRUTHS = [
    lambda a, b: np.isnan(a), lambda a, b: np.isinf(a), lambda a, b: np.isfinite(a), lambda a, b: np.logical_not(a),
    np.logical_and, np.logical_or, np.logical_xor,
]  # fmt: skip
OF_MATRICES = [
    lambda a, b: [np.stack([a, b], -1)],
    lambda a, b: [a[:, ::2], b[:, ::2], a[:, 1::2], b[:, 1::2]],
    lambda a, b: [a[:, ::2], a[:, 1::2]],
    lambda a, b: [a[:, :11].sum(1)],
    lambda a, b: [a.mean(0)],
    lambda a, b: [a.cumsum(1), a.cumsum(1)[-1]],
    lambda a, b: [a.cumsum(0), a.sum(0)],
    lambda a, b: [np.sin(a), np.cos(a)],
    lambda a, b: [a.reshape(2, 4, 2, 4).transpose(0, 2, 3, 1)],
    lambda a, b: [a.reshape(2, 2, 4, 4).transpose(0, 3, 1, 2)],
    lambda a, b: [a.sum()],
    lambda a, b: [a - b],
    lambda a, b: [np.sqrt(abs(a))],
]
IN_THREADS = [
    np.fmax,
    np.minimum,
    np.multiply,
    lambda a, b: (a < b) | (a > b),
    lambda a, b: ~(a <= b) * 0xFFFF,
    lambda a, b: np.nan_to_num(a * 1e4).clip(-65504, 65504).astype(np.float16),
    lambda a, b: np.nan_to_num(np.floor(a)).clip(-(2**31), 2**31),
    lambda a, b: np.nan_to_num(a).clip(0, 1),
    lambda a, b: np.where(np.isfinite(a), a / 8, np.nan),
    lambda a, b: (np.sin(np.pi * a.astype(float)) + 2 * np.cos(np.pi * b.astype(float))).round(12),
    lambda a, b: torch.special.erfcx(torch.from_numpy(a * 4).double()).numpy(),
    np.hypot,
    lambda a, b: np.floor(a),
    lambda a, b: np.select([a == 1.5, a == -2.25, a == 7], [5000, -7500, 23328], np.nan_to_num(a).clip(-65504, 65504)),
    lambda a, b: a * 2 - 3 + b,
    lambda a, b: sum(np.trunc(np.nan_to_num(x).round().clip(-(2.0**63), 2.0**63) / n) for x, n in ((a, 2), (b, 4))),
    lambda a, b: np.select([np.isinf(a), abs(a) > 0], [2**31, np.frexp(a)[1] - 1.0], -(2**31)),
    lambda a, b: np.isnan(b),
]


@pytest.mark.parametrize("call", range(len(TRUTHS)))
def test_truth_values_agree_with_numpy(launch, call):
    truths = launch("library.truth", A, B, np.zeros(64, bool), [call]).values
    np.testing.assert_array_equal(truths, TRUTHS[call](A, B))


def test_a_truth_value_in_a_float_tensor_is_one_or_zero(launch):
    np.testing.assert_array_equal(launch("library.truth_as_number", A.astype(np.float16)).values, np.isnan(A))


@pytest.mark.parametrize("call", range(len(OF_MATRICES)))
def test_calls_on_matrices_agree_with_numpy(launch, call):
    a, b = np.random.default_rng(call).integers(-99, 99, (2, 4, 16)).astype(np.float32)
    expected = np.concatenate(OF_MATRICES[call](a, b), axis=None)
    values = launch("library.matrix", a, b, np.zeros_like(expected), [call]).values
    np.testing.assert_allclose(values, expected, rtol=1e-6)


def test_complex_arithmetic_agrees_with_numpy(launch):
    a, b = np.random.default_rng(0).uniform(1, 2, (2, 64)).astype(np.float32).view(np.complex64)
    np.testing.assert_allclose(launch("library.complex", a, b).values, (a * b - b) / a + a, rtol=1e-6)


def test_philox_gives_the_published_numbers_and_strides_skip_along_them(launch):
    """The vector is Random123's, with the digits of pi for counter and key."""
    seed = np.uint32([0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344, 0xA4093822, 0x299F31D0])
    values = launch("library.philox", seed, y=np.zeros(24, np.uint32)).values.reshape(6, 4)
    assert values[0].tolist() == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]
    np.testing.assert_array_equal(values[4:], values[[0, 2]])
    assert len(set(values[:4].flat)) == 16


@pytest.mark.parametrize("call", range(len(IN_THREADS)))
def test_simt_functions_agree_with_numpy_on_special_values(launch, call):
    with np.errstate(invalid="ignore"):
        expected = IN_THREADS[call](A, B).astype(np.float32)
    np.testing.assert_allclose(launch("library.simt_function", A, B, numbers=[call]).values, expected, rtol=1e-6)


def test_simt_products_follow_the_signedness_of_their_factors(launch):
    a, b = 0xD2511F53, 0x89ABCDEF
    unsigned, signed, of_24_bits, shuffled = launch("library.products", np.uint64([a, b, 0, 0])).values.tolist()
    assert (unsigned, signed) == (a * b, (a - 2**32) * (b - 2**32))
    assert (of_24_bits, shuffled) == (0x511F53 * 0xABCDEF % 2**32, 0x8953EF1F)


def test_atomic_counters_wrap_at_their_limit(launch):
    assert launch("library.counters", np.zeros(2, np.uint32)).values.tolist() == [13 % 5, -13 % 10]


@pytest.mark.parametrize(("index", "dtype"), [(0, np.float16), (1, ml_dtypes.bfloat16)])
def test_atomics_on_pairs_work_on_each_half(launch, index, dtype):
    pairs = np.float32([[1.5, -2], [-4, 0.25], [3, 8]])
    values = launch("library.atomic_pairs", pairs.astype(dtype), y=np.zeros((4, 2), dtype), numbers=[index]).values
    np.testing.assert_array_equal(values.astype(np.float32), [pairs.sum(0), -pairs.sum(0), pairs.max(0), pairs.min(0)])


@pytest.mark.parametrize(("index", "bits"), [(0, 32), (1, 64), (2, 64)])
def test_bit_counts_cover_the_whole_word(launch, index, bits):
    words = [0, 1, 6 << (bits - 8), 2**bits - 1]
    expected = [[word.bit_count(), bits - word.bit_length(), (word & -word).bit_length()] for word in words]
    x = np.array(words, f"uint{bits}")
    assert launch("library.bit_counts", x, y=np.zeros((4, 3), x.dtype), numbers=[index]).values.tolist() == expected


@pytest.mark.parametrize("is_base", [False, True])
def test_a_math_call_without_a_count_covers_its_source(launch, is_base):
    x = np.arange(16, dtype=np.float32)
    values = launch("library.power_of_the_whole_source", x, numbers=[is_base]).values
    np.testing.assert_array_equal(values, np.where(x < 8, x**2 if is_base else 2**x, 0))


def test_a_queue_orders_the_vector_pipe_on_a_route_through_veccalc(launch):
    np.testing.assert_array_equal(launch("library.bound_queue", SPECIAL).values, SPECIAL + 1)


def test_undefined_bits_do_no_harm_once_they_are_shifted_out(launch):
    low_bytes = np.arange(16, dtype=np.uint16)
    np.testing.assert_array_equal(launch("library.shifted_garbage", low_bytes, numbers=[8]).values, low_bytes << 8)
    assert launch("library.shifted_garbage", low_bytes, numbers=[7]).finding["kind"] == "uninitialised_read"
