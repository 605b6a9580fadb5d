"""Every public object against every SymPy operation. NumPy gives the values."""

import copy
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import sympy as sp

import betahat as bh
from betahat.model import Node

PREDICTORS, Y, BETA, SIGMA = [[1, 2], [2, 1], [4, 5], [7, 3]], [3, 1, 4, 9], [2, -3, 5], 3
DESIGN = [[1, *row] for row in PREDICTORS]
MODELS = {"fixed": bh.LinearModel(n=4, k=2), "any n": bh.LinearModel(k=2), "generic": bh.LinearModel()}


def truth(moved=None, step=0):
    """The quantities in NumPy, with one number of the data moved by a step."""
    data = {"X": np.array(DESIGN, float), "y": np.array(Y, float), "beta": np.array(BETA, float)}
    if moved:
        data[moved[0]][moved[1]] += step
    d = SimpleNamespace(**data)
    d.b = np.linalg.lstsq(d.X, d.y)[0]
    d.H = d.X @ np.linalg.pinv(d.X)
    d.e, d.Xc, d.yc = d.y - d.X @ d.b, d.X - d.X.mean(0), d.y - d.y.mean()
    d.rss, d.tss = d.e @ d.e, d.yc @ d.yc
    return d


def rss(m):
    return (m.y - m.X * m.beta).T * (m.y - m.X * m.beta)


OBJECTS = {
    "y": (lambda m: m.y, lambda d: d.y),
    "X": (lambda m: m.X, lambda d: d.X),
    "beta": (lambda m: m.beta, lambda d: d.beta),
    "beta_hat": (lambda m: m.beta_hat, lambda d: d.b),
    "fitted": (lambda m: m.fitted, lambda d: d.X @ d.b),
    "residuals": (lambda m: m.residuals, lambda d: d.e),
    "hat_matrix": (lambda m: m.hat_matrix, lambda d: d.H),
    "residual_maker": (lambda m: m.residual_maker, lambda d: np.eye(4) - d.H),
    "centering": (lambda m: m.centering, lambda d: np.eye(4) - 1 / 4),
    "identity": (lambda m: m.identity, lambda d: np.eye(4)),
    "ones": (lambda m: m.ones, lambda d: np.ones(4)),
    "sizes": (lambda m: m.sigma * m.n + m.k / m.p, lambda d: SIGMA * 4 + 2 / 3),
    "y_bar": (lambda m: m.y_bar, lambda d: d.y.mean()),
    "ss_total": (lambda m: m.ss_total, lambda d: d.tss),
    "ss_regression": (lambda m: m.ss_regression, lambda d: d.tss - d.rss),
    "ss_residual": (lambda m: m.ss_residual, lambda d: d.rss),
    "s_squared": (lambda m: m.s_squared, lambda d: d.rss / (4 - 3)),
    "r_squared": (lambda m: m.r_squared, lambda d: 1 - d.rss / d.tss),
    "adjusted_r_squared": (lambda m: m.adjusted_r_squared, lambda d: 1 - 3 * d.rss / d.tss),
    "f_statistic": (lambda m: m.f_statistic, lambda d: (d.tss - d.rss) / 2 / d.rss),
    "x": (lambda m: m.x(2, 1), lambda d: d.X[1, 1]),
    "X[i, j]": (lambda m: m.X[1, 1], lambda d: d.X[1, 1]),
    "row": (lambda m: m.row(2), lambda d: d.X[1]),
    "coefficient": (lambda m: m.coefficient(1), lambda d: d.beta[1]),
    "estimate": (lambda m: m.estimate(1), lambda d: d.b[1]),
    "x_bar": (lambda m: m.x_bar(1), lambda d: d.X[:, 1].mean()),
    "s_xx": (lambda m: m.s_xx(1, 2), lambda d: d.Xc[:, 1] @ d.Xc[:, 2]),
    "s_xy": (lambda m: m.s_xy(1), lambda d: d.Xc[:, 1] @ d.yc),
    "s_yy": (lambda m: m.s_yy(), lambda d: d.tss),
    "sum": (lambda m: m.sum(m.x(m.i) * m.y.at(m.i) ** 2), lambda d: d.X[:, 1] @ d.y**2),
    "equation": (lambda m: m.equation(2).rhs - m.epsilon[1, 0], lambda d: d.X[1] @ d.beta),
    "equations": (lambda m: m.equations()[1].lhs, lambda d: d.y[1]),
    "closed_form": (lambda m: m.closed_form(), lambda d: d.b),
    "gradient": (lambda m: bh.gradient(rss(m), m.beta), lambda d: -2 * d.X.T @ (d.y - d.X @ d.beta)),
    "variance": (
        lambda m: bh.simplify(bh.Var(m.beta_hat), m),
        lambda d: SIGMA**2 * np.linalg.inv(d.X.T @ d.X),
    ),
    "criterion": (rss, lambda d: np.sum((d.y - d.X @ d.beta) ** 2)),
    "arithmetic": (
        lambda m: (m.coefficient(1) + m.x(2, 1)) ** 2 / m.y_bar,
        lambda d: (d.beta[1] + d.X[1, 1]) ** 2 / d.y.mean(),
    ),
    "trace": (lambda m: (m.X.T * m.X).trace(), lambda d: np.sum(d.X**2)),
    "function": (lambda m: sp.sqrt(m.s_squared) + sp.log(m.x(2, 1) + 1), lambda d: d.rss**0.5 + np.log(d.X[1, 1] + 1)),
}
FIXED = MODELS["fixed"]
MATRICES = {FIXED.X: sp.Matrix(DESIGN), FIXED.y: sp.Matrix(Y), FIXED.beta: sp.Matrix(BETA), FIXED.sigma: SIGMA}


