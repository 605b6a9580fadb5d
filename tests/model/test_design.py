import pickle
import re

import pytest
import sympy as sp

import betahat as bh
from betahat.model import Diagonal

LEVELS = {"g": ["a", "b", "c"]}


def model(formula, n=None, **options):
    return bh.LinearModel(n, formula=formula, levels=LEVELS if " g" in formula else None, **options)


@pytest.mark.parametrize(
    ("formula", "text", "tex"),
    [
        ("y ~ x + I(x**2)", "y_i = β_0 + β_1·x_i + β_2·x_i² + ε_i", r"\beta_{1} x_{i} + \beta_{2} x_{i}^{2} +"),
        ("log(wage) ~ log(x)", "log(wage_i) = β_0 + β_1·log(x_i) + ε_i", r"\log(\text{wage}_{i})"),
        ("y ~ x*z", "y_i = β_0 + β_1·x_i + β_2·z_i + β_3·x_i·z_i + ε_i", r"\beta_{3} x_{i} z_{i}"),
        ("y ~ g", "y_i = β_0 + β_1·g[b]_i + β_2·g[c]_i + ε_i", r"\text{g{[}c{]}}_{i}"),
        ("y ~ 0 + x + offset(z)", "y_i = β_1·x_i + z_i + ε_i", r"\beta_{1} x_{i} + z_{i} +"),
        ("y ~ I(x - mean(x))", "y_i = β_0 + β_1·(x_i − mean(x)) + ε_i", r"(x_{i} - \bar{x})"),
        ("log(y) ~ log(X)", "log(y_i) = β_0 + β_1·log(X_i) + ε_i", r"\log(y_{i})"),
        ("y ~ log(`5% & up`)", "y_i = β_0 + β_1·log(5% & up_i) + ε_i", r"\log(\text{5\% \& up}_{i})"),
        ("y ~ poly(x, 1)", "y_i = β_0 + β_1·poly(x, 1)[1]_i + ε_i", r"\text{poly(x, 1){[}1{]}}_{i}"),
    ],
)
def test_it_prints_as_a_textbook_does(formula, text, tex):
    m = model(formula, 4)
    assert str(m.equation()) == text
    assert tex in bh.latex(m.equation()) and tex in bh.render(bh.expand(m))
    assert tex.replace("{i}", "{3}") in bh.latex(m.equations())
    assert bh.prove(*m.equation(2).args, m)
    assert pickle.loads(pickle.dumps(m)).equation() == m.equation()


def test_the_matrix_is_written_out_in_the_variables():
    assert r"1 & x_{2} & x_{2}^{2} & \log(z_{2})" in bh.latex(model("y ~ x + I(x^2) + log(z)", 3), width=None)


@pytest.mark.parametrize(
    ("formula", "effect"),
    [
        ("y ~ x + I(x**2)", lambda b, v: b(1) + 2 * b(2) * v("x")),
        ("y ~ poly(x, 3, raw=TRUE)", lambda b, v: b(1) + 2 * b(2) * v("x") + 3 * b(3) * v("x") ** 2),
        ("log(y) ~ log(x) + z", lambda b, v: b(1) / v("x")),
        ("y ~ x*z", lambda b, v: b(1) + b(3) * v("z")),
        ("y ~ x * g", lambda b, v: b(1) + b(4) * v("g[b]") + b(5) * v("g[c]")),
        ("y ~ z + offset(log(x))", lambda b, v: 1 / v("x")),
        ("y ~ I((x - mean(x))^2)", lambda b, v: 2 * b(1) * (v("x") - v("mean(x)"))),
        ("y ~ x + I(x > 3):x", lambda b, v: b(1) + b(2) * v("(x > 3)")),
    ],
)
def test_marginal_effects(formula, effect):
    m = model(formula)
    x, expected = m.value("x", m.i), effect(m.coefficient, lambda name: m.value(name, m.i))
    assert sp.sympify(x).is_Atom
    assert sp.expand(sp.diff(m.equation().rhs, x) - expected.doit()) == 0


def test_a_column_follows_its_variable():
    m = model("y ~ x + I(x^2) + log(z)", 3)
    x, z = m.value("x", 1), m.value("z", 1)
    assert sp.diff(m.x(1, 2), x) == (2 * x).doit() == bh.gradient(m.x(1, 2), x).doit()
    assert sp.diff(m.x(1, 3), z) == (1 / z).doit() and sp.diff(m.x(2, 3), z) == 0
    assert sp.diff(m.x_bar(2), x) == (2 * x / 3).doit()
    assert sp.diff(m.equation(1).rhs, m.x(1, 3)) == m.coefficient(3)
    assert str(m.equation(1).subs(m.X[0, 3], 7)).endswith("+ 7β_3 + ε_1")
    assert m.x(1, 2).subs(x, 5) == m.X.subs(x, 5)[0, 2] == 25


