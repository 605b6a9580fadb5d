import json
from pathlib import Path

import pytest

from betahat.cli.main import main

DATA = ["--data", "d.csv", "--formula", "y ~ x"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text("x,y\n1,4\n2,7\n3,11\n4,15\n5,18\n")
    Path("t.tex").write_text("as it was")


def run(template, *options):
    Path("t.tex.j2").write_text(template)
    return main(["render", "t.tex.j2", *options])


@pytest.mark.parametrize(
    "options, text",
    [(DATA, "2"), ([], "k + 1"), (["--notation", "kutner"], "p"), (["--k", "3"], "4"), (["--formula", "y ~ a*b"], "4")],
)
def test_the_options_give_the_model(capsys, options, text):
    assert run("$<< m.p >>$", *options) == 0
    assert capsys.readouterr().out == f"${text}$"


@pytest.mark.parametrize("claim, code", [("$HH = H$", 0), ("$HH = 2H$", 1), ("No formula.", 3)])
def test_check_gives_its_exit_code_and_still_writes(capsys, claim, code):
    assert run(f"<< fit.coefficients[1] | number(3) >>\n{claim}", *DATA, "-o", "t.tex", "--check", "--json") == code
    report = json.loads(capsys.readouterr().out)
    assert report["file"] == "t.tex.j2" and all(step["line"] == 2 for step in report["steps"])
    assert Path("t.tex").read_text() == f"3.60\n{claim}"


@pytest.mark.parametrize(
    "options, words",
    [
        (DATA, "t.tex.j2:2: unknown name 'fti'"),
        (DATA[:2], "--data needs --formula"),
        ([*DATA, "--k", "2"], "fix the model"),
        (["--weights", "x"], "needs data"),
        (["--json"], "need --check"),
    ],
)
def test_an_error_is_one_line_and_leaves_the_output(capsys, options, words):
    assert run("text\n<< fti.n >>", *options, "-o", "t.tex") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line and Path("t.tex").read_text() == "as it was"
