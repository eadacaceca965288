import pytest
from project import row

from ttk_mcp.reply import render
from ttk_mcp.reports.plain import json_size

WRONG = {"golden_api": "torch.neg"}


def test_every_kind_of_change_is_listed(project, run):
    project.write("op.py", "def size(x):\n    return x\n")
    own = row("repaired", "op.size", golden_api="torch.abs")
    project.write_cases(own, row("broken"), row("gone"), row("off"), row("same"), row("stuck", **WRONG))
    first = run()
    project.write("op.py", "def size(x):\n    return x.abs()\n")
    project.write_cases(
        own, row("broken", **WRONG), row("new"), row("off", is_enabled="0"), row("same"), row("stuck", **WRONG)
    )
    second = run()
    compared = project.ttk("compare", first.run_id, second.run_id, "--json")
    names = {
        key: [change["name"] for change in compared.json[key]]
        for key in compared.json["counts"]
        if compared.json.get(key)
    }
    assert names == {
        "newly_failing": ["broken"],
        "fixed": ["repaired"],
        "newly_skipped": ["off"],
        "added": ["new"],
        "removed": ["gone"],
    }
    assert (compared.status, compared.json["counts"]["still_failing"]) == (1, 1)
    assert compared.json["changed_files"] == ["cases.csv", "op.py"]
    assert "no earlier run" in project.ttk("compare", "last", first.run_id).stderr
    assert "is an input" in project.ttk("compare", "--html", "op.py").stderr


def test_a_name_that_two_files_use_is_told_apart(project, run):
    for name in ("suite/a.csv", "suite/b.csv"):
        project.write_cases(row("same"), name=name)
    run("suite")
    project.write_cases(row("same", **WRONG), name="suite/b.csv")
    assert [change.name for change in run("suite", baseline="last").comparison.newly_failing] == ["b.csv:same"]


def test_the_summary_says_what_separates_the_failures(project, run):
    project.write("op.py", "def size(x):\n    return x.abs() * (1 if x.element_size() == 4 else 2)\n")
    dtypes = ("float16", "float32")
    project.write_cases(
        *(
            row(f"{d}_{n}", "op.size", f"(({n},),)", f"'{d}'", golden_api="torch.abs")
            for d in dtypes
            for n in (9, 64, 65)
        )
    )
    assert [cause.separation for cause in run().causes] == ["all float16; none of the 3 passing rows is like this"]


def test_a_warning_and_a_skip_name_their_cases(project, run):
    endless = [row(f"nan{at}", "torch.log", input_data_ranges="((-2, -1),)") for at in range(4)]
    project.write_cases(row("sound"), *endless, row("off", golden_api="disable"))
    summary = run()
    assert [(note.count, note.cases) for note in summary.skipped] == [(1, ["off"])]
    assert "everywhere" in summary.warnings[0].text
    assert "\n  In nan0, nan1, nan2 and 1 more\n" in render(summary)


@pytest.mark.anyio
async def test_the_tools_name_what_was_not_fixed_compare_and_write_html(project):
    names = [f"case_with_a_long_name_{index}" for index in range(300)]
    project.write_cases(*(row(name, **WRONG) for name in names))
    async with project.client() as client:
        first = (await client.call_tool("run_cases", {"path": "cases.csv", "device": "cpu"})).structured_content
        project.write_cases(*(row(name, input_data_ranges="((0, 0),)", **WRONG) for name in names[:200]))
        second = await client.call_tool("run_cases", {"failed_in": "last", "repeats": 3})
        caveats = second.structured_content["caveats"]
        assert [(each["kind"], each["count"]) for each in caveats] == [("dropped", 100), ("range", 200)]
        assert all(each["detail"] in second.content[0].text for each in caveats)
        assert second.structured_content["performance"][0]["repeats"] == 3

        arguments = {"run_id": "last", "baseline": first["run_id"], "html": "out/report.html"}
        compared = await client.call_tool("get_run", arguments)
        reply = compared.structured_content
        assert [reply["comparison"]["counts"][key] for key in ("not_fixed", "removed", "fixed")] == [200, 100, 0]
        assert json_size(reply) + len(compared.content[0].text) <= 8192
        assert "ttk compare" in reply["left_out"]
        assert (project.root / "out/report.html").samefile(reply["html_file"])
        for html in ("../outside.html", "cases.csv"):
            assert (await client.call_tool("get_run", {"run_id": "last", "html": html})).is_error
