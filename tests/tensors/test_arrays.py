import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

from ttk_mcp._native import numerics
from ttk_mcp.errors import CaseError
from ttk_mcp.tensors.arrays import cast, contiguous, digest, dtype_name, numpy_dtype, onto_range, promote, same_bytes
from ttk_mcp.tensors.dtypes import COMPLEX_PARTS, DTYPES, FLOAT_LIMITS
from ttk_mcp.tensors.fill import draw
from ttk_mcp.tensors.memory import poisoned_malloc
from ttk_mcp.tensors.packing import from_device_bytes, to_device_bytes
from ttk_mcp.tensors.poison import poison_bytes, poisoned
from ttk_mcp.tensors.spec import TensorSpec, View
from ttk_mcp.tensors.views import view_of


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("level", range(numerics.instruction_sets()))
@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_every_16_bit_value_widens_and_rounds_as_numpy_does(name, level):
    every = np.arange(2**16, dtype=np.uint16).view(numpy_dtype(name))
    exact = every.astype(np.float32)
    ties = exact[:-1] / 2 + exact[1:] / 2
    wide = np.concatenate(
        [exact, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), [65519.9, 65520]], dtype="f4"
    )
    numerics.use_instruction_set(level)
    try:
        widened, rounded = promote(every), cast(wide, name)
    finally:
        numerics.use_instruction_set(numerics.instruction_sets() - 1)
    np.testing.assert_array_equal(widened, exact, strict=True)
    np.testing.assert_array_equal(rounded.astype(np.float32), wide.astype(every.dtype).astype(np.float32))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", [name for name in FLOAT_LIMITS if DTYPES[name].bits <= 8])
def test_float32_rounds_to_a_narrow_float_as_its_own_library_does(name):
    leading, trailing = np.arange(2**16, dtype=np.uint32) << 16, np.array([0, 1, 0x8000, 0xFFFF], np.uint32)
    values = np.bitwise_or.outer(leading, trailing).view(np.float32)
    assert cast(values, name).tobytes() == values.astype(numpy_dtype(name)).tobytes()


@pytest.mark.parametrize("order", [(2, 1, 0), (0, 2, 1), (1, 0, 2)])
def test_a_permuted_array_is_copied_into_c_order(order):
    permuted = np.arange(70 * 131 * 150).reshape(70, 131, 150).transpose(order)
    assert contiguous(permuted).flags.c_contiguous
    np.testing.assert_array_equal(contiguous(permuted), permuted, strict=True)


@pytest.mark.parametrize("name", DTYPES)
@pytest.mark.parametrize("shape", [(), (0,), (3, 7)])
def test_promotion_and_device_bytes_keep_every_dtypes_values(name, shape):
    array = draw(TensorSpec(shape, name), 3, 0)
    promoted = promote(array, name)
    if DTYPES[name].promoted:
        assert (dtype_name(promoted), promoted.shape) == (DTYPES[name].promoted, shape)
        assert same_bytes(cast(promoted, name), array)
    else:
        assert promoted is array
    raw = to_device_bytes(array, name)
    back = from_device_bytes(raw.tobytes() + b"slack", shape, name)
    assert raw.size == DTYPES[name].device_bytes(shape)
    assert (back.shape, back.dtype, back.tobytes()) == (array.shape, array.dtype, array.tobytes())


def test_narrow_values_are_packed_low_end_first():
    assert to_device_bytes(cast(np.array([1, -1, 7]), "int4"), "int4").tolist() == [0xF1, 0x07]
    assert cast(np.array([1, 0, 0, 0, 0, 0, 0, 0, 0, 5]), "uint1").tolist() == [1, 2]


@pytest.mark.parametrize("name", FLOAT_LIMITS)
def test_float_limits_are_those_of_the_dtype(name):
    limits, dtype = FLOAT_LIMITS[name], numpy_dtype(name)
    if dtype.itemsize > 1:
        info = ml_dtypes.finfo(dtype)
        assert (limits.epsilon, limits.smallest, limits.largest) == (info.eps, info.smallest_subnormal, info.max)
    else:
        values = np.arange(256, dtype=np.uint8).view(dtype).astype(np.float32)
        positive = values[np.isfinite(values) & (values > 0)]
        assert (limits.smallest, limits.largest) == (positive.min(), positive.max())
        assert limits.epsilon == positive[positive > 1].min() - 1


