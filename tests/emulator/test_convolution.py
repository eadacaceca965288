"""The cube's calls that convolutions add to those of a matmul."""

from itertools import product

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from ttk_mcp.tensors.arrays import numpy_dtype

SOCS = ["ascend950", "ascend910b"]
LEFT, LEFT_TRANSPOSED, RIGHT, LEFT_BY_BITS = range(4)
PAD_VALUE = 9


def whole_numbers(shape, dtype, seed=0):
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(np.float32).astype(dtype)


def product_of(a, z):
    return a.astype(np.float32) @ z.T.astype(np.float32)


def unfolded(strip, pads, taps, strides, dilations):
    """A row for each window over a strip of (height, width, channels), and in it the channels tap by tap."""
    padded = np.pad(strip, (pads[2:], pads[:2], (0, 0)), constant_values=PAD_VALUE)
    windows = sliding_window_view(padded, tuple((taps - 1) * dilations + 1), (0, 1))
    windows = windows[:: strides[0], :: strides[1], :, :: dilations[0], :: dilations[1]].transpose(0, 1, 3, 4, 2)
    return windows.reshape(windows.shape[0] * windows.shape[1], -1)


def packed(*fields):
    """Values with their widths in bits, lowest first."""
    return sum(int(value) << sum(width for _, width in fields[:index]) for index, (value, _) in enumerate(fields))


