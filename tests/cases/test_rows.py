import math
import pickle

import pytest

from ttk_mcp.cases.model import BatchSlice, Case, Problem, Tolerance, flatten
from ttk_mcp.cases.rows import build_row, described
from ttk_mcp.cases.unparse import case_cells
from ttk_mcp.tensors.spec import DataRange, TensorSpec, View

LIST_AND_TENSOR = "(((2,), (3,)), (4,))"


def e2e(**cells):
    usual = {"api_name": "torch.add", "tensor_view_shapes": "((2, 3), (3,))", "tensor_dtypes": "('float32',)"}
    return build({"testcase_name": "a"} | usual | cells)


def kernel(**cells):
    usual = {"op_name": "add", "input_shapes": "((2, 3), (3,))", "input_dtypes": "('float32',)"}
    return build({"testcase_name": "a", "output_shapes": "((2, 3),)", "output_dtypes": "('float32',)"} | usual | cells)


def build(cells):
    """Every case that a test here reads must also survive being written."""
    row = build_row(cells, folder="/suite")
    if row.case:
        assert repr(build_row(case_cells(row.case)).case) == repr(row.case)
    return row


def each(slots, field):
    return [tensor and getattr(tensor, field) for tensor in flatten(slots)]


def test_a_row_becomes_a_case():
    row = e2e(
        tensor_view_shapes="(((2,), (3,)), None, ())",
        tensor_dtypes="('fp16', None, 'int64')",
        input_data_ranges="((0, 1, nan), None, (5,))",
        attributes="{'dim': 0}",
        output_tensor_indexes="(-1,)",
        golden_api="my.golden",
        soc_series="('Ascend950', '-Ascend910B')",
        priority="2",
    )
    drawn = DataRange(0, 1, (math.nan,))
    assert row.case == Case(
        "a",
        "e2e",
        "torch.add",
        (
            (TensorSpec((2,), "float16", drawn), TensorSpec((3,), "float16", drawn)),
            None,
            TensorSpec((), "int64", DataRange(5, 5)),
        ),
        attributes={"dim": 0},
        output_indexes=(2,),
        golden_api="my.golden",
        priority=2,
        soc_series=("Ascend950", "-Ascend910B"),
    )
    assert (row.elements, row.case.nbytes) == (6, 18)
    assert repr(pickle.loads(pickle.dumps(row))) == repr(row)


@pytest.mark.parametrize(
    ("api", "mode"), [("aclnnAdd", "aclnn"), ("torch.add", "e2e"), ("aclnn_wrappers.add", "e2e"), ("", "e2e")]
)
def test_the_mode_follows_from_the_row(api, mode):
    assert e2e(api_name=api).mode == mode


@pytest.mark.parametrize(
    ("text", "shapes"),
    [
        ("(5, 6)", [(5, 6)]),
        ("((5, 6))", [(5, 6)]),
        ("[[5, 6], []]", [(5, 6), ()]),
        ("((5),)", [(5,)]),
        ("((5), (6))", [(5,), (6,)]),
        ("((5, 6), (7))", [(5, 6), (7,)]),
        ("((0, 5), None)", [(0, 5), None]),
        ("((None, (2,)),)", [None, (2,)]),
        ("((1e3, 8/2),)", [(1000, 4)]),
        ("()", []),
    ],
)
def test_irregular_shapes_have_their_one_sensible_reading(text, shapes):
    assert each(e2e(tensor_view_shapes=text).case.tensors, "shape") == shapes


@pytest.mark.parametrize(
    ("text", "dtypes"),
    [
        ("float16", ["float16"] * 3),
        ("(('bf16',),)", ["bfloat16"] * 3),
        ("torch.Float16, int32", ["float16", "float16", "int32"]),
        ("(('s8', 'u8'), 'double')", ["int8", "uint8", "float64"]),
        ("('s8', 'u8', 'bool')", ["int8", "uint8", "bool"]),
    ],
)
def test_dtypes_are_spread_over_lists(text, dtypes):
    assert each(e2e(tensor_view_shapes=LIST_AND_TENSOR, tensor_dtypes=text).case.tensors, "dtype") == dtypes


