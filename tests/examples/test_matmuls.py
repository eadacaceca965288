import random

import pytest
from examples.faults import CASES
from examples.test_operators import assert_all_pass_without_a_word


@pytest.mark.parametrize(
    ("operator", "soc"), [("matmul_tensor", "950"), ("matmul_object", "950"), ("matmul_object", "910b")]
)
def test_the_matmuls_pass_on_shapes_that_nobody_chose(project, operator, soc):
    draw = random.Random(0)
    sizes = [
        [draw.choice([1, 16, 17, 128, draw.randint(1, 400), draw.randint(1, 400)]) for _ in "mnk"] for _ in range(30)
    ]
    project.write_cases(
        *(
            {
                "testcase_name": f"shape_{number}",
                "op_name": operator,
                "input_shapes": ((m, k), (k, n)),
                "input_dtypes": ("float16", "float16"),
                "output_shapes": ((m, n),),
                "output_dtypes": ("float16",),
                "input_data_ranges": ((-1, 2),),
            }
            for number, (m, n, k) in enumerate(sizes)
        )
    )
    flags = ("--op-dir", CASES / "operators", "--plat", soc, "--seed", 0, "--json")
    assert_all_pass_without_a_word(project.ttk("kernel", "-i", "cases.csv", *flags))
