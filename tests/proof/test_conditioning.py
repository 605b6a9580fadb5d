"""Moments at a value of a 0/1 variable, with random coefficients, and of one row."""

import pytest
import sympy as sp

from betahat import model as m
from betahat.errors import BetahatError
from betahat.model import Cov, E, Var, moment_at
from betahat.proof import decide

f, s, u = (m.Variable(name, 1) for name in "fsu")
a, b, c, d = sp.symbols("a b c d", real=True)
BINARY = [*map(m.IsRandom, (f, s, u)), m.Binary(f)]
EXOGENOUS = [*BINARY, m.Equal(E(u, [f, s]), 0)]
wage, outcome = a + b * f + c * s + d * f * s + u, a + b * f + u

normal = m.LinearModel(errors="normal")
X, y, beta, noise = normal.X, normal.y, normal.beta, normal.covariance
centre, S = m.Variable("m", normal.p), m.Variable("S", normal.p, normal.p)
PRIOR = [*normal.assumptions, *m.Random(beta, centre, S).assumptions, m.Independent(beta, normal.epsilon)]

line = m.LinearModel(k=1, regressors="endogenous")
x, e, spread = line.x(line.i), line.epsilon.at(line.i), sp.Symbol("sigma_x", positive=True)
ROW = [*line.assumptions, m.IID(line.X), m.IID(line.y), m.Equal(Var(x), spread**2), m.Equal(Var(e), line.sigma**2)]
ROW += [m.Equal(Cov(x, e), 0), m.Equal(E(e), 0)]


def contrast(moment):
    return moment_at(moment, {f: 1}) - moment_at(moment, {f: 0})


@pytest.mark.parametrize(
    ("lhs", "rhs", "miss", "assumptions"),
    [
        (moment_at(E(wage, [f, s]), {f: 0}), a + c * s, a + b + c * s, EXOGENOUS),
        (contrast(E(wage, [f, s])), b + d * s, b, EXOGENOUS),
        (moment_at(E(wage), {f: 1, s: 0}), a + b, a + b + d, [*EXOGENOUS, m.Binary(s)]),
        (contrast(E(outcome)), b + contrast(E(u)), b, BINARY),
        (contrast(E(outcome)), b, a + b, [*BINARY, m.Equal(contrast(E(u)), 0)]),
        (contrast(E(u)), Cov(u, f) / Var(f), Cov(u, f), BINARY),
        (moment_at(Var(outcome), {f: 1}), moment_at(Var(u), {f: 1}), Var(u), BINARY),
        (Var(f), E(f) * (1 - E(f)), sp.Rational(1, 4), BINARY),
        (Var(y), X * S * X.T + noise, noise, PRIOR),
        (Cov(beta, y), S * X.T, 0, PRIOR),
        (E(y, beta), X * beta, X * centre, PRIOR),
    ],
)
def test_moments(lhs, rhs, miss, assumptions):
    assert decide(lhs, rhs, assumptions).status == "proved"
    assert decide(lhs, miss, assumptions).status == "wrong"


def test_moments_at_a_value_against_a_finite_law():
    """Of the six equally likely outcomes in a counterexample."""
    example = decide(moment_at(E(u), {f: 0}), moment_at(Var(u), {f: 1}) + 99, BINARY).counterexample
    zeros, ones = ([v for v, g in zip(example.values[u], example.values[f], strict=True) if g == k] for k in (0, 1))
    assert example.lhs == sum(zeros) / len(zeros)
    assert example.rhs - 99 == sum((v - sum(ones) / len(ones)) ** 2 for v in ones) / len(ones)


def test_only_zero_and_one_are_values():
    with pytest.raises(BetahatError):
        moment_at(E(u), {f: 2})


def test_a_robust_variance_beside_named_variances():
    error = m.sqrt(line.n) * (line.estimate(1) - line.coefficient(1))
    assert decide(error, m.Normal(0, E((x - E(x)) ** 2 * e**2) / spread**4), ROW, "->d").status == "proved"
    assert decide(error, m.Normal(0, line.sigma**2 / spread**2), ROW, "->d").status == "wrong"
