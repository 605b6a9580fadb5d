"""Differences, infinite sums, dates, panels and the reach of a function: each right line beside a near miss."""

import pytest

from betahat.checker import check

NOISE = r"model: none; e_t : iid; assume E(e_t) = 0; assume Var(e_t) = \sigma^2"
PANEL = r"model: none; assume Var(u_{it}) = \sigma^2; u_{it} : uncorrelated"
DENSITY = r"\log \frac{1}{c} \exp(-a^2) = -\log c "

STEPS = [
    (NOISE, r"Var(\Delta e_t) = 2\sigma^2", r"Var(\Delta e_t) = 0"),
    (NOISE, r"\Delta e_{t-1} = e_{t-1} - e_{t-2}", r"\Delta e_{t-1} = e_t - e_{t-1}"),
    (NOISE + r"; let y_t = \sum_{s=1}^t e_s", r"Var(y_t) = t\sigma^2", r"Var(y_t) = t^2\sigma^2"),
    (PANEL, r"Var(\bar u_i) = \sigma^2/T", r"Var(\bar u_i) = \sigma^2/T^2"),
    (
        r"assume |\rho| < 1",
        r"\sum_{j=0}^\infty \rho^{2j} = 1/(1-\rho^2)",
        r"\sum_{j=1}^\infty \rho^{2j} = 1/(1-\rho^2)",
    ),
    ("c : positive; a : scalar", DENSITY + "- a^2", DENSITY + "+ a^2"),
    ("E : 2 \\times 2; v : 2 \\times 1", r"(Ev)' = v'E'", r"(Ev)' = v'E"),
    (r"model: none; a : scalar; let E_D = a^2", r"E_D a = a^3", r"E_D a = a^2"),
    (r"let \gamma = \sigma^2", r"\frac{d}{d\gamma} \log\gamma = 1/\gamma", r"\frac{d}{d\gamma} \log\gamma = 2/\sigma"),
    (
        "model: none; f : arbitrary",
        r"E[(f(x) - \hat f(x))^2] = (f(x) - E[\hat f(x)])^2 + Var(\hat f(x))",
        r"E[(f(x) - \hat f(x))^2] = (f(x) - E[\hat f(x)])^2 - Var(\hat f(x))",
    ),
    ("model: none", r"\sum_{k=1}^{n_j} (y_{jk} - \bar y_j) = 0", r"\sum_{k=1}^{n_j} y_{jk} = \bar y_j"),
    ("model: regression", r"\lim_{N\to\infty} E(RSS/N) = \sigma^2", r"\lim_{N\to\infty} E(RSS/N) = 2\sigma^2"),
    ("model: regression; v : p \\times 1, nonzero", r"\|Xv\|^2 > 0", r"\|Xv\|^2 > 1"),
    ("model: regression", r"C_t (C_t + 1) = C_t^2 + C_t", r"C_t (C_t + 1) = C_t^2 + 1"),
    ("r : count", r"\sum_{j=1}^r 2 = 2r", r"\sum_{j=1}^r 2 = 2"),
    ("model: regression", r"\bar y - \bar y_{(i)} = (y_i - \bar y)/(n-1)", r"\bar y - \bar y_{(i)} = (y_i - \bar y)/n"),
]


def last(declarations, formula):
    return check(f"<!-- betahat: {declarations} -->\nThen $${formula}$$", "md").steps[-1].status


@pytest.mark.parametrize(("declarations", "right", "wrong"), STEPS)
def test_a_step_and_its_near_miss(declarations, right, wrong):
    assert last(declarations, right) == "proved"
    assert last(declarations, wrong) == "wrong"


@pytest.mark.parametrize(
    ("declarations", "formula"),
    [
        ("a : scalar", r"\sum_{j=0}^\infty a^j = 1/(1-a)"),
        ("model: none", r"\frac{d}{dx} f(x) = 0"),
        ("model: none", r"\sum_{k=2}^{n_j} (y_{jk} - \bar y_j) = 0"),
        ("model: none; X, Y : scalar, random", r"E[Y g(X)] = g(X) E[Y]"),
        ("model: iid rows", r"\lim_{N\to\infty} \bar y = E(y_i)"),
    ],
)
def test_what_is_not_known_is_undecided(declarations, formula):
    assert last(declarations, formula) == "undecided"


def test_a_function_of_the_condition_comes_out_of_the_mean():
    declarations = "model: none; X, Y : scalar, random"
    assert last(declarations, r"E[Y g(X) \mid X] = g(X) E[Y \mid X]") == "proved"


def test_an_upright_e_is_the_mean_beside_a_matrix_e():
    assert last(r"E : n \times 1, random", r"\operatorname{E}(2E) = 2\operatorname{E}(E)") == "proved"
