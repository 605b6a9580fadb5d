"""Marks that a person enters in review.csv, and what the next run makes of them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from betahat import BetahatError, grade
from betahat.classroom.assignment import _loaded

ONE = _loaded("format = 1\n[[problem]]\npoints = 4\nclaim = 'HH = H'", "one.toml")
WORDS = "It holds because a projection <b>fixes</b> its image."
HEADER = "student,problem,mark,comment\n"


@pytest.fixture
def marked(folder, tmp_path):
    """Marks the class again, after saving review.csv with this content."""
    path, output = folder({"=Zoë.md": WORDS, "b.tex": "$HH = H$", "c.pdf": "%PDF"}), tmp_path / "out"

    def again(review=None):
        if review is not None:
            (output / "review.csv").write_bytes(review.encode() if isinstance(review, str) else review)
        with ThreadPoolExecutor(1) as executor:
            return grade(ONE, path, output, executor=executor)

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
        ("c,1,1,", "line 1: the first row must name"),
    ],
)
def test_a_bad_row_stops_the_run_and_changes_nothing(marked, tmp_path, review, message):
    with pytest.raises(BetahatError, match=f"review.csv, {message}"):
        marked(review)
    assert (tmp_path / "out/review.csv").read_text() == review
