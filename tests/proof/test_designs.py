from types import SimpleNamespace

import pytest
import sympy as sp
from pairs_designs import pairs

import betahat as bh


def letters(formula, **options):
    m = bh.LinearModel(formula=formula, levels={"g": ["a", "b", "c"]} if " g" in formula else None, **options)
    values = {name.replace("g[", "").strip("]"): m.value(name, m.i) for name in m.design.names.values()}
    own = {"m": m, "e": m.residuals.at(m.i), "S": m.sum, "beta": m.coefficient, "gram": m.X.T * m.X}
    return SimpleNamespace(**values, **own)


SQUARE = "y ~ x + I(x**2)"
# A formula, and from its letters: a quantity, its value, and a near miss.
CASES = [
    (SQUARE, lambda v: (v.S(v.e * v.x**2), 0, v.S(v.e * v.x**3))),
    (SQUARE, lambda v: (v.S(v.e * (v.x - v.m.x_bar(1)) ** 2), 0, 1)),
    (SQUARE, lambda v: (v.gram.at(2, 3), v.S(v.x**3), v.S(v.x**2))),
    (SQUARE, lambda v: (v.gram.at(1, 3), v.gram.at(2, 2), v.gram.at(1, 2))),
    (SQUARE, lambda v: (bh.gradient(bh.E(v.y), v.x), v.beta(1) + 2 * v.beta(2) * v.x, v.beta(1))),
    (SQUARE, lambda v: (v.m.hat_matrix.trace(), 3, 2)),
    ("y ~ x", lambda v: (v.S(v.e * v.x), 0, v.S(v.e * v.x**2))),
    ("y ~ x*z", lambda v: (v.S(v.z * v.e * v.x), 0, v.S(v.e * v.z**2))),
    ("y ~ log(x)", lambda v: (v.S(v.e * sp.log(v.x)), 0, v.S(v.e * v.x))),
    ("log(w) ~ x", lambda v: (bh.E(sp.log(v.w)), v.beta(0) + v.beta(1) * v.x, v.beta(1) * v.x)),
    ("y ~ 0 + x + offset(z)", lambda v: (bh.E(v.y), v.beta(1) * v.x + v.z, v.beta(1) * v.x)),
    ("y ~ I(x - mean(x))", lambda v: (v.m.estimate(0), v.m.y_bar, 0)),
    ("y ~ g", lambda v: (v.b * v.c, 0, v.b)),
    ("y ~ g", lambda v: (v.a + v.b + v.c, 1, v.a)),
    ("y ~ g", lambda v: (v.m.estimate(1), v.S(v.b * v.y) / v.S(v.b) - v.S(v.a * v.y) / v.S(v.a), v.m.y_bar)),
    ("y ~ 0 + g", lambda v: (v.S(v.e), 0, v.S(v.y))),
    ("y ~ x * g", lambda v: (v.S(v.e * v.x * v.b), 0, v.S(v.e * v.x**2 * v.b))),
    ("y ~ I(x > 3)", lambda v: (v.gram.at(2, 2), v.gram.at(1, 2), v.m.n)),
    ("y ~ poly(x, 2)", lambda v: (bh.E(v.m.s_squared), v.m.sigma**2, v.m.sigma)),
]


@pytest.mark.parametrize(("formula", "case"), CASES)
def test_the_core_knows_the_columns(formula, case):
    v = letters(formula)
    quantity, value, miss = case(v)
    assert bh.prove(quantity, value, v.m).status == "proved"
    assert bh.prove(quantity, miss, v.m).status == "wrong"


def test_weights_keep_their_meaning():
    v = letters("y ~ 0 + x", weights="1/x")
    assert bh.prove(v.m.estimate(1), v.S(v.y) / v.S(v.x), v.m)
    assert bh.prove(v.m.estimate(1), v.S(v.x * v.y) / v.S(v.x**2), v.m).status == "wrong"


@pytest.mark.parametrize(
    ("formula", "case"),
    [
        ("y ~ poly(x, 2)", lambda v: (v.S(v.e * v.x), 0)),
        ("y ~ I(x > 3) + I(x > 5)", lambda v: (v.m.x(1, 1) * v.m.x(1, 2), v.m.x(1, 2))),
        ("log(w) ~ x", lambda v: (bh.E(v.w), v.w)),
    ],
)
def test_what_turns_on_an_opaque_part_is_undecided(formula, case):
    v = letters(formula)
    assert bh.prove(*case(v), v.m).status == "undecided"


def test_assumptions_go_with_the_columns_or_prove_nothing():
    v = letters(SQUARE)
    assert bh.prove(v.m.s_xx(1, 2), 0, v.m, [(v.S(v.x), 0), (v.S(v.x**3), 0)])
    assert bh.prove(v.m.s_xx(1, 2), 0, v.m, [(v.S(v.x), 0)]).status == "wrong"
    assert bh.prove(v.m.x_bar(2), 0, v.m, [(v.S(v.m.x(v.m.i, 2)), 0)]).status == "undecided"
    C = bh.Variable("C", 3, v.m.n)
    assert bh.prove(bh.E(C * v.m.y), 0, v.m, [(C * v.m.X, 0)])
    assert bh.prove(bh.E(C * v.m.y), v.m.beta, v.m, [(C * v.m.X, 0)]).status == "wrong"


def test_a_verdict_names_the_formula_only_if_it_needs_it():
    v = letters(SQUARE)
    assert SQUARE in bh.prove(v.S(v.e * v.x**2), 0, v.m).message
    assert SQUARE not in bh.prove(v.m.X.T * v.m.residuals, 0, v.m).message
    assert bh.simplify(v.S(v.e * v.x**2), v.m) == 0
    assert "= 0" in str(bh.explain(v.S(v.e * v.x**2), v.m))


def test_a_centre_taken_over_other_rows_is_not_the_mean():
    m = bh.fit({"x": [1, 2, 4, 9], "y": [1, 3, 2, None]}, "y ~ I(x - mean(x))").model
    assert bh.prove(m.x_bar(), 0, m).status == "undecided"


@pytest.mark.parametrize("seed", range(16))
def test_random_statements_agree_with_numpy(seed):
    m, lhs, rhs, is_true = pairs(seed)
    assert bh.prove(lhs, rhs, m).status in ("undecided", "proved" if is_true else "wrong")
