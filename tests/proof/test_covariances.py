"""Stationary errors: each identity beside a near miss."""

import pickle

import pytest
import sympy as sp

import betahat as bh
from betahat.model import Abs, Determinant, Eye, Ones, Power, Table, Trace

rho, (s, t) = sp.Symbol("rho", real=True), sp.symbols("s t", integer=True, positive=True)
plain = bh.LinearModel()
n, i, j, s2 = plain.n, plain.i, plain.j, plain.sigma**2
AR1, C = bh.AR1(n, rho), bh.Equicorrelated(n, rho)
serial, clustered = bh.LinearModel(covariance=s2 * AR1), bh.LinearModel(covariance=s2 * C)
by_hand = bh.LinearModel(covariance=Table(s2 * Power(rho, Abs(j - i)) / (1 - rho**2), i, j, n, n))
e, X, y, gamma, effect = plain.epsilon.at, plain.X, plain.y, s2 / (1 - rho**2), 1 + (n - 1) * rho


def u(at):
    return e(at) - rho * e(at - 1)


IDENTITIES = {  # The left side, the right side, a near miss, and the model.
    "variance": (bh.Var(e(i)), gamma, s2 / (1 - rho) ** 2, serial),
    "first variance": (bh.Var(e(1)), gamma, s2, serial),
    "lag one": (bh.Cov(e(i), e(i - 1)), rho * gamma, rho * s2, serial),
    "as a mean": (bh.E(e(i) * e(i - 2)), rho**2 * gamma, rho * gamma, serial),
    "any lag": (bh.Cov(e(i), e(i + s)), rho**s * gamma, rho ** (2 * s) * gamma, serial),
    "any pair": (bh.Cov(e(i), e(j)), Power(rho, Abs(i - j)) * gamma, Power(rho, i - j) * gamma, serial),
    "recursion": (bh.Cov(e(i), e(i - s - 1)), rho * bh.Cov(e(i), e(i - s)), bh.Cov(e(i), e(i - s)), serial),
    "innovation": (bh.Var(u(i)), s2, gamma, serial),
    "innovations, lag one": (bh.Cov(u(i), u(i - 1)), 0, rho * s2, serial),
    "innovations, any lag": (bh.Cov(u(i), u(i - s)), 0, rho**s * s2, serial),
    "innovation and past": (bh.Cov(u(i), e(i - 1)), 0, s2, serial),
    "difference": (bh.Var(e(i) - e(i - 1)), 2 * s2 / (1 + rho), 2 * s2 / (1 - rho), serial),
    "sum of squares": (bh.E(plain.epsilon.T * plain.epsilon), n * gamma, n * s2, serial),
    "sandwich": (bh.Var(X.T * y), s2 * X.T * AR1 * X, s2 * X.T * X, serial),
    "GLS": (bh.Var(X.T * AR1.inv() * y), s2 * X.T * AR1.inv() * X, s2 * X.T * AR1 * X, serial),
    "a table by hand": (bh.Cov(e(i), e(i + s)), rho**s * gamma, rho * gamma, by_hand),
    "symmetric": (AR1.T, AR1, -AR1, plain),
    "trace": (Trace(AR1), n / (1 - rho**2), n, plain),
    "inverse": (C.inv(), (Eye(n) - rho / effect * Ones(n, n)) / (1 - rho), Eye(n) - rho / effect * Ones(n, n), plain),
    "determinant": (Determinant(C), (1 - rho) ** (n - 1) * effect, (1 - rho) ** n * effect, plain),
    "design effect": (bh.Var(plain.y_bar), s2 / n * effect, s2 / n * (1 + (n - 1) * rho / 2), clustered),
    "GLS is OLS": ((X.T * C.inv() * X).inv() * X.T * C.inv() * y, plain.beta_hat, plain.beta_hat / effect, clustered),
    "residual variance": (bh.E(plain.s_squared), s2 * (1 - rho), s2, clustered),
    "powers add": (Power(rho, s) * Power(rho, t), Power(rho, s + t), Power(rho, s * t), plain),
    "powers of a product": (Power(-rho, 2 * s), Power(Power(rho, s), 2), -Power(rho, 2 * s), plain),
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_identity(name):
    lhs, rhs, miss, m = IDENTITIES[name]
    assert bh.prove(lhs, rhs, m).status == "proved"
    assert bh.prove(lhs, miss, m).status == "wrong"


def test_gls_is_not_ols_without_an_intercept():
    m = bh.LinearModel(intercept=False)
    assert bh.prove((m.X.T * C.inv() * m.X).inv() * m.X.T * C.inv() * m.y, m.beta_hat, m, C).status == "wrong"


def test_a_power_of_zero_is_not_accepted_by_luck():
    count = sp.Symbol("z", integer=True, nonnegative=True)
    assert bh.prove(Power(rho, count), 0, plain, [(rho, 0)]).status == "undecided"


def test_the_hypotheses_come_with_the_matrix():
    verdict = bh.prove(bh.Var(e(i)), s2, serial, relation=">=")
    assert verdict.status == "proved"
    assert "1 > ρ" in verdict.facts
    assert pickle.loads(pickle.dumps(AR1)) == AR1
    assert AR1.subs(rho, sp.S.Half) == bh.AR1(n, sp.S.Half)


def test_numbers_and_closed_forms():
    assert sp.lambdify([rho], bh.AR1(3, rho))(-0.5)[0].tolist() == pytest.approx([4 / 3, -2 / 3, 1 / 3])
    assert bh.substitute(bh.Equicorrelated(2, rho), values={rho: 0.25}) * 4 == sp.Matrix([[4, 1], [1, 4]])
    assert bh.simplify(bh.Var(u(i)), serial) == s2
    assert bh.simplify(bh.Cov(e(i), e(j)), serial) == rho ** sp.Abs(i - j) * gamma


@pytest.mark.parametrize(
    ("kind", "size", "correlation", "message"),
    [
        (bh.AR1, n, 1, "between -1 and 1"),
        (bh.Equicorrelated, 3, -0.5, "between -1/2 and 1"),
        (bh.AR1, n, X, "must be a scalar"),
        (bh.AR1, 0, rho, "positive whole number"),
        (bh.AR1, 2.5, rho, "positive whole number"),
    ],
)
def test_bad_input(kind, size, correlation, message):
    with pytest.raises(bh.BetahatError, match=message):
        kind(size, correlation)