@pytest.mark.parametrize(
    ("text", "ranges"),
    [
        ("(0, 1)", [DataRange(0, 1)] * 3),
        ("3,7,3,7", [DataRange(3, 7, (3, 7))] * 3),
        ("((0, 1), (2, 3))", [DataRange(0, 1), DataRange(2, 3), DataRange()]),
        ("(None, (1, None), ())", [DataRange(), DataRange(1, 2), DataRange()]),
        ("((5, None), (None, -5), (False, True))", [DataRange(5, 9), DataRange(-9, -5), DataRange(0, 1)]),
        ("((-0, 'inf'),)", [DataRange(-0.0, math.inf)] * 3),
        ("((0, 2**64 - 1),)", [DataRange(0, 2**64 - 1)] * 3),
    ],
)
def test_ranges_are_read_exactly(text, ranges):
    row = e2e(tensor_view_shapes="((1,),) * 3", input_data_ranges=text)
    assert (repr(each(row.case.tensors, "data_range")), row.warnings) == (repr(ranges), ())


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        ({"input_data_ranges": "(7, 3)"}, "is read as (3, 7)"),
        ({"input_data_ranges": "(300, 400)", "tensor_dtypes": "int8"}, "lies outside int8"),
        ({"input_data_ranges": "((0, 1),) * 3"}, "3 entries for 2 tensor parameters"),
        ({"scalar_dtypes": "('float32',)"}, "e2e rows have no such column"),
        ({"batch_axis": "((0,),)"}, "the other batch columns have no effect"),
    ],
)
def test_a_doubtful_cell_runs_with_a_warning(cells, warning):
    row = e2e(**cells)
    assert row.case and [warning in text for text in row.warnings] == [True]


def test_a_word_for_a_range_reads_but_cannot_be_drawn():
    assert "'identity' is not a range" in e2e(input_data_ranges="((identity,),)").case.data_problem
    assert e2e().case.data_problem is None


@pytest.mark.parametrize(
    ("column", "text", "said"),
    [
        ("api_name", "", "no operator"),
        ("tensor_view_shapes", "((2, -1),)", "negative"),
        ("tensor_view_shapes", "((2, 2.5),)", "not a tuple of integers"),
        ("tensor_view_shapes", "", "blank, but tensor_dtypes is not"),
        ("tensor_view_shapes", "((1,) * 33,)", "limit of 32"),
        ("tensor_view_shapes", "((1,),) * 5000", "limit of 4096"),
        ("tensor_dtypes", "('flaot32',)", "did you mean 'float32'?"),
        ("tensor_dtypes", "('f32', 'f32', 'f32')", "3 entries for 2"),
        ("tensor_dtypes", "('f32', None)", "tensor 1 has no dtype"),
        ("tensor_dtypes", "(('f32', 'f16'), 'f32')", "entry 0 has 2 members"),
        ("attributes", "{'mode': floor}", "put it in quotes"),
        ("attributes", "[1]", "not a dict"),
        ("input_data_ranges", "((low, 1),)", "not a range"),
        ("precision_tolerances", "0.001", "not a pair"),
        ("precision_tolerances", "((nan, 0),)", "not a tolerance"),
        ("absolute_precision", "-1", "not a tolerance"),
        ("absolute_precision", "1,5", "write 1.5 or (1,5)"),
        ("output_tensor_indexes", "(2,)", "no tensor 2 among 2"),
        ("output_tensor_indexes", "(1, -1)", "twice"),
        ("tensor_view_strides", "((1,), None)", "one stride for each dimension"),
        ("tensor_view_offsets", "(-1, 0)", "negative"),
        ("tensor_view_shapes", "((0, 2**40, 2**40),)", "the strides of the empty shape"),
        ("tensor_view_offsets", "(10**30, 0)", "does not fit in 64 bits"),
        ("tensor_storage_shapes", "((5,), None)", "needs 6 elements"),
        ("manual_tensor_binaries", "('a', 'b', 'c')", "3 files for 2 tensors"),
        ("manual_golden_binaries", "a\0", "not a path"),
        ("is_enabled", "maybe", "neither true nor false"),
        ("priority", "P0", "not an integer"),
    ],
)
def test_a_bad_cell_is_named_with_what_is_wrong(column, text, said):
    row = e2e(**{column: text})
    assert row.case is None
    assert [(problem.column, said in str(problem)) for problem in row.problems] == [(column, True)]


def test_a_row_with_problems_still_says_what_a_listing_needs():
    row = e2e(tensor_dtypes="real", attributes="{", is_enabled="FALSE", priority="3")
    assert [problem.column for problem in row.problems] == ["attributes", "tensor_dtypes"]
    assert (row.enabled, row.elements, row.priority, row.operator) == (False, 9, 3, "torch.add")


@pytest.mark.parametrize(
    ("column", "meant"),
    [
        ("atributes", "attributes"),
        ("input_data_range", "input_data_ranges"),
        ("Precision Tolerance", "precision_tolerances"),
        ("attrs", "attributes"),
        ("atol", "absolute_precision"),
        ("expected_error", "expect_error"),
        ("output_inplace_indexes", "inplace_input_indexes"),
    ],
)
def test_a_misspelt_column_never_runs_with_the_default(column, meant):
    assert e2e(**{column: "1"}).problems == (
        Problem(column, "e2e rows have no such column", f"did you mean {meant!r}?"),
    )


