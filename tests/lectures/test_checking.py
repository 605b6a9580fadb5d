from pathlib import Path

import pytest

import betahat as bh

LOOPED = """<# Two lines
of comment #><< derive("ols") >>
<% macro slip(j) -%>
So $\\operatorname{tr}(H) = << j >>$.
<%- endmacro %>
<% for j in [2, 2, 3] %>
<< derive("unbiasedness") | steps(2, 3) >>
<< slip(j) >>
<% endfor %>
Since << m.beta_hat >> solves the normal equations, $X'e = 0$ and $HX = 2X$.
"""


@pytest.mark.parametrize("kind", ["tex", "md", "qmd"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_steps_are_at_the_lines_of_the_template(render, kind, newline):
    report = render(LOOPED.replace("\n", newline), kind, check=True).report
    assert [(step.line, step.column) for step in report.steps if step.status == "wrong"] == [(4, 26), (10, 71)]
    assert {step.line for step in report.steps} == {2, 4, 7, 10}
    assert {one.line for one in report.assumes} <= {None, 2, 7} and report.file == f"t.{kind}.j2"


@pytest.mark.parametrize(
    "template, options, verdict",
    [
        (r"$\operatorname{tr}(M) = 3$", {}, "correct"),
        (r"$\operatorname{tr}(H) = 2$", {"formula": "y ~ x + I(x**2)"}, "wrong"),
        (r"$\mathbf{1}'e = 0$", {}, "correct"),
        (r"$\mathbf{1}'e = 0$", {"formula": "y ~ 0 + x"}, "wrong"),
        (r"$SSR = \hat u'\hat u$", {"notation": "wooldridge"}, "correct"),
        (r"So $SSR = e'e$", {"notation": "kutner"}, "wrong"),
        (r"<% set m = LinearModel(k=3) %>$\operatorname{tr}(H) = 4$", {}, "correct"),
        (r"If the errors are normal, $\hat\beta \sim N(\beta, \sigma^2 (X'X)^{-1})$.", {}, "correct"),
        (r"So $\hat\beta = << m.beta_hat.definition >>$ and $X'We = 0$", {"weights": "x"}, "correct"),
        (r"$\hat\beta_1 = << fit.coefficients[1] | number(3) >>$, $R^2 = 0.997$", {}, "correct"),
        (r"$\hat\beta_1 = << fit.coefficients[0] | number(3) >>$, $HX = X$", {}, "incomplete"),
        (r"$R^2 = 0.995$, $HX = X$", {}, "incomplete"),
        ("% betahat: skip\n$R^2 = 0.995$, $HX = X$", {}, "correct"),
        (r"$<< fit.equation() >>$ << fit >> << fit.anova >> << figure('leverage') >> $HX = X$", {}, "correct"),
        (r"<< equation(m.hat_matrix * m.y, m.y) | display >>", {}, "wrong"),
    ],
)
def test_it_knows_what_was_rendered(render, template, options, verdict):
    assert render(template, check=True, **options).report.verdict == verdict


@pytest.mark.parametrize("topic", [topic.name for topic in bh.topics() if not topic.objection(bh.LinearModel(k=1))])
def test_a_topic_is_correct_and_leaves_the_text_around_it_alone(render, topic):
    text = f"<< derive('{topic}') >>\n\nSo $Var(\\hat\\beta) = \\sigma^2 (X'X)^{{-1}}$ and $HH = 2H$."
    *steps, last = render(text, check=True).report.steps
    assert [step.source for step in steps if step.status not in ("proved", "given", "tested")] == []
    assert (last.status, last.line) == ("wrong", 3)


def test_an_included_file_is_read(render):
    Path("macros.tex").write_text("\\newcommand{\\hm}{H}\n\n$\\hm X = 2X$\n")
    report = render("<< 1 >>\n\\input{macros}\n$\\hm\\hm = \\hm$", check=True).report
    assert [(step.file, step.line, step.status) for step in report.steps] == [
        ("macros.tex", 3, "wrong"),
        ("t.tex.j2", 3, "proved"),
    ]
