from math import ceil, prod

import numpy as np
import pytest

from ttk_mcp.tensors.formats import convert, storage_shape_of


def numbered(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.int32).reshape(shape)


def shape_in(target, shape, c0):
    if target == "FRACTAL_NZ":
        *batch, m, k = shape
        return (*batch, ceil(k / c0), ceil(m / 16), 16, c0)
    n, c, *depth, h, w = shape
    if target.endswith("C0"):
        return (n, *depth, ceil(c / c0), h, w, c0)
    return (prod(depth) * ceil(c / c0) * h * w, ceil(n / 16), 16, c0)


def place_in(target, index, shape, c0):
    """Where the element at a logical index goes, stated for one element at a time."""
    if target == "FRACTAL_NZ":
        *batch, m, k = index
        return (*batch, k // c0, m // 16, m % 16, k % c0)
    n, c, *depth, h, w = index
    if target.endswith("C0"):
        return (n, *depth, c // c0, h, w, c % c0)
    c1 = -(-shape[1] // c0)
    return (((sum(depth) * c1 + c // c0) * shape[-2] + h) * shape[-1] + w, n // 16, n % 16, c % c0)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("logical", "source", "target"),
    [
        ("BMK", "ND", "FRACTAL_NZ"),
        ("NCHW", "NCHW", "NC1HWC0"),
        ("NCHW", "NHWC", "NC1HWC0"),
        ("NCDHW", "NDHWC", "NDC1HWC0"),
        ("NCHW", "HWCN", "FRACTAL_Z"),
        ("NCDHW", "DHWCN", "FRACTAL_Z_3D"),
    ],
)
def test_each_element_goes_to_its_place_and_comes_back(logical, source, target, seed):
    rng = np.random.default_rng(seed)
    c0 = int(rng.choice([4, 8, 16, 32]))
    values = numbered(*(rng.integers(1, 36 if axis in "NCMK" else 4) for axis in logical))
    given = values if source == "ND" else convert(values, logical, source)
    shape = shape_in(target, values.shape, c0)
    assert storage_shape_of(given.shape, source, target, c0) == shape
    expected = np.zeros(shape, np.int32)
    expected[place_in(target, np.indices(values.shape), values.shape, c0)] = values
    stored = convert(given, source, target, shape)
    np.testing.assert_array_equal(stored, expected, strict=True)
    np.testing.assert_array_equal(convert(stored, target, source, given.shape), given, strict=True)


@pytest.mark.parametrize(
    ("shape", "source", "target", "stored"),
    [
        ((59, 2, 1, 8), "NCHW", "FRACTAL_Z", (8, 4, 16, 16)),
        ((96, 13, 1, 1, 200), "NDHWC", "FRACTAL_Z_3D", (169, 6, 16, 16)),
        ((2, 17, 33), "ND", "FRACTAL_NZ", (2, 3, 2, 16, 16)),
        ((40,), "ND", "FRACTAL_NZ", (2, 1, 16, 32)),
        ((0, 3, 2, 2), "NCHW", "NC1HWC0", (0, 1, 2, 2, 16)),
    ],
)
def test_storage_shapes(shape, source, target, stored):
    assert convert(np.ones(shape), source, target, stored).shape == stored


def test_small_groups_share_a_tile_along_its_diagonal():
    filters = numbered(24, 4, 1, 1)  # Six groups of four filters: four groups to a tile.
    stored = convert(filters, "NCHW", "FRACTAL_Z", (2, 1, 16, 16), groups=6)
    expected = np.zeros((2, 1, 16, 16), np.int32)
    for group in range(6):
        diagonal = slice(group % 4 * 4, group % 4 * 4 + 4)
        expected[group // 4, 0, diagonal, diagonal] = filters[4 * group : 4 * group + 4, :, 0, 0]
    np.testing.assert_array_equal(stored, expected)
    np.testing.assert_array_equal(convert(stored, "FRACTAL_Z", "NCHW", filters.shape, groups=6), filters)


def test_plain_formats_are_permutations_and_nd_is_any_of_them():
    values = numbered(2, 3, 4, 5)
    np.testing.assert_array_equal(convert(values, "NCHW", "HWCN"), values.transpose(2, 3, 1, 0))
    assert convert(values, "ND", "NHWC") is values


@pytest.mark.parametrize(
    ("shape", "source", "target", "wanted", "message"),
    [
        ((2, 3), "NCHW", "NC1HWC0", None, "has 4 axes"),
        ((2, 3, 4, 5), "NCHW", "NDHWC", None, "cannot be rearranged"),
        ((2, 3), "ND", "FRACTAL_NZ", (2, 1, 16, 16), r"is \(1, 1, 16, 16\) in FRACTAL_NZ"),
        ((2, 1, 16, 16), "FRACTAL_NZ", "ND", (2, 3), r"is \(1, 1, 16, 16\) in FRACTAL_NZ"),
        ((2, 1, 16, 16), "FRACTAL_NZ", "ND", None, "needs the shape"),
    ],
)
def test_shapes_that_do_not_fit_are_explained(shape, source, target, wanted, message):
    with pytest.raises(ValueError, match=message):
        convert(numbered(*shape), source, target, wanted)
