import json
import re
import shutil
import subprocess

import pytest

from betahat.checker import Report, Step, check
from betahat.checker.views.page import as_page

HOMEWORK = r"""\section{<script>alert(1)</script>}
Let $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 I)$, and let $H$ be the hat matrix.
Then $\hat\beta \sim N(\beta, \sigma^2 (X'X)^{-1})$, $y'Hy \le y'y$ and $\operatorname{Var}(e) = \sigma^2 (I + H)$.
$$ H = X(X'X)^{-1}X'X(X'X)^{-1}X'X(X'X)^{-1}X'X(X'X)^{-1}X'X(X'X)^{-1}X'X(X'X)^{-1}X'X(X'X)^{-1}X' $$
Also $b = \foo \text{<img src=x>}$.
"""
MEASURE = """<script>
const boxes = [...document.querySelectorAll("mfrac, mtable")].map(node => node.getBoundingClientRect().height);
document.title = JSON.stringify({
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  tallest: Math.max(...boxes),
  fetched: performance.getEntriesByType("resource").length,
  statuses: [...document.querySelectorAll(".bh-step .bh-status")].map(node => node.innerText),
});
</script>"""


@pytest.fixture(scope="module")
def report():
    return check(HOMEWORK, name="<b>hw</b>.tex")


def test_the_page_is_typeset_and_stands_alone(report):
    page = as_page([report])
    assert page.count("<math") > len(report.steps) and 'class="latex"' not in page
    assert not re.search(r"<(script|link|img|b)\b|url\(|@import", page)
    assert "&lt;script&gt;" in page and r"<mark>\foo</mark>" in page


def test_a_notebook_gets_a_fragment_whose_style_stays_inside_it(report):
    fragment = report._repr_html_()
    rules = re.findall(r"^ *([^\s@{}][^{};\n]*)\{", fragment.partition("</style>")[0], re.MULTILINE)
    assert "<html" not in fragment and len(rules) > 10
    assert all(rule.startswith(".bh-report") for rule in rules)


def test_several_files_get_an_index(report):
    page = as_page([report, Report((Step(1, "a = a", "proved"),), file="two.md")])
    assert '<a href="#file-2">two.md</a>' in page and 'id="file-2"' in page


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_chromium_lays_the_page_out_on_a_narrow_screen(report, tmp_path):
    (tmp_path / "report.html").write_text(as_page([report]) + MEASURE, encoding="utf-8")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--window-size=500,900"]
    command = ["chromium", *flags, f"--user-data-dir={tmp_path}/profile", "--dump-dom", tmp_path / "report.html"]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    seen = json.loads(re.search("<title>(.*)</title>", dom)[1])
    assert seen["statuses"] == [step.status for step in report.steps]
    assert (seen["overflow"], seen["fetched"]) == (0, 0)
    assert seen["tallest"] > 30  # A matrix is stacked, so the MathML was understood.


def test_a_step_shows_what_it_needs_and_the_line_to_add_as_text():
    step = Step(1, "a = b", "undecided", "why", needs="the meaning of <b>", fix="<!-- betahat: let b = … -->")
    page = as_page([Report((step,))])
    assert "the meaning of &lt;b&gt;" in page and "<code>&lt;!-- betahat: let b = … --&gt;</code>" in page


def test_a_law_is_typeset_with_its_family():
    page = as_page([check(r"$X$ is $n \times p$. Then $e'e/\sigma^2 \sim \chi^2_{n-p}$", errors="normal")])
    assert "χ" in page.partition("<summary")[2].partition("</summary>")[0]
