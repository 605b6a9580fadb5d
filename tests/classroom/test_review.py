"""Marks that a person enters in review.csv, and what the next run makes of them."""

import csv
import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest

from betahat import BetahatError, grade
from betahat.classroom.assignments.assignment import _loaded
from betahat.classroom.grading import Grading
from betahat.classroom.marks import Decision

ONE = _loaded("format = 1\n[[problem]]\npoints = 4\nclaim = 'HH = H'", "one.toml")
WORDS = "It holds because a projection <b>fixes</b> its image."
HEADER = "student,problem,mark,comment\n"


@pytest.fixture
def marked(folder, tmp_path):
    """Marks the class again, after saving review.csv with this content."""
    path, output = folder({"=Zoë.md": WORDS, "b.tex": "$HH = H$", "c.pdf": "%PDF"}), tmp_path / "out"

    def again(review=None, assignment=ONE, **options):
        if review is not None:
            (output / "review.csv").write_bytes(review.encode() if isinstance(review, str) else review)
        with ThreadPoolExecutor(1) as executor:
            return grade(assignment, path, output, executor=executor, **options)

    again()
    return again


def test_the_page_shows_an_answer_for_review_as_it_was_written(marked, tmp_path):
    assert "projection &lt;b&gt;fixes" in (tmp_path / "out/feedback/Zoë.html").read_text("utf-8")


def test_a_persons_marks_reach_the_gradebook_and_the_feedback_and_stay(marked, tmp_path):
    review = (tmp_path / "out/review.csv").read_text("utf-8")
    entered = review.replace("in words,,", "in words,3.5,-0.5: say <why>") + "b,1,,,,1,\n"
    for book in (marked(entered), marked(), marked()):
        assert [marks.total for marks in book] == [3.5, 1, None]
        assert book["=Zoë"].problems[0].comment == "-0.5: say <why>"
    assert "say &lt;why&gt;" in (tmp_path / "out/feedback/Zoë.html").read_text("utf-8")
    assert "\nb,1,1,4," in (tmp_path / "out/gradebook.csv").read_text("utf-8")
    assert [marks.total for marks in marked(HEADER)] == [None, 0, None]


@pytest.mark.parametrize(
    "review",
    [
        "student;problem;mark\r\n'=Zoë;1;2,5\r\n;;\r\n".encode("cp1252"),
        "Student\tProblem\tMark\n=Zoë\t1\t2.50\n".encode("utf-16"),
        "Homework 4;;\n\nstudent;problem;mark\n=Zoë;1;2,5",
        "student,problem,mark\n=Zoe\u0308,1,2.5",
        '\ufeffmark,problem,student,mine\n"2,5", 1,=Zoë,x\n',
    ],
)
def test_as_spreadsheets_save_it(marked, review):
    assert marked(review)["=Zoë"].total == 2.5


def test_a_mark_lapses_when_the_work_changes(marked, folder):
    marked(HEADER + "c,1,4,Neat\nb,1,2,\n")
    folder({"c.pdf": "%PDF new"})
    book = marked()
    assert (book["b"].total, book["c"].total) == (2, None)
    assert "a person gave this 4 (Neat)" in book["c"].problems[0].doubts[-1]


@pytest.mark.parametrize(
    ("review", "message"),
    [
        (HEADER + "c,1,5,", "line 2: the mark must be a number from 0 to 4"),
        (HEADER + "c,1,3/4,", "line 2: the mark must be"),
        (HEADER + "c,1,-1,", "line 2: the mark must be"),
        (HEADER + "c,1,1,\nc,1,2,", "line 3: c already has a mark"),
        (HEADER + "d,1,1,", "line 2: there is no student 'd'"),
        (HEADER + "c,2,1,", "line 2: there is no problem '2'"),
        (HEADER + "c,1,2,5,good", "line 2: there are more cells than columns"),
        (HEADER + 'c,1,1,"open', "line 2: "),
        ("student,problem,grade\nc,1,1", "line 1: the first row must name"),
        ("student,problem,mark,comment,stamp\nc,1,1,Good, but slow", "line 2: 'but slow' is no stamp"),
        ("c,1,1,", "line 1: the first row must name"),
    ],
)
def test_a_bad_row_stops_the_run_and_changes_nothing(marked, tmp_path, review, message):
    with pytest.raises(BetahatError, match=f"review.csv, {message}"):
        marked(review)
    assert (tmp_path / "out/review.csv").read_text() == review


