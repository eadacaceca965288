"""The report, in a real browser."""

import shutil
from dataclasses import replace

import pytest
from browser import open_browser
from project import row

from ttk_mcp.settings import Timing

MARKUP = [
    "</script><img src=x onerror=window.hacked=1>",
    '"><svg onload=window.hacked=1><!--<script>',
    "&lt;b&gt; {{ 7 * 7 }} 张量",
]
NAMES = "[...document.querySelectorAll('#list .name')].map((name) => name.textContent)"
TAIL = """
    def tail(x):
        print("<b>printed</b>")
        y = x.abs() + 1
        y[..., 48:] = 0
        return y

    def reference(x):
        return x.abs() + 1
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    with open_browser(program, tmp_path_factory.mktemp("profile")) as opened:
        yield opened


def choose(browser, control, value):
    browser.evaluate(f"byId({control!r}).value = {value!r}; byId({control!r}).dispatchEvent(new Event('input'))")
    return browser.evaluate(NAMES)


def expand_first(browser):
    return browser.evaluate("""new Promise((done) => {
        const line = document.querySelector('#list details');
        line.addEventListener('toggle', () => done(line.textContent));
        line.querySelector('summary').click();
    })""")


def test_a_failure_is_explained_and_users_text_stays_text(project, run, browser):
    project.write("op.py", TAIL)
    own = {"api": "op.tail", "golden_api": "op.reference"}
    good, timed = row(MARKUP[2], shapes="((4,32),)", **own), {"timing": Timing(enabled=True)}
    project.write_cases(good, row(f"{MARKUP[0]}!", shapes="(("))
    run(settings=timed)
    project.write_cases(good, row(MARKUP[0], shapes="((4,50),)", **own), row(MARKUP[1], MARKUP[1]))
    run(settings=timed, baseline="last", html="report.html")
    browser.open(project.root / "report.html")
    assert browser.evaluate(f"ready.then(() => {NAMES})") == MARKUP
    assert (choose(browser, "status", "pass"), choose(browser, "search", "nowhere")) == ([MARKUP[2]], [])

    browser.evaluate("document.querySelector('.card.fail').click()")
    assert browser.evaluate(NAMES) == [MARKUP[0]]
    text = expand_first(browser)
    assert all(part in text for part in ("tail_block", "Next: ", "8 wrong", "<b>printed</b>", "ttk e2e -i cases.csv"))
    greens = "[0, 49].map((x) => document.querySelector('canvas').getContext('2d').getImageData(x, 0, 1, 1).data[1])"
    right, wrong = browser.evaluate(greens)
    assert right > 200 > 50 > wrong
    assert browser.evaluate("[...document.querySelectorAll('.histogram i')].some((bar) => bar.offsetHeight > 50)")
    assert MARKUP[2] in browser.evaluate("document.querySelector('circle').textContent")

    assert browser.evaluate("[window.hacked, document.images.length, document.scripts.length]") == [None, 0, 2]
    assert browser.seen("Runtime.exceptionThrown") == []
    assert [logged for logged in browser.seen("Log.entryAdded") if logged["entry"]["level"] == "error"] == []
    assert len(browser.seen("Network.requestWillBeSent")) == 1


def test_a_large_run_stays_small_and_is_drawn_a_page_at_a_time(project, workspace, run, browser):
    project.write_cases(row("good"), row("bad", golden_api="torch.neg"))
    record = workspace.open_run(run().run_id)
    kinds = [int(position % 20 == 0) for position in range(20_000)]
    record.rows = [replace(record.rows[kind], name=f"n{at}") for at, kind in enumerate(kinds)]
    record.finished = {at: replace(record.finished[kind], position=at, name=f"n{at}") for at, kind in enumerate(kinds)}
    workspace.report(record, html=project.root / "report.html")
    assert (project.root / "report.html").stat().st_size < 300_000

    browser.open(project.root / "report.html")
    assert browser.evaluate(f"ready.then(() => {NAMES})") == [f"n{20 * index}" for index in range(100)]
    assert len(browser.evaluate(f"byId('more').click(); {NAMES}")) == 200
    assert choose(browser, "search", "N19980") == ["n19980"]
    assert "Reproduce" in expand_first(browser)
