"""Audits of an AscendC operator, through the command and the tool."""

import json
from pathlib import Path

import pytest
from project import row

from ttk_mcp.server.tools.audit import AuditCases

NEGATE = Path(__file__).parent / "operators" / "negate"
SOURCE = (NEGATE / "op_kernel/negate.cpp").read_text().splitlines()


def line(mark):
    return next(number for number, text in enumerate(SOURCE, 1) if text.endswith(f"// {mark}"))


def kernel_row(name, shape=(37,), dtype="float32", **cells):
    tensors = {"shapes": [list(shape)], "dtypes": [dtype]}
    sides = {f"{side}_{key}": value for side in ("input", "output") for key, value in tensors.items()}
    return {"testcase_name": name, "op_name": "negate", **sides, **cells}


def audit(project, *flags):
    return project.ttk("audit", "-i", "cases.csv", "--op-dir", NEGATE, "--cpu", *flags)


def gaps(reply):
    return [(gap["kind"], gap["missing"], gap["counts"], bool(gap["closed_by"])) for gap in reply["gaps"]]


def test_unreached_dtypes_keys_and_lines_are_named_and_the_proposals_reach_them(project):
    # None of the last three compares anything, so what they would reach does not count.
    project.write_cases(
        kernel_row("plain"),
        kernel_row("off", dtype="int16", is_enabled="False"),
        kernel_row("refusal", (1,), expect_error="True"),
        kernel_row("misshapen", (101,), output_shapes="((102,),)"),
    )
    before = audit(project, "-o", "cases.csv", "--json")
    assert before.status == 1
    assert gaps(before.json) == [
        ("dtypes", ["int16/int16"], True, True),
        ("tiling_key", ["2"], True, True),
        ("lines", [f"negate.cpp:{line('single')}"], True, True),
        ("lines", [f"negate.cpp:{line('integers')},{line('key 2')}"], True, True),
        ("lines", [f"negate.cpp:{line('never')}"], False, False),
    ]
    assert "no variant" in before.json["gaps"][3]["why"]

    after = audit(project, "--json")
    assert (after.status, after.json["proposals"]) == (0, [])
    assert gaps(after.json) == [("lines", [f"negate.cpp:{line('never')}"], False, False)]
    (strength,) = after.json["operators"]
    assert (strength["dtypes"], strength["tiling_keys"]) == ([2, 2], [2, 2])
    assert strength["lines"][0] == strength["lines"][1] - 1

    names = [case["testcase_name"] for case in before.json["proposals"]]
    run = project.ttk("kernel", "-i", "cases.csv", "--op-dir", NEGATE, "--cpu", "-t", ",".join(names), "--json")
    assert run.statuses == dict.fromkeys(names, "pass")


@pytest.mark.anyio
async def test_an_agent_closes_the_gaps_of_an_aclnn_suite(project):
    project.write_cases(row("aligned", "aclnnNegate", "((8,8),(8,8))"))
    arguments = {"path": "cases.csv", "op_dir": str(NEGATE), "device": "cpu", "seconds": 45}

    async def call(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        assert len(result.content[0].text) + len(json.dumps(result.structured_content)) <= 8192
        return result.structured_content

    async def finished_audit():
        """On a slow host the builds take more than one call."""
        for _ in range(6):
            if not (reply := await call("audit_cases", **arguments))["unfinished"]:
                break
        return reply

    async with project.client() as client:
        late = await call("audit_cases", **arguments | {"seconds": 0})
        assert (late["exit_status"], late["gaps"], len(late["unfinished"])) == (1, [], 1)
        refused = await client.call_tool("audit_cases", arguments | {"add_to": "../outside.csv"})
        assert refused.is_error

        before = await finished_audit()
        assert [gap["kind"] for gap in before["gaps"]] == ["cannot_tell", "dtypes", "tiling_key", *["lines"] * 3]
        await call("write_case", path="cases.csv", cases=before["proposals"])
        assert (await finished_audit())["exit_status"] == 0

        # The same workers have now run every line, and must have forgotten it.
        project.write_cases(row("aligned", "aclnnNegate", "((8,8),(8,8))"))
        assert await finished_audit() == before


def test_the_tool_is_described_briefly():
    definition = AuditCases.definition()
    assert len(definition.description) + len(json.dumps(definition.input_schema, separators=(",", ":"))) <= 1500
