"""Packing is only for speed: every number must be the `Fraction` of its text, and every outcome that of plain text."""

import io
import pickle
from fractions import Fraction
from math import inf, nan, nextafter
from random import Random

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import betahat as bh
from betahat.data import packed
from betahat.data.arithmetic import vectors
from betahat.data.arrays.fields import packed as as_fields
from betahat.data.arrays.floats import Numbers
from betahat.data.summary import as_json
from betahat.data.tables.sources import read_table
from betahat.data.tables.table import BLOCK

EXAMPLES = settings(max_examples=300, deadline=None, derandomize=True, database=None)


def fractions(cells):
    """None for a missing cell, or for them all if they are declined."""
    if (found := cells.decimals()) is None:
        return None
    pairs = zip(found.integers(), found.filled(), strict=True)
    return [Fraction(top, 10**found.places) if is_present else None for top, is_present in pairs]


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "-2.5", ".125", "-.5", "7.", "007", "-0.0", "+3"],
        ["999999", "-999999"],
        ["999999", "0.1"],
        ["1000000", "99999.9", "-499999.5", "500000"],
        ["9" * 60, "-0." + "0" * 60 + "1"],
        ["1e5", "-1.5E-07", "2.e+3", ".5e0", "0e9", "1e-099", "12"],
        ["1e5"],
    ],
)
def test_text_is_read_exactly(cells):
    assert fractions(as_fields("\n".join(cells))) == list(map(Fraction, cells))
    again = vectors.parsed(str(as_fields("\n".join(cells)).decimals()))
    assert [Fraction(int(top), again.denominator) for top in again.numerators] == list(map(Fraction, cells))
    assert fractions(as_fields("\n".join(["NA", *cells, "", "-", ".", "None"]))) == [
        *[None, *map(Fraction, cells)],
        *[None] * 4,
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "1.2.3",
        "1-2",
        "--1",
        "+",
        "-.",
        "e5",
        "1e",
        "1e-",
        "1e1.",
        "1e1e1",
        "1e400",
        "1e1000000",
        "1 ",
        "1/2",
        "1:",
        "１",
    ],
)
def test_what_is_nearly_a_decimal_is_declined(cell):
    assert fractions(as_fields(f"1.5\n{cell}\n2")) is None


@EXAMPLES
@given(st.lists(st.text("0123456789" * 2 + "..-+eE", min_size=1, max_size=9), min_size=1, max_size=3))
def test_any_text_is_read_exactly_or_declined(cells):
    if found := fractions(as_fields("\n".join(cells))):
        assert found == [None if cell in ("-", "--", ".", "..") else Fraction(cell) for cell in cells]


def around(*values):
    return [near for value in values for near in (nextafter(value, -inf), value, nextafter(value, inf))]


@pytest.mark.parametrize(
    "values",
    [
        [0.1, 0.25, -0.0, nan, 3.0, -123456.789],
        [nan, 999999.0, 99999.9, 100000.0],
        [0.1, 0.2, 0.1 + 0.2],
        [0.5, 99999999999999.9],
        [0.05, 99999999999999.9],
        [1e22, 1e23, 2.0**53, 2.0**53 + 2, 1.0],
        [1e-22, 1e-23, 0.0],
        around(0.1, 1.001, 123.456, 5e-5),
        around(*(10.0**power for power in range(-9, 19))),
        around(*(2.0**power for power in range(-25, 60))),
        [2.0**50 + k / 4 for k in range(40)] + [2.0**46 + k / 64 for k in range(200)],
    ],
)
def test_a_float_is_its_shortest_decimal(values):
    expected = [None if value != value else Fraction(repr(value)) for value in values]
    assert fractions(Numbers(np.array(values))) == expected
    assert [fractions(Numbers(np.array([value])))[0] for value in values] == expected


@pytest.mark.parametrize("kept_bits", [52, 40, 23, 10])
def test_many_floats_of_all_sizes(kept_bits):
    random = np.random.default_rng(kept_bits)
    values = random.normal(size=10_000) * 10.0 ** random.integers(-8, 18, 10_000)
    values = (values.view(np.int64) >> 52 - kept_bits << 52 - kept_bits).view(float)
    assert fractions(Numbers(values)) == [Fraction(repr(value)) for value in values.tolist()]


@pytest.mark.parametrize("values", [[1.0, inf], [-inf], [1e300, 1.0], [5e-324, 1.0]])
def test_floats_that_no_limbs_hold_are_declined(values):
    assert fractions(Numbers(np.array(values))) is None


def test_the_longest_integers():
    values = [-(2**63), 2**63 - 1, 2**53 + 1, -(10**12), 10**6, -1, 0]
    assert fractions(Numbers(np.array(values))) == values


def outcomes(monkeypatch, source, formula, **options):
    """As text, and then packed."""
    for threshold in (inf, 0):
        monkeypatch.setattr(packed, "_WORTH_NUMPY", threshold)
        try:
            yield as_json(bh.fit(source, formula, **options), full=True)
        except bh.BetahatError as error:
            yield str(error)


ROWS = ["y,x,g", "3.5,1,a", "1,2.25,b", "4,-3,a", "1.5,5,b", "9,8,a", "2,13,b"]


