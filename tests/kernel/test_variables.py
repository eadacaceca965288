from operators.samples import ADD, copy_of, edit
from project import REPOSITORY


def test_each_core_of_each_launch_of_a_vector_kernel_has_its_own_variables(project, tmp_path):
    kernel = copy_of(ADD, tmp_path) / "op_kernel/add.cpp"
    edit(kernel, "using namespace AscendC;", "using namespace AscendC;\n__BLOCK_LOCAL__ int64_t tens = 10, _ones;")
    counts = """static int64_t calls;
    tens *= GetBlockIdx() + 1, _ones += GetBlockIdx(), ++calls;
    SyncAll();
    if (tens + _ones != 11 * GetBlockIdx() + 10 || calls != 1) Trap();"""
    edit(kernel, "  TPipe pipe;", f"{counts}\n  TPipe pipe;")
    flags = "-i", REPOSITORY / "cases/kernel/add.csv", "-t", "add_same_shape,add_row_vector", "--pc", "1"
    done = project.ttk("kernel", "--op-dir", kernel.parents[1], *flags, "-o", "out.csv", "--json")
    assert list(done.statuses.values()) == ["pass", "pass"], done.stdout
