"""Our examples, and real users' files, run as they are."""

import pytest
from project import CORPUS, REPOSITORY

EXAMPLES = REPOSITORY / "cases" / "e2e"
needs_corpus = pytest.mark.skipif(not CORPUS.exists(), reason="the corpus of real case files is absent")


def run(project, path):
    flags = ("--cpu", "--json", "--seed", 1, "-o", "result.csv")
    return project.ttk("e2e", "-i", path, *flags, env={"PYTHONDONTWRITEBYTECODE": "1"})


def test_every_example_passes_but_the_one_that_is_wrong_on_purpose(project):
    statuses = run(project, EXAMPLES).statuses
    assert {name: status for name, status in statuses.items() if status != "pass"} == {"partial_block": "fail"}
    assert len(statuses) > 20


@needs_corpus
def test_a_real_matmul_file_passes(project):
    finished = run(project, CORPUS / "ops-nn/mat_mul_v3/ttk_e2e_mat_mul_v3_basic_st.csv")
    assert (finished.status, list(finished.statuses.values())) == (0, ["pass"] * 8)


@needs_corpus
@pytest.mark.parametrize("operator", ["fused_mat_mul", "quant_batch_matmul_v3", "weight_quant_batch_matmul_v2"])
def test_a_real_torch_npu_file_ends_in_a_clear_error_for_each_row(project, operator):
    finished = run(project, CORPUS / "ops-nn" / operator / f"ttk_e2e_{operator}_basic_st.csv")
    assert finished.status == 1
    assert set(finished.statuses.values()) == {"error"}
    assert all("torch_npu, which is not installed" in case["reason"] for case in finished.cases.values())