@pytest.mark.parametrize(
    ("name", "golden", "mapped"),
    [
        ("float16", [65519, -65520], [65519, -np.inf]),
        ("hifloat8", [40959, 40960], [40959, np.inf]),
        ("float8_e4m3fn", [464, 465, np.inf], [464, np.nan, np.nan]),
        ("float8_e8m0", [-1, 0, 1e300], [np.nan, 2**-127, 2.0**127]),
    ],
)
def test_a_golden_maps_onto_the_outputs_range(name, golden, mapped):
    np.testing.assert_array_equal(onto_range(np.array(golden, float), name), mapped)


@pytest.mark.parametrize("name", DTYPES)
def test_poison_is_the_same_on_host_and_device_and_is_nan_where_there_is_one(name):
    array = poisoned((16,), name)
    raw = to_device_bytes(array, name).tobytes()
    assert raw == poison_bytes(name) * (len(raw) // len(poison_bytes(name)))
    if COMPLEX_PARTS.get(name, name) in FLOAT_LIMITS and DTYPES[name].bits > 4:
        assert np.isnan(array).all()


def test_a_view_shares_its_storage_before_and_after_promotion():
    storage = np.arange(24, dtype=np.float16).reshape(12, 2)
    view = View((12,), (1, 4), 2)
    real = view_of(storage, TensorSpec((2, 2), "float16", view=view))
    assert real.tolist() == [[2, 6], [3, 7]]
    assert np.shares_memory(real, storage)
    spec = TensorSpec((2, 2), "complex32", view=view)
    assert view_of(storage, spec)[0].tolist() == [[4, 5], [12, 13]]
    assert view_of(promote(storage, "complex32"), spec)[0].tolist() == [4 + 5j, 12 + 13j]


@pytest.mark.parametrize(
    "view", [View((4,), (2,)), View((4,), (1,), 2), View((4,), (-1,)), View((4,), (1, 1)), View((0,), (0,))]
)
def test_a_view_that_leaves_its_storage_is_invalid(view):
    with pytest.raises(CaseError, match="does not fit a storage"):
        view_of(np.zeros(view.storage_shape, np.float32), TensorSpec((3,), "float32", view=view))


def test_same_bytes_tells_the_zeros_apart_and_takes_nan_as_itself():
    values = np.array([[np.nan, 0.0], [1, 2]])
    assert same_bytes(values.T, values.T.copy())
    assert not same_bytes(values, np.array([[np.nan, -0.0], [1, 2]]))


@pytest.mark.parametrize("size", [4, 10**5])
def test_a_fresh_array_holds_no_earlier_answer(size):
    np.ones(size, np.float32)
    with poisoned_malloc():
        fresh, zeros = np.empty(size, np.int32), np.zeros(size)
    assert (fresh == -1).all()
    assert not zeros.any()


def test_freed_memory_is_kept_until_it_is_released():
    code = """
import numpy as np
from ttk_mcp.tensors.memory import keep_freed_memory, release_freed_memory

def resident_mib():
    return int(open("/proc/self/status").read().split("VmRSS:")[1].split()[0]) / 1024

keep_freed_memory()
before = resident_mib()
np.ones(2**26, np.uint8)
assert resident_mib() > before + 60
release_freed_memory()
assert resident_mib() < before + 20
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


def test_a_dtype_of_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "en_dtypes", None)
    numpy_dtype.cache_clear()
    with pytest.raises(CaseError) as caught:
        numpy_dtype("hifloat8")
    assert "ttk-mcp[ascend-dtypes]" in caught.value.fault.next_step


def test_a_digest_changes_with_any_bit_and_with_the_order():
    rng = np.random.default_rng(0)
    assert len({digest(np.zeros(size, np.uint8)) for size in range(100)}) == 100
    for size in rng.integers(16, 3000, 200):
        data = rng.integers(0, 256, size, np.uint8)
        flipped = data.copy()
        flipped[rng.choice([0, -1, rng.integers(size)])] ^= np.uint8(1 << rng.integers(8))
        swapped = np.concatenate([data[8:16], data[:8], data[16:]])
        assert digest(data) == digest(np.repeat(data, 2)[::2]) not in (digest(flipped), digest(swapped))
