"""Worked examples of each of TTK's methods."""

from math import inf, nan

import numpy as np
import pytest

from ttk_mcp.cases.model import Tolerance
from ttk_mcp.tensors.arrays import numpy_dtype
from ttk_mcp.tensors.dtypes import SPELLINGS


def mixed(figure, error, limit=None):
    return {"figure": figure, "max_abs_error": error} | ({"max_abs_error_limit": limit} if limit else {})


def ratios(value):
    return {"mare_ratio": value, "mere_ratio": value, "rmse_ratio": value}


E4M3 = "f8_e4m3fn/f8_e4m3fn"
ONES = [1] * 99

# method, output/golden dtypes, output, golden, third party, outcome, metrics, part of a warning
VECTORS = {
    1: ("mixed", "f16/f32", [1 + 2**-8, 2**-9], [1, 0], None, "pass", mixed("100.0%", 0.00390625, 0.1), None),
    2: ("mixed", "f16/f32", [1 + 5 * 2**-10, 2], [1, 2], None, "fail", mixed("50.0%", 0.00488281), None),
    3: ("mixed", "f16/f32", [*ONES, 1.0625], [1] * 100, None, "pass", mixed("99.0%", 0.0625, 0.1), "off by up to"),
    4: ("mixed", "f16/f32", [*ONES, 1.125], [1] * 100, None, "fail", mixed("99.0%", 0.125, 0.1), None),
    5: ("mixed", "f16/f32", [1025], [1024], None, "pass", mixed("100.0%", 1, 32), None),
    6: ("mixed", "f32/f64", [100000.5], [100000], None, "fail", mixed("0.0%", 0.5, 0.25), None),
    7: ("mixed", "f16/f32", [inf, nan], [70000, nan], None, "pass", mixed("100.0%", 0), None),
    8: ("mixed", "f32/f64", [1] * 199 + [nan], [1] * 200, None, "fail", mixed("99.5%", None), None),
    9: ("mixed", "f16/f32", [0, 0], [2**-10, -(2**-10)], None, "pass", mixed("100.0%", 0.000976562), "zeros would"),
    10: ("stat_rel_err", "f16/f16", [1 + 2**-10], [1], None, "pass", {"mere": 0.000976562}, None),
    11: ("stat_rel_err", "f16/f16", [1] * 31 + [1 + 2**-6], [1] * 32, None, "fail",
         {"mere": 0.000488281, "mare": 0.015625}, None),
    12: ("stat_rel_err", "f32/f32", [2**-30, 1], [0, 1], None, "fail", {"mere": 0.00465661, "mare": 0.00931323}, None),
    13: ("stat_rel_err", "f32/f32", [nan, inf], [nan, inf], None, "pass", {"mere": None, "mare": None}, None),
    14: ("stat_rel_err", "f32/f32", [inf, 1], [-inf, 1], None, "fail", {"mere": None, "mare": None}, None),
    15: ("close", "f16/f16", [1 + 2**-10, nan, inf], [1, nan, inf], None, "pass", {"figure": "100.0%"}, None),
    16: ("close", "f32/f32", [1, 2, 3.5, 4], [1, 2, 3, 4], None, "fail", {"figure": "75.0%"}, None),
    17: ("close", "f16/f16", [1] * 999 + [2], [1] * 1000, None, "fail", {"figure": "99.9%"}, None),
    18: ("close", "f32/f32", [1] * 9999 + [2], [1] * 10000, None, "pass", {"figure": "99.99%"}, "ptol excused 1 of"),
    19: ("close", "c64/c64", [3 + (4 + 2**-12) * 1j], [3 + 4j], None, "pass", {"figure": "100.0%"}, None),
    20: ("cosine", "f32/f32", [1, 2, 4], [1, 2, 3], None, "pass", {"precision": 0.991460}, "cannot see scale"),
    21: ("cosine", "f32/f32", [0, 0], [0, 0], None, "fail", {"figure": "nan%"}, None),
    22: ("binary", "f32/f32", [0.0, 1], [-0.0, 1], None, "fail", {"figure": "50.0%"}, None),
    23: ("binary", "s32/s64", [1, 2], [1, 2], None, "pass", {"figure": "100%"}, None),
    24: ("binary", "f16/f32", [1, 2], [1, 2], None, "fail", {"figure": "0%"}, None),
    25: ("requant", E4M3, [1.125], [1], None, "pass", {"precision": 1}, None),
    26: ("requant", E4M3, [-1], [1], None, "fail", {"precision": 0}, None),
    27: ("quant", "s8/s8", [1, -128, 127], [2, -127, 126], None, "pass", {"exceed_count": 0}, None),
    28: ("quant", "s8/s8", [127, 0], [-128, 0], None, "fail", {"exceed_count": 1, "figure": "50.0%"}, None),
    29: ("cross_check", "f16/f32", [1 + 2**-9, 2], [1, 2], [1 + 2**-10, 2], "fail", ratios(2.0), None),
    30: ("cross_check", "f32/f64", [1 + 2**-15], [1], [1], "pass", ratios(0.5), None),
    31: ("cross_check", "f32/f64", [2**-20] * 3, [0] * 3, [0] * 3, "fail",
         {"small_errors": 3, "third_party_small_errors": 0}, None),
    32: ("cross_check", "f32/f64", [1000, 1000, 0], [0] * 3, [0] * 3, "pass", {"small_errors": 2}, "near zero"),
    33: ("cross_check", "f16/f32", [1, nan], [1, 5], [nan, nan], "pass", ratios(None), "as the third party is"),
}  # fmt: skip


