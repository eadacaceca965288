import re
import shutil

import pytest
from generate.suites import OPERATORS, generate, run, subject

from ttk_mcp.errors import UsageError


@pytest.fixture
def bare_scatter_max(workspace):
    without_golden = shutil.ignore_patterns("tests")
    return shutil.copytree(OPERATORS / "scatter_max", workspace.root / "scatter_max", ignore=without_golden)


def test_an_operator_directory_is_described_with_a_row_that_passes(project):
    described = project.ttk("describe", OPERATORS / "scatter_max", "--plat", "910b", "--json").json
    assert (described["inputs"], described["outputs"]) == (["var", "indices", "updates"], ["var (in place)"])
    assert described["attributes"] == ["use_locking: bool = False"]
    assert described["socs"] == ["ascend910_93", "ascend910b (described)", "ascend950"]
    assert len(described["dtypes"]) == 10
    assert described["golden"].endswith("ScatterMax.golden")
    assert "updates.shape = indices.shape + var.shape[1:]" in described["rules"]
    project.write_cases(described["row"])
    done = project.ttk("kernel", "-i", "cases.csv", "--op-dir", OPERATORS, "--json")
    assert done.statuses == {"scatter_max_start": "pass"}


def test_an_aclnn_api_is_described_in_its_own_names(workspace):
    described = workspace.describe(subject(workspace, "aclnnCast", op_dir=str(OPERATORS)))
    assert described.signatures == ["aclnnCast(aclTensor* x, int64_t dstType, aclTensor* out)"]
    assert described.row["attributes"] == "{'dstType': 1}"


def test_a_torch_api_is_described_with_the_dtypes_that_it_takes(workspace):
    described = workspace.describe(subject(workspace, "torch.nn.functional.gelu"))
    assert described.attributes == ["approximate: text = 'none'"]
    assert described.dtypes == ["bfloat16", "float16", "float32", "float64"]
    assert described.golden == "torch.nn.functional.gelu on the CPU"


@pytest.mark.parametrize(
    ("name", "fields", "complaint"),
    [
        ("torch.addd", {}, "did you mean 'add'"),
        ("no/such/folder", {}, "neither a folder"),
        ("nothing", {}, "no operator directory for 'nothing'"),
        ("os.system", {}, "standard library"),
        ("torch.add", {"soc": "910b"}, "apply to kernel and aclnn modes"),
        ("torch.add", {"mode": "aclnn"}, "not of aclnn mode"),
        (OPERATORS / "trace", {"soc": "910b"}, "not declared for ascend910b"),
    ],
)
def test_what_cannot_be_described_is_refused_with_its_cause(workspace, name, fields, complaint):
    with pytest.raises(UsageError, match=complaint):
        workspace.describe(subject(workspace, name, **fields))


@pytest.mark.parametrize(
    ("mode", "signature", "body"),
    [
        ("kernel", "(var, indices, updates, *, use_locking=False, **kwargs)", "return var"),
        ("aclnn", "(varRef, indices, updates, useLocking, **kwargs)", "return varRef"),
    ],
)
def test_a_scaffold_passes_nothing_until_it_is_filled_in(project, workspace, bare_scatter_max, mode, signature, body):
    operator = subject(workspace, bare_scatter_max, mode=mode)
    assert workspace.describe(operator).golden == "none"
    path = workspace.golden_path(operator)
    source = workspace.scaffold_golden(operator, path).source
    assert signature in source
    error = workspace.try_golden(operator).error
    assert error.facts == {"file": str(path), "line": source[: source.index("raise Not")].count("\n") + 1}
    project.write_cases(workspace.describe(operator).row)
    done = project.ttk(mode, "-i", "cases.csv", "--op-dir", bare_scatter_max, "--json")
    assert list(done.statuses.values()) == ["error"]
    with pytest.raises(UsageError, match="still to be written"):
        generate(workspace, bare_scatter_max, mode=mode)

    path.write_text(source[: source.index("raise Not")] + body, encoding="utf-8")
    trial = workspace.try_golden(operator)
    assert (trial.error, len(trial.inputs)) == (None, 3)
    assert trial.outputs[0].partition(" ")[2] == trial.inputs[0].partition(" ")[2]


@pytest.mark.parametrize(
    ("name", "body", "case"),
    [
        ("cat", "return np.concatenate(x, dim)", "aclnn_cat_first_axis"),
        ("trace", "return np.trace(x)", "aclnn_trace_float32"),
    ],
)
def test_a_kernels_scaffold_serves_its_aclnn_api_too(project, name, body, case):
    shutil.copytree(OPERATORS / name, project.root / name, ignore=shutil.ignore_patterns("tests"))
    written = project.ttk("golden", f"./{name}", "--scaffold", "--json").json
    project.write(written["path"], re.sub("raise Not.*", body, written["source"]))
    cases = OPERATORS.parent / "aclnn" / f"aclnn_{name}.csv"
    result = project.ttk("aclnn", "-i", cases, "-t", case, "--op-dir", name, "-o", "out.csv", "--json").cases[case]
    assert (result["status"], result["golden_source"].endswith(f"aclnn{name.title()}_golden")) == ("pass", True)


def test_a_scaffold_for_a_function_has_its_parameters(project, workspace):
    project.write("ops.py", "def shift(x, by=1.5, *, limit=float('-inf')):\n    return (x + by).clamp(limit)\n")
    operator = subject(workspace, "ops.shift")
    written = workspace.scaffold_golden(operator, workspace.golden_path(operator))
    project.write(written.path, written.source.rpartition("raise Not")[0] + "return (x + by).clamp(min=limit)")
    suite = generate(workspace, "ops.shift", 20, plugins=(written.path,), rules=("x.dtype = 'float32'",))
    assert {result.status for result in run(workspace, suite, (written.path,))} == {"pass"}


def test_a_scaffold_takes_the_place_of_neither_a_file_nor_a_golden(project, workspace):
    mine = project.write("mine.py", "precious = 1\n")
    with pytest.raises(UsageError, match="exists"):
        workspace.scaffold_golden(subject(workspace, "torch.add"), mine)
    assert mine.read_text() == "precious = 1\n"
    directory = shutil.copytree(OPERATORS / "add", project.root / "add")
    with pytest.raises(UsageError, match=r"already has a plugin, at .*golden\.py:3"):
        workspace.scaffold_golden(subject(workspace, directory), directory / "tests" / "assets" / "second.py")


def test_a_golden_is_tried_on_a_case_without_building_the_operator(project):
    project.write("sum/op_kernel/sum.cpp", "this does not compile")
    project.write(
        "sum/tests/assets/golden.py", '__golden__ = {"kernel": {"sum": "f"}}\ndef f(x):\n    return x.sum(0)\n'
    )
    cells = {"op_name": "sum", "input_shapes": "((2,3),)", "input_dtypes": "('int32',)", "output_dtypes": "('int32',)"}
    cells["input_data_ranges"] = "((4,4),)"
    rows = [{"testcase_name": name, "output_shapes": shape, **cells} for name, shape in (("a", "(3,)"), ("b", "(2,)"))]
    project.write_cases(*rows, name="sum/cases.csv")
    right, wrong = (project.ttk("golden", "-i", "sum/cases.csv", "-t", name) for name in "ab")
    assert (right.status, wrong.status) == (0, 1)
    assert "(3,): [8, 8, 8]" in right.stdout
    assert "the shape (3,); the row says (2,)" in wrong.stdout
