"""Large tensors take short cuts: inputs are lent, and pointwise goldens run in blocks. No verdict may show it."""

import random
import re
from copy import deepcopy
from pathlib import Path

import pytest
from e2e.rows import kinds, row

from ttk_mcp.python import Session

SQUARE = (1500, 1500)
PAIR = (SQUARE, SQUARE)
UNARY = ("abs", "tanh", "sigmoid", "exp", "log", "tan", "erf", "reciprocal", "floor", "frexp", "clone", "max", "isnan")
BINARY = ("add", "mul", "div", "maximum", "max", "pow", "remainder", "atan2", "hypot", "ge", "equal", "Tensor.mul_")
BROADCASTS = (
    PAIR,
    (SQUARE, ()),
    (SQUARE, (1500,)),
    ((1500, 1), (1, 1500)),
    ((3, 750_001), (3, 1)),
    ((2, 5, 300, 750), (5, 1, 750)),
    ((1, 2_250_001), (2_250_001,)),
)


def drawn_rows():
    chance = random.Random(3)
    for number in range(60):
        name = chance.choice(UNARY + BINARY)
        shapes = chance.choice(BROADCASTS)[: 1 if name in UNARY else 2]
        dtypes = tuple(chance.choice(("float32", "float16", "bfloat16")) for _ in shapes)
        ranges = (chance.choice(((-2, 2), (0.5, 3), (-30, 30), (0, 1e-5))),) * len(shapes)
        yield f"{name}_{number}", row(f"torch.{name}", shapes, dtypes, ranges=ranges)


def beside_add(name, **cells):
    return row(f"large.{name}", PAIR, **{"golden": "torch.add"} | cells)


WRONG = {
    "last_is_wrong": [],
    "last_is_nan": [],
    "too_wide": ["wrong_dtype"],
    "a_row_too_many": ["wrong_shape"],
    "flat": ["wrong_shape"],
    "adds_in_place": ["input_modified"],
    "flips_a_bit": ["input_modified"],
    "transposes": ["input_modified"],
}
RIGHT = {
    **{name: beside_add(name) for name in ("add", "slightly_off", "needs_alignment")},
    "declared_in_place": beside_add("adds_in_place", inplace=(0,)),
    "out": row("torch.add", (*PAIR, SQUARE), outs=(2,)),
    "view": row("torch.add", PAIR, strides=((1, 1500),) * 2),
    "where": row("torch.where", (SQUARE, SQUARE, ()), ("bool", "float16", "float32"), ranges=((0, 1),)),
    "gelu": row("torch.nn.functional.gelu", (SQUARE,), ranges=((-6, 6),)),
    "max_along_rows": row("torch.max", ((2, 2_250_000),), attributes={"dim": 0, "keepdim": True}),
}
ROWS = {
    **dict(drawn_rows()),
    **RIGHT,
    **{name: beside_add(name) for name in WRONG},
    "rough_exp": row("large.rough_exp", (SQUARE,), "bfloat16", golden="torch.exp", ranges=((-40, 10),)),
    "drifting_mul": row(
        "large.drifting_mul", (SQUARE, ()), ("float16", "bfloat16"), golden="torch.mul", ranges=((1, 2), (1.3, 1.4))
    ),
    "batch_norm": row(
        "torch.nn.functional.batch_norm", ((2, 1 << 20), *[(1 << 20,)] * 2), attributes={"training": True}
    ),
    "zeroes_its_inputs_later": beside_add("zeroes_its_inputs_later"),
    "spoils_then_adds": beside_add("spoils_then_adds"),
}


@pytest.fixture(scope="module")
def results(run_rows):
    return run_rows(ROWS, "--cpu")


def figures(result):
    result = deepcopy(result) | {"position": 0}
    verdicts = [verdict for leg in result["legs"] for verdict in leg.get("verdicts", ())]
    atols = [verdict["metrics"].pop("atol", 0) for verdict in verdicts]  # The rms is summed in another order.
    return result, atols


def test_verdicts_and_figures_are_those_of_the_whole_golden(results, run_rows):
    # A golden that may have to be dumped is computed whole.
    passing = {name: cells for name, cells in ROWS.items() if results[name]["status"] == "pass"}
    whole = run_rows(passing, "--cpu", "--dump-on-fail")
    assert len(passing) > 40
    for name in passing:
        expected, atols = figures(whole[name])
        assert figures(results[name]) == (expected, pytest.approx(atols, rel=1e-5, abs=0))


def test_right_functions_pass_and_wrong_ones_fail(results):
    assert {name: results[name]["status"] for name in RIGHT} == dict.fromkeys(RIGHT, "pass")
    assert {name: (results[name]["status"], kinds(results[name])) for name in WRONG} == {
        name: ("fail", found) for name, found in WRONG.items()
    }
    assert results["rough_exp"]["status"] == results["drifting_mul"]["status"] == "fail"
    assert results["zeroes_its_inputs_later"]["legs"][0]["verdicts"][0]["outcome"] == "fail"


def test_a_lent_input_that_was_changed_is_reported_and_drawn_again(project, results):
    def dumped(folder, *flags):
        project.ttk("e2e", "-i", "cases.csv", "--cpu", "--seed", 1, *flags, env={"NPU_DUMP_PATH": folder})
        return [path.read_bytes() for path in sorted((project.root / folder).rglob("input_*"))]

    assert kinds(results["batch_norm"]) == ["input_modified"] * 2
    project.write_cases({"testcase_name": "batch_norm", **ROWS["batch_norm"]})
    before_the_call = dumped("before", "--dump", "in")
    assert (len(before_the_call), dumped("after", "--dump-on-fail") == before_the_call) == (3, True)


def test_a_users_function_gets_new_tensors_at_each_call(run_rows):
    assert run_rows({"kept": beside_add("zeroes_its_last_input")}, "--cpu", "--dl", 1)["kept"]["status"] == "pass"


def test_the_golden_is_given_the_inputs_as_they_were_drawn(results):
    def outcome(name):
        return results[name]["legs"][0]["verdicts"][0]["outcome"]

    assert (outcome("adds_in_place"), outcome("spoils_then_adds")) == ("pass", "fail")


def test_a_large_pointwise_case_holds_only_its_inputs_and_output(tmp_path):
    def peak_after(size):
        cells = {"testcase_name": "add", **row("torch.add", ((size,),) * 2)}
        assert list(session.run([cells], cpu=True).status) == ["pass"]
        (worker,) = (child for nursery in children("self") for child in children(nursery) if child not in others)
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{worker}/status").read_text())[0])

    others = {child for nursery in children("self") for child in children(nursery)}
    with Session(tmp_path) as session:
        before = peak_after(8)
        assert peak_after(10_000_000) - before < 4 * 4 * 10_000_000


def children(pid):
    return [child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]
