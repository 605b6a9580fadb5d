"""Whatever is typed or saved gives a fit or a `BetahatError`, promptly. FUZZ_EXAMPLES sets the length of a run."""

import csv
import io
import os
from contextlib import suppress
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

import betahat as bh
from betahat.data.summary import as_json

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 0))
fuzz = settings(max_examples=EXAMPLES or 100, deadline=20_000, derandomize=not EXAMPLES, database=None)

TABLE = {"y": [3, 1, 4, 1, 5, 9, 2, 6], "x": [0.5, 2, 3, 5, 7, 11, 13, 17], "z": range(-3, 5), "g": list("aabbccab")}
TABLE["m"] = [1, None, 0, 2, None, 3, 0, 5]
WORDS = (
    "x y z g . + - * / : ^ ** ( ) ) , 0 1 2 .5 1e400 999999 ~ ` ' 'a' = == > I( C( log( exp( sqrt( abs( { } %in% ref= "
    "& | ! TRUE poly( scale( offset( mean( ifelse( factor( relevel( c( is.na( Treatment( raw= levels="
)
CELLS = [
    "",
    "1",
    "2.5",
    "3,5",
    "1,234",
    "1.234",
    "-",
    "NA",
    "a",
    "x",
    "y",
    '"',
    "1e-400",
    "5%",
    "1/3",
    "Total",
    "#",
    "---",
    "true",
]

cells = st.sampled_from(CELLS) | st.integers(-9, 9).map(str) | st.text("0123456789.,-e '$%(/", max_size=6)
arithmetic = st.recursive(
    st.sampled_from(["x", "z", "y", "m", "0", "2", ".5", "300", "1e-30"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/^<&|", "=="]), inner)
        | st.builds("{}({})".format, st.sampled_from(["log", "exp", "sqrt", "abs", "-", "scale", "median", "!"]), inner)
        | st.builds("ifelse({}, {}, {})".format, inner, inner, inner)
    ),
    max_leaves=5,
)


def use(table, formula, weights=None):
    with suppress(bh.BetahatError):
        fit = bh.fit(table, formula, weights)
        assert fit.summary() and as_json(fit, full=True)
        assert abs(sum(map(Fraction, fit.leverages)) - fit.p) < 1e-20


@fuzz
@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text(max_size=20), st.booleans())
def test_any_formula(text, has_response):
    use(TABLE, "y ~ " * has_response + text)


@fuzz
@given(arithmetic, arithmetic, st.none() | arithmetic)
def test_any_arithmetic(response, predictor, weights):
    use(TABLE, f"I({response}) ~ g + I({predictor})", weights)


@fuzz
@given(
    st.lists(st.lists(cells, min_size=2, max_size=2) | st.lists(cells, max_size=4), max_size=7),
    st.sampled_from([",", ";", "\t", " ", "  ", "|"]),
    st.sampled_from(["y ~ x", "y ~ .", "y ~ C(x)"]),
)
def test_any_cells(rows, delimiter, formula):
    use("\n".join(map(delimiter.join, [["x", "y"], *rows])) + "\n", formula)


@fuzz
@given(st.sampled_from([b"", b"x,y\n1,2\n", b"\xff\xfe", b"PK\x03\x04"]), st.binary(max_size=80))
def test_any_bytes(start, rest):
    use(io.BytesIO(start + rest), "y ~ x")


@fuzz
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=9), st.sampled_from(",;\t"))
def test_numbers_come_back_as_written(values, delimiter):
    file = io.StringIO()
    mark = "," if delimiter == ";" else "."
    csv.writer(file, delimiter=delimiter).writerows([["y", "x"], *([repr(v).replace(".", mark), 1] for v in values)])
    assert bh.fit(file.getvalue(), "y ~ 0 + x").y == tuple(Fraction(repr(value)) for value in values)
