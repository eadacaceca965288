"""The path to a real card, through the CLI. The card is the CPU runtime without its extension, laid out as CANN.

This shows that ttk does what it means to. Whether CANN's private Python agrees, only a real installation can tell.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from aclnn_package import install_samples
from project import REPOSITORY, Project, row

from ttk_mcp._native import installed_dir
from ttk_mcp.devices import cann

STAND_INS = Path(__file__).parent / "cann_stand_in"
TBE = "opp/built-in/op_impl/ai_core/tbe"
TENSOR = {"dtype": "float,int32", "format": "ND,ND", "paramType": "required"}
DEFINITION = {
    "input0": {"name": "x1", **TENSOR},
    "input1": {"name": "x2", **TENSOR},
    "output0": {"name": "y", **TENSOR},
    "attr": {"list": "overrun"},
    "attr_overrun": {"type": "int", "paramType": "optional", "defaultValue": "0"},
}
PLUGIN = """
__golden__ = {"kernel": {"add": "add"}}

def add(x1, x2, **_):
    return x1 + x2
"""


def install_runtime(root):
    """Only the set-up script says where the emulator's core lies, so nothing loads unless workers get its variables."""
    (root / "lib64").mkdir()
    for library in (installed_dir() / "cann" / "lib64").iterdir():
        (root / "lib64" / library.name).write_bytes(library.read_bytes().replace(b"ttk_extension", b"ttk_withdrawn"))
    Project(root).write(
        "set_env.sh",
        f"""
        echo "a script may print"
        export LD_LIBRARY_PATH={installed_dir()}:$LD_LIBRARY_PATH PYTHONPATH={root}/python/site-packages
        export TTK_EMULATOR_SOC=Ascend910B3 TTK_EMULATOR_DEVICES=2
        export STAND_IN_HEADERS={installed_dir()}/ascendc/kernel STAND_IN_LOG={root}/compiled.log
        """,
    )


def install_add(root):
    files = Project(root)
    files.write("x86_64-linux/data/platform_config/Ascend910B3.ini", "[version]\nShort_SoC_version=Ascend910B\n")
    files.write("python/site-packages/asc_op_compile_base/__init__.py", (STAND_INS / "compiler.py").read_text())
    script = files.write(f"{TBE}/impl/ops_math/dynamic/add.py", (STAND_INS / "add.py").read_text())
    files.write(f"{TBE}/config/ascend910b/aic-ascend910b-ops-info-math.json", json.dumps({"Add": DEFINITION}))
    files.write(f"{TBE}/config/ascend910b/aic-ascend910b-ops-info-legacy.json", json.dumps({"Add": {}}))

    release = f'source {root}/set_env.sh; PYTHONPATH+=:{script.parent} {sys.executable} -c "$0"'
    build = "import add; x = {'dtype': 'float32', 'shape': 'released'}; add.add(x, x, x, kernel_name='released')"
    built = {"dtype": "int32", "format": "ND", "dtype_match_mode": "DtypeByte"}
    binaries = [
        {"inputs": [tensor] * 2, "outputs": [tensor], "binInfo": {"jsonFilePath": path}}
        for tensor, path in (({"dtype": "int32", "format": "ND"}, "absent.json"), (built, "kernel_meta/released.json"))
    ]
    files.write(f"{TBE}/kernel/config/ascend910b/ops_math/add.json", json.dumps({"binList": binaries}))
    subprocess.run(["bash", "-c", release, build], cwd=root / TBE / "kernel", check=True, capture_output=True)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("cann")
    install_runtime(root)
    install_add(root)
    install_samples(root / "x86_64-linux/include/aclnnop", root / "lib64/libopapi_math.so")
    return root


@pytest.fixture
def ttk(project, root):
    def run(*arguments, **env):
        env = {"ASCEND_HOME_PATH": str(root), "XDG_CACHE_HOME": str(root / "cache"), **env}
        return project.ttk(*arguments, "--json", env=env)

    return run


@pytest.fixture
def kernel(project, ttk):
    def run(rows, *flags):
        project.write("plugin.py", PLUGIN)
        project.write_cases(*rows)
        return ttk("kernel", "-i", "cases.csv", "--plugin", "plugin.py", "-o", "result.csv", *flags)

    return run


def add(name, shape=(4, 33), other=None, dtype="float32", **cells):
    shapes = {"input_shapes": repr((shape, other or shape)), "output_shapes": repr((shape,))}
    return {"testcase_name": name, "op_name": "add", "input_dtypes": dtype, "output_dtypes": dtype, **shapes, **cells}


def test_cards_are_listed_with_their_soc(ttk):
    backends = {backend["name"]: backend for backend in ttk("info").json["backends"]}
    assert "Ascend910B3" in json.dumps(backends["cann"]["devices"])
    assert len(backends["cann"]["devices"]) == 2