@pytest.mark.parametrize("m", [bh.LinearModel(), bh.LinearModel(k=2), model("y ~ x")])
def test_a_moment_is_not_taken_to_be_free_of_beta(m):
    slope = sp.diff(sp.log(bh.E(m.y.at(1))), m.coefficient(1))
    assert bh.prove(slope, m.x(1, 1) / bh.E(m.y.at(1)), m)


def test_a_diagonal_shows_no_index_of_the_core():
    m = bh.LinearModel(weighted=True)
    assert str(sp.expand(Diagonal(m.weights) * m.y)) == "diag(w)y"
    assert "#" not in str(bh.simplify(bh.Var(m.residuals), m))


@pytest.mark.parametrize(
    ("formula", "weights"),
    [
        ("y ~ x + I(x^2)", None),
        ("y ~ x * g", None),
        ("I(y/x) ~ I(1/x) + offset(z)", "z"),
        ("y ~ I(x - mean(x)) + pmax(x - 3, 0) + I(z > median(z))", "1/x"),
        ("y ~ ifelse(x > 2, 1/x, z) + I(x > 2 & z < 4)", None),
    ],
)
def test_the_variables_values_give_the_fit(formula, weights):
    table = {"x": [1, 2, 3, 5, 8, 9, 4], "z": [2, 7, 1, 8, 2, 3, 5], "g": [*"abcabca"], "y": [3, 1, 4, 1, 5, 9, 2]}
    fit = bh.fit(table, formula, weights)
    named = {name: cells for name, cells in table.items() if name in re.findall(r"\w+", formula)}
    for m in (fit.model, model(formula, weights=weights)):
        assert tuple(bh.substitute(m.beta_hat, m, named)) == fit.coefficients
    assert fit.model.X == model(formula, 7, weights=weights).X


def test_substitute_takes_one_observation_or_the_columns():
    m = model("log(y) ~ log(x) * g")
    effect = sp.diff(m.equation().rhs, m.value("x", m.i))
    assert bh.substitute(effect, m, values={"x": 2, "g": "c", m.beta: [1, 2, 3, 4, 5, 6]}) == 4
    m = bh.fit({"x": [1, 2, 4], "z": [3, 1, 1], "y": [2, 3, 9]}, "log(y) ~ x:log(z)").model
    row = bh.substitute(m.equation(2), m, [5, 6, 7], [1, 2, 3], {m.beta: [1, 10]})
    assert row.args == (2, 2) and bh.substitute(m.epsilon.at(2), m, [5, 6, 7], [1, 2, 3], {m.beta: [1, 10]}) == -59


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: model("y ~ x + I(2*x)"), r"I\(2\*x\) is a linear combination"),
        (lambda: model("y ~ log(a) + log(b) + log(a*b)"), "linear combination"),
        (lambda: model("y ~ g + I(g == 'a')"), "linear combination"),
        (lambda: model("y ~ C(h)"), "give the levels of h"),
        (lambda: model("y ~ log( g)"), "cannot also be used as a number"),
        (lambda: model("y ~ I( g == 'd')"), "unknown level of g"),
        (lambda: model("y ~ I(x*9^9^9^9)"), "write the exponent"),
        (lambda: model("y ~ I((x^50)^50)"), "powers to 100"),
        (lambda: model("y ~ I(x/0)"), "has no value"),
        (lambda: model("y ~ x", k=2), "the formula settles"),
        (lambda: model("y ~ x", intercept=False), "the formula settles"),
        (lambda: bh.LinearModel(formula="y ~ x", levels=LEVELS), "in no term"),
        (lambda: bh.LinearModel(formula="y ~ g", levels={"g": ["a"]}), "at least two levels"),
        (lambda: bh.LinearModel(formula="y ~ g", levels={"g": "ab"}), "gives each factor a list"),
        (lambda: bh.LinearModel(weights="w"), "go with a formula"),
        (lambda: bh.LinearModel(formula=3), "are text"),
        (lambda: bh.LinearModel().value("x", 1), "belong to a formula"),
        (lambda: model("y ~ g").value("g", 1), "is a factor"),
        (lambda: model("y ~ x").value("z", 1), "unknown variable"),
        (lambda: (m := model("y ~ poly(x, 2)")).equation(1).diff(m.value("x", 1)), "no formula"),
        (lambda: bh.substitute((m := model("y ~ log(x)")).X, m, {"x": [1, -1]}), r"log\(x_2\) has no value"),
        (lambda: bh.substitute((m := model("y ~ g")).X, m, {"g": ["a", "d"]}), "unknown level"),
        (lambda: bh.substitute((m := model("y ~ x")).X, m, {"x": [1, 2], "y": [1]}), "same length"),
    ],
)
def test_what_is_refused(call, message):
    with pytest.raises(bh.BetahatError, match=message):
        call()
