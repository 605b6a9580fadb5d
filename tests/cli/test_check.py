import io
import json
import os
import re
import subprocess
import sys

import pytest
import yaml
from manual import ROOT

from betahat import checker
from betahat.cli.main import main
from betahat.errors import BetahatError

FILES = {
    "right.tex": r"Let $H$ be the hat matrix. Then $HX = X$.",
    "wrong.md": "Let $H$ be the hat matrix.\n\n$$HX = 2X$$\n",
    "unknown.tex": r"Let $H$ be the hat matrix. Then $H\bX = \bX$.",
    "empty.tex": "",
    "macros.sty": r"\newcommand{\bX}{\mathbf{X}}",
    "residuals.txt": "Simple linear regression by least squares.\nsum e_i = 0\n",
    "scan.pdf": "%PDF-1.5",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def check(arguments):
    return main(["check", *arguments.split()])


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("right.tex", 0),
        ("wrong.md", 1),
        ("unknown.tex", 3),
        ("unknown.tex --macros macros.sty", 0),
        ("empty.tex", 3),
        ("right.tex unknown.tex", 3),
        ("unknown.tex wrong.md right.tex", 1),
        ("wrong.md missing.tex", 2),
        ("residuals.txt --intercept", 0),
        ("residuals.txt --no-intercept", 1),
        ("right.tex --notation kutner --k 2 --errors normal", 0),
    ],
)
def test_exit_codes(arguments, code):
    assert check(arguments) == code


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("scan.pdf", "is a PDF file"),
        ("missing.tex", "cannot read missing.tex"),
        (".", "cannot read ."),
        ("right.tex wrong.md --macros missing.sty", "cannot read missing.sty"),
        ("right.tex --format doc", "unknown format"),
        ("right.tex --notation kutnr", "kutner"),
        ("right.tex --errors odd", "odd"),
        ("right.tex -o report.pdf", "unknown kind of report"),
        ("residuals.txt -o residuals.txt", "also an input"),
    ],
)
def test_bad_input_is_said_once(arguments, cause, capsys, folder):
    assert check(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1) and cause in err
    assert {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()} == FILES


def test_json_has_one_line_for_each_file_in_order(capsys):
    check("--json wrong.md scan.pdf right.tex")
    wrong, refused, right = map(json.loads, capsys.readouterr().out.splitlines())
    assert (wrong["file"], wrong["verdict"], wrong["steps"][0]["line"]) == ("wrong.md", "wrong", 3)
    assert (refused["verdict"], refused["steps"]) == ("incomplete", []) and "PDF" in refused["error"]
    assert right["verdict"] == "correct"


@pytest.mark.parametrize("failure", [KeyError("x"), RecursionError(), BetahatError("too large")])
def test_a_crash_costs_one_file(failure, monkeypatch, capsys, folder):
    real = checker.check_document

    def failing(document, **options):
        if document.name == "wrong.md":
            raise failure
        return real(document, **options)

    monkeypatch.setattr(checker, "check_document", failing)
    assert check("--json wrong.md right.tex -o page.html") == 3
    crashed, right = map(json.loads, capsys.readouterr().out.splitlines())
    assert (crashed["verdict"], bool(crashed["error"]), right["verdict"]) == ("incomplete", True, "correct")
    assert "error" not in right and "wrong.md" in (folder / "page.html").read_text(encoding="utf-8")
    assert check("wrong.md right.tex") == 3
    assert capsys.readouterr().out.startswith("wrong.md: incomplete (")


@pytest.mark.parametrize("arguments", ["check right.tex", "check --mistakes", "expand", "--version", "fit --help"])
@pytest.mark.parametrize("sink", ["full", "pipe"])
def test_output_that_cannot_be_written_is_one_line(arguments, sink):
    if sink == "pipe":
        reading, output = os.pipe()
        os.close(reading)
    elif os.path.exists("/dev/full"):
        output = os.open("/dev/full", os.O_WRONLY)
    else:
        pytest.skip("there is no full device")
    program = "import sys; from betahat.cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", program, *arguments.split()], stdout=output, stderr=subprocess.PIPE)
    os.close(output)
    assert done.returncode == 2
    assert done.stderr.startswith(b"betahat: cannot write the output") and done.stderr.count(b"\n") == 1


