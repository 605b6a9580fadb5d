"""From a platform's download to the file that it imports."""

import csv
from concurrent.futures import ThreadPoolExecutor

import pytest

from betahat import BetahatError, grade
from betahat.classroom.assignments.assignment import _loaded

ONE = _loaded("format = 1\ntitle = 'HW 4'\n[[problem]]\npoints = 4\nclaim = 'HH = H'", "one.toml")
RIGHT, RESTATED, SCAN = "$HH = X(X'X)^{-1}X'X(X'X)^{-1}X' = H$\n", "$HH = H$\n", b"%PDF-1.4"
TYPED = """<p><img class="equation_image" data-equation-content="HH = X(X'X)^{-1}X'X(X'X)^{-1}X' = H" src="e"></p>"""
AT = "attempt_2026-01-05-10-00-00"
CANVAS = {"doeann_101_text.html": TYPED, "roebo_102_55_hw.tex": RESTATED, "poecy_LATE_103_56_hw.pdf": SCAN}
MOODLE = {"Ann Doe_77_assignsubmission_file_/a.tex": RIGHT, "Bo Roe_78_assignsubmission_file_/a.md": RESTATED}
BLACKBOARD = {f"HW 4_adoe_{AT}_hw.tex": RIGHT, f"HW 4_broe_{AT}_hw.tex": RESTATED}
GRADESCOPE = {
    "export/submission_1/a.tex": RIGHT,
    "export/submission_2/a.tex": RESTATED,
    "export/submission_metadata.yml": "---\nsubmission_1:\n  :submitters:\n  - :name: Ann\n    :sid: 's1'\n",
}
COLUMN = "HW 4 [Total Pts: 20 Score] |123"
CANVAS_ROSTER = (
    "Student,ID,SIS User ID,Section,HW 3 (8),HW 4 (9),Final Score\n    Points Possible,,,,5,10,(read only)\n"
    '"Doe, Ann",101,s1,A,3,,60\n"Roe, Bo",102,s2,A,4,,80\n"Poe, Cy",103,s3,A,5,,100\n'
)
CANVAS_HEAD = ["Student", "ID", "SIS User ID", "Section", "HW 4 (9)"]
MOODLE_HEAD = ["Kennung", "Name", "Bewertung", "Bestwertung"]
WORKSHEET = "Kennung;Name;Bewertung;Bestwertung\nTeilnehmer/in77;Ann Doe;;8,00\nTeilnehmer/in78;Bo Roe;;8,00\n"


def uploaded(folder, tmp_path, files, roster=None, column=None):
    if roster is not None:
        (tmp_path / "roster.csv").write_text(roster, "utf-8-sig")
    with ThreadPoolExecutor(1) as executor:
        path = None if roster is None else tmp_path / "roster.csv"
        grade(ONE, folder(files), tmp_path / "out", executor=executor, roster=path, column=column)
    if not (path := tmp_path / "out" / "upload.csv").exists():
        return None
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("files", "roster", "column", "rows"),
    [
        (
            CANVAS,
            None,
            None,
            [
                ["Student", "ID", "Section", "HW 4"],
                ["Points Possible", "", "", "4"],
                ["doeann", "101", "", "4"],
                ["roebo", "102", "", "0"],
            ],
        ),
        (
            CANVAS,
            CANVAS_ROSTER,
            None,
            [CANVAS_HEAD, ["Doe, Ann", "101", "s1", "A", "10"], ["Roe, Bo", "102", "s2", "A", "0"]],
        ),
        (GRADESCOPE, CANVAS_ROSTER, None, [CANVAS_HEAD, ["Doe, Ann", "101", "s1", "A", "10"]]),
        (
            MOODLE,
            None,
            None,
            [
                ["Identifier", "Last modified (grade)", "Grade"],
                ["Participant 77", "-", "4"],
                ["Participant 78", "-", "0"],
            ],
        ),
        (
            MOODLE,
            WORKSHEET,
            "Bewertung",
            [
                ["Kennung", "Name", "Bewertung", "Bestwertung"],
                ["Teilnehmer/in77", "Ann Doe", "8", "8,00"],
                ["Teilnehmer/in78", "Bo Roe", "0", "8,00"],
            ],
        ),
        (BLACKBOARD, None, None, None),
        (BLACKBOARD, None, COLUMN, [["Username", COLUMN], ["adoe", "20"], ["broe", "0"]]),
        (BLACKBOARD, f"Last Name,Username,{COLUMN}\nDoe,adoe,\n", None, [["Username", COLUMN], ["adoe", "20"]]),
        ({"ann.tex": RIGHT}, None, None, None),
    ],
)
def test_it_has_each_final_total_and_no_other_grade(folder, tmp_path, files, roster, column, rows):
    assert uploaded(folder, tmp_path, files, roster, column) == rows