def sizes(m):
    return {size: value for size, value in [(m.n, 4), (m.k, 2)] if size.is_Symbol}


def entries(m):
    found = {m.x(i, j): PREDICTORS[i - 1][j - 1] for i in range(1, 5) for j in (1, 2)}
    found |= {m.y[i, 0]: value for i, value in enumerate(Y)}
    return found | {m.coefficient(j): value for j, value in enumerate(BETA)} | {m.sigma: SIGMA}


def at_data(expr, m):
    return bh.substitute(expr, m, PREDICTORS, Y, {m.beta: BETA, m.sigma: SIGMA})


def with_symbols(expr, m):
    t = sp.Symbol("t")
    return bh.substitute(expr, m, PREDICTORS, [t, *Y[1:]], {m.beta: BETA, m.sigma: SIGMA}).subs(t, Y[0])


def by_matrices(expr, m):
    function = sp.lambdify([m.X, m.y, m.beta, m.sigma, *sizes(m)], expr)
    return function(np.array(DESIGN), np.array(Y), BETA, SIGMA, *sizes(m).values())


def same(copied, expr, m):
    assert copied == expr
    assert str(copied) == str(expr)
    return at_data(copied, m)


def printed(expr, m):
    for shown in (sp.pretty(expr), sp.latex(expr)):
        assert shown
        assert not any(leak in shown for leak in ("Labels", "Element", "Sealed", ", 0]"))
    if isinstance(expr, Node):
        assert (sp.pretty(expr), sp.latex(expr)) == (str(expr), bh.latex(expr))
    return at_data(expr, m)


def by_free_symbols(expr, m):
    """They name all that the value depends on, and no bound index."""
    assert m.i not in expr.free_symbols
    given = {m.X: DESIGN, m.y: Y, m.beta: BETA, m.sigma: SIGMA}
    return bh.substitute(expr, m, values={key: given[key] for key in given if key in expr.free_symbols} | sizes(m))


