"""The sandwich collapses under homoskedasticity, however that is stated."""

import pytest
import sympy as sp

import betahat as bh
from betahat import E, Var

m = bh.LinearModel(regressors="endogenous")
x, e, v = m.row(m.i), m.epsilon.at(m.i), m.sigma**2
Q = E(x * x.T)


def status(variance, assume):
    return bh.prove(sp.sqrt(m.n) * (m.beta_hat - m.beta), bh.Normal(0, variance), m, assume, relation="->d").status


@pytest.mark.parametrize(
    "assume",
    [
        [(E(e, x), 0), (Var(e, x), v)],
        [(E(e, x), 0), (E(e**2, x), v)],
        [(E(x * e), 0), (E(e**2 * x * x.T), v * Q)],
    ],
    ids=str,
)
def test_each_form_gives_the_usual_variance(assume):
    assert [status(variance, assume) for variance in (v * Q.inv(), 2 * v * Q.inv())] == ["proved", "wrong"]


def test_an_unconditional_variance_does_not():
    assert status(v * Q.inv(), [(E(x * e), 0), (E(e**2), v)]) == "wrong"
