"""The topics on exact tests, restrictions and groups. What they show is put to a table, and compared with NumPy."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import betahat as bh
from betahat.lessons import Cited, Result, Theorem, derive
from betahat.model import Equal, LinearModel, Quantile, free, nodes_of, replace, to_sympy, unfold

TOPICS = [
    *("quadratic-forms", "t-test", "intervals", "f-test", "restricted", "nested-f"),
    *("dummies", "one-way-anova", "interactions"),
]
MODELS = [
    {},
    {"intercept": False},
    {"n": 3, "names": ["price"], "responses": ["demand"]},
    {"n": 100, "k": 12, "responses": 3},
    {"k": 2, "errors": "heteroskedastic", "regressors": "random"},
]


@pytest.mark.parametrize("options", MODELS, ids=str)
@pytest.mark.parametrize("topic", TOPICS)
def test_a_topic_states_proves_and_boxes_its_result(topic, options):
    derivation = derive(topic, LinearModel(**options))
    assert all(step.status == "proved" and step.reason for step in derivation.steps)
    assert derivation.blocks(brief=True)
    kinds = [type(item) for item in derivation.items]
    assert kinds.index(Theorem) < kinds.index(Result)
    assert kinds.count(Cited) == (topic == "quadratic-forms")


@pytest.mark.parametrize("topic", TOPICS)
def test_one_coefficient_is_too_few_only_where_there_must_be_a_smaller_model(topic):
    m = LinearModel(k=1, intercept=False)
    if topic in ("restricted", "nested-f"):
        with pytest.raises(bh.BetahatError, match="at least 2 coefficients"):
            derive(topic, m)
    else:
        assert derive(topic, m).blocks()


N, Q, ALPHA = 12, 2, 0.1
MODEL = LinearModel(N, 3)
rng = np.random.default_rng(7)
X, y = np.column_stack([np.ones(N, int), rng.integers(-9, 10, (N, 3))]), rng.integers(-9, 10, N)
R, r, new = np.array([[0, 1, -1, 0], [0, 1, 1, 2]]), np.array([1, 0]), np.array([1, 2, -3, 4])
group = np.array([0, 1, 2, 2, 1, 0, 2, 2, 1, 0, 2, 1])
x, d = X[:, 1], (group == 2).astype(int)
VALUES = {
    **{"X": X, "y": y, "beta": [0] * 4, "R": R, "r": r, "X_R": X[:, :2], "x_0": new},
    **{"x": x, "d": d, "D": np.eye(3, dtype=int)[group], "n": N, "q": Q, "G": 3, "sigma": 2},
}


def least_squares(design, response=y):
    coefficients = np.linalg.lstsq(design, response)[0]
    return coefficients, np.sum((response - design @ coefficients) ** 2)


b, RSS = least_squares(X)
DF, inverse = N - 4, np.linalg.inv(X.T @ X)
s2 = RSS / DF
restricted = np.linalg.solve(np.block([[X.T @ X, R.T], [R, np.zeros((Q, Q))]]), [*X.T @ y, *r])[:4]
RSS_R = np.sum((y - X @ restricted) ** 2)


def boxed(topic):
    items = derive(topic, MODEL).items
    return [statement for item in items if isinstance(item, Result) for statement in item.statements]


def number(expr):
    """On the table. SciPy gives the quantiles."""
    expr = unfold(expr)
    found = {node: sp.Rational(str(quantile(node))) for node in nodes_of(Quantile, expr)}
    expr = replace(expr, found)
    sizes_first = sorted(free(expr), key=lambda name: not name.is_integer)
    values = {name: np.asarray(VALUES[name.name]).tolist() for name in sizes_first if name.name in VALUES}
    value = bh.substitute(expr, MODEL if MODEL.y in free(expr) else None, values)
    return np.array(value, float).squeeze()


def quantile(node):
    law = getattr(stats, node.distribution.name)(*map(number, node.distribution.parameters))
    return law.ppf(float(to_sympy(node.level).subs(sp.Symbol("alpha", positive=True), ALPHA)))


def f_ratio(smaller, count):
    return (smaller - RSS) / count / s2


@pytest.mark.parametrize(
    ("topic", "place", "statistic", "law"),
    [
        ("quadratic-forms", 2, RSS / 4, ("chi2", DF)),
        ("t-test", 0, b[1] / np.sqrt(s2 * inverse[1, 1]), ("t", DF)),
        ("f-test", 0, f_ratio(RSS_R, Q), ("F", Q, DF)),
        ("f-test", 1, f_ratio(least_squares(X[:, :1])[1], 3), ("F", 3, DF)),
        ("nested-f", 0, f_ratio(least_squares(X[:, :2])[1], Q), ("F", Q, DF)),
        ("one-way-anova", 2, stats.f_oneway(*(y[group == g] for g in range(3))).statistic, ("F", 2, N - 3)),
    ],
)
def test_the_statistics_and_their_laws_are_the_textbook_ones(topic, place, statistic, law):
    lhs, relation, rhs = boxed(topic)[place]
    assert number(lhs) == pytest.approx(statistic)
    assert (relation, rhs.name, *map(number, rhs.parameters)) == ("~", *law)


c, h = stats.t(DF).ppf(1 - ALPHA / 2) * np.array([-1, 1]), new @ inverse @ new


@pytest.mark.parametrize(
    ("place", "limits"),
    [
        (0, b[1] + c * np.sqrt(s2 * inverse[1, 1])),
        (1, RSS / stats.chi2(DF).ppf([1 - ALPHA / 2, ALPHA / 2])),
        (2, new @ b + c * np.sqrt(s2 * h)),
        (3, new @ b + c * np.sqrt(s2 * (1 + h))),
    ],
)
def test_so_are_the_intervals(place, limits):
    low, _, high = boxed("intervals")[place][0].args
    assert [number(low), number(high)] == pytest.approx(limits)


slopes = [np.polyfit(x[d == level], y[d == level], 1)[0] for level in (0, 1)]


@pytest.mark.parametrize(
    ("topic", "place", "value"),
    [
        ("restricted", 0, restricted),
        ("restricted", 1, RSS_R),
        ("dummies", 0, y[d == 0].mean()),
        ("dummies", 1, y[d == 1].mean() - y[d == 0].mean()),
        ("one-way-anova", 1, N * y.var()),
        ("interactions", 0, slopes[0]),
        ("interactions", 1, slopes[1]),
    ],
)
def test_both_sides_of_an_equation_have_the_value_of_a_direct_fit(topic, place, value):
    lhs, _, rhs = boxed(topic)[place]
    assert number(lhs) == pytest.approx(value)
    assert number(rhs) == pytest.approx(value)


@pytest.mark.parametrize("topic", ["f-test", "nested-f", "one-way-anova"])
def test_a_law_rests_on_the_null_hypothesis_and_on_normality(topic):
    laws = [step for step in derive(topic).steps if getattr(step.rhs, "name", "") == "F" and step.relation == "~"]
    assert laws
    for step in laws:
        null = [fact for fact in step.assumptions if isinstance(fact, Equal) and not fact.name][-1]
        assert {str(null), "the errors are normal"} <= set(map(str, step.used))
        assert not bh.prove(step.lhs, step.rhs, bh.Context(), [f for f in step.assumptions if f != null], relation="~")
