from operators.samples import ADD, copy_of, edit, tensor

from ttk_mcp.operators.binding import bind
from ttk_mcp.operators.cpu import CpuToolchain
from ttk_mcp.settings import Ascend


def tiling_of(operator):
    toolchain = CpuToolchain(operator, Ascend())
    return toolchain.prepare(bind(toolchain.definition, [tensor(4)] * 2, [tensor(4)], {}), "dyn").tiling


def test_deeply_nested_templates_cost_a_tiling_only_its_field_names(tmp_path):
    add = copy_of(ADD, tmp_path)
    nested = "template <int n> struct N : N<n - 1> {};\ntemplate <> struct N<0> {};\nN<200> nested;\n"
    edit(add / "op_host/add_tiling.cpp", "#include", f"{nested}#include")
    plain, deep = tiling_of(ADD), tiling_of(add)
    assert plain.values
    assert (deep.key, deep.data, deep.values) == (plain.key, plain.data, {})
