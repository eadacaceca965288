"""The skill pack that ships with the package."""

from pathlib import Path

SKILLS = Path(__file__).parents[1] / "skills"
"""In a checkout this is a link to .claude/skills; a wheel holds the files themselves."""


def skill_files() -> dict[str, str]:
    """The text of each file, by its path below the skills' folder."""
    paths = sorted(path for folder in SKILLS.glob("ttk-how-*") for path in folder.rglob("*.md"))
    return {path.relative_to(SKILLS).as_posix(): path.read_text(encoding="utf-8") for path in paths}
