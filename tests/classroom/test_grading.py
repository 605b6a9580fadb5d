"""Whole folders: who is who, what is written, and what a bad submission can cost."""

import csv
import io
import os
import signal
import sys
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from betahat import BetahatError, grade, mark
from betahat.checker import checking
from betahat.classroom import grading
from betahat.classroom.assignments.assignment import _loaded
from betahat.classroom.submissions import files as submissions

PROOF = "$HH = X(X'X)^{-1}X'X(X'X)^{-1}X' = H$\n"
RESTATED = "$HH = H$\n"
ONE = _loaded("format = 1\n[[problem]]\npoints = 4\nclaim = 'HH = H'", "one.toml")


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def totals(path, assignment=ONE, **options):
    with ThreadPoolExecutor(1) as executor:
        return {marks.student: marks.total for marks in grade(assignment, path, executor=executor, **options)}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_example_shows_each_outcome_and_is_marked_alike_by_any_executor(homework, example, tmp_path):
    book = grade(homework, example / "submissions", tmp_path / "own", workers=2)
    assert {marks.student: [(mark.outcome, mark.score) for mark in marks.problems] for marks in book} == {
        "student-01": [("complete", 4), ("complete", 4), ("complete", 4), ("complete", 8)],
        "student-02": [("wrong answer", 1.5), ("complete", 4), ("complete", 4), ("complete", 8)],
        "student-03": [("no work", 0)] * 4,
        "student-04": [("unfinished", 1), ("complete", 4), ("missing", 0), ("leap", None)],
        "student-05": [("no work", None), ("missing", None), ("complete", 4), ("wrong answer", 3)],
    }
    with ProcessPoolExecutor(1) as executor:
        grade(homework, example / "submissions", tmp_path / "other", executor=executor)
    assert contents(tmp_path / "own") == contents(tmp_path / "other")
    rows = (tmp_path / "own" / "gradebook.csv").read_text("utf-8-sig").splitlines()
    assert (rows[2], rows[4]) == ("student-02,1.5,4,4,8,17.5,20,17.5,", "student-04,1,4,0,,,20,7,3")
    summary = (tmp_path / "own" / "summary.html").read_text()
    assert "a leap in line 10" in summary and "Commonest mistakes" in summary


def test_each_kind_of_submission(folder):
    cases = {
        "zip": (
            {"zip.zip": zipped({"hw/main.tex": r"\input{part}", "hw/part.tex": PROOF, "__MACOSX/._x.tex": "\0"})},
            4,
        ),
        "split": ({"split/main.tex": r"\input{m} $HH = \P\P = H$", "split/m.tex": r"\def\P{X(X'X)^{-1}X'}"}, 4),
        "copies": ({"copies/hw.tex": PROOF, "copies/hw (1).tex": PROOF, "copies/README.md": "My homework."}, 4),
        "versions": ({"versions/hw.tex": PROOF, "versions/hw-1.tex": RESTATED}, None),
        "utf16": ({"utf16.TEX": PROOF.encode("utf-16")}, 4),
        "bare": ({"bare": PROOF}, 4),
        "built": ({"built.tex": RESTATED, "built.pdf": "%PDF-1.4"}, 0),
        "scanned": ({"scanned/hw.tex": RESTATED, "scanned/page.jpg": b"\xff\xd8\xff"}, None),
        "pdf": ({"pdf.pdf": "%PDF-1.4"}, None),
        "renamed": ({"renamed.tex": "%PDF-1.4"}, None),
        "broken": ({"broken.zip": "PK"}, None),
        "empty": ({"empty.tex": ""}, None),
    }
    path = folder({name: content for files, _ in cases.values() for name, content in files.items()})
    assert totals(path) == {student: total for student, (_, total) in cases.items()}


def test_no_submission_reads_anothers_files(folder, tmp_path):
    path = folder(
        {"a.tex": PROOF, "f/a.tex": PROOF, "b.tex": r"\input{a}", "c/hw.tex": r"\input{../f/a}", "e/x.log": ""}
    )
    (path / "d.tex").write_text(rf"\input{{{path}/a}}")
    (path / "e" / "hw.tex").symlink_to(path / "a.tex")
    (path / "g").symlink_to(path / "f")
    (path / "h.zip").write_bytes(zipped({"../../escaped.tex": r"\input{../a}"}))
    assert totals(path, output=tmp_path / "out") == {**dict.fromkeys("bcdegh"), "a": 4, "f": 4}
    for student in "bcdegh":
        page = (tmp_path / "out" / "feedback" / f"{student}.html").read_text()
        assert "X(X&#39;X)" not in page and "betahat-" not in page