@pytest.mark.parametrize("column", ["owner", "batch_size", "shape_size", "remarks", "device", "seed", "op_name", "soc"])
def test_an_authors_own_column_changes_nothing(column):
    row = e2e(**{column: "1"})
    assert (row.case, row.warnings) == (e2e().case, ())


def test_a_view_is_checked_against_its_storage():
    view = {"tensor_view_shapes": "((3, 2),)", "tensor_view_strides": "((5, 1),)", "tensor_view_offsets": "1"}
    case = e2e(**view, tensor_storage_shapes="((13,),)").case
    assert (case.tensors[0].view, case.nbytes) == (View((13,), (5, 1), 1), 52)
    assert e2e(**view, tensor_storage_shapes="((12,),)").problems[0].fix == "give it a larger storage, such as (13,)"


def test_a_view_that_is_contiguous_or_empty_needs_no_storage():
    row = e2e(tensor_view_shapes="((2, 3), (0, 3))", tensor_view_strides="((3, 1), (9, 2))")
    assert each(row.case.tensors, "view") == [None, View((0, 3), (9, 2))]


def test_a_stride_of_zero_is_not_taken_for_an_empty_shape():
    strides = (0, *(8**power for power in reversed(range(7))))
    row = e2e(tensor_view_shapes=str(((8,) * 8,)), tensor_view_strides=str((strides,)))
    assert row.case.tensors[0].view.strides == strides


def test_later_attribute_columns_win():
    row = e2e(attributes9="{'a': 9}", attributes="{'a': 0, 'b': [0]}", attributes1="{'a': 1, 'c': 1}")
    assert row.case.attributes == {"a": 9, "b": [0], "c": 1}


def test_rows_with_the_same_attributes_do_not_share_them():
    e2e(attributes="{'pads': [1]}").case.attributes["pads"].append(2)
    assert e2e(attributes="{'pads': [1]}").case.attributes == {"pads": [1]}


@pytest.mark.parametrize(
    ("pairs", "atol", "expected"),
    [
        ("", "1.00E-08", [Tolerance()] * 3),
        ("(0.1, 0)", "", [Tolerance(0.1, 0)] * 3),
        ("((0.1, 0),)", "0,5", [Tolerance(0.1, 0, 0.5)] * 3),
        ("((0.1, 0), (0.2, 0))", "(0, 1e-8)", [Tolerance(0.1, 0, 0), Tolerance(0.1, 0, 0), Tolerance(0.2, 0)]),
        ("(((0.1, 0), None), None)", "", [Tolerance(0.1, 0), Tolerance(), Tolerance()]),
    ],
)
def test_tolerances_are_by_flat_output(pairs, atol, expected):
    cells = {"precision_tolerances": pairs, "absolute_precision": atol}
    outputs = {"tensor_view_shapes": LIST_AND_TENSOR, "output_tensor_indexes": "(0, 1)"}
    for row in kernel(output_shapes=LIST_AND_TENSOR, **cells), e2e(**outputs, **cells):
        assert [row.case.tolerance(output) for output in range(3)] == expected


def test_outputs_beyond_a_short_tolerance_cell_have_none():
    case = e2e(precision_tolerances="((0.1, 0), (0.2, 0))").case
    assert [case.tolerance(output).rtol for output in range(3)] == [0.1, 0.2, None]


@pytest.mark.parametrize(
    ("text", "expected"), [("", None), ("FALSE", None), ("0", None), ("TRUE", ""), ("1", ""), ("161002", "161002")]
)
def test_expect_error_is_a_flag_or_the_text_to_expect(text, expected):
    assert e2e(expect_error=text).case.expect_error == expected


def test_aclnn_scalars_are_rank_zero_tensors():
    row = e2e(api_name="aclnnAdds", scalar_dtypes="('f32', None, ('s8', 's8'))", scalar_data_ranges="((0, 1), None)")
    assert row.case.scalars == (TensorSpec((), "float32", DataRange(0, 1)), None, (TensorSpec((), "int8"),) * 2)


def test_kernel_formats_and_logical_shapes_fall_back_as_in_ttk():
    case = kernel(
        input_shapes="((1, 1, 2, 2, 16), (3,))",
        input_formats="('NC1HWC0', 'nd')",
        input_ori_formats="('NCHW', None)",
        input_ori_shapes="((1, 3, 2, 2),)",
        output_ori_formats="NHWC",
        output_ori_shapes="((-1, -1),)",
    ).case
    assert case.tensors == (
        TensorSpec((1, 1, 2, 2, 16), "float32", format="NC1HWC0", ori_shape=(1, 3, 2, 2), ori_format="NCHW"),
        TensorSpec((3,), "float32"),
    )
    assert case.outputs == (TensorSpec((2, 3), "float32", format="NHWC", ori_format="NHWC"),)


