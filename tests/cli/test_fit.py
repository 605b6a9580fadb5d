import json
import subprocess
import sys
from decimal import Context, Decimal
from pathlib import Path

import pytest

from betahat.cli.main import main

DEMAND = Path(__file__).parents[2] / "examples" / "demand.csv"


@pytest.fixture
def fit(capsys):
    def run(*options, data=DEMAND, formula="demand ~ price", code=0):
        assert main(["fit", str(data), formula, *map(str, options)]) == code
        return capsys.readouterr()[bool(code)]

    return run


def root(text):
    return str(Decimal(text).sqrt(Context(prec=20)))


def test_json_is_exact_where_it_can_be(fit):
    expected = {
        "n": 5,
        "terms": ["Intercept", "price"],
        "coefficients": ["684", "-47/10"],
        "standard_errors": [root("10339.5"), root("0.61")],
        "residual_sd": root("152.5"),
        "r_squared": "2209/2392",
        "ss_regression": "11045/2",
        "ss_residual": "915/2",
        "ss_total": "5980",
        "f": "2209/61",
        "rows_left_out": 0,
    }
    found = json.loads(fit("--json"))
    assert {key: found[key] for key in expected} == expected
    assert json.loads(fit("--json", "--full"))["residuals"] == ["-10", "7/2", "17", "-9/2", "-6"]


@pytest.mark.parametrize(
    "rows, f, errors", [("1,2\n2,4\n", None, [None, None]), ("1,2\n2,4\n3,6\n", "inf", ["0", "0"])]
)
def test_json_says_what_is_infinite_or_absent(fit, tmp_path, rows, f, errors):
    (tmp_path / "t.csv").write_text("price,demand\n" + rows)
    found = json.loads(fit("--json", data=tmp_path / "t.csv"))
    assert (found["f"], found["standard_errors"]) == (f, errors)


def test_the_summary(fit):
    text = fit("--level", "0.9", "--predict", "price=128")
    assert "fitted demand = 684 - 4.7 price" in text and "90% lower" in text and "82.4" in text
    assert "-142455/859" in fit(data=DEMAND.with_name("heart.csv"), formula="heart beat ~ height")


def test_prediction_from_a_file(fit):
    found = json.loads(fit("--json", "--predict", DEMAND))["predictions"]
    assert [new["value"] for new in found] == ["120", "193/2", "73", "99/2", "26"]


@pytest.mark.parametrize("suffix", ["tex", "md", "qmd", "html"])
def test_a_worked_example_in_each_format(fit, tmp_path, suffix):
    fit("-o", tmp_path / f"example.{suffix}", "--plot" if suffix == "html" else "--no-plot")
    text = (tmp_path / f"example.{suffix}").read_text(encoding="utf-8")
    assert "84750" in text and ("least-squares fit" in text) == (suffix == "html")


def test_just_the_equation(fit):
    assert r"\frac{47}{10}" in (text := fit("--equation", "--fractions")) and "84750" not in text


@pytest.mark.parametrize(
    "options, message",
    [(["--digits", "0"], "from 1 to 30"), (["--level", "95"], "between 0 and 1"), (["--weights", "prize"], "'price'")],
)
def test_bad_options_leave_the_output_whole(fit, tmp_path, options, message):
    (tmp_path / "old.tex").write_text("old")
    assert message in fit(*options, "-o", tmp_path / "old.tex", code=2)
    assert (tmp_path / "old.tex").read_text() == "old"


def test_the_data_are_never_overwritten(fit, tmp_path):
    (table := tmp_path / "table.md").write_text(text := "| price | demand |\n|-|-|\n| 1 | 2 |\n| 2 | 5 |\n")
    assert "also an input" in fit("-o", table, data=table, code=2)
    assert table.read_text() == text


def test_standard_input_is_fitted_without_sympy():
    script = "import sys; from betahat.cli.main import main; main(sys.argv[1:]); assert 'sympy' not in sys.modules"
    command = [sys.executable, "-c", script, "fit", "-", "demand ~ price", "--json"]
    done = subprocess.run(command, input=DEMAND.read_bytes(), capture_output=True, check=True)
    assert json.loads(done.stdout)["coefficients"] == ["684", "-47/10"]


@pytest.fixture
def wages(tmp_path):
    (path := tmp_path / "wages.csv").write_text("y,a,b,z\n1,2,4,3\n5,3,1,5\n2,7,2,8\n8,5,9,4\n6,1,3,2\n9,8,5,6\n")
    return {"data": path, "formula": "y ~ a + b"}


@pytest.mark.parametrize(
    "options, shown",
    [
        (["--robust"], "HC1 std. error"),
        (["--restrict", "a = 1", "--restrict", "b = 0"], "a = 1, b = 0"),
        (["--restrict", "[0 1 -1]", "--robust", "hc3"], "Wald F test (HC3) of the hypothesis: a - b = 0"),
        (["--compare", "y ~ a"], "F test of the hypothesis: y ~ a"),
        (["--instruments", "z, b", "--weights", "a"], "First stage: a ~ z + b"),
        (["--instruments", "z + b", "--restrict", "b = 0", "--compare=y ~ 1"], None),
        (["--robust", "--predict", "a=1, b=2"], None),
    ],
)
def test_beyond_plain_least_squares(fit, wages, options, shown, tmp_path):
    if shown is None:
        assert "cannot be given with" in fit(*options, code=2, **wages)
        return
    assert shown in fit(*options, **wages)
    found = json.loads(fit(*options, "--full", "-o", tmp_path / "fit.md", **wages))
    assert (found.get("comparison") or found["test"])["p_value"] and ("f" in found) == ("--compare" in options)
    assert "p-value" in (tmp_path / "fit.md").read_text()
