import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import betahat as bh
from betahat.lectures import Fragment

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(formula="rent ~ area", **options):
    lecture = bh.Lecture(data=EXAMPLES / "lecture.csv", formula=formula, **options)
    return lecture.render(EXAMPLES / "lecture.tex.j2", check=True)


@pytest.mark.parametrize(
    "options, has, lacks",
    [
        ({}, ["9.61", r"\mathrm{RSS}"], "distance"),
        ({"formula": "rent ~ area + distance"}, ["area and distance"], "9.61"),
        ({"notation": "kutner"}, ["9.61", r"\mathrm{SSTO}"], r"\mathrm{RSS}"),
    ],
)
def test_the_example_follows_its_data_and_notation(compile_tex, options, has, lacks):
    rendered = example(**options)
    assert rendered.report.verdict == "correct"
    assert all(words in rendered.text for words in has) and lacks not in rendered.text
    compile_tex(rendered.text, passes=2)


def test_an_error_leaves_the_output_and_its_pictures(render, refusal):
    render("<< figure('fitted-line') >> << figure('fitted-line', m) >>", "md", "out.md")
    before = {file: file.read_bytes() for file in Path().glob("out*")}
    assert len(before) == 3 and all(file.name in Path("out.md").read_text() for file in Path().glob("*.svg"))
    refusal("<< figure('fitted-line') >> << m.y | label('') >>", "md", "out.md", formula="x ~ y")
    assert {file: file.read_bytes() for file in Path().glob("out*")} == before


@pytest.mark.parametrize(
    "output, words",
    [
        ("link.md", "also an input"),
        ("data.md", "also an input"),
        ("t.md.j2", "a template gives"),
        ("out.pdf", "a template gives"),
        ("out.tex", "not translated"),
        ("nowhere/out.md", "there is no folder"),
    ],
)
def test_an_output_that_is_refused(refusal, output, words):
    Path("data.md").write_text(table := "| x | y |\n|---|---|\n| 1 | 2 |\n| 2 | 5 |\n| 4 | 6 |\n")
    Path("link.md").symlink_to("t.md.j2")
    assert words in refusal("<< figure('residuals') >>", "md", output, data="data.md")
    assert sorted(os.listdir()) == ["data.md", "link.md", "t.md.j2"] and Path("data.md").read_text() == table


def test_without_data_there_is_no_fit(refusal):
    assert "--data" in refusal("<< fit.n >>", data=None, formula=None)
    assert "--data" in refusal("<< table('anova') >>", data=None, formula=None)


def test_cells_share_their_numbers():
    lecture = bh.Lecture(notation="kutner")
    assert lecture.show(lecture.m.ss_residual)._repr_markdown_() == r"$\mathrm{SSE}$"
    cells = ["<< m.y | label('a') >>", "<< it | numbered >>", "<< m.y | label('a') >>"]
    shown = [lecture.show(cell, it=lecture.m.X).text for cell in cells]
    assert "(1)" in shown[0] and "(2)" in shown[1] and shown[2] == shown[0]


def test_a_cell_shows_the_analysis_of_variance():
    lecture = bh.Lecture(data=EXAMPLES / "demand.csv", formula="demand ~ price")
    assert "| Residual | $3$ | $457.5$ |" in lecture.show(lecture.fit.anova).text


def test_pieces_leave_the_fragments_to_the_caller(tmp_path):
    (tmp_path / "t.tex").write_text("See $<< m.sigma >>$: << derive('ols') | steps(1) >>.")
    before, fragment, after = bh.Lecture().pieces(tmp_path / "t.tex")
    assert (before, after) == (r"See $\sigma$: ", ".") and isinstance(fragment, Fragment)
    assert "align" in bh.latex(fragment)


QUARTO = """---
title: "On << fit.response >>"
jupyter: python3
---
By @eq-tag and @eq-cell, the slope is << fit.coefficients[1] | number(3) >>.
<< derive("unbiasedness") | label("eq-tag") >>
<< figure("fitted-line") >>

<% raw %>
```{python}
import betahat as bh
bh.Lecture(notation="kutner").show('<< m.ss_total | label("eq-cell") >>')
```
<% endraw %>
"""


@pytest.mark.skipif(not shutil.which("quarto"), reason="Quarto is not installed")
def test_quarto_renders_the_tags_and_the_cells(render):
    render(QUARTO, "qmd", "week.qmd")
    environment = {**os.environ, "QUARTO_PYTHON": sys.executable}
    subprocess.run(["quarto", "render", "week.qmd", "--quiet"], env=environment, check=True, timeout=300)
    page = Path("week.html").read_text(encoding="utf-8")
    assert all(part in page for part in ('href="#eq-tag"', 'href="#eq-cell"', "3.60", "SSTO", "<svg"))
    assert "?@eq" not in page