VALUE_KEEPING = {
    "subs matrices": lambda expr, m: expr.subs(sizes(m)).subs(MATRICES).doit(),
    "subs entries": lambda expr, m: expr.subs(sizes(m)).subs(entries(FIXED)).doit(),
    "xreplace": lambda expr, m: expr.xreplace(sizes(m)).xreplace(entries(FIXED)).doit(),
    "evalf": lambda expr, m: expr.subs(sizes(m)).doit().evalf(subs=entries(FIXED)),
    "values": lambda expr, m: bh.substitute(expr, m, values=entries(m) | sizes(m)),
    "symbols as data": with_symbols,
    "expand": lambda expr, m: at_data(sp.expand(expr), m),
    "simplify": lambda expr, m: at_data(sp.simplify(expr), m),
    "doit": lambda expr, m: at_data(expr.doit(), m),
    "lambdify matrices": by_matrices,
    "lambdify entries": lambda expr, m: sp.lambdify([*entries(FIXED)], expr.subs(sizes(m)))(*entries(FIXED).values()),
    "pickle": lambda expr, m: same(pickle.loads(pickle.dumps(expr)), expr, m),
    "deepcopy": lambda expr, m: same(copy.deepcopy(expr), expr, m),
    "print": printed,
    "free_symbols": by_free_symbols,
}
CASES = [
    pytest.param(m, *pair, id=f"{name}, {size}")
    for name, pair in OBJECTS.items()
    for size, m in MODELS.items()
    if size != ("generic" if name == "closed_form" else "any n")
]


def numbers(value):
    return np.array(value, dtype=float).ravel()


@pytest.mark.parametrize("operation", VALUE_KEEPING)
@pytest.mark.parametrize(("m", "build", "value"), CASES)
def test_the_value_is_kept(m, build, value, operation):
    assert numbers(VALUE_KEEPING[operation](build(m), m)) == pytest.approx(numbers(value(truth())))


@pytest.mark.parametrize(
    ("entry", "moved"),
    [(lambda m: m.x(2, 1), ("X", (1, 1))), (lambda m: m.y[1, 0], ("y", 1)), (lambda m: m.coefficient(1), ("beta", 1))],
    ids=["x", "y", "beta"],
)
@pytest.mark.parametrize(("m", "build", "value"), CASES)
class TestOneEntry:
    def test_diff(self, m, build, value, entry, moved):
        slope = (numbers(value(truth(moved, 1e-5))) - numbers(value(truth(moved, -1e-5)))) / 2e-5
        assert numbers(at_data(sp.diff(build(m), entry(m)), m)) == pytest.approx(slope, rel=1e-5, abs=1e-6)

    def test_subs(self, m, build, value, entry, moved):
        changed = build(m).subs(entry(m), entry(m) + 1)
        assert numbers(at_data(changed, m)) == pytest.approx(numbers(value(truth(moved, 1))))


m, s, line = MODELS["generic"], bh.LinearModel(n=3, k=1), bh.LinearModel(k=1)
origin = bh.LinearModel(n=1, k=1, intercept=False)
a, b, t = sp.symbols("a b t")
b0, b1, x1, y1, e1 = s.beta[0], s.beta[1], s.X[0, 1], s.y[0], s.epsilon[0]


@pytest.mark.parametrize("x", [s.x(1, 1), s.X[0, 1], s.X.at(1, 2), s.X.T[1, 0], s.row(1)[1], s.X[-3, -1]])
@pytest.mark.parametrize("slope", [s.coefficient(1), s.beta[1], s.beta.at(2)])
def test_what_prints_the_same_is_the_same(x, slope):
    right = s.equation(1).rhs
    assert (x, slope) == (x1, b1)
    assert x != s.x(2, 1)
    assert right == b0 + b1 * x1 + e1
    assert {x, slope} <= right.free_symbols
    assert right.subs(slope, 3) == right.xreplace({slope: 3}) == b0 + 3 * x1 + e1
    assert bh.substitute(right, s, values={slope: 3}) == b0 + 3 * x1 + e1
    assert (sp.diff(right, x), sp.diff(right, slope), sp.diff(right, s.y.at(1))) == (slope, x, 0)
    assert sp.solve(s.equation(1), slope) == [(y1 - b0 - e1) / x1]
    assert sp.lambdify([b0, slope, x, e1], right)(1, 2, 3, 4) == 11


