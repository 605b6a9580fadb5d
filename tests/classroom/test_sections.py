"""Matching answers to the problems 1, 2a, 2b and 3, however they are headed."""

import json

import pytest

from betahat.classroom.marking import mark
from betahat.classroom.sections import label_of

ANSWERS = (
    r"$\sum_i (x_i - \bar x)^2 = \sum_i x_i^2 - 2\bar x\sum_i x_i + n\bar x^2 = \sum_i x_i^2 - n\bar x^2$.",
    r"$HH = X(X'X)^{-1}X'X(X'X)^{-1}X' = H$.",
    r"$(I - H)(I - H) = I - 2H + HH = I - H$.",
    r"$Var(\hat\beta) = (X'X)^{-1}X' Var(y) X(X'X)^{-1} = \sigma^2 (X'X)^{-1}$.",
)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Problem 2(b): ridge", "2 b"),
        ("Homework 3, Question 1", "1"),
        ("Solution to Exercise 3.4", "3 4"),
        ("Q02", "2"),
        ("Problem Two", "2"),
        ("Question IV", "4"),
        ("Second problem", "2"),
        ("Problem 2, part b", "2 b"),
        ("Problem 2 (10 points)", "2"),
        ("1 A proof", "1"),
        ("Part (c)", "c"),
        ("2.a", "2 a"),
        ("Homework 3", ""),
        ("Problem Set 3", ""),
        ("Step 2", ""),
        ("Solution", ""),
        ("Answers", ""),
        ("Pa", ""),
        ("2026 spring", ""),
    ],
)
def test_labels(text, label):
    assert label_of(text) == tuple(label.split())


LAYOUTS = [
    (
        "tex",
        r"\section{Problem 1} @ \section{Problem 2} \subsection{(a)} @ \subsection{Part b} @ \section{Problem 3} @",
    ),
    ("tex", r"\section{Homework 3} \paragraph{1.} @ \paragraph{2a.} @ \paragraph{2b.} @ \paragraph{3.} @"),
    ("tex", r"\begin{enumerate}\item @ \item \begin{enumerate}\item @ \item @\end{enumerate} \item @\end{enumerate}"),
    (
        "tex",
        r"\begin{questions}\question @ \question \begin{parts}\part @ \part @\end{parts} \question @\end{questions}",
    ),
    ("tex", r"\textbf{1.} @||\textbf{2(a)} @||\textbf{(b)} @||\textbf{3.} @"),
    ("tex", r"\noindent\textbf{Answer 1:} @||Answer 2a: @||Answer 2b: @||Answer 3: @"),
    (
        "tex",
        r"\section{Problem 1} @ \section{Problem 2} \begin{enumerate}\item @ \item @\end{enumerate} "
        r"\section{Problem 3} @",
    ),
    (
        "tex",
        r"\section{The centred sum of squares} @ \section{Q2} (a) @||(b) @ \section{The variance of the estimator} @",
    ),
    ("md", "# Problem One|### Solution|@|# Problem Two|a) @||b) @|# Problem Three|1. First the rule.|2. @"),
    ("md", "**Q1.** @||**Q2 (a)** @||**Q2 (b)** @||**Q3.** @"),
    ("md", "## 1|@|## 2.1|@|## 2.2|@|## 3|@"),
    ("md", "1. @|2. The hat matrix|   a. @|   b. @|3. @"),
    ("md", "## Exercise 1|@|## Exercise 2|@||@|## Exercise 3|@"),
    ("txt", "Q1|@||Q2a|@||Q2b|@||Q3|@"),
    ("tex", r"\section{Sums} @ \section{Hat} \subsection{Twice} @ \subsection{Rest} @ \section{Spread} @"),
    ("txt", "1) @||2a) @||2b) @||3) @"),
    ("ipynb", "# Problem 1|@|# Problem 2a|@|# Problem 2b|@|# Problem 3|@"),
]


def written(tmp_path, suffix, layout, answers=ANSWERS):
    text = layout.replace("|", "\n")
    for answer in answers:
        text = text.replace("@", answer, 1)
    if suffix == "ipynb":
        text = json.dumps({"cells": [{"cell_type": "markdown", "source": text}], "nbformat": 4})
    (path := tmp_path / f"answers.{suffix}").write_text(text)
    return path


