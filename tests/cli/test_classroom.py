"""`grade`, `check --assignment` and `exercises` on the command line."""

import json
import shutil
from pathlib import Path

import pytest

from betahat.cli.main import main


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "examples" / "assignment", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_students_get_the_marks_that_grade_gives(capsys):
    assert main(["grade", "homework.toml", "submissions", "-o", "out"]) == 0
    assert "5 submissions: 3 fully marked, 2 with 3 answers for review" in capsys.readouterr().out
    graded = json.loads(Path("out/marks.json").read_text())["students"]
    for marks, file, code in zip(graded, sorted(Path("submissions").iterdir()), (0, 1, 1, 1, 1), strict=True):
        assert main(["check", "--assignment", "homework.toml", str(file), "--json", "-o", "own.html"]) == code
        assert json.loads(capsys.readouterr().out)["problems"] == marks["problems"]
        assert Path("own.html").read_text() == Path("out/feedback", f"{file.stem}.html").read_text()


def test_review_alone_is_exit_code_3(capsys):
    Path("own.tex").write_text(Path("submissions/student-01.tex").read_text().replace("I - 2H + HH", r"\foo"))
    assert main(["check", "own.tex", "--assignment", "homework.toml"]) == 3
    assert "Total: 16 of 20 suggested, with 1 problem for review" in capsys.readouterr().out


def test_exercises_as_one_file_and_its_key():
    assert main(["exercises", "--count", "2", "--kinds", "predict", "-o", "quiz.md"]) == 0
    assert "Variant 2" in Path("quiz.md").read_text() and "Solution" in Path("quiz-key.md").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("grade homework.toml submissions", "-o OUT"),
        ("grade homework.toml nowhere -o out", "cannot read the folder"),
        ("grade nothing.toml submissions -o out", "cannot read nothing.toml"),
        ("grade homework.toml submissions -o homework.toml", "cannot write to the folder"),
        ("grade homework.toml submissions -o out -j 0", "more than 0"),
        ("grade homework.toml submissions -o out --templates nowhere", "template folder"),
        ("check --assignment homework.toml nothing.tex", "cannot read nothing.tex"),
        ("check --assignment homework.toml submissions --k 1", "--k cannot be given"),
        ("gradescope homework.toml -o homework.toml", "also an input"),
        ("gradescope homework.toml --visibility visble", "'visible'"),
        ("exercises --kinds fit -o homework.toml", "cannot make the folder"),
        ("exercises --kinds fit -o quiz.md --format pdf", "not a .pdf file"),
    ],
)
def test_bad_usage_changes_nothing(capsys, command, message):
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_the_rule_is_printed_in_the_assignment_s_notation(capsys):
    Path("own.toml").write_text('format = 1\nnotation = "greene"\n[[problem]]\npoints = 1\nclaim = "tr(P) = K"')
    assert main(["grade", "own.toml", "--rule"]) == 0
    assert "Show that tr(P) = K" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["grade", "homework.toml", "a\0b", "-o", "out"], "NUL"),
        (["grade", "homework.toml", "submissions", "-o", "a\0b"], "NUL"),
        (["exercises", "--count", "1", "--seed", "1", "--kinds", "predict", "-o", "a\0b"], "NUL"),
        (["exercises", "--count", "1", "--seed", "1", "--kinds", "predict", "-o", ""], "name a file or a folder"),
    ],
)
def test_an_impossible_path_is_one_line(arguments, cause, capsys):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