RESULTS = [
    (lambda: str(s.equation(1).diff(x1)), "∂y_1/∂x_1 = β_1"),
    (lambda: sp.diff(s.equation(1).rhs, s.beta), sp.Matrix([1, x1])),
    (lambda: sp.diff(m.equation().rhs, m.x(m.i, 2)), m.coefficient(2)),
    (lambda: sp.diff(line.sum(line.y.at(line.i) ** 2), line.y.at(line.i)), 2 * line.y[line.i - 1, 0]),
    (lambda: sp.diff(s.x(1) ** 3, x1, 2), 6 * x1),
    (lambda: sp.diff(s.r_squared, s.ss_residual) * sp.sympify(s.ss_total), -1),
    (lambda: str(sp.diff(rss(m), m.beta, 2)), "2X'X"),
    (lambda: str(sp.diff(m.epsilon.T * m.epsilon, m.beta)), "2X'(Xβ − y)"),
    (lambda: str(m.equation().subs(m.coefficient(1), 3)), "y_i = β_0 + 3x_{i,1} + Σ_{j=2..k} β_j·x_{i,j} + ε_i"),
    (lambda: m.equation().subs(m.i, 2), m.equation(2)),
    (lambda: m.x_bar(m.j).subs(m.j, 2), m.x_bar(2)),
    (lambda: m.y_bar.subs(m.i, 2), m.y_bar),
    (lambda: str((s.X * s.beta + s.epsilon).subs(s.beta, sp.Matrix([1, 2]))), "X[1; 2] + ε"),
    (lambda: s.r_squared.subs({s.ss_residual: 1, s.ss_total: 4}), sp.Rational(3, 4)),
    (lambda: sp.expand(m.hat_matrix * (m.y - m.fitted)), m.hat_matrix * m.y - m.hat_matrix * m.fitted),
    (lambda: sp.expand((s.x(1) + 1) ** 2), x1**2 + 2 * x1 + 1),
    (lambda: sp.simplify(m.hat_matrix * m.hat_matrix), m.hat_matrix),
    (lambda: sp.simplify(s.x(1) - s.x(1)), 0),
    (lambda: (str(s.x(1) - s.x(1)), sp.S.Zero == s.x(1) - s.x(1)), ("x_1 − x_1", False)),
    (lambda: sp.solve(s.coefficient(1) * t - 3, t), [3 / b1]),
    (lambda: sp.solve(s.y_bar - 3, y1), [9 - s.y[1] - s.y[2]]),
    (lambda: sp.solve(s.y - s.X * s.beta, y1), {y1: b0 + b1 * x1}),
    (lambda: sp.pretty(s.equation(1)), "y_1 = β_0 + β_1⋅x_1 + ε_1"),
    (lambda: sp.pretty(line.equations()), "y_i = β_0 + β_1·x_i + ε_i,  i = 1, …, n"),
    (lambda: sp.lambdify([s.X, s.y, s.beta], s.epsilon)([[1, 1], [1, 2], [1, 3]], [5, 5, 5], [1, 1])[2, 0], 1),
    (lambda: sp.lambdify([m.y], m.y_bar * m.n)([1, 2, 6]), 9),
    (lambda: sp.latex(t - sp.sympify(s.x(1) + 1)), r"t - \left(x_{1} + 1\right)"),
    (lambda: str(sp.Pow(s.x(1) + 1, t) - sp.sympify(s.x(2) + 1)), "(x_1 + 1)**t - (x_2 + 1)"),
    (lambda: sp.Derivative(rss(m), m.beta).doit(), sp.diff(rss(m), m.beta)),
    (lambda: sp.latex(sp.Pow(s.x(1) + 1, t)), r"\left(x_{1} + 1\right)^{t}"),
    (lambda: origin.beta_hat[0], origin.estimate(1)),
    (lambda: origin.equation(1).rhs.subs({origin.epsilon.at(1): 0, origin.coefficient(1): 1}), origin.x(1)),
    (lambda: bh.latex(sp.Rational(1, 3).round(2)), "0.33"),
    (lambda: bh.substitute(t, s, values={t: sp.Rational(1, 3).round(2)}), sp.Rational(33, 100)),
    (lambda: bh.substitute(s.X.T * s.X, s)[0, 0], 3),
    (lambda: sp.cancel(bh.substitute(m.estimate(1), m, [[0], [t]], [a, b]) - (b - a) / t), 0),
    (lambda: bh.substitute(m.equation(1).rhs, m, values={m.coefficient(1): 0}).has(m.x(1, 1)), False),
]


@pytest.mark.parametrize(("result", "expected"), RESULTS)
def test_results(result, expected):
    assert result() == expected


