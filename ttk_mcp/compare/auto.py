"""The default method, whose tolerance follows the size of the golden and the noise of an honest computation."""

from dataclasses import replace
from functools import lru_cache
from math import inf

from ttk_mcp._native import numerics
from ttk_mcp.compare.comparison import BandTally, Comparison, Misses, Score, count_of, percent
from ttk_mcp.compare.defaults import FAR_FACTOR, REQUIRED_RATIO, defaults_for
from ttk_mcp.compare.methods import by_share
from ttk_mcp.compare.rules import Rule
from ttk_mcp.tensors.arrays import Array, cast, dtype_name
from ttk_mcp.tensors.dtypes import COMPLEX_PARTS, FLOAT_LIMITS
from ttk_mcp.tensors.poison import poison_bits

_NOISE_FACTOR = 4
_LARGEST_TO_MEDIAN = 16
"""Rounding errors seldom spread wider than this. One that does is its own element's affair."""


def auto(comparison: Comparison) -> Score:
    """Judges under `auto` itself, and under `close` where a row's tolerances or a complex dtype led there."""
    if comparison.rule.method == "close" and comparison.actual.itemsize == 1:  # Too narrow to be rounded natively.
        comparison = replace(comparison, golden=cast(comparison.golden, dtype_name(comparison.actual)))
    noise, witness = 0.0, None
    score, tally = _score(comparison)
    if (
        not score.passed
        and (unpromoted := comparison.counterpart(comparison.references.unpromoted_results)) is not None
    ):
        noise, largest = _rounding_noise(comparison, unpromoted)
        witness = (unpromoted, _NOISE_FACTOR, _NOISE_FACTOR * largest)
        score, tally = _score(comparison, noise, witness)
    if not score.passed:
        score.misses = Misses(comparison.blank_mask(), comparison.rule.numbers["rtol"], tally.atol)
        _score(comparison, noise, witness, score.misses.mask)
    if tally.agreeing:
        _check_agreeing_nans(comparison, score, tally)
    return score


def rounding_explains(comparison: Comparison) -> bool:
    """Whether a miss is within what the golden itself moves when its inputs move by one epsilon."""
    results = (comparison.counterpart(results) for results in comparison.references.jittered_results)
    changes = [_measure_noise(comparison, result, 0)[3] for result in results if result is not None]
    noise, rule = max(changes, default=0), comparison.rule
    if not noise:
        return False
    if not rule.promotes:
        return not comparison.tally(numerics.Band(0, _NOISE_FACTOR * noise)).misses
    if "atol" in rule.numbers:
        rule = replace(rule, numbers=rule.numbers | {"atol": max(rule.numbers["atol"], _NOISE_FACTOR * noise)})
    return _score(replace(comparison, rule=rule), noise)[0].passed


@lru_cache(maxsize=512)
def _band(rule: Rule, noise: float) -> tuple[numerics.Band, float]:
    dtype = _scalar_dtype(rule)
    defaults, limits, rtol = defaults_for(dtype), FLOAT_LIMITS[dtype], rule.numbers["rtol"]
    band = numerics.Band(
        rtol,
        rule.numbers.get("atol"),
        floor=max(_NOISE_FACTOR * noise, limits.smallest),
        rms_share=defaults.mixed_atol,
        far_rtol=max(rtol, defaults.auto_rtol),
        far_factor=FAR_FACTOR,
    )
    return band, limits.overflow


def _scalar_dtype(rule: Rule) -> str:
    assert rule.dtype is not None
    return COMPLEX_PARTS.get(rule.dtype, rule.dtype)


def _score(
    comparison: Comparison,
    noise: float = 0,
    witness: tuple[Array, float, float] | None = None,
    mask: Array | None = None,
) -> tuple[Score, BandTally]:
    rule, size = comparison.rule, comparison.actual.size
    is_close, rtol = rule.method == "close", rule.numbers["rtol"]
    rounded = is_close and comparison.actual.itemsize > 1
    tally = comparison.tally(*_band(rule, noise), rounded=rounded, witness=witness, mask=mask)
    outside = f"outside rtol {rtol:.3g} and atol {tally.atol:.3g}" if tally.misses else ""
    if is_close:
        score = by_share(tally.misses, size, rule.numbers["ptol"], outside)
    else:
        ratio = (size - tally.misses) / size
        score = Score(ratio >= REQUIRED_RATIO, percent(ratio), {"matched_ratio": ratio})
        if not score.passed:
            score.reason = f"{count_of(tally.misses, size)} {outside}"
    if score.passed and tally.far:
        score.passed = False
        score.reason = f"{count_of(tally.misses, size)} {outside}, {tally.far} of them far outside"
    score.metrics.update(rtol=rtol, atol=tally.atol, max_abs_error=inf if tally.disagreeing else tally.largest_error)
    if noise:
        score.metrics["noise"] = noise
    return score, tally


def _measure_noise(comparison: Comparison, result: Array, rtol: float) -> tuple[int, int, int, float, float]:
    limits = FLOAT_LIMITS.get(_scalar_dtype(comparison.rule))
    return numerics.measure_noise(result, comparison.golden, rtol, limits.overflow if limits else inf)


def _rounding_noise(comparison: Comparison, unpromoted: Array) -> tuple[float, float]:
    """How much of the unpromoted run's error every element may claim, and that run's largest error.

    Where `floor` or `remainder` jumps on one side of promotion only, the error is a whole step. Granting
    that to every element would pass almost anything.
    """
    rtol = defaults_for(_scalar_dtype(comparison.rule)).auto_rtol
    exact, inside, outside, largest, median = _measure_noise(comparison, unpromoted, rtol)
    only_jumps = not inside and exact > outside
    return 0 if only_jumps else min(largest, _LARGEST_TO_MEDIAN * median), largest


def _check_agreeing_nans(comparison: Comparison, score: Score, tally: BandTally) -> None:
    """Poison is a NaN too, and would agree with a golden that is NaN."""
    actual, golden = comparison.actual, comparison.golden
    if not score.passed:
        return
    if actual.itemsize > 1:
        patterns = poison_bits(dtype_name(actual)), poison_bits(dtype_name(golden))
        if numerics.count_pattern(actual, golden, *patterns, None):
            score.misses = Misses(comparison.blank_mask())
            numerics.count_pattern(actual, golden, *patterns, score.misses.mask)
            unwritten = int(score.misses.mask.sum())
            score.passed, score.kind = False, "unwritten_output"
            score.figure = percent(1 - unwritten / actual.size)
            score.reason = f"{count_of(unwritten, actual.size)} never written"
            return
    if tally.agreeing == actual.size > 1:
        score.warnings = ("the golden is NaN or infinite everywhere, so no number was compared",)
