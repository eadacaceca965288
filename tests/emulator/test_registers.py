import re
from pathlib import Path

import numpy as np
import pytest
from ml_dtypes import bfloat16

from ttk_mcp.tensors.arrays import numpy_dtype

SOURCE = Path(__file__).parent / "kernels" / "registers.cpp"
RESULT_SIZE = 512
X, Z = np.random.default_rng(0).integers(0, 256, (2, 1024), np.uint8)
U8, U16, U32, U64 = np.uint8, np.uint16, np.uint32, np.uint64


def bits_of(array):
    return np.unpackbits(array.view(U8), bitorder="little")


SOME = bits_of(Z[-32:])


def registers(dtype, size=256):
    return X[:size].view(dtype), Z[:size].view(dtype)


def on(values):
    """Which of these lanes the kernels' mask `some` leaves on."""
    return SOME[:: 256 // len(values)] == 1


def masked(values, otherwise=0):
    return np.where(on(values), values, otherwise).astype(values.dtype)


def packed(bits):
    return np.packbits(bits, bitorder="little")


def spaced(values, step, place=0):
    wide = np.zeros(len(values) * step, values.dtype)
    wide[place::step] = values
    return wide


def mask(lanes):
    return packed(spaced(lanes, 256 // len(lanes)))


def woven(even, odd):
    return np.stack([even, odd], axis=1).reshape(-1, *even.shape[1:])


def after(zeros, *parts):
    return np.concatenate([np.zeros(zeros, parts[0].dtype), *parts])


def made_masks():
    leading = [(64, 64), (64, 6), (64, 0), (32, 5), (64, 40), (128, 9), (128, 3)]
    yield from (mask(np.arange(lanes) < count) for lanes, count in leading)
    yield mask(np.arange(128) % 3 == 0)
    yield from (mask(np.arange(lanes) < count) for lanes, count in [(32, 8), (64, 32), (64, 0)])
    yield np.array([0b110011], U8)
    yield from (packed(bits_of(X[start : start + 16]).repeat(2)) for start in (48, 16))
    yield from (packed(bits_of(X[:64])[::2]), X[32:64], packed(SOME[::2]))
    yield after(8, packed(SOME[::4]), np.full(8, 255, U8))


def mask_logic():
    u, v = (bits_of(source) for source in registers(U8, 32))
    yield from (packed(bits & SOME) for bits in (u & v, u | v, u ^ v, 1 - u, u))
    yield packed(masked(u, v))
    yield from np.split(packed(woven(u.reshape(-1, 2), v.reshape(-1, 2)).ravel()), 2)
    yield from (packed(np.concatenate([u, v]).reshape(-1, 4)[start::2].ravel()) for start in (0, 1))
    yield from (packed(after(128, u[::2])), packed(spaced(u[128:], 2)))


def distributed_loads():
    yield from (np.tile(X[:size], 256 // size) for size in (1, 2, 4, 32))
    yield from (X.view(U16)[:8].repeat(16), X.view(U32)[:8].repeat(8), X[:128].repeat(2), X.view(U16)[:64].repeat(2))
    yield from (X[:512].view(dtype)[::2] for dtype in (U8, U16))
    yield from (spaced(X[:128].view(dtype), 2) for dtype in (U8, U16, U32))
    yield spaced(X[:64], 4)
    yield from (X[:512].view(dtype)[start::2] for dtype in (U8, U16, U32) for start in (0, 1))


def distributed_stores():
    yield from (masked(X[:256].view(dtype)) for dtype in (U8, U16, U32, U64))
    yield from (X[:size] for size in (1, 2, 4))
    yield from (masked(X[:256].view(wide)).astype(to) for wide, to in [(U16, U8), (U32, U16), (U64, U32), (U32, U8)])
    yield from (woven(*registers(dtype)) for dtype in (U8, U16, U32))


def addressing():
    p, q = registers(U32)
    blocks = X.view(U32).reshape(-1, 8)
    yield from (X.view(U32)[40:104], q, Z.view(U32)[8:72], np.concatenate([p, q]))
    yield from (blocks[:12:2], np.tile(blocks[3], 8))
    yield woven(masked(p).reshape(8, 8), np.zeros((8, 8), U32))
    yield blocks[:24:3]


def stepping():
    yield np.concatenate([X[32:64], Z[-32:], X[:256]])


def scoped_variables():
    yield from (X.view(U32)[64:70], X.view(U32)[72:78])


def unaligned():
    x, (p, q) = X.view(U16), registers(U16)
    yield from (x[3:131], after(5, p[:30]), after(7, x[1:184]), after(9, x[9:137]))
    yield from (np.concatenate([p[on(p)], q[on(q)]]), np.array([4 * on(p).sum()], U16))


def indexed():
    p, q = registers(U16)
    yield from (masked(X.view(U16)[q % 256]), masked(X[q % 256].astype(U16)), p[q % 128])
    yield from (after(4, masked(p).astype(dtype)[::-1]) for dtype in (U16, U8))


def rearranged():
    p, q = registers(np.int16)
    sevens = np.full_like(p, 7)
    yield from np.split(woven(p, q), 2)
    yield from (after(128, p.astype(U8)), p[64:].astype(np.int32), p[:64].view(U16).astype(U32), p[on(p)])
    yield (on(p).cumsum() - on(p)).astype(np.int16)
    yield from (masked(np.full_like(p, p[0])), masked(p, q), masked(sevens, q), masked(sevens), masked(p, q))
    yield from ((100 + np.arange(256)).astype(np.int8), np.arange(0.5, 128, dtype=np.float16))
    yield from (np.concatenate([p, q])[start::2] for start in (0, 1))


def integers():
    p, q = registers(np.int32)
    yield from map(masked, [abs(p), -p, ~p, p.clip(0), p + q, p - q, p * q, np.maximum(p, q), np.minimum(p, q)])
    yield from map(masked, [p & q, p | q, p ^ q, p + 3, p * 3, p.clip(3), p.clip(None, 3), p << 3, p >> 3])
    yield masked((p >> np.arange(64)).astype(np.int32))
    yield masked((p.view(U32) << np.arange(64)).astype(U32))
    yield from (masked((p.astype(np.int64) * q >> shift).astype(np.int32)) for shift in (0, 32))
    carry, no_borrow = masked(p.view(U32) > ~q.view(U32)), masked(p.view(U32) >= q.view(U32))
    yield from (mask(carry), p + p + carry, mask(no_borrow), p + ~q + no_borrow)
    yield from (mask(masked(p >= q)), mask(masked(p < 0)))


def signed_zeros():
    yield from (np.full(64, zero, np.float32) for zero in (0.0, 0.0, -0.0, -0.0))


def reduced():
    p, q = registers(np.int16)
    yield masked(p).sum(dtype=np.int32, keepdims=True)
    low, high = masked(p, -32768), masked(p, 32767)
    yield from np.array([[low.max(), low.argmax()], [high.min(), high.argmin()], [-32768, 0]], np.int16)
    yield high.reshape(8, -1).min(axis=1)
    yield from (masked(p).reshape(count, -1).sum(axis=1, dtype=np.int16) for count in (8, 64))
    counts = np.bincount(X[:256][SOME == 1], minlength=256)
    yield from ((q + added).astype(np.int16) for added in (counts[:128], counts.cumsum()[128:]))


def cast_layouts():
    p = X[:256].view(np.int32)
    yield masked(p.view(np.int16))[1::2].astype(np.int32)
    yield masked(p.view(np.int8))[3::4].astype(np.int32)
    twos = masked(p.view(np.int8))[2::4]
    yield from (woven(twos << 4 >> 4, twos >> 4).astype(np.int16), spaced(twos, 4, 1), masked(p.astype(np.float32)))
    yield from (spaced(masked(values.astype(np.int16)), 2, 1) for values in (p.clip(-32768, 32767), p))
    yield spaced(masked(p.clip(0, 255).astype(U8)), 4, 2)


def special_casts():
    halves = X[:256].view(np.float16).reshape(-1, 2)
    yield woven(halves[:, 0], masked(np.ones(64, np.float16), halves[:, 1]))
    # Just over 17 is a quarter of the way from 16 to 20, and goes up if its own low 14 bits are no more than that.
    low_bits = np.arange(64) * 256
    yield np.where(0x1000 + low_bits // 128 >= low_bits, 20, 16).astype(np.float32)
    yield from (np.full(64, code, U32) for code in (0x7E, 0, 0x7F))


def pairs():
    u, v = registers(np.int64, 512)
    extended = X[:256].view(np.int32).astype(np.int64)
    yield from (u.view(U32)[::2], u.view(U32)[1::2], masked(u * v), masked((u + v)[:32]), mask(u < v), masked(u))
    yield from (masked(extended), u.clip(-(2**31), 2**31 - 1).astype(np.int32), extended)
    yield from (np.array([u.max(), u.argmax()]), u[::-1], u[32:].repeat(2))


def garbage_that_is_masked_off():
    doubled = X.view(U32)[248:] * 2
    yield from (doubled, np.concatenate([doubled, X.view(U32)[8:64]]), doubled.sum(dtype=U32, keepdims=True))


def results_of(launch, name, count, x=X, z=Z):
    """With one more than the count, which must stay empty."""
    return launch(f"registers.{name}", x, z, np.zeros((count + 1, RESULT_SIZE), U8)).values


@pytest.mark.parametrize(
    "family",
    [
        made_masks, mask_logic, distributed_loads, distributed_stores, addressing, unaligned, indexed, rearranged,
        stepping, scoped_variables, integers, signed_zeros, reduced, cast_layouts, special_casts, pairs,
        garbage_that_is_masked_off,
    ],
)  # fmt: skip
def test_each_call_gives_the_documented_bytes(launch, family):
    expected = [array.tobytes() for array in family()]
    results = results_of(launch, family.__name__, len(expected))
    for number, (actual, wanted) in enumerate(zip(results, [*expected, b""], strict=True)):
        assert actual.tobytes().hex() == wanted.ljust(RESULT_SIZE, b"\0").hex(), f"result {number}"


def test_the_older_name_of_a_call_does_the_same(launch):
    count = SOURCE.read_text().count("  ALIKE(")
    results = results_of(launch, "both_names", 2 * count)[:-1]
    assert results.any(axis=1).all()
    np.testing.assert_array_equal(results[::2], results[1::2])


@pytest.mark.parametrize(("name", "part"), [("complex_halves", np.float16), ("complex_floats", np.float32)])
def test_complex_calls_agree_with_numpy(launch, name, part):
    x, z = np.random.default_rng(2).uniform(1, 2, (2, 256 // part().nbytes)).astype(part)
    p, q = x.astype(float).view(complex), z.astype(float).view(complex)
    expected = [masked(each).view(float) for each in (p + q, p - q, p * q, p / q, p + 3, p * 3)]
    results = results_of(launch, name, len(expected), x, np.concatenate([z.view(U8), Z[-32:]]))
    np.testing.assert_allclose(results[:-1, :256].view(part), expected, rtol=0, atol=8 * np.finfo(part).eps)


def test_float_calls_agree_with_numpy(launch):
    x, z = np.random.default_rng(1).uniform(0.1, 2, (2, 128)).astype(np.float32)
    p, q = x[:64].astype(float), z[:64].astype(float)
    expected = [np.exp(p), np.log(p), np.log(p), np.log2(p), np.log10(p), np.sqrt(p), p / q, abs(p - q), np.exp(p - q)]
    expected += [p * q + q, 3 * p + q, 2 * p + q, q / p, np.ceil(p), -p * q, -3 * p, abs(x.view(np.complex64))]
    expected = [*map(masked, expected), np.exp((-2 * p).astype(np.float16).astype(float) - 1)]
    results = results_of(launch, "floats", len(expected), x, np.concatenate([z.view(U8), Z[-32:]]))
    np.testing.assert_allclose(results[:-1, :256].view(np.float32), expected, rtol=1e-6)


def test_a_sum_is_rounded_at_each_level_of_a_tree_and_a_maximum_finds_the_first_nan(launch):
    x = level = np.random.default_rng(2).normal(0, 100, 128).astype(np.float16)
    while len(level) > 1:
        level = level[::2] + level[1::2]
    total, largest, _ = results_of(launch, "reduced_halves", 2, x, np.where(np.arange(128) % 50 == 9, np.nan, x))
    assert total.view(np.float16)[0] == level[0]
    assert (np.isnan(largest.view(np.float16)[0]), largest.view(U16)[1]) == (True, 9)


def convert_small(launch, name, values):
    """Every byte as values, and these values as bytes."""
    results = results_of(launch, name, 2 + values.size // RESULT_SIZE, np.arange(256, dtype=U8), values).ravel()
    return results[:1024].view(values.dtype).astype(np.float32), results[1024:]


def test_hifloat8_casts_agree_with_its_numpy_dtype(launch):
    dtype = numpy_dtype("hifloat8")
    every = np.arange(256, dtype=U8).view(dtype).astype(np.float32)
    steps = np.sort(every[np.isfinite(every)])
    values = np.resize(np.concatenate([every, (steps[1:] + steps[:-1]) / 2, steps * 1.05, steps * 1.3]), 1024)
    widened, narrowed = convert_small(launch, "hifloat8", values)
    np.testing.assert_array_equal(widened, every)
    np.testing.assert_array_equal(narrowed[:1024], values.astype(dtype).view(U8))


@pytest.mark.parametrize(
    ("name", "steps"), [("float4_e2m1", np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])), ("float4_e1m2", np.arange(8) / 4)]
)
def test_four_bit_floats_are_packed_and_round_to_the_even_step(launch, name, steps):
    values = np.arange(-8, 8, 1 / 16)
    widened, narrowed = convert_small(launch, name, values.astype(bfloat16))
    np.testing.assert_array_equal(widened, np.concatenate([steps, -steps])[woven(*np.divmod(np.arange(256), 16)[::-1])])
    codes = (abs(abs(values)[:, None] - steps) + np.arange(8) % 2 / 1000).argmin(axis=1) + 8 * (values < 0)
    np.testing.assert_array_equal(narrowed[:128], codes[::2] + 16 * codes[1::2])


def test_a_bare_exponent_holds_the_powers_of_two(launch):
    powers = np.append(2.0 ** np.arange(-127, 128), np.nan)
    widened, narrowed = convert_small(launch, "float8_e8m0", np.append(powers, [np.inf, 0] * 64).astype(bfloat16))
    np.testing.assert_array_equal(widened[:256], powers)
    assert narrowed[:258].tolist() == [*range(256), 254, 0]


def marked_faults():
    for line, text in enumerate(SOURCE.read_text().splitlines(), 1):
        if mark := re.search(r"case (\d+):.*// (finds|warns) (\w+)$", text):
            yield int(mark[1]), {"findings" if mark[2] == "finds" else "warnings": (mark[3], line)}


@pytest.mark.parametrize(("number", "expected"), list(marked_faults()))
def test_a_fault_is_blamed_on_its_line(launch, number, expected):
    report = launch("registers.faults", X, Z, numbers=[number]).report
    firsts = {key: report[key][0] for key in ("findings", "warnings") if report[key]}
    assert {key: (first["kind"], first["facts"]["line"]) for key, first in firsts.items()} == expected, firsts