@pytest.mark.parametrize("model", [s, m])
@pytest.mark.parametrize(
    ("moment", "value"),
    [
        (lambda m: bh.E(m.beta_hat), lambda m: m.beta),
        (lambda m: bh.E(m.estimate(1)) + 1, lambda m: m.coefficient(1) + 1),
        (lambda m: bh.Var(m.y.at(1)), lambda m: m.sigma**2),
        (lambda m: bh.Cov(m.y, m.fitted), lambda m: m.sigma**2 * m.hat_matrix),
    ],
)
def test_a_moment_waits_for_the_model(model, moment, value):
    moment, value = moment(model), value(model)
    for kept in (sp.expand, sp.simplify, copy.deepcopy, lambda e: e.doit(), lambda e: e.subs(t, 1).evalf()):
        assert bh.prove(kept(moment), value, model)
    for wrt in (model.sigma, model.coefficient(1)):
        assert bh.prove(sp.diff(moment, wrt), bh.gradient(value, wrt), model)
    assert pickle.loads(pickle.dumps(moment)) == moment
    assert sp.pretty(moment) == str(moment)
    for refused in (lambda: moment.subs(model.sigma, 2), lambda: sp.lambdify([model.X, model.y], moment)):
        with pytest.raises(bh.BetahatError, match="simplify it first"):
            refused()


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        (lambda: m.beta_hat.subs(m.X, sp.eye(2)), "fix the sizes"),
        (lambda: s.equation(1).subs(b1, sp.eye(2)), "cannot put"),
        (lambda: m.beta_hat.subs(m.n, 2.5), "whole number"),
        (lambda: s.beta_hat.subs({s.X: sp.ones(3, 2), s.y: sp.ones(3, 1)}), "has no inverse"),
        (lambda: bh.substitute(s.beta_hat, s, [[t], [t], [t]]), "has no inverse"),
        (lambda: bh.substitute(s.beta, s, values={s.beta: [1, 2], b1: 3}), "given twice"),
        (lambda: sp.diff(m.beta_hat, m.X), "is not a matrix"),
        (lambda: sp.diff(s.x(1) ** 2, s.x(1) + 1), "not a variable"),
        (lambda: sp.diff(s.equation(1), y1), "by its response"),
        (lambda: sp.lambdify([m.X], m.beta_hat), "must be among the arguments"),
        (lambda: sp.lambdify([m.X, m.y], m.beta_hat)([[2], [3]], [1, 2]), "must be ones"),
        (lambda: sp.lambdify([m.X, m.y], m.beta_hat)([[1], [1]], [1, 2, 3]), "expected a matrix"),
    ],
)
def test_what_makes_no_sense_is_refused(operation, message):
    with pytest.raises(bh.BetahatError, match=message):
        operation()


@pytest.mark.parametrize("name", ["a b", "__import__('os')", "q=1/0", "lambda", "range", "numpy"])
def test_names_never_reach_the_code(name):
    model, matrix = bh.LinearModel(n=2, names=[name], responses=[name]), bh.Variable(name, 2, 2)
    function = sp.lambdify([model.X, model.y, matrix], matrix * model.named(name, model.beta_hat))
    assert numbers(function([[1, 0], [1, 1]], [1, 3], 2 * np.eye(2))) == pytest.approx([2, 4])
    assert sp.lambdify([matrix[0, 1], model.x(1)], matrix[0, 1] * model.x(1))(2, 3) == 6
    with pytest.raises(bh.BetahatError, match="must be among the arguments"):
        sp.lambdify([], matrix[0, 1])


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
@pytest.mark.parametrize(
    "build",
    [
        lambda: bh.LinearModel(names=["a b"], errors="normal"),
        lambda: s.equations(),
        lambda: m.equation(),
        lambda: bh.prove(bh.E(m.beta_hat), m.beta, m),
        lambda: bh.prove(m.y, m.fitted, m),
        lambda: bh.explain(bh.Var(m.beta_hat), m),
        lambda: bh.derive("ols"),
        lambda: bh.derive("gauss-markov"),
        lambda: bh.predict([1, 2], [[3]]),
    ],
)
def test_other_results_can_be_copied(build, copied):
    original = build()
    assert (str(copied(original)), bh.latex(copied(original))) == (str(original), bh.latex(original))