def test_each_leg_is_compiled_once_as_it_should_be_then_run_and_timed(kernel, project, root):
    finished = kernel([add("first", (5, 7)), add("second", (5, 7))], "-c", "-b")
    assert finished.statuses == {"first": "pass", "second": "pass"}
    assert {case["device"].partition(":")[0] for case in finished.cases.values()} == {"cann"}
    compiled = (root / "compiled.log").read_text().splitlines()
    for leg in ("dynamic (-1, -1)", "static (5, 7)", "dynamic (-2,)"):
        assert compiled.count(f"Ascend910B3 {leg}") == 1
    result = project.read_csv("result.csv")[0]
    assert all(float(result[f"{leg}_perf_us"]) > 0 for leg in ("dyn", "cst", "bin"))


def test_a_released_binary_is_matched_and_nothing_is_compiled(kernel, root):
    compiled = (root / "compiled.log").read_text()
    assert kernel([add("released", (3, 3, 3))], "-d", "false", "--binary=release").statuses == {"released": "pass"}
    assert (root / "compiled.log").read_text() == compiled


def test_trouble_on_a_card_is_named_and_costs_one_case(kernel):
    rows = [
        add("overruns", attributes="{'overrun': 200}"),
        add("pads", attributes="{'overrun': 4}"),
        add("tiling_aborts", attributes="{'overrun': -1}"),
        add("tiling_refuses", other=(1, 33)),
        add("does_not_compile", dtype="int32"),
        add("misspelt", op_name="adds"),
        add("fine"),
    ]
    cases = kernel(rows, "--dev", "1", "--pc", "1").cases
    assert {name: (case["status"], case["reason"]) for name, case in cases.items()} == {
        "overruns": ("fail", "the operator wrote bytes 1024 to 1327 of y, which has 528"),
        "pads": ("pass", ""),
        "tiling_aborts": ("crash", "CANN's process ended with the status -6 when asked to tile"),
        "tiling_refuses": ("error", "CANN could not tile Add: RuntimeError: the shapes differ"),
        "does_not_compile": ("error", "CANN could not compile Add: RuntimeError: bisheng: no kernel for int32"),
        "misspelt": ("error", "no installed package defines adds for ascend910b; did you mean 'add'?"),
        "fine": ("pass", ""),
    }
    assert cases["pads"]["warnings"] == ["the operator wrote bytes 528 to 543 of y, which has 528"]


def test_a_card_of_another_soc_is_an_error(kernel):
    (case,) = kernel([add("other_soc")], "--plat", "Ascend950").cases.values()
    assert (case["status"], case["reason"]) == ("error", "the card is an Ascend910B3, but Ascend950 was asked for")


def test_canns_own_aclnn_function_is_found_by_its_header(project, ttk):
    project.write_cases(row("add", "aclnnAdd", "((8,),(8,),(8,))", scalar_dtypes="('float32',)"))
    case = ttk("aclnn", "-i", "cases.csv", "-o", "result.csv").cases["add"]
    assert (case["status"], case["device"]) == ("pass", "cann:0")
    (result,) = project.read_csv("result.csv")
    assert float(result["op_perf_us"]) > 0


def test_the_example_passes_on_the_emulator_beside_a_card_and_gives_no_time(project, ttk):
    finished = ttk(
        "aclnn",
        "-i",
        REPOSITORY / "cases/aclnn/aclnn_add.csv",
        "--cpu",
        "-o",
        "result.csv",
        XDG_CACHE_HOME=os.environ.get("XDG_CACHE_HOME", ""),
    )
    assert {(case["status"], case["device"][:8]) for case in finished.cases.values()} == {("pass", "emulator")}
    times = [cell for result in project.read_csv("result.csv") for name, cell in result.items() if "perf_us" in name]
    assert not any(character.isdigit() for character in "".join(times))


def test_the_self_test_passes_every_step(ttk):
    finished = ttk("selftest")
    assert [check["passed"] for check in finished.json["checks"]] == [True] * 14  # seven on each card
    assert finished.status == 0


def test_the_self_test_names_the_steps_that_fail(ttk, tmp_path):
    finished = ttk("selftest", TTK_CANN_PYTHON="/bin/false", XDG_CACHE_HOME=str(tmp_path))
    assert [check["passed"] for check in finished.json["checks"]][:7] == [True] * 3 + [False] * 4
    assert finished.status == 1


def test_without_cann_the_reason_says_where_it_was_sought(monkeypatch, tmp_path):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path))
    card, emulator = cann.probe()
    assert card.reason == f"no CANN in {tmp_path}; if it is elsewhere, set ASCEND_HOME_PATH"
    assert len(emulator.devices) >= 2
    assert cann.worker_environment() == {}


@pytest.mark.parametrize(("value", "count"), [("5", 5), ("0", 0), ("many", 0)])
def test_the_number_of_emulated_devices_is_an_option(monkeypatch, value, count):
    monkeypatch.setenv("TTK_EMULATOR_DEVICES", value)
    backend = cann.emulator_backend()
    assert (len(backend.devices), bool(backend.reason)) == (count, not count)


def test_packages_are_searched_in_canns_order(monkeypatch, root, tmp_path):
    shutil.copytree(root / "lib64", tmp_path / "lib64")
    Project(tmp_path).write("opp/vendors/config.ini", "load_priority=b, a\n")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path))
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", "/first::/second")
    assert [package.name for package in cann.operator_packages()] == ["first", "second", "b", "a"]
