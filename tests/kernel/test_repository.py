from kernel.test_kernel_mode import add_row, keep_above_row, ldexp_row
from operators.samples import ADD, LIBRARY, copy_of, edit


def test_a_folder_of_operators_ends_with_a_table_and_the_missing_apis(project):
    repository = copy_of(LIBRARY, project.root)
    add = copy_of(ADD, repository / "math")
    edit(add / "op_kernel/add.cpp", "Add(y, x1, x2, count);", "LayerNormGradBeta(y, x1);")
    edit(repository / "index/keep_above/op_kernel/arch35/entry.cpp", "#include", "LayerNormGradBeta x;\n#include")
    project.write_cases(add_row("small"), add_row("large", (512, 512)), name="repository/math/add/tests/a.csv")
    project.write_cases(ldexp_row("scaled"), name="repository/math/ldexp/tests/a.csv")
    project.write_cases(keep_above_row("kept", ((8,),), "float32"), name="repository/index/keep_above/tests/a.csv")

    lines = project.ttk("kernel", "-i", "repository", "--skip-over", "1").stdout.splitlines()

    assert "skipped (1): its tensors take over 1 MiB (--skip-over)" in lines
    end = lines.index("1 of 3 operators pass")
    assert [line.split() for line in lines[end - 4 : end]] == [
        ["operator", "pass", "error", "skip", "commonest", "cause"],
        ["add", "1", "1", "unsupported_api"],
        ["keep_above", "1", "unsupported_api"],
        ["ldexp", "1"],
    ]
    assert lines[end + 1 : end + 3] == [
        "Missing APIs, by the operators that they block:",
        "    2  LayerNormGradBeta: add, keep_above",
    ]


def test_a_slow_library_that_several_plugins_import_is_loaded_once(project):
    stand_in = f"open({str(project.root / 'loads')!r}, 'a').write('.')\nis_tensor = lambda value: False"
    project.write("libraries/tensorflow.py", stand_in)
    repository = copy_of(LIBRARY, project.root)
    for golden in repository.glob("*/*/tests/assets/golden.py"):
        golden.write_text(f"import tensorflow\n{golden.read_text(encoding='utf-8')}", encoding="utf-8")
    project.write_cases(ldexp_row("scaled"), keep_above_row("kept", ((8,),), "float32"))
    done = project.ttk("kernel", "-i", "cases.csv", "--op-dir", repository, env={"PYTHONPATH": "libraries"})
    assert done.status == 0, done.stdout
    assert (project.root / "loads").read_text(encoding="utf-8") == "."
