from importlib.util import find_spec

import numpy as np
import pytest
from project import row


def test_each_plugin_decides_its_own_cases_and_no_others(project):
    project.write(
        "plugins/good.py",
        """\
        import torch
        __golden__ = {"e2e": {"torch.abs": "absolute", "torch.exp": "forgetful", "torch.sqrt": "threes"}}
        __input__ = {"e2e": {"torch.sqrt": "nines"}}
        def absolute(x, **kwargs): return torch.where(x < 0, -x, x)
        def forgetful(x, **kwargs): x.exp()
        def nines(x, **kwargs): return [torch.full_like(x, 9)]
        def threes(x, **kwargs): return torch.full_like(x, 3)
        """,
    )
    project.write("plugins/syntax.py", '__golden__ = {"e2e": {"torch.neg": "f"}}\ndef f(x) return -x')
    project.write("plugins/imports.py", '__input__ = {"e2e": {"torch.sin": "f"}}\nimport no_such_package')
    project.write_cases(*(row(name, f"torch.{name}") for name in ("abs", "exp", "sqrt", "neg", "sin", "cos")))
    run = project.run("--plugin", "plugins")
    statuses = {"abs": "pass", "exp": "error", "sqrt": "pass", "neg": "error", "sin": "error", "cos": "pass"}
    assert run.statuses == statuses
    assert "syntax.py:2" in run.cases["neg"]["reason"] and "imports.py:2" in run.cases["sin"]["reason"]


def test_kernel_goldens_are_dumped_without_a_build_and_plugins_do_not_meet(project):
    for name, value in (("first", 1), ("second", 2)):
        project.write(f"{name}/helper.py", f"VALUE = {value}")
        project.write(
            f"{name}/golden.py",
            f"""\
            import helper, numpy
            __golden__ = {{"kernel": {{"{name}": "golden"}}}}
            def golden(x, **kwargs): return numpy.full_like(x, helper.VALUE)
            """,
        )
    cells = {"input_shapes": "((2,),)", "output_shapes": "((2,),)", "input_dtypes": "fp32", "output_dtypes": "fp32"}
    project.write_cases(*({"testcase_name": name, "op_name": name, **cells} for name in ("first", "second")))
    flags = ("--plugin", "first,second", "--no-prof", "--dump", "in,golden", "--dump-format", "npy", "--json")
    run = project.ttk("kernel", "-i", "cases.csv", *flags)
    assert run.status == 0, run.stdout
    assert [np.load(file).tolist() for file in sorted(project.root.rglob("golden*.npy"))] == [[1, 1], [2, 2]]


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs the tensorflow extra")
def test_tensorflow_can_be_the_golden_and_the_third_party(project):
    project.write(
        "golden.py",
        """\
        __spec__ = {"torch.tanh": "Spec"}
        class Spec:
            golden = "tf.math.tanh"
            third_party = {"tf": lambda input: 1 - 2 / (2.718281828459045 ** (2 * input) + 1)}
            tolerance = {"float32": {"standard": "cross_check"}}
        """,
    )
    project.write_cases(row("tanh", "torch.tanh"))
    case = project.run("--plugin", "golden.py").cases["tanh"]
    assert (case["status"], case["method"].split()[0]) == ("pass", "cross_check"), case
    assert "tf.math.tanh" in case["golden_source"]


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs the tensorflow extra")
def test_a_golden_in_graph_mode_does_not_meet_the_nodes_of_earlier_cases(project):
    project.write(
        "golden.py",
        """\
        __golden__ = {"e2e": {"torch.tanh": "tanh"}}
        def tanh(x):
            import tensorflow.compat.v1 as tf
            tf.disable_eager_execution()
            assert not tf.get_default_graph().get_operations()
            with tf.Session() as session:
                return session.run(tf.tanh(x.numpy()))
        """,
    )
    project.write_cases(row("first", "torch.tanh"), row("second", "torch.tanh"))
    done = project.run("--plugin", "golden.py", "--pc", "1")
    assert done.statuses == {"first": "pass", "second": "pass"}, done.stdout
