import re
import shutil
from pathlib import Path

import pytest

from betahat.cli.main import main

DEMAND = str(Path(__file__).parents[2] / "examples" / "demand.csv")
MAIN_JOB = ["notes", "--data", DEMAND, "--formula", "demand ~ price"]


def test_the_main_job(tmp_path, compile_tex):
    assert main([*MAIN_JOB, "-o", str(tmp_path / "notes.tex")]) == 0
    tex = (tmp_path / "notes.tex").read_text(encoding="utf-8")
    in_order = [
        r"\text{demand} = \beta_{0} + \beta_{1}\, \text{price}",
        r"1 & x_{5}",
        r"y_{5} &= \beta_{0} + \beta_{1} x_{5} + \varepsilon_{5}",
        "The normal equations",
        r"\frac{S_{xy}}{S_{xx}}",
        "84750",
        r"684 - 4.7\, \text{price}",
    ]
    places = [tex.index(part) for part in in_order]
    assert places == sorted(places)
    assert compile_tex(tmp_path / "notes.tex", passes=2).exists()


@pytest.mark.parametrize(
    ("name", "options", "present", "absent"),
    [
        ("n.tex", [], r"\documentclass", "Handout"),
        ("n.tex", ["--slides"], r"\begin{frame}", r"\maketitle{}"),
        ("n.tex", ["--brief"], "Then simplify", "Collect like terms"),
        ("n.tex", ["--blank", "2-3"], "Handout", "Solution"),
        ("n.tex", ["--notation", "kutner"], r"\mathbf{Y}", r"\mathbf{y}"),
        ("n.tex", ["--title", "Week 3 & 4", "--author", "STAT 301"], r"Week 3 \& 4", "algebra of"),
        ("n.md", [], "## ", r"\section"),
        ("n.qmd", [], "title:", r"\section"),
        ("n.html", [], "<math", "<script"),
    ],
)
def test_formats_and_options(tmp_path, name, options, present, absent):
    assert main(["notes", "ols", *options, "-o", str(tmp_path / name)]) == 0
    written = (tmp_path / name).read_text(encoding="utf-8")
    assert present in written
    assert absent not in re.sub(r"(?m)^% betahat:.*", "", written)


def test_without_a_file_it_prints_a_whole_document(capsys):
    assert main(["notes", "ols", "--k", "2", "--no-intercept"]) == 0
    assert r"\end{document}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["olss"], "did you mean 'ols'"),
        (["--data", DEMAND], "go together"),
        (["--formula", "y ~ x"], "go together"),
        (["--weights", "w"], "need --data"),
        ([*MAIN_JOB[1:], "--k", "2"], "fix the model"),
        ([*MAIN_JOB[1:], "olss"], "did you mean 'ols'"),
        (["--data", DEMAND, "--formula", "demand ~ prize"], "'price'"),
        (["ols", "--notation", "kutnr"], "'kutner'"),
        (["--n", "0"], "nearest valid choice is 1"),
        (["--k", "0"], "at least one predictor"),
        (["ols-simple", "--k", "2"], "k = 1"),
    ],
)
def test_bad_input_is_one_line_and_leaves_the_output_whole(tmp_path, capsys, arguments, message):
    output = tmp_path / "notes.tex"
    output.write_text("mine")
    assert main(["notes", *arguments, "-o", str(output)]) == 2
    error = capsys.readouterr().err
    assert message in error
    assert error.count("\n") == 1
    assert output.read_text() == "mine"


def test_the_table_is_never_overwritten(tmp_path):
    table = shutil.copy(DEMAND, tmp_path / "table.md")
    assert main(["notes", "--data", str(table), "--formula", "demand ~ price", "-o", str(table)]) == 2
    assert Path(table).read_bytes() == Path(DEMAND).read_bytes()
