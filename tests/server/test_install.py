import json
import subprocess
from pathlib import Path

import pytest
from project import BIN

from ttk_mcp.errors import UsageError
from ttk_mcp.server.install import skill_copies
from ttk_mcp.server.install.configs import configure_clients
from ttk_mcp.server.install.project import install
from ttk_mcp.server.skills import skill_files

PROGRAM = Path("/opt/my tools/ttk-mcp")
CLAUDE = {"command": str(PROGRAM), "args": ["stdio"]}
OPENCODE = {"type": "local", "command": [str(PROGRAM), "stdio"]}


def configure(project):
    return {change.path: change for change in configure_clients(project.root, PROGRAM)}


def read(project, name):
    return json.loads((project.root / name).read_bytes())


def contents(project):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in project.root.rglob("*") if path.is_file()}


def test_a_project_is_set_up_with_a_command_that_needs_no_path(project):
    def run(*flags):
        command = ["ttk-mcp", "install", project.root, *flags]
        return subprocess.run(command, env={"PATH": str(BIN)}, capture_output=True, text=True, timeout=60)

    project.write("opencode.jsonc", "// Mine.\n{}")
    first = run()
    assert first.returncode == 1
    assert read(project, ".mcp.json") == {"mcpServers": {"ttk": {"command": str(BIN / "ttk-mcp"), "args": ["stdio"]}}}
    skills = project.root / ".claude/skills"
    assert {name: (skills / name).read_text(encoding="utf-8") for name in skill_files()} == skill_files()

    advice = next(line for line in first.stdout.splitlines() if line.startswith("opencode.jsonc: to do"))
    project.write("opencode.jsonc", '// Mine.\n{"mcp": {' + advice.partition('"mcp": ')[2] + ",}}")
    before = contents(project)
    again = run("--json")
    reply = json.loads(again.stdout)
    assert (again.returncode, reply["tools"] >= 4) == (0, True)
    assert {change["outcome"] for change in reply["configs"] + reply["skills"]} == {"unchanged"}
    assert contents(project) == before


def test_a_server_that_does_not_start_leaves_the_project_alone(project):
    with pytest.raises(UsageError, match=r"did not start .* nothing was written"):
        install(project.root, Path("/bin/false"))
    assert contents(project) == {}


def test_other_settings_stay_and_so_do_the_style_the_mode_and_a_link(project):
    theirs = {"other": {"command": "x", "env": {"URL": "a://b /* c */", "名": ",]"}}}
    real = project.root / "dotfiles.json"
    real.write_bytes(json.dumps({"mcpServers": theirs}, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"))
    real.chmod(0o600)
    (project.root / ".mcp.json").symlink_to(real)
    project.write("opencode.json", '{"model": "m", "mcp": {"servers": {"other": {"type": "local"}}}}')
    configure(project)
    assert read(project, "dotfiles.json") == {"mcpServers": theirs | {"ttk": CLAUDE}}
    assert real.read_bytes().startswith(b'{\r\n\t"mcpServers"')
    assert real.stat().st_mode & 0o777 == 0o600
    servers = {"other": {"type": "local"}, "ttk": OPENCODE}
    assert read(project, "opencode.json") == {"model": "m", "mcp": {"servers": servers}}


@pytest.mark.parametrize(
    "data",
    [
        b"{ // Why.\n}",
        b'{"a": [1,]}',
        b'{"a": 1, "a": 2}',
        b'{"a": 1e999}',
        b"{",
        b"[]",
        b'{"mcp": 1}',
        b'{"a": "\xff"}',
    ],
)
def test_a_file_that_cannot_be_rewritten_whole_is_left_with_advice(project, data):
    (project.root / "opencode.json").write_bytes(data)
    changes = configure(project)
    assert (project.root / "opencode.json").read_bytes() == data
    assert (changes["opencode.json"].outcome, changes[".mcp.json"].outcome) == ("to do", "added")
    assert changes["opencode.json"].note.endswith(f'"ttk": {json.dumps(OPENCODE)}')


def test_a_moved_program_is_followed_but_the_users_own_command_is_kept(project):
    remote = {"mcpServers": {"ttk": {"command": "ssh", "args": ["npu", "ttk-mcp", "stdio"]}}}
    project.write(".mcp.json", json.dumps(remote))
    old = {"type": "local", "command": ["/old/ttk-mcp", "stdio", "--workspace", "ops"], "timeout": 9}
    project.write("opencode.json", json.dumps({"mcp": {"ttk": old}}))
    assert [change.outcome for change in configure(project).values()] == ["kept", "updated"]
    assert read(project, ".mcp.json") == remote
    assert read(project, "opencode.json")["mcp"]["ttk"] == old | {"command": [str(PROGRAM), *old["command"][1:]]}


def test_a_new_version_replaces_the_skills_except_what_the_user_wrote(project, monkeypatch):
    def copy(text, *names):
        monkeypatch.setattr(skill_copies, "skill_files", lambda: {f"ttk-how-x/{name}.md": text for name in names})
        return {Path(change.path).stem: change.outcome for change in skill_copies.copy_skills(project.root)}

    copy("old", "plain", "edited", "dropped")
    for name in ("edited", "notes"):
        project.write(f".claude/skills/ttk-how-x/{name}.md", "mine")
    assert copy("new", "plain", "edited") == {"plain": "updated", "edited": "kept", "dropped": "removed"}
    assert copy("newer", "plain", "edited") == {"plain": "updated", "edited": "kept"}
    texts = {path.stem: path.read_text() for path in project.root.rglob("*.md")}
    assert texts == {"plain": "newer", "edited": "mine", "notes": "mine"}