@pytest.mark.parametrize(
    ("roster", "column", "message"),
    [
        ("", None, "no gradebook of"),
        ("a,b\n1,2\n", None, "no gradebook of"),
        (CANVAS_ROSTER.replace("HW 4", "Sheet 4"), None, "say with --column.*Sheet 4"),
        (CANVAS_ROSTER, "HW 5", "HW 5"),
        (CANVAS_ROSTER.replace(",10", ",20"), None, "no submission belongs"),
    ],
)
def test_a_roster_that_does_not_fit_stops_the_run(folder, tmp_path, roster, column, message):
    with pytest.raises(BetahatError, match=message):
        uploaded(folder, tmp_path, CANVAS, roster, column)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("title", ["", "Homework 4\n\n", '"Stats 301, section A, spring"\nExported on Monday\n'])
@pytest.mark.parametrize(
    ("files", "roster", "column", "rows"),
    [
        (CANVAS, CANVAS_ROSTER.lower(), None, [[*CANVAS_HEAD[:4], "hw 4 (9)"], ["doe, ann", "101", "s1", "a", "10"]]),
        (BLACKBOARD, f"USERNAME\t{COLUMN.upper()}\nadoe\t", None, [["Username", COLUMN.upper()], ["adoe", "20"]]),
        (MOODLE, WORKSHEET, "bewertung", [MOODLE_HEAD, ["Teilnehmer/in77", "Ann Doe", "8", "8,00"]]),
    ],
)
def test_a_roster_may_have_a_title_and_headings_in_any_case(folder, tmp_path, title, files, roster, column, rows):
    assert uploaded(folder, tmp_path, files, title + roster, column)[:2] == rows


def test_no_cell_becomes_a_formula(folder, tmp_path):
    rows = uploaded(folder, tmp_path, CANVAS, CANVAS_ROSTER.replace("Doe, Ann", "=1+1"))
    assert rows[1][0] == "'=1+1"


def test_a_mark_that_is_entered_adds_its_row(folder, tmp_path):
    assert len(uploaded(folder, tmp_path, CANVAS)) == 4
    (tmp_path / "out" / "review.csv").write_text("student,problem,mark\npoecy 103,1,2.5\n")
    assert ["poecy", "103", "", "2.5"] in uploaded(folder, tmp_path, CANVAS)


def test_a_pdf_or_a_picture_is_shown_with_the_answers_that_wait(folder, tmp_path):
    files = {
        "ann/scan.pdf": SCAN,
        "ann/photo.jpg": b"\x89PNG....",
        "ann/script.png": b"<svg onload='x'>",
        "bo.tex": RIGHT,
    }
    uploaded(folder, tmp_path, files)
    feedback = tmp_path / "out" / "feedback"
    assert {path.name for path in feedback.iterdir()} == {"ann.html", "ann.1.png", "ann.2.pdf", "bo.html"}
    assert '<iframe src="ann.2.pdf"' in (feedback / "ann.html").read_text("utf-8")