def test_names_stay_text(folder, tmp_path):
    names = ["=1+1", "@SUM(A1)", " -2", "a;=1", '<img src="x">', "Zoë, B", "zoë, b", "$(ls)"]
    totals(folder({f"{name}.tex": PROOF + r"\section{<script>}" for name in names}), output=tmp_path / "out")
    rows = list(csv.reader(io.StringIO((tmp_path / "out" / "gradebook.csv").read_text("utf-8-sig"))))
    assert {row[0] for row in rows[1:]} == {"'=1+1", "'@SUM(A1)", "' -2", "a;'=1", *names[4:]}
    pages = list((tmp_path / "out" / "feedback").iterdir())
    assert len({page.name.casefold() for page in pages}) == len(names)
    assert not any(
        tag in page.read_text() for page in (*pages, tmp_path / "out" / "summary.html") for tag in ("<img", "<script")
    )


@pytest.mark.skipif(sys.platform != "linux", reason="the faults reach the workers by fork")
def test_a_crash_a_hang_or_no_memory_costs_only_that_submission(folder, monkeypatch):
    faults = {
        "dies": lambda: os.kill(os.getpid(), signal.SIGKILL),
        "hangs": lambda: time.sleep(60),
        "swells": lambda: bytearray(3 * 10**9),
        "raises": lambda: 1 / 0,
    }
    usual = grading.mark_submission
    monkeypatch.setattr(grading, "mark_submission", lambda a, own: faults.get(own.student, int)() or usual(a, own))
    book = grade(ONE, folder({f"{name}.tex": PROOF for name in (*faults, "a", "z")}), workers=2, timeout=3)
    assert (book["a"].total, book["z"].total) == (4, 4)
    for (_, own), word in zip(book.review, ("died", "too long", "ZeroDivisionError", "memory"), strict=True):
        assert word in own.doubts[0]


def test_an_executor_that_has_stopped_sends_all_to_review(folder):
    (executor := ThreadPoolExecutor()).shutdown()
    assert grade(ONE, folder({"a.tex": PROOF}), executor=executor)["a"].total is None


def test_a_later_run_loses_nothing(folder, tmp_path):
    path, output = folder({"a.tex": PROOF, "b.tex": PROOF}), tmp_path / "out"
    totals(path, output=output)
    (output / "gradebook.csv").write_text("marks entered by hand")
    before = contents(output)
    (path / "b.tex").rename(path / "c.tex")

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade(ONE, path, output, progress=interrupt)
    assert contents(output) == before
    totals(path, output=output)
    assert (output / "gradebook-edited-1.csv").read_text() == "marks entered by hand"
    assert sorted(page.name for page in (output / "feedback").iterdir()) == ["a.html", "c.html"]


def test_the_output_is_never_taken_for_a_submission(folder):
    path = folder({"a/hw.tex": PROOF})
    assert totals(path, output=path / "out") == totals(path, output=path / "out") == {"a": 4}
    for output in (path, path / "a", path / "a" / "out"):
        with pytest.raises(BetahatError, match="choose another folder"):
            grade(ONE, path, output)


def test_a_submissions_zips_share_one_allowance(folder, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_BYTES", 1000)
    part = zipped({"hw.tex": RESTATED + "%" * 600, "scan.csv": "0" * 5000})
    assert totals(folder({"one/a.zip": part, "two/a.zip": part, "two/b.zip": part})) == {"one": 0, "two": None}


def test_a_damaged_member_of_a_zip_is_named(folder):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("hw.tex", PROOF * 9)
    damaged = packed.getvalue()[:36] + b"\xff" * 8 + packed.getvalue()[44:]
    assert "a.zip was not read" in mark(ONE, folder({"a.zip": damaged})).problems[0].doubts[0]


def test_a_crash_within_the_checker_is_for_review_and_never_a_zero(folder, monkeypatch):
    usual = checking.read
    monkeypatch.setattr(
        checking, "read", lambda own, *rest, **named: 1 / 0 if "Boom" in repr(own.items) else usual(own, *rest, **named)
    )
    assert totals(folder({"a.tex": PROOF, "b.tex": f"Boom. {RESTATED}"})) == {"a": 4, "b": None}
