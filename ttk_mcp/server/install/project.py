"""Checks that the server starts in a project, then sets the project up."""

import os
import shlex
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from ttk_mcp.errors import UsageError
from ttk_mcp.reply import Lines, after
from ttk_mcp.server.install.change import Change
from ttk_mcp.server.install.configs import configure_clients
from ttk_mcp.server.install.skill_copies import FOLDER, copy_skills

# What both clients allow a server.
_START_SECONDS = 30


@dataclass(frozen=True)
class Installed:
    project: str
    command: list[str]
    tools: int
    configs: list[Change]
    skills: list[Change]

    @property
    def complete(self) -> bool:
        return all(change.outcome != "to do" for change in self.configs)

    def lines(self) -> Lines:
        yield f"`{shlex.join(self.command)}` starts in {self.project}, with {self.tools} tools"
        for change in (*self.configs, *(change for change in self.skills if change.note)):
            yield f"{change.path}: {change.outcome}{after(': ', change.note)}"
        counts = Counter(change.outcome for change in self.skills)
        yield f"{FOLDER}: {', '.join(f'{count} {outcome}' for outcome, count in counts.items()) or 'unchanged'}"
        yield "Restart Claude Code or OpenCode in that folder. Claude Code asks once whether to use the server."


def install(project: Path, program: Path) -> Installed:
    """`program` is the absolute path of ttk-mcp, as a client's PATH is seldom the shell's."""
    command = [str(program), "stdio"]
    try:
        tools = anyio.run(_count_tools, command, project)
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        reason = str(error) or f"no answer in {_START_SECONDS} s"
        raise UsageError(f"`{shlex.join(command)}` did not start ({reason}), so nothing was written") from error
    skills = copy_skills(project)
    return Installed(str(project), command, tools, configure_clients(project, program), skills)


async def _count_tools(command: list[str], project: Path) -> int:
    server = StdioServerParameters(command=command[0], args=command[1:], cwd=project, env=dict(os.environ))
    with anyio.fail_after(_START_SECONDS):
        async with Client(server, mode="legacy") as client:  # The handshake, as both clients use it.
            return len((await client.list_tools()).tools)