def run(verdict_of, method, dtypes, actual, golden, third_party, **settings):
    narrow, wide = (numpy_dtype(SPELLINGS[name]) for name in dtypes.split("/"))
    if third_party:
        settings["third_party"] = np.array(third_party, narrow)
    return verdict_of(np.array(actual, narrow), np.array(golden, wide), method, **settings)


@pytest.mark.parametrize("number", VECTORS)
def test_vector_holds(verdict_of, number):
    *given, outcome, expected, warning = VECTORS[number]
    verdict = run(verdict_of, *given)
    found = {"figure": verdict.figure, **verdict.metrics, **verdict.metrics.get("result", {})}
    assert (verdict.outcome, verdict.metrics["pass"], bool(verdict.reason)) == (
        outcome,
        outcome == "pass",
        outcome == "fail",
    )
    for key, value in expected.items():
        assert found[key] == (pytest.approx(value, rel=1e-5) if isinstance(value, float) else value)
    assert [warning in text for text in verdict.warnings] == [True] * bool(warning)


def test_vectors_turn_with_their_settings(verdict_of):
    assert run(verdict_of, *VECTORS[16][:5], row=Tolerance(1e-4, 0.25)).outcome == "pass"
    assert run(verdict_of, "requant", E4M3, [1.25], [1], None).outcome == "fail"
    assert run(verdict_of, *VECTORS[29][:5], plugin={"level": "L0"}).outcome == "pass"


@pytest.mark.parametrize(("dtypes", "golden"), [("f16/f16", 3), (E4M3, 448)])
def test_requant_warns_when_it_takes_nan_for_a_number(verdict_of, dtypes, golden):
    verdict = run(verdict_of, "requant", dtypes, [nan], [golden], None)
    assert (verdict.outcome, verdict.warnings) == ("pass", ("requant let NaN match a number in 1 of 1 element",))


def test_requant_takes_a_golden_of_bytes_as_the_codes_of_an_8_bit_float(verdict_of):
    actual = np.array([448, -3], np.float32).astype(numpy_dtype("float8_e4m3fn"))
    assert verdict_of(actual, actual.view(np.uint8), "requant").outcome == "pass"
    assert verdict_of(actual, actual.view(np.uint8) - 2, "requant").outcome == "fail"


def test_close_warns_when_half_an_e5m2_output_is_nan(verdict_of):
    verdict = run(verdict_of, "close", "f8_e5m2/f8_e5m2", [nan, 1], [1, 1], None)
    assert verdict.outcome == "pass"
    assert "excused 1 of 2" in verdict.warnings[0]
