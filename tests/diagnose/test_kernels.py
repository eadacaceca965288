"""One faulty copy of the `add` example, in both of the modes that run AscendC."""

import shutil

import pytest
from project import REPOSITORY, row

from ttk_mcp.reply import render

SUM = "      Add(y, x1, x2, count);\n"
FAULTY_SUM = """
      if (GetBlockIdx() == 2) {
        printf("count %d\\n", count);
        Sub(y, x1, x2, count);
      } else {
        Add(y, x1, x2, count == 777 ? 9999 : count);
      }
"""


def kernel_row(name, shape):
    sides = {"input_shapes": (shape, shape), "output_shapes": (shape,)}
    return {"testcase_name": name, "op_name": "add", **sides, "input_dtypes": "float32", "output_dtypes": "float32"}


@pytest.fixture(scope="module")
def desk(new_desk):
    desk = new_desk()
    source = shutil.copytree(REPOSITORY / "cases/operators/add", desk.root / "add") / "op_kernel/add.cpp"
    source.write_text(source.read_text(encoding="utf-8").replace(SUM, FAULTY_SUM), encoding="utf-8")
    return desk


@pytest.fixture(scope="module")
def record(desk):
    return desk.record(kernel_row("core", (5, 1000)), kernel_row("overrun", (777,)), path="add/tests/kernel.csv")


def test_wrong_elements_are_traced_to_their_core_with_the_tiling_and_what_it_printed(desk, record):
    diagnosis = desk.diagnose(record, "core")
    assert diagnosis.findings[0].kind == "one_block"
    assert "core 2 of 5 (its elements: 2048 to 3071)" in diagnosis.findings[0].evidence
    assert "by core 2" in diagnosis.outputs[0].cores
    assert diagnosis.launch["tiling"]["tileCount"] == 5
    assert diagnosis.kernel_output == ["core 2: count 1024"]


def test_an_emulator_check_gives_its_place_and_no_pattern_of_half_written_outputs(desk, record):
    diagnosis = desk.diagnose(record, "overrun")
    (finding,) = diagnosis.findings
    assert (finding.kind, diagnosis.outputs) == ("ub_out_of_bounds", [])
    assert finding.facts.keys() >= {"file", "line", "core", "buffer", "first_byte", "last_byte"}
    assert all(f"{name} {value}" in render(diagnosis) for name, value in finding.facts.items())


def test_a_kernel_case_shrinks_with_its_declared_output(desk, record):
    shrunk = desk.shrink(record, "core")
    assert shrunk.elements < 30
    assert desk.kinds(desk.record(shrunk.regression, path="add/tests/smaller.csv"))[0] == "one_block"


def test_an_aclnn_case_shrinks_with_its_output_slot(desk):
    record = desk.record(row("core", "aclnnAdd", ((5, 1000), (1000,), (5, 1000))), path="add/tests/aclnn.csv")
    shrunk = desk.shrink(record)
    assert shrunk.elements < 40
    assert desk.kinds(desk.record(shrunk.regression, path="add/tests/smaller.csv"))[0] == "one_block"
