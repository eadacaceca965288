import numpy as np
import pytest


def test_comparison_operators_give_a_bit_for_each_element_of_the_sources(launch):
    a, b = np.random.default_rng(0).integers(0, 3, (2, 256)).astype(np.float32)
    expected = np.packbits([a < b, a > b, a <= b, a >= b, a == b, a != b], bitorder="little")
    assert launch("builtins.compared", a, b, np.zeros(192, np.uint8)).values.tolist() == expected.tolist()


def test_the_compilers_own_spellings_work_in_threads(launch):
    x = np.linspace(0.25, 6, 8, dtype=np.float32)
    expected = [np.exp(x), np.log(x), np.floor(x), np.repeat(x[1::4], 4)]
    np.testing.assert_allclose(launch("builtins.in_threads", x, y=np.zeros((4, 8), x.dtype)).values, expected, 1e-6)


def test_the_whole_control_register_can_be_read_and_written(launch):
    assert launch("builtins.control", np.zeros(4, np.int64), numbers=[59]).values.tolist() == [0, 1, 16, 8]


@pytest.mark.parametrize("bit", [6, 10, 45, 46, 53, 56])
def test_a_control_bit_that_is_not_modelled_is_refused(launch, bit):
    assert launch("builtins.control", np.zeros(4, np.int64), numbers=[bit]).finding["kind"] == "unsupported_api"
