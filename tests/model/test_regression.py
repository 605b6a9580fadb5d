import pickle
from dataclasses import FrozenInstanceError

import pytest
import sympy as sp

import betahat as bh
from betahat import Regression, Variable
from betahat.model import At, Column, Ones, Zeros, blocks

m = bh.LinearModel()
X, y, n, p, i, j = m.X, m.y, m.n, m.p, m.i, m.j
q, l = sp.symbols("q l", integer=True, positive=True)
lam = sp.Symbol("lambda", positive=True)
R, r, Z, W = Variable("R", q, p), Variable("r", q), Variable("Z", n, l), Variable("W", n, n)
w, z, b, A = Variable("w", n), Variable("z", n), Variable("b", p), Variable("A", p, p)
ridge, iv = Regression(y, X, penalty=lam), Regression(y, X, instruments=Z)
restricted = Regression(y, X, restrictions=(R, r), label="R")

OPTIONS = [
    {},
    {"weights": w},
    {"weights": W},
    {"penalty": lam},
    {"penalty": A},
    {"instruments": Z},
    {"instruments": Variable("Z", n, p)},
    {"omitted": [i]},
    {"weights": w, "penalty": lam},
    {"weights": w, "instruments": Z},
    {"weights": W, "omitted": [i]},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_the_closed_form_solves_the_criterion(options):
    fit = Regression(y, X, **options)
    slope = bh.gradient(fit.criterion(b), b)
    assert bh.prove(At(slope, b, fit.beta_hat), 0, m, [fit]).status == "proved"
    assert bh.prove(At(slope, b, 2 * fit.beta_hat), 0, m, [fit]).status == "wrong"
    assert bh.prove(fit.hat_matrix * y, fit.fitted, m, [fit]).status == "proved"


@pytest.mark.parametrize("options", OPTIONS[:6], ids=str)
def test_the_restricted_form_and_its_multiplier_solve_the_lagrangian(options):
    fit = Regression(y, X, restrictions=(R, r), **options)
    slope = At(bh.gradient(fit.criterion(b), b), b, fit.beta_hat)
    assert bh.prove(slope, -2 * R.T * fit.multiplier, m, [fit]).status == "proved"
    assert bh.prove(slope, -R.T * fit.multiplier, m, [fit]).status == "wrong"
    assert bh.prove(R * fit.beta_hat, r, m, [fit]).status == "proved"


def test_a_model_takes_its_quantities_from_its_fit():
    assert m.fit == Regression(y, X)
    assert m.r_squared is m.fit.r_squared


@pytest.mark.parametrize(
    ("design", "intercept", "first_number"),
    [
        (X, True, 0),
        (X * A / 2, True, 0),
        ([1, z], True, 0),
        ([z, Ones(n)], True, 1),
        ([z, X], True, 1),
        ([Column(X, 1), z], True, 0),
        ([Column(X, 2), z], False, 1),
        (Z, False, 1),
        (m.centering * X, False, 1),
        (X * R.T, False, 1),
        (bh.LinearModel(intercept=False).X, False, 1),
        (blocks([[X], [X]]), True, 0),
        (blocks([[X], [Zeros(n, p)]]), False, 1),
        (blocks([[X, Zeros(n, p)], [Zeros(n, p), X]]), True, 1),
        (sp.Matrix([[1, 2], [1, 3], [1, 5]]), True, 0),
        (sp.Matrix([[1, 2], [3, 1], [1, 5]]), False, 1),
    ],
    ids=str,
)
def test_an_intercept_is_seen_where_it_is_written(design, intercept, first_number):
    fit = Regression(Variable("v", n if isinstance(design, list) else design.shape[0]), design)
    assert fit.intercept is intercept
    assert fit.estimate(first_number) == fit.beta_hat.at(1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Regression("y", X), "the response must be an expression, not str"),
        (lambda: Regression(y, []), "at least one column"),
        (lambda: Regression(y, [X, b]), "must have the n rows of the response"),
        (lambda: Regression(y, X, weights=b), "the weights must be n×1 or n×n"),
        (lambda: Regression(y, X, penalty=b), "the penalty must be 1×1 or"),
        (lambda: Regression(y, X, penalty=-1), "must not be negative"),
        (lambda: Regression(y, X, restrictions=R), r"a pair \(R, r\)"),
        (lambda: Regression(y, X, restrictions=(R.T, r)), "R must be"),
        (lambda: Regression(y, X, restrictions=(R, 1)), "r must be q×1"),
        (lambda: Regression(y, z, restrictions=(Ones(2), 0)), "too many"),
        (lambda: Regression(y, [X, w], instruments=X), "too few instruments"),
        (lambda: Regression(y, X, instruments=Z, penalty=1), "neither a penalty"),
        (lambda: Regression(y, X, instruments=Z, weights=W), "nor a matrix of weights"),
        (lambda: ridge.s_squared, "no agreed meaning for a fit with `penalty`"),
        (lambda: iv.f_statistic, "with `instruments`"),
        (lambda: iv.f_against(restricted), "with `instruments`"),
        (lambda: restricted.cooks_distance(i), "with `restrictions`"),
        (lambda: restricted.hat_matrix, "unless r = 0"),
        (lambda: restricted.f_against(m.fit), "fewer free coefficients"),
        (lambda: m.fit.f_against(Regression(z, [1])), "the same response"),
        (lambda: m.fit.multiplier, "no multiplier"),
        (lambda: m.fit.without(0), "outside the range 1 to n"),
        (lambda: m.fit.without(n + 1), "outside the range 1 to n"),
        (lambda: m.fit.without(i).without(i), "only once"),
        (lambda: m.fit.t(m.k + 1), "outside the range 0 to k"),
        (lambda: m.fit.vif(0), "the intercept has no auxiliary regression"),
        (lambda: m.fit.coefficients_of(z), "not one block of the design"),
        (lambda: Regression(Z, X).t(1), "one response"),
    ],
)
def test_what_has_no_meaning_is_refused(make, message):
    with pytest.raises(bh.BetahatError, match=message):
        make()


@pytest.mark.parametrize(
    ("quantity", "text", "latex"),
    [
        (restricted.beta_hat, "β̂_R", r"\hat{\boldsymbol{\beta}}_{R}"),
        (restricted.ss_residual, "RSS_R", r"\mathrm{RSS}_{R}"),
        (m.fit.t(j), "t_j", "t_{j}"),
        (m.fit.auxiliary(j).r_squared, "R²_j", "R_{j}^{2}"),
        (m.fit.cooks_distance(i), "D_i", "D_{i}"),
    ],
)
def test_names_are_printed_with_their_label(quantity, text, latex):
    assert (str(quantity), bh.latex(quantity)) == (text, latex)


def test_a_fit_is_a_value():
    copy = pickle.loads(pickle.dumps(restricted.without(i)))
    assert {copy} == {restricted.without(i)}
    assert copy.s_squared == restricted.without(i).s_squared
    with pytest.raises(FrozenInstanceError):
        copy.label = "S"


@pytest.mark.parametrize(
    ("quantity", "simplest"), [(R * restricted.beta_hat, r), (bh.E(m.fit.without(i).s_squared), m.sigma**2)]
)
def test_quantities_simplify(quantity, simplest):
    assert bh.simplify(quantity, m) == simplest
    assert "#" not in str(bh.explain(quantity, m))
