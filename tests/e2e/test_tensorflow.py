from importlib.util import find_spec

import pytest
from e2e.rows import row

pytestmark = pytest.mark.skipif(not find_spec("tensorflow"), reason="TensorFlow is not installed")

ONE, TWO = [(4, 33)], [(4, 33)] * 2

# name: the row, and its status
ROWS = {
    "plain": (row("tf.math.add", TWO, "bfloat16"), "pass"),
    "long name": (row("tensorflow.nn.softmax", ONE, attributes={"axis": 0}), "pass"),
    "list": (row("tf.concat", [[(2, 3), (4, 3)]], attributes={"axis": 0}), "pass"),
    "fixed tensor": (row("tf.gather", [(4, 3), (2,)], ("float32", "int32"), {"indices": [3, 0]}), "pass"),
    "raw operator": (row("tf.raw_ops.MatMul", TWO, attributes={"transpose_b": True}), "pass"),
    "dtype": (row("tf.cast", ONE, attributes={"dtype": "fp16"}), "pass"),
    "two outputs": (row("tf.math.top_k", ONE, attributes={"k": 3}), "pass"),
    "backward": (row("tf.nn.silu.backward", ONE, golden="torch.nn.functional.silu"), "pass"),
    "wrong golden": (row("tf.sin", ONE, golden="torch.tanh"), "fail"),
    "misspelt": (row("tf.reduce_sum", ONE, attributes={"axes": 0}), "invalid"),
    "refused": (row("tf.matmul", TWO), "error"),
}


@pytest.fixture(scope="module")
def results(run_rows):
    return run_rows({name: cells for name, (cells, _) in ROWS.items()}, "--cpu", "-c", "-d", "--pc", "1")


@pytest.mark.parametrize("name", ROWS)
def test_a_tensorflow_api_runs_eagerly_and_as_graphs(results, name):
    assert results[name]["status"] == ROWS[name][1], results[name]["reason"]
