from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import betahat as bh
from betahat.data import bulk, packed
from betahat.data.block import Block
from betahat.data.summary import as_json
from betahat.data.tables.table import BLOCK
from betahat.formula import Indicator, Operation, Variable

X, W = Variable("x"), Variable("w")
COLUMNS = [Fraction(1), X, Operation("**", (X, Fraction(2))), Operation("*", (W, Indicator("g", "a")))]


def compare(x, w):
    """Whether the fast sums were found; if so, they must be the sums of fractions."""
    g = ["ab"[i % 2] for i in range(len(x))]
    cells = {("x", False): "\n".join(x), ("w", False): "\n".join(w), ("g", True): "\n".join(g)}
    found = bulk.summed_over(
        [Block("", range(len(x)), cells)], lambda block: bulk.gram(block, COLUMNS, W), lambda _: None
    )
    if found is not None:
        rows = [(1, a, a * a, b * (c == "a"), b) for a, b, c in zip(map(Fraction, x), map(Fraction, w), g, strict=True)]
        expected = [[str(sum(row[4] * row[i] * row[j] for row in rows)) for j in range(4)] for i in range(4)]
        assert [[str(entry) for entry in row] for row in found] == expected
    return found is not None


@pytest.mark.parametrize(
    "x, is_fast",
    [
        (["1", "-2.5", ".125", "-.5", "7.", "007", "-0.0", "+3"], True),
        (["0.00012345678901234567", "-123456.78901234567", "1.5e-07", "2e+3"], True),
        (["-999999999999999999"] * BLOCK, True),
        (["1000000000000000000", "-99999999999999999999999", "18446744073709551617"], True),
        (["1/3", "-2.5"], True),
        (["1e-300", "1"], False),
        (["9" * 99], False),
    ],
)
def test_the_sums_are_exact_or_declined(x, is_fast):
    assert compare(x, ["0.999999"] * len(x)) == is_fast


numbers = st.floats(-1e6, 1e6).map(repr) | st.decimals(-1000, 1000, places=7).map("{:f}".format)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(numbers, numbers), min_size=1, max_size=6))
def test_any_numbers(rows):
    compare(*zip(*rows, strict=True))


TABLE = {
    "y": [3, 1, 4, 1, 5, 9, 2, 6, 5],
    "x": [0.5, 2, 3, 5.25, 7, 11, 13, 17, 0.001],
    "z": range(-3, 6),
    "g": list("aabbccabc"),
}


def outcome(formula, weights):
    try:
        return as_json(bh.fit(TABLE, formula, weights), full=True)
    except bh.BetahatError as error:
        return str(error)


@pytest.mark.parametrize("weights", [None, "1/x", "sqrt(x)", "z", "z + 3"])
@pytest.mark.parametrize(
    "formula",
    [
        "log(y) ~ x + z",
        "y ~ log(x):g + I(z/7)",
        "exp(-30*y) ~ I(z > 0) + exp(z)",
        "exp(40*y) ~ I(log(x)^2)",
        "exp(-900*y) ~ x",
        "y ~ g + exp(-20*x)",
        "log(x^2) ~ log(x)",
        "y ~ log(x) + log(2*x)",
        "y ~ log(z)",
        "log10(y) ~ log2(x) + log1p(x) + log(x + 1, 3)",
        "y ~ I(x - mean(x)) + scale(z) + offset(-x/3)",
        "y ~ I(log(x) - log(x))",
        "y ~ I(x/0)",
        "I(log(y)/x) ~ I(z/log(x + 1)) + I(1/(x + 1e-60))",
        "y ~ I(x/(mean(z) - 1))",
        "y ~ log(1 + x/1e30)",
    ],
)
def test_a_large_table_gets_the_digits_and_errors_of_a_small_one(formula, weights, monkeypatch):
    expected = outcome(formula, weights)
    monkeypatch.setattr(packed, "_WORTH_NUMPY", 0)
    assert outcome(formula, weights) == expected


@pytest.mark.parametrize("denominators", [range(1, 20), range(1, 700), range(-301, 400, 2)])
def test_quotients_are_exact_or_not_as_in_a_small_table(denominators, monkeypatch):
    table = {"x": [denominators[i % len(denominators)] for i in range(BLOCK)], "y": [i * i % 17 for i in range(BLOCK)]}
    found = []
    for threshold in (10**9, 0):
        monkeypatch.setattr(packed, "_WORTH_NUMPY", threshold)
        fit = bh.fit(table, "y ~ I(1/x)", "1/x^2")
        found.append((fit.coefficients, fit.standard_errors, fit.xtx))
    assert found[0] == found[1]