def entered(output, mark, comment=""):
    """The run's own review.csv, with this mark in its last row."""
    rows = list(csv.reader(io.StringIO((output / "review.csv").read_text("utf-8-sig"))))
    rows[-1][5:7] = mark, comment
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize(
    ("problem", "total"),
    [
        ("points = 4\nclaim = 'H H=H'\ntitle = 'Retyped'\nleap = 2\nfacts = ['HX = X']", 3),
        ("points = 4\nclaim = 'HX = X'", None),
        ("points = 2\nclaim = 'HH = H'", None),
        ("points = 4\nclaim = 'HH = H'\nmodel = { k = 1 }", None),
        ("points = 4\nclaim = 'HH = H'\ngiven = 'CX = 0'", None),
        ("points = 4\nclaim = 'HH = H'\nid = '2'", None),
    ],
)
def test_a_mark_belongs_to_its_problem_and_returns_with_it(marked, tmp_path, stamped, problem, total):
    other, review = _loaded(f"format = 1\n[[problem]]\n{problem}", "one.toml"), entered(tmp_path / "out", "3", "Neat")
    for book in (marked(review if stamped else HEADER + "c,1,3,Neat", other), marked(None, other)):
        assert book["c"].total == total
        assert [(own.student, own.mark, own.comment) for own in book.aside] == [("c", "3", "Neat")] * (not total)
    assert marked()["c"].problems[0].comment == "Neat"
    assert not (tmp_path / "out/set-aside.csv").exists()


def test_an_old_copy_of_the_file_revives_no_mark(marked, folder, tmp_path):
    review = entered(tmp_path / "out", "3")
    folder({"c.pdf": "%PDF new"})
    marked()
    (tmp_path / "out/marks.json").unlink()
    assert marked(review)["c"].total is None
    book = marked(entered(tmp_path / "out", "1"))
    assert (book["c"].total, [own.mark for own in book.aside]) == (1, ["3"])


def test_a_row_may_be_copied_for_another_student(marked, tmp_path):
    review = entered(tmp_path / "out", "3")
    assert [own.total for own in marked(review + review.splitlines()[-1].replace('"c"', "b"))] == [None, 3, 3]


def test_a_changed_answer_stays_for_review_until_it_is_marked_again(marked, folder):
    marked(HEADER + "b,1,2,")
    folder({"b.tex": "$H = HH$"})
    assert [book["b"].total for book in (marked(), marked(), marked(HEADER + "b,1,1,"))] == [None, None, 1]


def test_a_mark_waits_for_a_student_who_is_gone_and_passes_to_no_other(marked, tmp_path):
    marked(HEADER + "c,1,3,")
    moved = (tmp_path / "in/c.pdf").rename(tmp_path / "in/d.pdf")
    assert marked()["d"].total is None
    moved.rename(tmp_path / "in/c.pdf")
    assert marked()["c"].total == 3


def test_a_mark_that_is_saved_during_a_run_is_not_written_over(marked, tmp_path):
    def save(done, total):
        (tmp_path / "out/review.csv").write_text(HEADER + "c,1,3,")

    with pytest.raises(BetahatError, match="was saved while"):
        marked(progress=save)
    assert marked()["c"].total == 3


@pytest.mark.parametrize("title", ["Homework 4", "Homework 5"])
def test_what_0_2_0_saved_opens_whole(tmp_path, title):
    saved = shutil.copytree(Path(__file__).parent / "saved-by-0.2.0", tmp_path / "saved")
    assignment = _loaded((saved / "homework.toml").read_text().replace("Homework 4", title), "homework.toml")
    given = {
        row["comment"]: float(row["mark"])
        for row in csv.DictReader((saved / "out/review.csv").read_text().splitlines())
    }
    for _ in range(2):
        book = grade(assignment, saved / "in", saved / "out", workers=1)
        counted = {own.student: own.problems[0] for own in book if own.total is not None}
        assert {own.comment: float(own.mark) for own in book.aside} | {
            own.comment: own.score for own in counted.values()
        } == given
        # It took first_user and second_user for one student, whose mark is neither's.
        assert set(counted) == (
            {"Zoe B 77", "ann", "doeann 101", "j_smith", "leebo 103", "van_roe 102"} if "4" in title else set()
        )


def test_a_mark_can_be_entered_without_marking_the_class_again(homework, example, tmp_path):
    grading = Grading(homework, example / "submissions", None, tmp_path, describe=lambda *_: None)
    with ThreadPoolExecutor(1) as executor:
        grading.run(executor)
        grading.decide(["student-04"], "3", Decision(Fraction(5), "Expand $Var(Ay)$."))
        assert grading.book["student-04"].total == 10
        assert "Expand <math" in (tmp_path / "feedback" / "student-04.html").read_text("utf-8")
        again = Grading(homework, example / "submissions", None, tmp_path).run(executor)
    assert again.students == grading.book.students
