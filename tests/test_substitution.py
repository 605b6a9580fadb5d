from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import betahat as bh
from betahat.model import Log, sqrt

PRICES, DEMAND = [[120], [125], [130]], [110, 100, 90]
X2, Y2 = [[1, 2], [2, 1], [3, 5], [4, 3], [6, 7]], [3, 1, 4, 1, 5]


@pytest.mark.parametrize("m", [bh.LinearModel(), bh.LinearModel(k=1), bh.LinearModel(n=3, names=["price"])])
def test_estimates_at_any_generality(m):
    assert bh.substitute(m.beta_hat, m, predictors=PRICES, response=DEMAND) == sp.Matrix([350, -2])


@pytest.mark.parametrize("tenth", [0.1, "0.1", Decimal("0.1"), Fraction(1, 10), sp.Float(0.1), np.float64(0.1)])
def test_a_decimal_is_exact(tenth):
    m = bh.LinearModel()
    assert bh.substitute(m.y_bar, m, response=[tenth, 0, 0]) == sp.Rational(1, 30)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_closed_form_agrees_with_numpy(k, intercept):
    rng = np.random.default_rng(k)
    X, y = rng.integers(-9, 9, (7, k)), rng.integers(-9, 9, 7)
    m = bh.LinearModel(k=k, intercept=intercept)
    value = bh.substitute(m.closed_form(), m, X, y)
    assert value == bh.substitute(m.beta_hat, m, X, y)
    expected = np.linalg.lstsq(np.c_[np.ones((7, int(intercept))), X], y)[0]
    assert np.allclose(np.array(value, dtype=float).ravel(), expected)


def test_roots_and_logarithms_stay_exact():
    m = bh.LinearModel()
    assert bh.substitute(sqrt(m.y.T * m.y) + m.sum(Log(m.y.at(m.i))), m, response=[1, 2]) == sp.sqrt(5) + sp.log(2)


def test_what_has_no_value_stays_a_symbol():
    m = bh.LinearModel(k=1)
    row = bh.substitute(m.equation(2), m, PRICES, DEMAND)
    assert row.lhs == 100
    assert row.rhs == m.beta[0, 0] + 125 * m.beta[1, 0] + m.epsilon[1, 0]
    assert bh.substitute(bh.Var(m.estimate(1)), m, PRICES) == m.sigma**2 / 50
    assert bh.substitute(m.epsilon, m, PRICES, DEMAND, {m.beta: [349, -2]}) == sp.ones(3, 1)


@pytest.mark.parametrize(
    ("options", "predictors", "response", "message"),
    [
        ({"names": ["a", "b", "total"]}, [[*row, sum(row)] for row in X2], Y2, "total = a \\+ b"),
        ({}, [[5], [5], [5]], DEMAND, "x1 = 5"),
        ({}, X2[:2], Y2[:2], "at least 3 observations"),
        ({}, PRICES, [1, 2], "the response has 2 rows where the model has 3"),
        ({"k": 2}, PRICES, DEMAND, "1 predictors where the model has 2"),
        ({}, [[1], [2, 3]], [1, 2], "same number of entries"),
        ({}, [[1], ["__import__('os')"]], [1, 2], "not a finite number"),
        ({}, [[1], [float("nan")]], [1, 2], "not a finite number"),
    ],
)
def test_bad_data_is_explained(options, predictors, response, message):
    m = bh.LinearModel(**options)
    with pytest.raises(bh.BetahatError, match=message):
        bh.substitute(m.beta_hat, m, predictors, response)


@pytest.mark.parametrize("part", [lambda m: m.X, lambda m: m.s_xx(), lambda m: m.sum(m.sigma)])
def test_a_huge_model_without_data_is_refused_at_once(part):
    small, huge = bh.LinearModel(n=3, k=1), bh.LinearModel(n=10**9, k=1)
    assert bh.substitute(part(small), small).free_symbols
    with pytest.raises(bh.BetahatError, match="past the limit"):
        bh.substitute(part(huge), huge)


def test_a_product_may_be_taken_from_the_right_only_where_its_factors_conform():
    m, X, y = bh.LinearModel(3, 1), sp.Matrix([[1, 1], [1, 2], [1, 4]]), sp.Matrix([3, 1, 4])
    products = {
        m.X * m.X.T * m.y: X * X.T * y,
        m.y.T * m.y * m.y: (y.T * y)[0] * y,
        m.y * m.y.T * m.y: y * y.T * y,
        m.X.T * 2 * m.y: 2 * X.T * y,
    }
    for product, expected in products.items():
        assert bh.substitute(product, m, [1, 2, 4], [3, 1, 4]) == expected
