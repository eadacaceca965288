import pickle

import numpy as np
import pytest
from pydantic import TypeAdapter

from ttk_mcp.compare.verdict import AxisSpread, Verdict, WrongElement
from ttk_mcp.tensors.poison import poisoned

GOLDEN = np.linspace(1, 2, 4 * 50 * 30).reshape(4, 50, 30)


def test_evidence_says_where_the_errors_lie_and_what_they_hold(verdict_of):
    actual = GOLDEN.astype(np.float32)
    actual[1::2, 10:20, 27:] = 0
    actual[3, 19, 27:] = [np.inf, poisoned((), "float32"), np.nan]
    evidence = verdict_of(actual, GOLDEN).evidence
    assert (evidence.shape, evidence.dtype, evidence.wrong) == ((4, 50, 30), "float32", 60)
    assert (evidence.first, evidence.last, evidence.run_count) == (1827, 5099, 20)
    assert evidence.runs == tuple((1827 + 30 * row, 3) for row in range(8))
    assert evidence.axes == (AxisSpread(1, 3, 2), AxisSpread(10, 19, 10), AxisSpread(27, 29, 3))
    assert (evidence.zero, evidence.inf, evidence.nan, evidence.poison, evidence.own_poison) == (57, 1, 2, 2, 1)
    assert evidence.worst[0] == WrongElement((3, 19, 27), "inf", str(GOLDEN[3, 19, 27]), pytest.approx(2.49e-4, 0.01))


@pytest.mark.parametrize("dtype", ["float32", "complex64", "int16"])
@pytest.mark.parametrize("shape", [(5000,), (1700, 3), (2, 2600), (70, 130)])
@pytest.mark.parametrize("share", [0.002, 0.5, 0.999])
def test_evidence_counts_what_numpy_counts(verdict_of, dtype, shape, share):
    random = np.random.default_rng(0)
    golden, wrong = random.integers(1, 1000, shape).astype(dtype), random.random(shape) < share
    actual = np.where(wrong, golden * random.choice([0, 2, 3], shape), golden).astype(dtype)
    evidence = verdict_of(actual, golden, "binary").evidence

    edges = np.flatnonzero(np.diff(wrong.ravel(), prepend=False, append=False))
    runs = tuple(zip(edges[::2], edges[1::2] - edges[::2], strict=True))
    assert (evidence.run_count, evidence.runs, evidence.last) == (len(runs), runs[:8], edges[-1] - 1)
    assert (evidence.wrong, evidence.zero) == (wrong.sum(), (actual == 0).sum())
    assert [axis.count for axis in evidence.axes] == [len(set(places)) for places in wrong.nonzero()]
    errors = np.abs(actual - golden).astype(float)
    assert (evidence.max_error, errors[evidence.worst[0].index]) == (errors.max(), errors.max())
    assert evidence.rms_error == pytest.approx(np.sqrt(np.mean(errors[wrong] ** 2)))
    assert sum(count for _, count in evidence.ulp_histogram) == wrong.sum()


@pytest.mark.parametrize(("scale", "offset"), [(-1, 0), (1.01, 0), (1, 0.5), (0, 0)])
def test_a_scale_and_an_offset_are_recovered(verdict_of, scale, offset):
    fit = verdict_of((scale * GOLDEN + offset).astype(np.float32), GOLDEN).evidence.fit
    assert (fit.scale, fit.offset, fit.residual) == pytest.approx((scale, offset, 0), abs=1e-4)


def test_lost_precision_shows_in_ulps_and_fits_no_line(verdict_of):
    evidence = verdict_of(GOLDEN.astype(np.float16).astype(np.float32), GOLDEN).evidence
    assert evidence.fit.residual > 0.99
    assert (evidence.median_ulps, evidence.ulp_histogram[-1][0]) == (4096, 12)
    assert sum(count for _, count in evidence.ulp_histogram) == evidence.wrong
    assert evidence.max_ulps == pytest.approx(4096, 0.01)


@pytest.mark.parametrize(("dtype", "fill"), [("int32", -1), ("int32", 2**31 - 1), ("uint8", 255)])
def test_the_fills_of_malloc_and_torch_count_as_poison(verdict_of, dtype, fill):
    evidence = verdict_of(np.full(5, fill, dtype), np.ones(5, dtype)).evidence
    assert (evidence.poison, evidence.own_poison) == (5, 0)


@pytest.mark.parametrize("method", ["auto", "mixed", "stat_rel_err", "close", "cosine", "binary", "requant"])
@pytest.mark.parametrize("actual", [[np.nan, np.inf, 1, 9], [1e308, -1e308, 1e-300, 0], [5, 1e200, 1e200, 1e200]])
def test_a_verdict_survives_json_and_pickle(verdict_of, method, actual):
    verdict = verdict_of(np.array(actual), np.array([-1e308, 1e308, -np.inf, 0]), method)
    adapter = TypeAdapter(Verdict)
    assert verdict.evidence.wrong
    assert adapter.validate_json(adapter.dump_json(verdict)) == pickle.loads(pickle.dumps(verdict)) == verdict
