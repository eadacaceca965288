"""The command and the tools."""

import json
import shutil

import pytest
from generate.suites import OPERATORS


def test_a_seed_fixes_the_suite_whatever_the_process(project):
    def text(seed, hash_seed):
        flags = ("--count", 12, "--seed", seed, "-o", "suite.csv", "--overwrite")
        assert project.ttk("generate", OPERATORS / "add", *flags, env={"PYTHONHASHSEED": hash_seed}).status == 0
        return (project.root / "suite.csv").read_text()

    assert text(1, "1") == text(1, "2") != text(2, "1")


@pytest.mark.parametrize("flags", [(), ("--overwrite", "--rule", "x.rank == 3")])
def test_an_existing_file_is_replaced_only_when_asked_and_only_by_a_suite(project, flags):
    mine = project.write("suite.csv", "my own rows\n")
    done = project.ttk("generate", OPERATORS / "trace", "-o", "suite.csv", *flags)
    assert done.status == 2
    assert ("found no valid row" if flags else "exists, and is left as it is") in done.stderr
    assert mine.read_text() == "my own rows\n"
    assert list(project.root.glob("*.csv")) == [mine]


def test_too_few_rows_are_said_to_be_too_few(project):
    suite = project.ttk("generate", OPERATORS / "trace", "-o", "suite.csv", "--count", 3, "--json").json
    assert len(project.read_csv("suite.csv")) == suite["rows"] == 3
    assert any(gap.startswith("dtypes") and "more rows" in gap for gap in suite["not_covered"])


@pytest.mark.anyio
async def test_the_tools_go_from_a_folder_without_a_golden_to_a_passing_suite(project):
    shutil.copytree(OPERATORS / "trace", project.root / "trace", ignore=shutil.ignore_patterns("tests"))
    async with project.client() as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content[0].text
            assert len(result.content[0].text) + len(json.dumps(result.structured_content, separators=",:")) <= 8192
            return result.structured_content

        tools = [tool for tool in (await client.list_tools()).tools if tool.name.startswith(("describe", "generate"))]
        assert len(json.dumps([(tool.name, tool.description, tool.input_schema) for tool in tools])) <= 4096

        described = await call("describe_operator", operator="trace")
        assert described["next_step"] == 'describe_operator(operator="trace", golden="scaffold")'
        written = await call("describe_operator", operator="trace", golden="scaffold")
        assert (
            "still to be written"
            in (await call("describe_operator", operator="trace", golden="try"))["error"]["message"]
        )
        project.write(written["path"], written["source"].rpartition("raise Not")[0] + "return x.trace()\n")

        suite = await call("generate_cases", operator="trace", path="suite.csv", count=20, rules="x.dtype = 'float32'")
        op_dir = str(project.root / "trace")
        assert suite["next_step"] == f'run_cases(path="suite.csv", op_dir="{op_dir}")'
        assert (await call("run_cases", path="suite.csv", op_dir=op_dir, wait=50))["counts"]["pass"] == 20
        trial = await call("describe_operator", operator="trace", golden="try", path="suite.csv", case="trace_020")
        assert trial["outputs"][0].startswith("float64 ()")

        for arguments in (
            {"operator": "trace", "path": "../outside.csv"},
            {"operator": "trace", "path": "../outside.py", "golden": "scaffold"},
            {"operator": str(OPERATORS / "add"), "golden": "scaffold"},
        ):
            refusal = await client.call_tool(
                "describe_operator" if "golden" in arguments else "generate_cases", arguments
            )
            assert refusal.is_error
            assert "not a place for your files" in refusal.content[0].text
