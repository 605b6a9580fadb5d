"""What R 4.6's `lm` gives on r-table.csv. A coefficient that is NA there has no column here."""

import csv
from pathlib import Path

import pytest

import betahat as bh

HERE = Path(__file__).parent
TABLE = HERE / "r-table.csv"
REFUSED = {
    "y ~ cut(x,3)": "unknown function",
    "y ~ sin(x)": "unknown function",
    "y ~ x:z^2": r"write I\(z\^2\)",
    "y ~ x + z^2": r"write I\(z\^2\)",
    "y ~ x + I(x)": "linearly dependent",
}


def rows(path, delimiter="\t"):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter=delimiter, quoting=csv.QUOTE_NONE))


def agree(ours, theirs, tolerance):
    expected = [float(value) for value in theirs.split(",") if value != "NA"]
    return [float(value) for value in ours if value is not None] == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("r", rows(HERE / "r-fits.tsv"), ids=lambda r: r["formula"])
def test_a_formula_means_what_it_means_in_r_or_is_refused(r):
    if r["formula"] in REFUSED:
        with pytest.raises(bh.BetahatError, match=REFUSED[r["formula"]]):
            bh.fit(TABLE, r["formula"])
    else:
        fit = bh.fit(TABLE, r["formula"])
        assert (fit.n, fit.p) == (int(r["n"]), int(r["rank"]))
        assert agree([fit.ss_residual], r["rss"], 1e-6) and agree(fit.coefficients, r["coefficients"], 1e-4)


@pytest.mark.parametrize("r", rows(HERE / "r-further.tsv"), ids=lambda r: r["formula"])
def test_further_formulas_and_their_predictions(r):
    new = [row | {"x": float(row["x"]) + 0.25, "z": float(row["z"]) + 0.5} for row in rows(TABLE, ",")[1:4]]
    fit = bh.fit(TABLE, r["formula"])
    assert (fit.n, fit.p) == (int(r["n"]), int(r["rank"]))
    assert agree([fit.ss_residual], r["rss"], 1e-6) and agree(fit.coefficients, r["coefficients"], 1e-6)
    assert agree([fit.r_squared, fit.f], r["r2_and_f"], 1e-6)
    if not any(f"{name}(" in r["formula"] for name in ("mean", "median")):  # R takes these from the new rows.
        assert agree([prediction.value for prediction in fit.predict(new)], r["predictions"], 1e-6)