def check_unfolding(launch, soc, dtype, way, draw, repeat_mode=None):
    c0 = 32 // np.dtype(dtype).itemsize
    (height, width), pads = draw.integers(18, 21, 2), draw.integers(0, 4, 4)
    taps, strides, dilations = draw.integers(2, 4, 2), draw.integers(1, 3, 2), draw.integers(1, 3, 2)
    strips = [whole_numbers((height, width, channels), dtype, channels) for channels in (c0, 4)]
    whole = np.hstack([unfolded(strip, pads, taps, strides, dilations) for strip in strips])
    if repeat_mode is None:
        top, left = draw.integers(len(whole) - 2), c0 * draw.integers(whole.shape[1] // c0)
        part = expected = whole[top : top + 48, left : left + 64]
    else:
        top, left, part = 3, c0, whole[3:19, c0 : 2 * c0]
        expected = (
            np.hstack([part, whole[3:19, 3 * c0 : 4 * c0]])
            if repeat_mode
            else np.vstack([part, whole[35:51, c0 : 2 * c0]])
        )
    expected = expected.T if way == LEFT_TRANSPOSED else expected
    (m, n), repeats = expected.shape, (0, 1, 0) if repeat_mode is None else (2, 2, repeat_mode)
    k = m if way == RIGHT else n
    settings = [
        way,
        height,
        width,
        c0 + 4,
        *pads,
        *taps,
        *strides,
        *dilations,
        top,
        left,
        *part.shape,
        *repeats,
        PAD_VALUE,
    ]
    words = [
        packed((part.shape[1], 16), (part.shape[0], 16), (left, 16), (top, 16)),
        packed(
            (strides[1], 6),
            (strides[0], 6),
            *((size, 8) for size in (*taps[::-1], *dilations[::-1])),
            (0, 4),
            (c0 + 4, 16),
        ),
    ]
    numbers = (m, n, k, *np.array(settings + [0] * 6, np.int16).view(np.int64), *words)
    x, y = np.concatenate(strips, None), np.zeros((m, n), np.int32 if dtype == "int8" else np.float32)
    launched = launch(f"cube.unfold_{dtype}", x, np.eye(k, dtype=dtype), y, numbers, soc=soc)
    assert np.array_equal(launched.values, expected), settings


@pytest.mark.parametrize(("soc", "dtype"), [*product(SOCS, ["float16", "float32"]), ("ascend950", "int8")])
@pytest.mark.parametrize("way", [LEFT, LEFT_TRANSPOSED, RIGHT, LEFT_BY_BITS])
def test_load_data_unfolds_any_part_of_a_feature_map(launch, soc, dtype, way):
    draw = np.random.default_rng(way)
    for _ in range(10):
        check_unfolding(launch, soc, dtype, way, draw)


@pytest.mark.parametrize("soc", SOCS)
@pytest.mark.parametrize("way", [LEFT, RIGHT])
@pytest.mark.parametrize("mode", [0, 1])
def test_repeats_put_further_parts_below_or_beside_the_first(launch, soc, way, mode):
    check_unfolding(launch, soc, "float32", way, np.random.default_rng(1), mode)


def test_a_small_c0_packs_pixels_of_four_channels(launch):
    a, z = whole_numbers((21, 3), np.float16), whole_numbers((24, 3), np.float16, 1)
    launched = launch("cube.small_c0", a, z, np.zeros((21, 24), np.float32), (21, 24, 3))
    assert np.array_equal(launched.values, product_of(a, z))


def test_a_negative_stride_loads_strips_backwards(launch):
    a, z = whole_numbers((20, 48), np.float16), whole_numbers((24, 48), np.float16, 1)
    launched = launch("cube.strips_reversed", a, z, np.zeros((20, 24), np.float32), (20, 24, 48))
    assert np.array_equal(launched.values, product_of(a, np.hstack(np.hsplit(z, 3)[::-1])))


@pytest.mark.parametrize("soc", SOCS)
def test_mmad_can_be_told_to_start_from_the_bias_table(launch, soc):
    a, z = whole_numbers((20, 40), np.float16), whole_numbers((24, 40), np.float16, 1)
    launched = launch("cube.bias_by_flag", a, z, np.zeros((20, 24), np.float32), (20, 24, 40), soc=soc)
    assert np.array_equal(launched.values, product_of(a, z) - 3)


@pytest.mark.parametrize(("soc", "step"), [("ascend950", 2**-10), ("ascend910b", 2**-11)])
@pytest.mark.parametrize(("to_zero", "rounded"), [(0, [0, 0, 1, 2]), (1, [0, 0, 1, 1])])
def test_hf32_rounds_the_factors(launch, soc, step, to_zero, rounded):
    a = np.outer([1, -1], 1 + step * np.array([0.25, 0.5, 0.75, 1.5])).astype(np.float32)
    launched = launch("cube.hf32", a, np.eye(4, dtype=np.float32), numbers=(2, 4, 4, to_zero), soc=soc)
    assert np.array_equal(launched.values, np.outer([1, -1], 1 + step * np.array(rounded)))


def scaled(launch, kernel, dtype, result, words):
    """The launch's result and the scaled sums, of which it is made."""
    a, z = whole_numbers((20, 40), dtype), whole_numbers((24, 40), dtype, 1)
    scales = np.linspace(-2, 9.5, 24, dtype=np.float32)
    with_scales = np.append(z.view(np.uint8), (scales.view(np.uint32) + words).view(np.uint8))
    return launch(kernel, a, with_scales, np.zeros((20, 24), result), (20, 24, 40)).values, product_of(a, z) * scales


@pytest.mark.parametrize(
    ("kernel", "dtype", "result"), [("requantised", "int8", "int8"), ("quantised", "float16", "uint8")]
)
def test_fixpipe_rounds_offsets_and_saturates_8_bit_integers(launch, kernel, dtype, result):
    offsets, limits = np.arange(-240, 240, 20), np.iinfo(result)
    found, sums = scaled(launch, f"cube.{kernel}", dtype, result, (offsets & 511) << 37 | (result == "int8") << 46)
    assert np.array_equal(found, (np.rint(sums).clip(-256, 255) + offsets).clip(limits.min, limits.max))


@pytest.mark.parametrize(("kernel", "dtype"), [("hifloat8", "hifloat8"), ("float8", "float8_e4m3fn")])
def test_8_bit_floats_go_in_and_come_out(launch, kernel, dtype):
    found, sums = scaled(launch, f"cube.{kernel}", numpy_dtype(dtype), numpy_dtype(dtype), np.zeros(24, np.int64))
    assert np.array_equal(found.astype(np.float32), sums.astype(found.dtype).astype(np.float32), equal_nan=True)