@pytest.mark.parametrize(
    ("inputs", "keyword", "attributes", "shapes"),
    [
        ("((2, 1), (3,))", "ELEWISE", "", [(2, 3)]),
        ("((0, 1), (1, 3), None)", "ELEWISE", "", [(0, 3)]),
        ("((2, 1), (3,))", "ELEWISE(2, ((0,), None))", "", [(2, 1), (2, 3)]),
        ("((2, 3, 4),)", "REDUCE", "{'axes': [0, -1]}", [(1, 3, 1)]),
        ("((2, 3, 4),)", "REDUCE", "{'axis': 1, 'keep_dims': False}", [(2, 4)]),
        ("((2, 3, 4),)", "REDUCE((2,), 2)", "", [(2, 3, 1)] * 2),
        ("((2, 3, 4),)", "REDUCE(2)", "{'axes': [0]}", [(1, 3, 4)]),
    ],
)
def test_keywords_derive_the_output_shapes(inputs, keyword, attributes, shapes):
    row = kernel(input_shapes=inputs, output_shapes=keyword, attributes=attributes)
    assert each(row.case.outputs, "shape") == shapes


@pytest.mark.parametrize(
    ("inputs", "keyword", "said"),
    [
        ("((2,), (3,))", "ELEWISE", "do not broadcast"),
        ("((2,),)", "ELEWISE(1, ((1,),))", "not all among"),
        ("((2,),)", "REDUCE", "no axes"),
        ("((2,),)", "REDUCE((1,))", "out of range"),
    ],
)
def test_a_keyword_that_cannot_apply_is_a_problem(inputs, keyword, said):
    assert said in kernel(input_shapes=inputs, output_shapes=keyword).describe_problems()


def test_manual_binaries_lie_beside_the_case_file():
    row = kernel(input_shapes="((2,), None, (2,))", manual_input_binaries="('a.bin', '/b.npy')")
    assert row.case.input_files == ("/suite/a.bin", None, "/b.npy")
    assert kernel(manual_golden_binaries="data/g.bin").case.golden_files == ("/suite/data/g.bin",)
    row = e2e(api_name="aclnnAbs", output_tensor_indexes="0", manual_tensor_binaries="'x.bin'")
    assert row.case.input_files == (None, "/suite/x.bin")


def test_batch_columns_become_slices():
    row = e2e(
        batch_axis="(None, (0,))", batch_slice_info="(None, (((0,1,1), (1,3,1)),))", batch_seed="(None, ((7,8),))"
    )
    assert row.case.batch == (BatchSlice(1, 0, 0, 1, 1, 7), BatchSlice(1, 0, 1, 3, 1, 8))


LEGACY = {"testcase_name": "a", "op_name": "add", "stc_outputs": "[2, 3]", "output_dtypes": "['float32']"}


def test_legacy_columns_give_the_same_case_as_todays():
    old = {"stc_inputs": "[[2], [3], [4]]", "dyn_input_dtypes": "['float32']", "stc_input_as_list_distribution": "[2]"}
    assert build(LEGACY | old).case == kernel(input_shapes=LIST_AND_TENSOR).case
    assert [problem.column for problem in build(LEGACY | {"stc_inputs": "[[2"}).problems] == ["stc_inputs"]


def test_a_legacy_constant_input_is_put_back():
    old = {
        "stc_inputs": "((3,),)",
        "stc_input_dtypes": "('float32',)",
        "dyn_inputs": "((-1,), (-1,))",
        "dyn_input_dtypes": "('float32', 'int32')",
        "const_input_indexes": "(1,)",
        "other_runtime_params": "{'shape': [2, 3]}",
    }
    new = kernel(input_shapes="((3,), (2,))", input_dtypes="('float32', 'int32')", attributes="{'shape': [2, 3]}")
    assert build(LEGACY | old).case == new.case


def test_describe_fills_in_only_the_blank_cells():
    row = e2e(tensor_view_shapes="", M="2*4", layout="row major", remark="why")
    assert row.parameters == {"M": 8, "layout": "row major"}
    assert described(row, [(8, 2)], ["int8"]).case.tensors == (TensorSpec((8, 2), "float32"),)
    assert described(row, object(), None).problems[0].column == "tensor_view_shapes"
    assert e2e(M="8").parameters == {}
