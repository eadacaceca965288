import pytest
from operators.samples import copy_of, edit
from project import REPOSITORY

TRACE = REPOSITORY / "cases/operators/trace"


@pytest.mark.parametrize(("length", "status"), [("kTraceThreads", "pass"), ("kTraceThreads / 2", "fail")])
def test_threads_share_an_array_that_their_function_declares_and_stay_within_it(project, tmp_path, length, status):
    kernel = copy_of(TRACE, tmp_path) / "op_kernel/trace.cpp"
    edit(kernel, "__ubuf__ Sum* sums, __gm__", "__ubuf__ Sum*, __gm__")
    edit(kernel, "  Sum sum = 0;", f"  __ubuf__ Sum sums[{length}];\n  Sum sum = 0;")
    flags = "-i", REPOSITORY / "cases/kernel/trace.csv", "-t", "trace_wide", "-o", "out.csv", "--json"
    (case,) = project.ttk("kernel", "--op-dir", kernel.parents[1], *flags).cases.values()
    assert case["status"] == status, case
    assert status == "pass" or "trace.cpp:18" in case["reason"]
