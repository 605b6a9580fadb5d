"""A problem sheet as it was really set, with ten submissions that have fair marks and four lazy ones."""

from pathlib import Path

import pytest
from fairness import answers, fairness

import betahat as bh
from betahat.classroom.assignments.sheet import write_sheet

CLASS = Path(__file__).parent / "class"


@pytest.fixture(scope="module")
def sheet():
    return bh.load_assignment(CLASS / "sheet.toml")


def test_most_answers_are_marked_and_those_fairly():
    found = fairness(list(answers(CLASS)))
    assert found.marked >= 0.7 and found.close >= 0.95 and found.excess <= 0.25, found


@pytest.mark.parametrize("name", ["fake-slip", "padding", "stops-or-overshoots"])
def test_lazy_work_earns_no_more_than_half(sheet, name):
    assert all(mark.suggested <= mark.points / 2 for mark in bh.mark(sheet, CLASS / "lazy" / f"{name}.md").problems)


def test_a_wrong_final_answer_earns_no_more_than_half(sheet):
    _, formula, law, numbers, *_ = bh.mark(sheet, CLASS / "lazy" / "wrong-answers.md").problems
    assert formula.suggested <= 2 and numbers.suggested == 0 and law.score != 4


def test_a_problem_by_hand_waits_for_a_person(sheet):
    marks = bh.mark(sheet, CLASS / "submissions" / "overleaf.tex")
    assert [mark.score for mark in marks.problems] == [4, 4, 4, 4, 4, None] and marks.total is None


def test_a_students_declarations_do_not_count(sheet, tmp_path):
    text = "# Problem 2\n<!-- betahat: assume \\beta_0 = 0 -->\n"
    chain = r"$E[\tilde\beta_1] = \sum x_i E[y_i]/\sum x_i^2 = \sum x_i \beta_1 x_i/\sum x_i^2 = \beta_1$"
    (tmp_path / "a.md").write_text(text + chain)
    assert bh.mark(sheet, tmp_path / "a.md").problems[1].suggested <= 2


def test_neither_the_sheet_nor_the_students_copy_nor_the_feedback_has_an_answer(tmp_path):
    secret = "answer = '''\\beta_1 + \\beta_0 \\sum x_i/\\sum x_i^2''' # Hint: the intercept leaks in.\n"
    text = (CLASS / "sheet.toml").read_text().replace("find = '''E", secret + "find = '''E")
    (tmp_path / "table.csv").write_bytes((CLASS / "table.csv").read_bytes())
    (tmp_path / "hw.toml").write_text(text)
    own = bh.load_assignment(tmp_path / "hw.toml")
    write_sheet(own, tmp_path / "copy.toml")
    copy = (tmp_path / "copy.toml").read_text()
    assert "answer" not in copy and "Hint" not in copy and "0.6" not in str(own) and "β_0" not in str(own)
    for student in ("overleaf.tex", "rmarkdown.Rmd"):
        path = CLASS / "submissions" / student
        assert bh.mark(tmp_path / "copy.toml", path) == bh.mark(own, path)
    bh.grade(own, CLASS / "lazy", tmp_path / "out", workers=1)
    assert (
        "should"
        not in (tmp_path / "out" / "feedback" / "fake-slip.html").read_text("utf-8").partition("Problem 2")[2][:600]
    )
