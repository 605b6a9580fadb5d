import pytest
import sympy as sp

import betahat as bh
from betahat.model import HasMean

m = bh.LinearModel()
n, p, sigma, i, j = sp.symbols("n p sigma i j")
X, y, A = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("A", n, n)
H = X * (X.T * X).inv() * X.T
x = sp.IndexedBase("x")


@pytest.mark.parametrize(
    ("lhs", "right", "wrong"),
    [
        (sp.Trace(H), p, n),
        (H * sp.OneMatrix(n, 1), sp.OneMatrix(n, 1), y),
        (bh.Var(m.fitted), sigma**2 * H, sigma * H),
        (sp.Sum(x[i], (i, 1, n)), sp.Sum(x[j], (j, 1, n - 1)) + x[n], sp.Sum(x[j], (j, 1, n - 1))),
        (sp.Sum(x[i], (i, 0, n)), x[0] + sp.Sum(x[j], (j, 1, n)), x[1] + sp.Sum(x[j], (j, 1, n))),
        (r"\operatorname{tr}(H)", "k + 1", "k"),
        (r"X^\top e", "0", m.X.T * m.y),
        ("(AB)^T", "B^T A^T", "A^T B^T"),
    ],
    ids=str,
)
def test_plain_sympy_and_latex_are_tied_to_the_model(lhs, right, wrong):
    assert bh.prove(lhs, right, m).status == "proved"
    assert bh.prove(lhs, wrong, m).status == "wrong"


@pytest.mark.parametrize("said", [sp.Q.symmetric(A), (A, A.T), sp.Eq(A, A.T), "A is symmetric", "A' = A"], ids=str)
def test_assumptions_in_every_form(said):
    assert bh.prove(A * y, A.T * y, m, assume=[said])
    assert bh.prove(A * y, A.T * y, m).status == "wrong"


def test_a_shape_error_is_a_verdict():
    verdict = bh.prove(r"X^{-1} y", m.beta_hat, m)
    assert verdict.status == "wrong"
    assert "n×(k + 1)" in verdict.reason


def test_simplify_names_the_result():
    assert bh.simplify(bh.Var(m.fitted), m) == m.sigma**2 * m.hat_matrix
    assert bh.simplify(r"\operatorname{Var}(\hat y)", m) == m.sigma**2 * m.hat_matrix


@pytest.mark.parametrize("other", [bh.LinearModel(k=1), bh.LinearModel(intercept=False)], ids=repr)
def test_an_expression_of_another_model_is_refused(other):
    with pytest.raises(bh.BetahatError, match="another model"):
        bh.prove(other.residuals.T * other.ones, 0, m)


def test_text_is_never_run(tmp_path):
    trace = tmp_path / "ran"
    with pytest.raises(bh.BetahatError):
        bh.prove(f"__import__('os').mkdir('{trace}')", "0", m)
    assert not trace.exists()


@pytest.mark.parametrize(
    ("sides", "shown"),
    [
        (("H H", "H"), ["**Proved**", r"\mathbf{H} \mathbf{H} = \mathbf{H}", "full column rank"]),
        (("tr(H)", "2"), ["**Wrong**", r"\begin{bmatrix}", "the two sides are"]),
        (("1", "2"), ["**Wrong**", "the right side is 2"]),
        (("X X", "X"), ["**Wrong**", "annot multiply"]),
        (("E(R^2)", "0"), ["**Undecided**", "not a polynomial"]),
    ],
)
def test_a_verdict_displays_its_statement_and_its_grounds(sides, shown):
    markdown = bh.prove(*sides, m)._repr_markdown_()
    assert [part for part in shown if part not in markdown] == []


Z, gamma, V = bh.Variable("Z", m.n, 2), bh.Variable("gamma", 2, 1), bh.Variable("V", m.n, m.n)
SOLVER = (m.X.T * m.X).inv() * m.X.T


@pytest.mark.parametrize(
    "said",
    [
        (bh.E(m.y), m.X * m.beta + Z * gamma),
        (Z * gamma, bh.E(m.epsilon)),
        HasMean(m.epsilon, Z * gamma),
        r"E(y) = X\beta + Z\gamma",
    ],
    ids=str,
)
def test_a_stated_mean_replaces_the_models(said):
    biased = m.beta + SOLVER * Z * gamma
    assert bh.prove(bh.E(m.beta_hat), biased, m, [said])
    assert bh.prove(bh.E(m.beta_hat), m.beta, m, [said]).status == "wrong"
    assert "Z" in str(bh.explain(bh.E(m.beta_hat), m, [said]).result)


def test_a_stated_covariance_replaces_the_models():
    chain = bh.explain(bh.Var(m.beta_hat), m, [(bh.Var(m.epsilon), V)])
    assert bh.prove(chain.result, SOLVER * V * SOLVER.T, m)
    assert str(chain).endswith("Since Var(y) = V.")


def test_a_mean_that_is_not_conditional_says_nothing_given_a_random_x():
    random = bh.LinearModel(regressors="endogenous")
    assert not bh.prove(bh.E(random.beta_hat), random.beta, random, [(bh.E(random.epsilon), sp.ZeroMatrix(m.n, 1))])


def test_a_second_model_is_refused_where_it_would_be_ignored():
    with pytest.raises(bh.BetahatError, match="second model"):
        bh.simplify(bh.E(m.beta_hat), m, [(m.y, m.X * m.beta + Z * gamma + m.epsilon)])


def test_a_quantity_of_ones_own_is_worked_out_and_keeps_its_order():
    penalty = sp.Symbol("lambda", positive=True)
    ridge = m.named("beta_hat_ridge", (m.X.T * m.X + penalty * sp.Identity(m.p)).inv() * m.X.T * m.y)
    chain = bh.explain(bh.E(ridge) - m.beta, m)
    assert str(chain.result) == "−λ(X'X + λI)⁻¹β"
    assert chain.steps[0].reason.startswith("Definition")
    assert "direct calculation" not in str(chain)


@pytest.mark.parametrize("use", [bh.latex, bh.simplify])
def test_nesting_past_the_stack_is_named(use):
    deep = m.y
    for _ in range(400):
        deep = m.hat_matrix * (deep + m.y)
    with pytest.raises(bh.BetahatError, match="nested too deeply"):
        use(deep)