@pytest.mark.parametrize(("suffix", "layout"), LAYOUTS)
def test_ordinary_headings_give_full_marks(tmp_path, homework, suffix, layout):
    marks = mark(homework, written(tmp_path, suffix, layout))
    assert marks.total == 20, str(marks)


@pytest.mark.parametrize(
    "layout",
    [
        "@||@||@||@",
        "# Sums|@|# Hat|@|# Maker|@|# Spread|@",
        "# Problem 3|@|# Problem 1|@|# Problem 2a|@|# Problem 2b|@",
    ],
)
def test_work_under_no_heading_or_the_wrong_one_goes_to_review(tmp_path, homework, layout):
    marks = mark(homework, written(tmp_path, "md", layout))
    assert [own.score for own in marks.problems] == [None] * 4
    assert marks.suggested == 20


@pytest.mark.parametrize(
    ("layout", "score"),
    [
        ("# Problem 1|@|# Problem 2a|@|# Problem 2b|@", 0),
        (
            r"# Problem 1|@|# Problem 2a|@|# Problem 2b|@||Last: $Var(\hat\beta) = (X'X)^{-1}X' Var(y) X(X'X)^{-1}$",
            None,
        ),
        ("# Problem 1|@|# Problem 2a|@|# Problem 2b|@|# Problem 3|![](scan.png)", None),
        ("# Problem 1|@|# Problem 2a|@|# Problem 2b|@|# Problem 3|```|Var(b) = A Var(y) A'|```", None),
        ("# Problem 1|@|# Problem 2a|@|# Problem 2b|@|# Problem 7|$E[y] = X\\beta$", None),
    ],
)
def test_a_problem_is_missing_only_if_nothing_could_be_its_answer(tmp_path, homework, layout, score):
    assert [own.score for own in mark(homework, written(tmp_path, "md", layout)).problems] == [4, 4, 4, score]


def test_a_label_beside_a_formula_in_plain_text(tmp_path, homework):
    text = "Q2a. H H = X (X'X)^-1 X'X (X'X)^-1 X' = H\nQ2b. (I - H)(I - H) = I - 2H + H H = I - H\n"
    assert [own.score for own in mark(homework, written(tmp_path, "txt", text, ())).problems] == [0, 4, 4, 0]


def test_a_slip_under_an_unknown_title_is_not_charged_to_the_problem_before(tmp_path, homework):
    layout = "# The centred sum of squares|# Solution|@|# Hat|@ Hence $HX = 2X$."
    assert [own.score for own in mark(homework, written(tmp_path, "md", layout)).problems][:2] == [4, None]


def test_a_notebooks_answer_may_be_in_a_cell_that_is_not_read(tmp_path, homework):
    cells = [{"cell_type": "markdown", "source": "# Problem 2a"}, {"cell_type": "raw", "source": ANSWERS[1]}]
    (path := tmp_path / "a.ipynb").write_text(json.dumps({"cells": cells}))
    assert [own.score for own in mark(homework, path).problems] == [0, None, 0, 0]


def test_a_file_for_each_problem(tmp_path, homework):
    for name, answer in zip(("q1.tex", "hw3_problem2a.md", "2b.md", "P3.tex"), ANSWERS, strict=True):
        (tmp_path / name).write_text(answer)
    assert mark(homework, tmp_path).total == 20


def test_a_slip_under_a_heading_that_parts_share_is_not_charged_twice(tmp_path, homework):
    marks = mark(homework, written(tmp_path, "md", "# Q1|@|# Q2|@ Hence $HX = 2X$.||@|# Q3|@"))
    assert [own.score for own in marks.problems] == [4, None, None, 8]


def test_a_file_named_for_the_sheet_goes_by_its_headings(tmp_path, homework):
    path = written(tmp_path, "md", "1. @|2. Both|   a. @|   b. @|3. @").rename(tmp_path / "exercise3.md")
    assert mark(homework, path).total == 20
