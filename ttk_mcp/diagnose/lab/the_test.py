"""Experiments that can clear the operator: on the tolerance and on the golden."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ttk_mcp.compare.verdict import Verdict
from ttk_mcp.diagnose.finding import Finding, finding
from ttk_mcp.diagnose.lab.arithmetic import significant_bits
from ttk_mcp.diagnose.lab.bench import Bench, Sample
from ttk_mcp.diagnose.lab.mismatch import Mismatch, percent, wide
from ttk_mcp.diagnose.lab.the_inputs import widened
from ttk_mcp.errors import CaseError
from ttk_mcp.plugins.hooks import NO_HOOKS

_CORRECT_IT = "Correct the golden, not the operator."


def too_tight(verdict: Verdict) -> Finding:
    """For a verdict that the default method overturns."""
    source = {"row": "the row's", "plugin": "the plugin's", "default": "its own"}[verdict.tolerance_source]
    evidence = verdict.evidence
    largest = f"; the largest error is {evidence.max_error:.3g}, or {evidence.max_ulps:.3g} ulps" if evidence else ""
    text = f"it passes under the default method, and fails only {verdict.method} with {source} tolerances{largest}"
    return finding("tolerance_too_tight", "tested", text)


def promotion(sample: Sample) -> Iterator[Finding]:
    if not sample.trial.golden_is_independent:
        text = (
            f"{sample.case.operator} is its own golden, run in a wider dtype: promotion is a possible cause, "
            "as it moves the steps of functions such as floor, remainder and comparisons, and the dtype's limits"
        )
        step = "Give the row an independent golden, in golden_api or a plugin, and see if the failure stays."
        yield finding("golden_error", "likely", text, step)


def second_opinion(bench: Bench, sample: Sample) -> Iterator[Finding]:
    """A library's function is seldom the one that is wrong."""
    case = replace(sample.case, golden_api=None, golden_files=())
    trial = bench.open(case, hooks=NO_HOOKS)
    if trial.golden_source not in ("none", sample.trial.golden_source) and bench.passes(sample.inputs, trial):
        text = f"the operator agrees with {trial.golden_source}, and the golden, {sample.trial.golden_source}, does not"
        yield finding(
            "golden_error", "tested", text, f"{_CORRECT_IT} If the golden is right, check the row's attributes."
        )


def golden_sanity(bench: Bench, sample: Sample, mismatch: Mismatch, output: int) -> Iterator[Finding]:
    picks = mismatch.picks
    actual, golden = mismatch.actual.ravel()[picks], mismatch.golden.ravel()[picks]
    again = sample.trial.golden(sample.inputs, promote=sample.judge.was_promoted)[output]
    if again is not None and again.size == mismatch.golden.size and not bench.settings.dumps.replay_dirs:
        first = sample.judge.goldens[output]
        assert first is not None
        if share := float(1 - mismatch.agree(wide(again.ravel()[picks]), wide(first.ravel()[picks])).mean()):
            text = f"two calls of the golden on the same inputs differ at {percent(share)} of the wrong elements"
            yield finding("golden_error", "tested", text, f"{_CORRECT_IT} It must depend on its arguments alone.")
            return

    has_finite_inputs = all(np.isfinite(wide(values)).all() for _, _, values in sample.tensors())
    if has_finite_inputs and np.isfinite(actual).all() and not np.isfinite(golden).any():
        yield from _golden_overflows(bench, sample, mismatch, output)
    elif not mismatch.is_exact and actual.size >= 16 and mismatch.error < 0.02:
        due, used = significant_bits(actual), significant_bits(golden)
        if 8 <= used <= min(due - 2, 11) and np.unique(golden).size >= 8 and mismatch.error < 4 * 2.0**-used:
            text = f"the golden has only {used} significant bits, where the output has {due}"
            yield finding(
                "golden_error", "tested", text, f"{_CORRECT_IT} Let it compute in the dtype that it is given."
            )


def _golden_overflows(bench: Bench, sample: Sample, mismatch: Mismatch, output: int) -> Iterator[Finding]:
    """A pole or a domain error stays where it is when the inputs are scaled. An overflow goes away."""
    limit = float(np.finfo(np.float16).max) if mismatch.dtype == "float16" else np.inf
    actual = np.abs(mismatch.actual.ravel()[mismatch.picks])
    if (actual >= limit).any() or (actual == actual[0]).all() and actual[0] > 1e4:
        return  # The operator saturates.
    text = f"the inputs and the output are finite, but the golden is not, at {int(mismatch.wrong.sum())} elements"
    with suppress(CaseError):
        if wider := widened(bench, sample):
            golden = wider[0].golden(wider[1], promote=True)[output]
            if golden is not None and mismatch.agree(mismatch.actual, wide(golden))[mismatch.wrong].all():
                yield finding(
                    "golden_error", "tested", f"{text}; in a wider dtype it agrees", f"{_CORRECT_IT} It overflows."
                )
                return
    floats = {at: wide(values) for at, spec, values in sample.tensors() if spec.dtype.startswith(("float", "bfloat"))}
    largest = max((float(np.abs(values).max()) for values in floats.values()), default=0)
    if largest > 64 and bench.passes(
        sample.inputs_with({at: values * (16 / largest) for at, values in floats.items()})
    ):
        yield finding(
            "golden_error", "tested", f"{text}; on smaller inputs the two agree", f"{_CORRECT_IT} It overflows."
        )


def golden_refuses(bench: Bench) -> Iterator[Finding]:
    """For an operator that raised: if the golden cannot take the row either, the row is what is wrong."""
    trial = bench.trial
    if not trial.golden_is_independent or trial.golden_source == "none":
        return
    inputs = bench.inputs()
    for promote in (True, False):
        try:
            trial.golden(inputs, promote=promote)
        except CaseError as error:
            refusal = error.fault
        else:
            return
    step = "Correct the row's shapes, dtypes, ranges or attributes; or set expect_error, if it is meant to be refused."
    yield finding("invalid_case", "tested", f"the golden refuses this row too: {refusal.message}", step)