@pytest.mark.parametrize("ending, delimiter", [("\n", ","), ("\r\n", ";"), ("\n", ", "), ("\r", "\t"), ("\r\n", " ")])
@pytest.mark.parametrize("place", [1, 4, 7])
@pytest.mark.parametrize(
    "row",
    [
        *("6,NA,a", "6,,a", ",7,a", "6,7,", "6,,", ",,", "", "---,---,---", "Source: ours,,", "# a remark", "6,7"),
        *("6,7,a,b", '"6","7","a"', '6,7,"a,b"', '6,7,"a""b"', '6,7,"a', '6,7,a"', '6,""," a"', '6,7,"a\nb"'),
        *(
            "6,  7,a",
            "6,7\t8,a",
            "6,7\u20038,a",
            "6,7\ra,b",
            "6,7 ,é",
            "6,$7,a",
            "6,7%,a",
            "6,1/2,a",
            "6,7e-1,a",
            "6,1e999,a",
            "6,inf,a",
            "6,TRUE,a",
        ),
        *("21,26.25,Total", "21,26.25,", "3.5,4.375,mean", "5,5,Total", "6,7," + "a" * 140_000),
    ],
    ids=lambda row: row[:20],
)
def test_a_file_is_read_as_its_text_is(row, place, ending, delimiter, monkeypatch):
    text = ending.join([*ROWS[:place], row, *ROWS[place:]]).replace(",", delimiter) + "\n"
    plain, fast = outcomes(monkeypatch, text, "y ~ x + g")
    assert fast == plain


@pytest.mark.parametrize("decimal", [None, ".", ","])
@pytest.mark.parametrize("x", ["1.234 2.345 7 1.111", "1.234 NA 7 1.111", "1.234 2.34 7 1", "1.234E+03 2.345E+03 7 1"])
def test_a_point_that_may_mark_thousands(x, decimal, monkeypatch):
    text = "y;x\n" + "\n".join(f"{i * i};{cell}" for i, cell in enumerate(x.split()))
    plain, fast = outcomes(monkeypatch, text, "y ~ x", decimal=decimal)
    assert fast == plain


@pytest.mark.parametrize(
    "x",
    [
        [1.5, nan, 0.1 + 0.2, -0.0, 7.0],
        [1.5, inf, 2.0, 3.0, 4.0],
        [nan] * 5,
        [1, 2.5, None, 4, 8],
        [2**63, -1, 2**70, 4, 5],
        [True, False, True, True, False],
        np.array([2**64 - 1, 1, 2, 3, 5], np.uint64),
        np.array([-128, 127, 2, 3, 5], np.int8),
        np.array([0.1, 0.2, 0.7, 1.3, 9], np.float32),
        np.array([0.1, 0.2, 0.7, 1.3, 9], ">f8"),
        np.ma.array([1.0, 2, 4, 8, 9], mask=[0, 1, 0, 0, 0]),
        pd.Series([2**53 + 1, None, 2, 3, 5], dtype="Int64"),
        pd.Series([0.1, None, 2, 3, 5], dtype="Float64"),
        pd.Series([3, 1, 3, 1, 2], dtype="category"),
        pl.Series([2**53 + 1, None, 2, 3, 5]),
        pl.Series([0.1, None, 2.0, 3.0, 5.0]),
    ],
)
@pytest.mark.parametrize("formula", ["y ~ x", "y ~ C(x > 2)", "y ~ is.na(x)", "y ~ . - x"])
def test_a_column_in_memory_is_read_as_its_text_is(x, formula, monkeypatch):
    plain, fast = outcomes(monkeypatch, {"y": [3, 1, 4, 1, 5], "x": x}, formula)
    assert fast == plain


@pytest.mark.parametrize("margin", [0, 2])
@pytest.mark.parametrize(
    "row",
    [[], [6, 1.234, "a"], [6, None, "a"], [6, "1,5", "a"], [6, True, "b"], ["Source: ours"], [21, 26.25, "Total"]],
)
@pytest.mark.parametrize("formula", ["y ~ x + g", "y ~ C(x)"])
def test_a_workbook_is_read_as_its_text_is(row, margin, formula, tmp_path, monkeypatch):
    table = pd.read_csv(io.StringIO("\n".join(ROWS)))
    pd.DataFrame([*table.to_numpy().tolist(), [*row, None, None, None][:3]], columns=table.columns).to_excel(
        path := tmp_path / "book.xlsx", index=False, startcol=margin, startrow=margin
    )
    plain, fast = outcomes(monkeypatch, path, formula)
    assert fast == plain


def large_frame():
    random, size = Random(1), 2 * BLOCK + 50
    x = [round(random.gauss(0, 10), 2) for _ in range(size)]
    return pd.DataFrame({"x": x, "y": [random.gauss(value, 1) for value in x], "secret": "élève"})


@pytest.mark.parametrize("as_text", [False, True])
def test_a_large_fit_is_that_of_fractions(as_text):
    frame = large_frame()
    source = frame.to_csv(index=False) if as_text else frame
    assert all(isinstance(block, packed.Packed) for block in read_table(source).columns[0].blocks())
    x, y = ([Fraction(repr(value)) for value in frame[name].tolist()] for name in "xy")
    fit = bh.fit(source, "y ~ x")
    assert fit.xtx[1] == (sum(x), sum(a * a for a in x))
    assert fit.xty == (sum(y), sum(a * b for a, b in zip(x, y, strict=True)))
    assert "élève".encode() not in (copy := pickle.dumps(fit))
    assert pickle.loads(copy).coefficients == fit.coefficients


def test_a_fit_does_not_follow_later_changes_to_its_array():
    array = large_frame()[["x", "y"]].to_numpy().copy()
    fit, first = bh.fit(array, "x2 ~ x1"), array[0, 0]
    array[:] = 0
    assert float(pickle.loads(pickle.dumps(fit)).X[0][1]) == first
