"""Moments and laws of variables with two indices."""

import numpy as np
import pytest
import sympy as sp

from betahat import model as m
from betahat.model import Cov, E, Var
from betahat.proof import decide, evaluate
from betahat.proof.trials.evaluate import whole

p = m.Panel()
N, T, i, t = p.N, p.T, p.i, p.t
j, s = sp.symbols("j s", integer=True)
u, x, y, a = *map(p.variable, "uxy"), m.Variable("a", N)
su, sa = sp.symbols("sigma_u sigma_a", positive=True)
mu = sp.Symbol("mu", real=True)
EFFECTS = [m.HasMean(a, 0), m.HasCovariance(a, sa**2 * m.Eye(N))]
LAWS = [m.HasMean(u, 0), m.HasCovariance(m.Vec(u), su**2 * m.Eye(N * T)), *EFFECTS]
NORMAL, MODEL = [m.IsNormal(u), m.IsNormal(a)], [m.Equal(y.at(i, t), mu + a.at(i) + u.at(i, t))]
dx, du = x.at(i, t) - p.mean(x), u.at(i, t) - p.mean(u)
within, between = p.sum(du**2), T * m.SumOver((p.mean(y) - p.grand_mean(y)) ** 2, i, 1, N)
slope = p.sum(dx * (y.at(i, t) - p.mean(y))) / p.sum(dx**2)

# A moment, its value, a near miss, and further assumptions.
MOMENTS = [
    (Var(a.at(i) + u.at(i, t)), sa**2 + su**2, su**2, []),
    (Cov(a.at(i) + u.at(i, t), a.at(i) + u.at(i, s)), sa**2, 0, [m.Differ(t, s)]),
    (Cov(y.at(i, t), y.at(i, s)), sa**2, sa**2 + su**2, [*MODEL, m.Differ(t, s)]),
    (Cov(y.at(i, t), y.at(j, s)), 0, sa**2, [*MODEL, m.Differ(i, j)]),
    (Var(p.mean(u)), su**2 / T, su**2 / N, []),
    (Var(du), su**2 * (1 - 1 / T), su**2 * (1 + 1 / T), []),
    (Var(u.at(i, t) - u.at(i, t - 1)), 2 * su**2, su**2, []),
    (Cov(u.at(i, t) - u.at(i, t - 1), u.at(i, t - 1) - u.at(i, t - 2)), -(su**2), 0, []),
    (E(within), N * (T - 1) * su**2, (N * T - 1) * su**2, []),
    (E(between), (N - 1) * (su**2 + T * sa**2), (N - 1) * (su**2 + sa**2), MODEL),
    (Var(slope), su**2 / p.sum(dx**2), (su**2 + sa**2) / p.sum(dx**2), MODEL),
    (E(u * u.T), T * su**2 * m.Eye(N), N * su**2 * m.Eye(N), []),
    (Var(within), 2 * N * (T - 1) * su**4, N * (T - 1) * su**4, NORMAL),
]


@pytest.mark.parametrize(("moment", "value", "miss", "more"), MOMENTS)
def test_moments(moment, value, miss, more):
    assert decide(moment, value, LAWS + more).status == "proved"
    assert decide(moment, miss, LAWS + more).status == "wrong"


@pytest.mark.parametrize(
    ("statistic", "law", "miss"),
    [
        (a.at(i) + p.mean(u), m.Normal(0, sa**2 + su**2 / T), m.Normal(0, (sa**2 + su**2) / T)),
        (within / su**2, m.ChiSquare(N * (T - 1)), m.ChiSquare(N * T - 1)),
    ],
)
def test_laws(statistic, law, miss):
    assert decide(statistic, law, LAWS + NORMAL, "~").status == "proved"
    assert decide(statistic, miss, LAWS + NORMAL, "~").status == "wrong"


@pytest.mark.parametrize(
    ("lhs", "rhs", "assumptions"),
    [
        (Cov(u.at(i, t), u.at(i, s)), 0, LAWS),
        (Var(within), 2 * N * (T - 1) * su**4, LAWS),
        (Var(p.mean(u)), 1 / T, [LAWS[0], m.HasCovariance(m.Vec(u), m.Variable("V", N * T, N * T))]),
        (Var(a.at(i) + u.at(i, t)), sa**2 + su**2, [*LAWS, m.Equal(Cov(a.at(i), u.at(i, t)), mu)]),
        (y.at(i, 1), x.at(i, 1), [m.Equal(y.at(i, t), x.at(i, t)), m.Greater(t, 1)]),
        (y.at(i, T), x.at(i, T), [m.Equal(y.at(i, t - 1), x.at(i, t - 1) + 0 * x.at(i, t))]),
    ],
)
def test_what_does_not_follow_is_not_accepted(lhs, rhs, assumptions):
    assert decide(lhs, rhs, assumptions).status in ("wrong", "undecided")


def test_against_numpy():
    rng = np.random.default_rng(0)
    errors = rng.uniform(-2 * 3**0.5, 2 * 3**0.5, (200_000, 3, 4))
    means = (errors + 3 * rng.standard_normal((200_000, 3, 1))).mean(axis=2)
    sampled = [3 * 4 * errors.var(axis=2).mean(), 3 * 4 * means.var(axis=1).mean()]
    sizes = {N: whole(3), T: whole(4), su: whole(2), sa: whole(3)}
    proved = [value for moment, value, _, _ in MOMENTS if moment in (E(within), E(between))]
    assert sampled == pytest.approx([float(evaluate(value, sizes).scalar) for value in proved], rel=0.01)
