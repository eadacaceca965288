import shutil
from pathlib import Path

import pytest
from project import Project

SUBJECTS = Path(__file__).parent / "subjects"


@pytest.fixture(scope="session")
def run_rows(tmp_path_factory):
    """Runs rows, given by case name, in one go, in a project that holds subjects/. Gives the results by name."""

    def run(rows, *flags):
        project = Project(tmp_path_factory.mktemp("project"))
        shutil.copytree(SUBJECTS, project.root, dirs_exist_ok=True)
        project.write_cases(*({"testcase_name": name, **cells} for name, cells in rows.items()))
        finished = project.ttk("e2e", "-i", "cases.csv", "--json", "--seed", 1, *flags)
        assert "cases" in finished.json, finished.stdout + finished.stderr
        kinds = {name: cause["kind"] for cause in finished.json["causes"] for name in cause["cases"]}
        return {name: case | {"kind": kinds.get(name)} for name, case in finished.cases.items()}

    return run
