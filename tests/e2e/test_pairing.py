"""Each output meets its own golden, and nothing else stands in for one."""

import numpy as np
import pytest
from e2e.rows import row

TWO, MIXED = [(4,)] * 2, ["float16", "float32"]
BY_NAME, PLAIN = {"golden": "pairing.sum_and_difference"}, {"golden": "pairing.sum_alone"}

# name: the row, and its status
ROWS = {
    "keys in another order": (row("pairing.difference_and_sum", TWO, **BY_NAME), "pass"),
    "keys mixed up": (row("pairing.names_mixed_up", TWO, **BY_NAME), "fail"),
    "inputs swapped by the hook": (row("pairing.subtract_backwards", TWO, golden="torch.sub"), "fail"),
    "golden in the output's memory": (
        row("pairing.decrement_in_scratch", [(4,)], "int32", golden="pairing.increment_in_scratch"),
        "error",
    ),
    "narrow beside a scalar": (row("pairing.sum_in_first_dtype", [(4,), ()], MIXED, **PLAIN), "pass"),
    "narrow beside a vector": (row("pairing.sum_in_first_dtype", TWO, MIXED, **PLAIN), "fail"),
}
LACKING_AN_OUTPUT = ["sum_alone", "sum_and_nothing"]


@pytest.fixture(scope="module")
def results(run_rows, tmp_path_factory):
    files = [str(tmp_path_factory.mktemp("goldens") / f"{name}.npy") for name in ("sum", "difference")]
    for file, value in zip(files, (3, -1), strict=True):
        np.save(file, np.full(4, value, np.float32))
    stored = {
        name: row(f"pairing.{name}", TWO, ranges=[(1, 1), (2, 2)], manual_golden_binaries=files)
        for name in ("sum_and_difference", *LACKING_AN_OUTPUT)
    }
    rows = {name: cells for name, (cells, _) in ROWS.items()}
    return run_rows(rows | stored, "--cpu", "--plugin", "pairing.py", "--pc", 1)


@pytest.mark.parametrize("name", ROWS)
def test_a_function_is_judged_against_the_right_reference(results, name):
    assert results[name]["status"] == ROWS[name][1], results[name]["reason"]


@pytest.mark.parametrize("name", LACKING_AN_OUTPUT)
def test_each_stored_golden_needs_an_output(results, name):
    assert (results["sum_and_difference"]["status"], results[name]["status"]) == ("pass", "fail")
    assert "gave no output 1" in results[name]["reason"]
