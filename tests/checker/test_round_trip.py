"""Our own notes pass our own checker in every preset, and one flipped sign is found on its line."""

import re
from pathlib import Path

import pytest

import betahat as bh
from betahat.notation import PRESETS

DEMAND = Path(__file__).parents[2] / "examples" / "demand.csv"


def faults(report):
    return [
        (step.status, step.source, step.message)
        for step in report.steps
        if step.status not in ("proved", "tested", "given")
    ]


def wrong_lines(report):
    return [step.line for step in report.steps if step.status == "wrong"]


def flipped(tex, part):
    """With the first sign of `part` changed where it first occurs, and the number of that line."""
    start = tex.index(part)
    at = start + min(part.index(sign) for sign in (" + ", " - ") if sign in part) + 1
    return tex[:at] + {"+": "-", "-": "+"}[tex[at]] + tex[at + 1 :], tex.count("\n", 0, at) + 1


@pytest.fixture(scope="module")
def course():
    return bh.notes()


@pytest.mark.parametrize("notation", PRESETS)
def test_every_step_of_the_course_is_decided_and_right(course, notation):
    report = bh.check(bh.render(course, "article", notation))
    assert faults(report) == []
    assert sum(step.status == "proved" for step in report.steps) > 1000


@pytest.mark.parametrize(("format", "suffix"), [("slides", "tex"), ("markdown", "md")])
def test_so_it_is_in_other_formats(course, format, suffix):
    assert faults(bh.check(bh.render(course, format), suffix)) == []


RENAMED = {
    "vectors": "plain",
    "transpose": "T",
    "variance": "V",
    "symbols": {"X": "Z", "y": "r", "beta": r"\btheta", "epsilon": r"\nu", "sigma": r"\tau", "n": "T", "i": "t"},
    "topics": {"restricted": {"R": "H"}, "svd": {"d": r"\kappa"}, "one-way-anova": {"g": "a", "D": "X"}},
}


def test_so_it_is_in_other_letters(course):
    tex = bh.render(course, "fragment", RENAMED)
    assert faults(bh.check(tex)) == []
    tex, line = flipped(tex, r"&= I - H - H + H H &&")
    assert wrong_lines(bh.check(tex))[:1] == [line]


def test_and_with_named_variables():
    m = bh.LinearModel(names=["price", "age"], responses=["demand"])
    assert faults(bh.check(bh.render(bh.notes(["model", "ols-closed-form", "f-test"], m), "article"))) == []


@pytest.mark.parametrize("topic", ["restricted", "interactions", "two-stage", "svd", "leave-one-out", "bayes"])
def test_comments_declare_no_result(topic):
    """Doubling the right side of a boxed equation is found at its line."""
    tex = bh.render(bh.derive(topic), "article", "greene")
    at = re.search(r"\\boxed\{[^\n]*? = ", tex).end()
    assert wrong_lines(bh.check(f"{tex[:at]}2 {tex[at:]}")) == [tex.count("\n", 0, at) + 1]


def test_a_flipped_sign_is_found_in_the_whole_course(course):
    tex, line = flipped(bh.render(course, "article"), r"&= \mathbf{I} - \mathbf{H} - \mathbf{H} + \mathbf{H}")
    assert wrong_lines(bh.check(tex))[:1] == [line]


@pytest.mark.parametrize(
    ("topic", "part"),
    [
        ("model", r"y_{2} &= \beta_{0} + \beta_{1} x_{21}"),
        ("ols", r"&= -2 \mathbf{X}' \mathbf{y} + 2"),
        ("ols-simple", r"&= \sum_{i=1}^{n} x_{i} y_{i} - n \bar{x} \bar{y} &&"),
        ("anova", "&= n - (k + 1)"),
        ("leverage", r"&= \sigma^{2} (1 - h_{ii})"),
        ("centring", r"\hat{\beta}_{0} &= \bar{y} - \bar{\mathbf{z}}'"),
        ("ridge", r"&= \boldsymbol{\beta} - \lambda"),
    ],
)
def test_a_flipped_sign_is_found_in_one_topic(topic, part):
    right = bh.render(bh.notes(topic), "article")
    tex, line = flipped(right, part)
    assert faults(bh.check(right)) == []
    assert wrong_lines(bh.check(tex))[:1] == [line]


@pytest.mark.parametrize(("format", "suffix"), [("article", "tex"), ("slides", "tex"), ("markdown", "md")])
def test_the_notes_on_a_table_check(format, suffix):
    text = bh.render(bh.notes(data=DEMAND, formula="demand ~ price"), format)
    assert faults(bh.check(text, suffix)) == []
    assert bh.check(text.replace("= 684 - 4.7", "= 684 + 4.7"), suffix).verdict == "wrong"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"$\begin{bmatrix} 2 & 4 \\ 1 & 3 \end{bmatrix} \to \begin{bmatrix} 1 & 2 \\ 0 & 1 \end{bmatrix}$", "correct"),
        (
            r"$\begin{bmatrix} 2 & 4 \\ 1 & 2 \end{bmatrix} \to \begin{bmatrix} 1 & 2 \\ 0 & 1 \end{bmatrix}$",
            "incomplete",
        ),
        (r"Regression. $110 = \beta_0 + 120 \beta_1 + \epsilon_1$, and $\sum e_i = 0$.", "correct"),
        (r"Regression. $110 = \beta_0 + 120 \beta_1 + \bar{y}$, and $\sum e_i = 0$.", "wrong"),
    ],
)
def test_the_lines_of_a_fit_by_hand(text, verdict):
    assert bh.check(text).verdict == verdict
