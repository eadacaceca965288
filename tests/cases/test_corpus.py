"""Case files that TTK's users wrote. They are not part of the project, so these tests skip where they are absent."""

import csv

import pytest
from project import CORPUS

from ttk_mcp.cases.read import read_rows
from ttk_mcp.cases.rows import build_row
from ttk_mcp.cases.unparse import case_cells

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus is absent")


@pytest.fixture(scope="module")
def corpus():
    with (CORPUS / "index.csv").open(encoding="utf-8") as index:
        return [(listed, read_rows(CORPUS / listed["file"])) for listed in csv.DictReader(index)]


def test_every_file_reads_with_no_problem_and_matches_the_index(corpus):
    for listed, rows in corpus:
        assert [row.describe_problems() for row in rows if row.problems] == []
        assert (len(rows), sum(row.elements for row in rows)) == (int(listed["rows"]), int(listed["elements"]))
        assert {row.mode for row in rows} <= {listed["mode"]}


def test_every_case_reads_back_the_same_once_written(corpus):
    for _, rows in corpus:
        for row in rows:
            assert build_row(case_cells(row.case)).case == row.case, f"{row.file}:{row.line}"


def test_ttks_result_files_are_case_files():
    rows = read_rows(CORPUS / "results")
    assert [(row.problems, row.warnings) for row in rows] == [((), ())] * 12
