import pytest

from ttk_mcp.cases.model import Tolerance
from ttk_mcp.compare.rules import needs_promotion, resolve_rules
from ttk_mcp.errors import CaseError

PAIR = Tolerance(0.02, 0.03)


def rule_for(dtype, method="auto", row=None, plugin=None, **more):
    return resolve_rules([dtype], method, [row] if row else [], plugin and {dtype: plugin}, **more)[0]


@pytest.mark.parametrize(
    ("dtype", "asked", "row", "plugin", "method", "source", "promotes"),
    [
        ("float16", "auto", None, None, "auto", "default", True),
        ("float8_e5m2", "auto", Tolerance(), None, "auto", "default", True),
        ("float16", "auto", PAIR, None, "close", "row", True),
        ("float16", "auto", PAIR, {"standard": "stat_rel_err"}, "stat_rel_err", "plugin", False),
        ("float16", "auto", None, {"rtol": 0.1}, "mixed", "plugin", True),
        ("float16", "close", None, {"standard": "binary_equal"}, "close", "default", False),
        ("float32", "cross_check", None, None, "cross_check", "default", True),
        ("int32", "close", PAIR, None, "binary", "default", False),
        ("float4_e2m1", "mixed", None, None, "binary", "default", False),
        ("float8_e8m0", "auto", PAIR, None, "binary", "default", False),
        ("int8", "mixed", None, {"standard": "quant"}, "quant", "plugin", False),
        ("int8", "binary", None, {"standard": "quant"}, "binary", "default", False),
        ("complex64", "auto", None, None, "close", "default", True),
        ("complex64", "mixed", None, None, "close", "default", False),
        ("complex64", "binary", None, None, "binary", "default", False),
        ("hifloat8", "cosine", PAIR, None, "requant", "row", False),
        (None, "mixed", None, None, "binary", "default", False),
    ],
)
def test_the_method_follows_dtype_flag_plugin_and_row(dtype, asked, row, plugin, method, source, promotes):
    rule = rule_for(dtype, asked, row, plugin)
    assert (rule.method, rule.source, needs_promotion([rule])) == (method, source, promotes)


def test_numbers_come_from_the_row_then_the_plugin_and_a_zero_counts():
    rule = rule_for("float32", "close", Tolerance(rtol=0), {"rtol": 0.5, "atol": 0.25})
    assert rule.numbers == {"rtol": 0, "atol": 0.25, "ptol": 1e-4}
    assert rule_for("float32", "stat_rel_err", plugin={"threshold": 0}).numbers == {"threshold": 2**-13}


def test_one_pair_covers_every_output_and_a_short_list_leaves_the_rest_at_the_default():
    assert [rule.method for rule in resolve_rules(["float32"] * 3, "auto", [PAIR])] == ["close"] * 3
    assert [rule.method for rule in resolve_rules(["float32"] * 3, "auto", [PAIR] * 2)] == ["close", "close", "auto"]


@pytest.mark.parametrize(
    ("given", "warning"),
    [
        (("float32", "mixed", PAIR), "mixed ignores the row's precision_tolerances"),
        (("float32", "auto", Tolerance(atol=0.1)), "auto ignores the row's absolute_precision"),
        (("complex64", "auto", None, {"standard": "binary_equal"}), "asks for binary, but complex64 is always"),
        (("hifloat8", "auto", None, {"standard": "binary_equal"}), "always judged by requant"),
        (("float32", "close", Tolerance(atol=1e-7), {"atol": 0.1}), "the row's atol outranks the plugin's"),
        (("float32", "auto", None, {"rtoll": 0.1}), "'rtoll', which is ignored; did you mean 'rtol'?"),
        (("float32", "mixed", None, {"ptol": 0.1, "level": "L0"}), "mixed ignores the plugin's ptol, level"),
    ],
)
def test_a_setting_without_effect_is_named(given, warning):
    (text,) = rule_for(*given).warnings
    assert warning in text


def test_a_plugin_may_use_a_dtypes_alias_and_a_misspelt_one_is_named():
    (rule,) = resolve_rules(["float16"], "auto", (), {"fp16": {"standard": "isclose"}, "flaot32": {}})
    assert rule.method == "close"
    assert "'flaot32' is ignored: no such dtype; did you mean 'float32'?" in rule.warnings[0]


@pytest.mark.parametrize(
    ("dtype", "plugin", "message"),
    [
        ("float32", {"standard": "IsClose"}, "unknown standard 'IsClose'; did you mean 'isclose'?"),
        ("float32", {"standard": "cosine"}, "unknown standard"),
        ("float32", {"standard": "cross_check", "level": "L7"}, "unknown level 'L7'"),
        ("float32", {"threshold": 0.1}, "mixed does not read"),
        ("float32", {"rtol": "tight"}, "a number of 0 or more"),
        ("float32", {"rtol": float("nan")}, "a number of 0 or more"),
        ("float32", "close", "must be a dict"),
        ("int32", {"standard": "quant"}, "not int32"),
        ("int8", {"standard": "quant"}, "float input"),
        ("float64", {"standard": "cross_check"}, "not float64"),
    ],
)
def test_a_tolerance_that_cannot_apply_is_an_error(dtype, plugin, message):
    with pytest.raises(CaseError) as caught:
        rule_for(dtype, plugin=plugin, has_float_input=False)
    assert caught.value.status == "error"
    assert message in str(caught.value)


def test_a_mistake_for_another_dtype_costs_nothing():
    assert resolve_rules(["float32"], "auto", (), {"float16": {"standard": "nonsense"}})[0].method == "auto"
