import json
import shutil
from pathlib import Path

import pytest
from project import Project

SUBJECTS = Path(__file__).parent / "subjects"


@pytest.fixture(scope="session")
def run_rows(tmp_path_factory):
    """Runs rows, given by case name, in one go, in a project that holds subjects/. Gives the results by name."""

    def run(rows, *flags, installed=False):
        project = Project(tmp_path_factory.mktemp("project"))
        shutil.copytree(SUBJECTS, project.root, dirs_exist_ok=True)
        project.write_cases(*({"testcase_name": name, **cells} for name, cells in rows.items()))
        finished = project.ttk(
            "e2e",
            "-i",
            "cases.csv",
            "--json",
            "--seed",
            1,
            *flags,
            env={"PYTHONPATH": str(project.root)} if installed else None,
        )
        assert "cases" in finished.json, finished.stdout + finished.stderr
        lines = (Path(finished.json["folder"]) / "results.jsonl").read_text(encoding="utf-8").splitlines()
        stored = {result["name"]: result for result in map(json.loads, lines)}
        return {name: {"faults": [], "legs": []} | stored[name] | case for name, case in finished.cases.items()}

    return run
