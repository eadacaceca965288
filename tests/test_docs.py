"""The manual and the skills are run as a reader would follow them."""

import json
import re
import runpy
import shlex
import shutil

import pytest
from project import REPOSITORY

PAGES = sorted(
    {
        path.resolve()
        for pattern in ("*.md", "docs/*.md", ".claude/skills/**/*.md", "ttk_mcp/**/*.md")
        for path in REPOSITORY.glob(pattern)
    }
)
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))


@each_page
@pytest.mark.anyio
async def test_the_examples_work(page, project):
    """A titled block is a file, `$ ttk` lines are commands, and a `tool` block is a call: `name {arguments}`."""
    shutil.copytree(REPOSITORY / "cases", project.root / "cases")
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    if any(language == "tool" for language, _, _ in blocks):
        async with project.client() as client:
            await follow(blocks, project, client)
    else:
        await follow(blocks, project, None)


async def follow(blocks, project, client):
    for language, title, text in blocks:
        if title:
            project.write(title, text)
        elif language == "tool":
            name, arguments = text.split(maxsplit=1)
            result = await client.call_tool(name, json.loads(arguments))
            assert not result.is_error, result.content[0].text
        elif language == "console":
            for command, status in re.findall(r"^\$ ttk (.*?)(?:\s+# exits (\d+))?$", text, re.MULTILINE):
                done = project.ttk(*shlex.split(command, comments=True))
                assert done.status == int(status or 0), f"ttk {command}\n{done.stdout}{done.stderr}"


@each_page
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_generated_pages_are_current():
    regenerated = runpy.run_path(str(REPOSITORY / "docs/generate.py"))["regenerated"]
    texts = {page.name: page.read_text(encoding="utf-8") for page in (REPOSITORY / "docs").glob("*.md")}
    assert [name for name, text in texts.items() if regenerated(text) != text] == [], "run `make docs`"
