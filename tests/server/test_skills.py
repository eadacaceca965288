"""The skills' form and their agreement with the interfaces. tests/test_docs.py runs their examples."""

import ast
import json
import re
import shlex
from importlib.metadata import version
from typing import get_args

import pytest
import skills_ref
from mcp import MCPError
from project import REPOSITORY

from ttk_mcp.cli.parser import build_parser
from ttk_mcp.errors import Kind
from ttk_mcp.server.skills import SKILLS, skill_files
from ttk_mcp.server.tools import TOOLS

FILES = skill_files()
NAMES = [f"ttk-how-{job}" for job in ("diagnose", "fix-kernel", "generalize", "run-test", "write-case", "write-plugin")]
ALL_TEXT = "\n".join(FILES.values())


@pytest.mark.parametrize("name", NAMES)
def test_a_skill_is_valid_short_and_whole_by_itself(name):
    text = FILES[f"{name}/SKILL.md"]
    assert skills_ref.validate(SKILLS / name) == []
    assert len(text) < 6000
    assert "## Keep a pass honest" in text
    own = {path.removeprefix(f"{name}/"): text for path, text in FILES.items() if path.startswith(f"{name}/")}
    links = {target for text in own.values() for target in re.findall(r"\]\(([^)]+)\)", text)}
    assert links == own.keys() - {"SKILL.md"}
    assert all(re.fullmatch(r"references/[\w-]+\.md", link) and link in text for link in links)


def test_the_skills_name_each_other_every_tool_and_every_kind_of_finding():
    assert {path.partition("/")[0] for path in FILES} == set(re.findall(r"ttk-how-[\w-]+", ALL_TEXT)) == set(NAMES)
    assert [tool.tool_name for tool in TOOLS if f"`{tool.tool_name}(" not in ALL_TEXT] == []
    assert [kind for kind in get_args(Kind) if f"`{kind}`" not in ALL_TEXT] == []


def test_every_call_in_the_skills_is_one_that_a_tool_takes():
    arguments = {tool.tool_name: tool.model_fields.keys() for tool in TOOLS}
    for text in re.findall(r"`([a-z]+_[a-z_]+\([^`]*\))`", ALL_TEXT):
        call = ast.parse(text, mode="eval").body
        assert not call.args and {keyword.arg for keyword in call.keywords} <= arguments[call.func.id], text


def test_every_command_in_the_skills_is_one_that_the_cli_takes():
    commands = re.findall(r"(?:`|^)ttk ([^`\n]+)", ALL_TEXT, re.MULTILINE)
    assert commands
    for words in map(shlex.split, commands):
        assert build_parser(words[:1]).parse_args(words).command == words[0]


@pytest.mark.anyio
@pytest.mark.parametrize("era", [{}, {"mode": "legacy"}], ids=["2026", "2025"])
async def test_the_skills_are_served_as_resources(project, era):
    async with project.client(**era) as client:
        listed = (await client.list_resources()).resources
        served = {one.uri: (await client.read_resource(one.uri)).contents[0].text for one in listed}
        assert served == {f"skill://{path}": text for path, text in FILES.items()}
        assert set(re.findall(r"skill://\S+\.md", client.instructions)) <= served.keys()
        with pytest.raises(MCPError, match="no resource"):
            await client.read_resource("skill://ttk-how-diagnose/../../../pyproject.toml")


def test_the_plugin_names_this_version_and_these_skills():
    plugin, market = (
        json.loads((REPOSITORY / f".claude-plugin/{name}.json").read_bytes()) for name in ("plugin", "marketplace")
    )
    assert plugin["version"] == version("ttk-mcp")
    assert (REPOSITORY / plugin["skills"]).samefile(SKILLS)
    assert [(entry["name"], entry["source"]) for entry in market["plugins"]] == [(plugin["name"], "./")]
    # The plugin's server replaces the checkout's, whose command is relative, only if it has the same name.
    assert plugin["mcpServers"].keys() == json.loads((REPOSITORY / ".mcp.json").read_bytes())["mcpServers"].keys()
