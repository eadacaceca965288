from operators.samples import ADD, copy_of, edit

ROWS = """testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes
given,add,"((8,), (8,), (8,))",float32,"((8,),)",float32
omitted,add,"((8,), (8,), None)",float32,"((8,),)",float32
"""


def test_a_kernel_can_tell_by_its_macros_that_a_tensor_is_omitted_and_still_use_the_others(project, tmp_path):
    operator = copy_of(ADD, tmp_path)
    extra = 'Input("extra").ParamType(OPTIONAL).DataType(dtypes).Format(formats);'
    edit(operator / "op_host/add_def.cpp", 'Output("y")', f'{extra} Output("y")')
    golden = '__golden__ = {"kernel": {"add": "add"}}\ndef add(x1, x2, extra):\n    return x1 + x2\n'
    (operator / "tests/assets/golden.py").write_text(golden, encoding="utf-8")
    kernel = operator / "op_kernel/add.cpp"
    edit(kernel, "void add(GM_ADDR x1, GM_ADDR x2,", "void add(GM_ADDR x1, GM_ADDR x2, GM_ADDR extra,")
    check = """#if defined(ORIG_DTYPE_EXTRA)
    if (!extra) Trap();
    #else
    if (extra || sizeof(DTYPE_EXTRA) != 4) Trap();
    #endif"""
    edit(kernel, "  TPipe pipe;", f"{check}\n  TPipe pipe;")
    (rows := tmp_path / "rows.csv").write_text(ROWS, encoding="utf-8")
    done = project.ttk("kernel", "--op-dir", operator, "-i", rows, "-o", "out.csv", "--json")
    assert done.statuses == {"given": "pass", "omitted": "pass"}, done.stdout
