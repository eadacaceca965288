import shutil
import subprocess
import sys

import numpy as np
import pandas
import pytest
from project import REPOSITORY, row

from ttk_mcp.python import Session, UsageError, run


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace")


@pytest.fixture(scope="module")
def session(root):
    with Session(root) as session:
        yield session


def test_a_file_gives_a_frame_with_a_line_for_each_row_and_leaves_no_result_file(project):
    off, bad = row("off", is_enabled="False"), row("bad", shapes="(")
    project.write_cases(row("right", owner="me"), row("wrong", golden_api="torch.neg"), off, bad)
    frame = run(project.root / "cases.csv", workspace=project.root, cpu=True, seed=7, run=2)
    assert frame[["name", "status"]].to_numpy().tolist() == [
        ["right", "pass"], ["wrong", "fail"], ["off", "skip"], ["bad", "invalid"],
    ]  # fmt: skip
    assert (frame.kind[3], frame.owner[0], frame.line.tolist()) == ("invalid_case", "me", [2, 3, 4, 5])
    assert frame.time_us[0] > 0
    assert np.isnan(frame.time_us[2])
    assert (frame.attrs["seed"], frame.attrs["exit_status"]) == (7, 1)
    assert not list(project.root.glob("*_result.csv"))


def test_rows_may_be_dicts_or_a_frame_and_find_their_files_from_the_workspace(session, root):
    np.ones((4, 33), np.float32).tofile(root / "ones.bin")
    (root / "mine.py").write_text("def same(x):\n    return x.clone()")
    rows = [
        row("ones", "mine.same", golden_api="torch.abs", manual_tensor_binaries=["ones.bin"], priority=1),
        row("drawn", "mine.same", shapes=[(4, 33)], dtypes=["float32"], golden_api="torch.abs"),
    ]
    for cases in (rows, pandas.DataFrame(rows)):
        frame = session.run(cases, cpu=True)
        assert frame.status.tolist() == ["pass", "fail"]
    assert session.results().equals(frame)
    assert session.diagnose("drawn").outputs[0].wrong > 0
    again = session.run(rows, cpu=True, failed_in="last", junit=root / "out.xml")
    assert (again.name.tolist(), again.attrs["seed"]) == (["drawn"], frame.attrs["seed"])
    assert (root / "out.xml").exists()


def test_cells_may_hold_what_pandas_and_numpy_give(session):
    rows = [
        row("blanks", golden_api=float("nan"), attributes=pandas.NA),
        row("scalars", "torch.clamp", shapes=[(np.int64(4), 3)], attributes={"max": np.float32(0.5)}),
        row("array", shapes=np.array([[4, 3]])),
    ]
    for cases in (rows, pandas.DataFrame(rows)):
        frame = session.run(cases, cpu=True)
        assert frame.status.tolist() == ["pass"] * 3
        assert frame.tensor_view_shapes.tolist()[1:] == ["((4, 3),)"] * 2


def test_options_are_the_commands_flags(session):
    rows = [row(name, golden_api="torch.absolute") for name in "abc"]
    frame = session.run(
        rows, backend="cpu", testcase=["a", "c"], compare="binary", warmup=False, dump=False, plugin=None
    )
    assert frame.name.tolist() == ["a", "c"]
    assert frame.method[0].startswith("binary")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sead": 1}, "did you mean 'seed'"),
        ({"seed": -1}, "a whole number of at least 0"),
        ({"testcase": []}, "testcase is empty"),
        ({"validate": "no"}, "must be True or False"),
        ({"output": f"{__file__}/results.csv"}, "File exists"),
        ({"mode": "geir"}, "must be kernel, aclnn or e2e"),
    ],
)
def test_a_wrong_option_is_refused(session, options, message):
    with pytest.raises(UsageError, match=message):
        session.run([row("a")], **options)


@pytest.mark.parametrize(
    ("cases", "message"), [(row("a"), "a list of dicts"), ([row("a", shapes="(")], r"nothing was run:\ncases\[0\]")]
)
def test_rows_that_cannot_be_read_are_refused(session, cases, message):
    with pytest.raises(UsageError, match=message):
        session.run(cases)


def test_the_manuals_example_runs(project):
    page = (REPOSITORY / "docs/python.md").read_text(encoding="utf-8")
    example = project.write("example.py", page.partition('title="example.py"\n')[2].partition("```")[0])
    shutil.copytree(REPOSITORY / "cases/e2e", project.root / "cases/e2e")
    done = subprocess.run([sys.executable, example], cwd=project.root, capture_output=True, text=True)
    assert "partial_block tail_block" in done.stdout, done.stderr