@pytest.mark.parametrize("arguments", ["-", ""])
@pytest.mark.parametrize("text", [FILES["right.tex"], "H = X(XᵀX)⁻¹Xᵀ\nHX = X", r"(X^\top X)^\top = X^\top X"])
def test_standard_input(arguments, text, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert check(arguments) == 0
    assert "<stdin>: correct" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("terminal", "no_colour", "coloured"), [(True, "", True), (False, "", False), (True, "1", False)]
)
def test_colour_is_only_for_a_terminal(terminal, no_colour, coloured, monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    monkeypatch.setenv("NO_COLOR", no_colour)
    monkeypatch.setenv("TERM", "xterm")
    check("wrong.md")
    assert ("\x1b[" in capsys.readouterr().out) == coloured


@pytest.mark.parametrize(
    ("name", "expected"), [("r.html", "<math"), ("r.json", '"verdict": "wrong"'), ("r.txt", "wrong.md:3:6: wrong")]
)
def test_the_report_is_written_as_its_name_says(name, expected, folder):
    assert check(f"right.tex wrong.md -o {name}") == 1
    written = (folder / name).read_text(encoding="utf-8")
    assert expected in written and "right.tex" in written


def test_an_included_file_is_not_overwritten(folder, capsys):
    (folder / "main.tex").write_text(r"\input{residuals.txt}")
    assert check("main.tex -o residuals.txt") == 2
    assert "also an input" in capsys.readouterr().err
    assert (folder / "residuals.txt").read_text() == FILES["residuals.txt"]


WORDED = "Let $A$ be symmetric.\r\nThen $A'A = AA$.\r\n"


@pytest.mark.parametrize(
    ("arguments", "passes"),
    [
        ([], True),
        (["--strict"], False),
        (["--strict", "--declare", "A : symmetric"], True),
        (["--strict", "--declare", "A : square", "--declare", "own.txt"], True),
        (["--declare", "A : square"], False),
    ],
)
def test_declarations_replace_the_words(folder, arguments, passes):
    (folder / "a.tex").write_text(WORDED)
    (folder / "own.txt").write_text("# Ours\n\n% betahat: assume A' = A\n")
    assert (main(["check", "a.tex", *arguments]) == 0) == passes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--declare", "A : symetric"], "did you mean 'symmetric'"),
        (["--declare", "absent.txt"], "cannot read absent.txt"),
        (["--declare", "residuals.txt", "-o", "residuals.txt"], "also an input"),
        (["--annotate", "-o", "right.tex"], "also an input"),
        (["--annotate", "wrong.md"], "takes one file"),
        (["--annotate", "--json"], "--json cannot be given with --annotate"),
        (["--annotate", "--no-intercept"], "--intercept cannot be given with --annotate"),
        (["--assignment", "a.toml", "--strict"], "--strict cannot be given with --assignment"),
    ],
)
def test_a_bad_declaration_or_annotation_is_refused_and_changes_nothing(folder, capsys, arguments, message):
    assert main(["check", "right.tex", *arguments]) == 2
    out, error = capsys.readouterr()
    assert message in error and error.count("\n") == 1 and not out
    assert {name: (folder / name).read_text() for name in FILES} == FILES


def test_an_annotated_copy_keeps_its_line_ends_and_passes_strictly(folder, capsysbinary):
    (folder / "a.tex").write_bytes(WORDED.encode())
    assert check("a.tex --annotate") == check("a.tex --annotate -o b.tex") == 0
    printed = capsysbinary.readouterr().out
    assert printed == (folder / "b.tex").read_bytes() and printed.count(b"\n") == printed.count(b"\r\n") > 2
    assert check("b.tex --strict") == 0


@pytest.mark.parametrize(("file", "code"), [("right.tex", 0), ("unknown.tex", 0), ("empty.tex", 0), ("wrong.md", 1)])
def test_the_hook_for_pre_commit_stops_only_a_wrong_step(file, code):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert re.search(hook["files"], file) and main([*hook["entry"].split()[1:], file]) == code
