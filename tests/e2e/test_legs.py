"""Compiled legs and determinism checks."""

from e2e.rows import kinds, row

ONE = [(4, 33)]


def test_compiled_legs_run_compiled_and_are_judged_each(run_rows):
    rows = {
        "differs": row("ops.differs_when_compiled", ONE, golden="torch.clone"),
        "breaks": row("ops.breaks_the_graph", ONE, golden="torch.clone"),
        "module": row("torch.transpose", [(4, 4)], attributes={"dim0": 0, "dim1": 1}, golden="torch.t"),
        "view": row("torch.t", ONE),
    }
    results = run_rows(rows, "--cpu", "-c", "-d", "--fullgraph", "1", "--pc", "1", "--plugin", "plugin.py")
    for name in ("differs", "module"):
        outcomes = {leg["name"]: leg["verdicts"][0]["outcome"] for leg in results[name]["legs"]}
        assert outcomes == {"eager": "pass", "graph_cst": "fail", "graph_dyn": "fail"}, results[name]["reason"]
    assert (results["breaks"]["status"], kinds(results["breaks"])) == ("error", ["compile_error"])
    assert results["view"]["status"] == "pass"


def test_a_determinism_check_catches_a_function_that_varies_within_tolerance(run_rows):
    names = ("unsteady", "unsteady_in_one_buffer", "insists_on_determinism")
    results = run_rows({name: row(f"ops.{name}", ONE, golden="torch.clone") for name in names}, "--cpu", "--dl", "1")
    assert kinds(results["unsteady"]) == kinds(results["unsteady_in_one_buffer"]) == ["nondeterministic"]
    assert results["insists_on_determinism"]["status"] == "pass"
