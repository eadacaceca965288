"""Compiled legs, determinism checks and timing."""

from e2e.rows import kinds, row

ONE = [(4, 33)]


def test_compiled_legs_run_compiled_and_are_judged_each(run_rows):
    rows = {
        "differs": row("ops.differs_when_compiled", ONE, golden="torch.clone"),
        "breaks": row("ops.breaks_the_graph", ONE, golden="torch.clone"),
        "view": row("torch.t", ONE),
    }
    results = run_rows(rows, "--cpu", "-c", "-d", "--fullgraph", "1", "--pc", "1")
    outcomes = {leg["name"]: leg["verdicts"][0]["outcome"] for leg in results["differs"]["legs"]}
    assert outcomes == {"eager": "pass", "graph_cst": "fail", "graph_dyn": "fail"}
    assert (results["breaks"]["status"], kinds(results["breaks"])) == ("error", ["compile_error"])
    assert results["view"]["status"] == "pass"


def test_a_determinism_check_catches_a_function_that_varies_within_tolerance(run_rows):
    rows = {name: row(f"ops.{name}", ONE, golden="torch.clone") for name in ("unsteady", "insists_on_determinism")}
    results = run_rows(rows, "--cpu", "--dl", "1")
    assert kinds(results["unsteady"]) == ["nondeterministic"]
    assert results["insists_on_determinism"]["status"] == "pass"
