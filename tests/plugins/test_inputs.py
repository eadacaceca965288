import ml_dtypes
import numpy as np
import pytest
import torch

from ttk_mcp.errors import CaseError
from ttk_mcp.modes.data_files import read_input
from ttk_mcp.modes.inputs import draw_inputs, fix_values
from ttk_mcp.tensors.spec import TensorSpec
from ttk_mcp.tensors.torch_bridge import to_torch


@pytest.fixture
def e2e(context):
    return lambda shapes, **cells: context(
        **{"api_name": "torch.abs", "tensor_view_shapes": shapes, "tensor_dtypes": "('float32',)", **cells}
    )


def test_inputs_are_flat_repeatable_and_differ_by_tensor_and_name(e2e):
    shapes = "(((64,),(64,)),None,(3,))"
    first, second, omitted, output = draw_inputs(e2e(shapes), outputs={2})
    assert omitted is None and output.tolist() == [0, 0, 0]
    assert first.tolist() == draw_inputs(e2e(shapes))[0].tolist() != second.tolist()
    assert first.tolist() != draw_inputs(e2e(shapes, testcase_name="other"))[0].tolist()


def test_a_range_that_the_dtype_cannot_hold_warns(e2e):
    warnings = []
    draw_inputs(e2e("((4,),)", tensor_dtypes="('int8',)", input_data_ranges="((300,400),)"), warnings=warnings)
    assert "no int8 lies in the range" in warnings[0]


def test_a_private_format_is_drawn_in_the_ori_shape_and_padded_with_zeros(kernel):
    formats = {"input_formats": "('NC1HWC0',)", "input_ori_formats": "('NCHW',)", "input_data_ranges": "((1,2),)"}
    (array,) = kernel(input_shapes="((1,1,2,2,16),)", input_ori_shapes="((1,3,2,2),)", **formats).make_inputs()
    assert (array[..., :3] >= 1).all() and not array[..., 3:].any()
    with pytest.raises(CaseError, match="cannot become NC1HWC0"):
        kernel(input_shapes="((1,2,2,2,16),)", input_ori_shapes="((1,3,2,2),)", **formats).make_inputs()


def test_a_batch_slice_and_the_other_tensors_are_the_same_in_every_case(e2e):
    def drawn(name, rows, start):
        batch = {"batch_axis": "((0,),None)", "batch_seed": "(((7,),),None)"}
        batch["batch_slice_info"] = f"(((({start},{start + 2},1),),),None)"
        x, weight = draw_inputs(e2e(f"(({rows},5),(5,5))", testcase_name=name, **batch))
        return x[start : start + 2].tolist(), weight.tolist()

    assert drawn("small", 2, 0) == drawn("large", 9, 4)


@pytest.mark.parametrize(
    ("shapes", "value", "expected"),
    [
        ("((2,2),)", "[1,2,3,4]", [[[1, 2], [3, 4]]]),
        ("((2,2),)", "[1,2]", [[[1, 2], [1, 2]]]),
        ("((),)", "[3]", [3]),
        ("((2,),)", "'[5, 6]'", [[5, 6]]),
        ("(((1,),(2,)),)", "[7]", [[7], [7, 7]]),
        ("(((1,),(2,)),)", "[1,[2,3]]", [[1], [2, 3]]),
    ],
)
def test_an_attribute_fixes_the_tensor_that_it_names(e2e, shapes, value, expected):
    made = e2e(shapes, attributes=f"{{'x': {value}}}")
    arrays = draw_inputs(made)
    fix_values(arrays, made.case, ["x"])
    assert [array.tolist() for array in arrays] == expected


@pytest.mark.parametrize(
    ("dtype", "value", "warns"),
    [("int8", "300", True), ("int32", "[1, 1.5]", True), ("int32", "2.0", False), ("float16", "0.1", False)],
)
def test_a_fixed_value_that_its_dtype_cannot_hold_warns(e2e, dtype, value, warns):
    made, warnings = e2e("((2,),)", tensor_dtypes=dtype, attributes=f"{{'x': {value}}}"), []
    fix_values(draw_inputs(made), made.case, ["x"], warnings)
    assert bool(warnings) == warns


def test_a_fixed_value_lands_in_the_view(e2e):
    view = {"tensor_storage_shapes": "((4,),)", "tensor_view_strides": "((2,),)", "tensor_view_offsets": "(1,)"}
    made = e2e("((2,),)", attributes="{'x': [8,9]}", input_data_ranges="((0,0),)", **view)
    arrays = draw_inputs(made)
    fix_values(arrays, made.case, ["x"])
    assert arrays[0].tolist() == [0, 8, 0, 9]


@pytest.mark.parametrize("value", ["[1,2,3]", "None", "''", "'abc'", "[[1],[2,3]]"])
def test_a_value_that_cannot_fill_its_tensor_makes_the_row_invalid(e2e, value):
    made = e2e("((2,),)", attributes=f"{{'x': {value}}}")
    with pytest.raises(CaseError, match="attributes: 'x'") as raised:
        fix_values(draw_inputs(made), made.case, ["x"])
    assert raised.value.status == "invalid"


@pytest.mark.parametrize("dtype", [np.float32, ml_dtypes.bfloat16, np.int64])
def test_npy_pt_and_raw_files_give_the_same_tensor(tmp_path, dtype):
    array = np.arange(6).reshape(2, 3).astype(dtype)
    np.save(tmp_path / "x.npy", np.asfortranarray(array))
    torch.save(to_torch(array), tmp_path / "x.pt")
    array.tofile(tmp_path / "x.bin")
    for file in tmp_path.iterdir():
        read = read_input(str(file), TensorSpec((2, 3), np.dtype(dtype).name))
        assert (read.dtype, read.tolist(), read.flags.c_contiguous) == (dtype, array.tolist(), True)


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("x.bin", lambda path: None, "cannot be read"),
        ("x.bin", lambda path: path.write_bytes(bytes(25)), "has 25 bytes"),
        ("x.npy", lambda path: path.write_bytes(b""), "does not hold one plain tensor"),
        ("x.pt", lambda path: path.write_bytes(b"text"), "does not hold one plain tensor"),
        ("x.npy", lambda path: np.save(path, np.zeros((2, 3))), "holds float64"),
        ("x.npy", lambda path: np.save(path, np.zeros((3, 2), np.float32)), r"holds float32 \(3, 2\)"),
    ],
)
def test_a_file_that_does_not_fit_makes_the_row_invalid(tmp_path, name, write, message):
    write(tmp_path / name)
    with pytest.raises(CaseError, match=message) as raised:
        read_input(str(tmp_path / name), TensorSpec((2, 3), "float32"))
    assert raised.value.status == "invalid"


def test_a_bfloat16_file_is_not_taken_for_float16(tmp_path):
    np.save(tmp_path / "x.npy", np.ones(3, ml_dtypes.bfloat16))
    with pytest.raises(CaseError, match="such as bfloat16, and not float16"):
        read_input(str(tmp_path / "x.npy"), TensorSpec((3,), "float16"))


def test_a_pickled_object_in_a_data_file_is_never_built(tmp_path, capsys):
    class Loud:
        def __reduce__(self):
            return print, ("unpickled",)

    np.save(tmp_path / "x.npy", np.array([Loud()]), allow_pickle=True)
    torch.save(Loud(), tmp_path / "x.pt")
    for file in tmp_path.iterdir():
        with pytest.raises(CaseError, match="does not hold one plain tensor"):
            read_input(str(file), TensorSpec((1,), "float32"))
    assert capsys.readouterr().out == ""
