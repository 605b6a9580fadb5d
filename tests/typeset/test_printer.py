from decimal import Decimal
from fractions import Fraction

import pytest
import sympy as sp

import betahat as bh
from betahat import model as e
from betahat.model import views as v
from betahat.notation import PRESETS, load
from betahat.typeset import Conditional, Distribution, Relation, equal, mathml
from betahat.typeset.printing.latex import _FORMS

m, simple, origin = bh.LinearModel(), bh.LinearModel(k=1), bh.LinearModel(k=1, intercept=False)
twelve, named = bh.LinearModel(12, 12), bh.LinearModel(names=["price"], responses=["demand"])
x, y, z = sp.symbols("x y z")
X, beta, i, j = m.X, m.beta, m.i, m.j
A, B = sp.MatrixSymbol("A", 2, 2), sp.MatrixSymbol("B", 2, 2)
PLAIN = load({"vectors": "plain"})
one, other = sp.Dummy("l"), sp.Dummy("l")
xi = simple.x(i)

FORMS = [
    # The written order and grouping are kept.
    (m.y - X * beta, r"y - X \beta"),
    (-(X * beta) + m.y, r"-X \beta + y"),
    (m.y - (X * beta + m.epsilon), r"y - (X \beta + \varepsilon)"),
    ((X.T * X).inv() * X.T * m.y, "(X' X)^{-1} X' y"),
    (e.times((X.T * X).inv(), m.residuals.T, m.residuals), "(X' X)^{-1} (e' e)"),
    (X.T.T, "(X')'"),
    ((X.T * X).inv().T, r"\bigl((X' X)^{-1}\bigr)'"),
    (m.r_squared**2, "(R^{2})^{2}"),
    (m.ss_residual / m.ss_total, r"\frac{\mathrm{RSS}}{\mathrm{TSS}}"),
    (m.r_squared / m.k / ((1 - m.r_squared) / (m.n - m.p)), r"\frac{R^{2}/k}{(1 - R^{2})/(n - k - 1)}"),
    (e.Over(1, e.Over(x, y * z)), r"\frac{1}{x/(y z)}"),
    (e.sqrt(m.s_squared), r"\sqrt{s^{2}}"),
    (m.Omega ** sp.Rational(-1, 2), r"\Omega^{-1/2}"),
    # Signs and coefficients.
    (34.66 - 1.59 * x, "34.66 - 1.59 x"),
    (34.66 + -1.59 * xi, "34.66 - 1.59 x_{i}"),
    (e.plus(x, -3), "x - 3"),
    (0.1 * x, "0.1 x"),
    (0.5 * x, "0.5 x"),
    (x / 2, r"\frac{1}{2} x"),
    (11 * x, "11 x"),
    (-1 * x, "-x"),
    (-1 * xi, "-x_{i}"),
    (e.Times(x, e.Negated(y)), "x (-y)"),
    (sp.Mul(x, -y, evaluate=False), "x (-y)"),
    (e.Times(2, 3), r"2 \cdot 3"),
    (e.Times(2, sp.Rational(1, 3)), r"2 \cdot \frac{1}{3}"),
    (e.Times(x, e.Power(2, y)), r"x \cdot 2^{y}"),
    (e.Power(-2, 2), "(-2)^{2}"),
    (e.Negated(e.Power(2, 2)), "-2^{2}"),
    (e.minus(x, -2), "x - (-2)"),
    (v.Multiplied(5, -3), r"5 \times (-3)"),
    (v.Multiplied(1, 2), r"1 \times 2"),
    (Fraction(-47, 10), r"-\frac{47}{10}"),
    (Decimal("1.50"), "1.50"),
    # Rounding.
    (v.Rounded(-0.00007, 3), "-0.00007"),
    (v.Rounded(1.04, digits=2) * x, "1.0 x"),
    (v.Rounded(2.5, 0), "3"),
    (v.Rounded(-0.125, 2), "-0.13"),
    (v.Rounded(1.5), "1.5"),
    (v.Rounded(1200), "1200"),
    (v.Rounded(1.234e-9, digits=2), r"1.2 \times 10^{-9}"),
    (equal(x, v.Rounded(Fraction(1, 3), 2)), r"x \approx 0.33"),
    (equal(x, v.Rounded(Fraction(1, 4), 2)), "x = 0.25"),
    (e.plus(x, v.Beneath(v.Rounded(-4.7), v.Rounded(0.75)) * y), r"x - \underset{(0.75)}{4.7}\, y"),
    # Sums over an index.
    (m.sum(xi - 1), r"\sum_{i=1}^{n} (x_{i} - 1)"),
    (m.sum(xi) - 1, r"\sum_{i=1}^{n} x_{i} - 1"),
    (m.sum(xi) * x, r"\biggl(\sum_{i=1}^{n} x_{i}\biggr) x"),
    (m.sum(xi) ** 2, r"\biggl(\sum_{i=1}^{n} x_{i}\biggr)^{2}"),
    (m.sum(xi**2), r"\sum_{i=1}^{n} x_{i}^{2}"),
    (e.ProductOver(xi, i, 1, m.n - 1), r"\prod_{i=1}^{n-1} x_{i}"),
    (m.sum(m.row(i) * m.row(i).T), r"\sum_{i=1}^{n} x_{i} x_{i}'"),
    (sp.Sum(sp.Sum(one * other, (one, 1, 2)), (other, 1, 3)), r"\sum_{l=1}^{3} \sum_{i=1}^{2} i l"),
    (e.Column(X, 2), "x_{(1)}"),
    # Entries.
    (m.hat_matrix.at(i, j), "h_{ij}"),
    ((X.T * X).inv().at(j, j), "[(X' X)^{-1}]_{jj}"),
    (m.identity.at(i, j), r"\delta_{ij}"),
    (m.variances.at(i), r"\sigma_{i}^{2}"),
    (twelve.x(1, 11), "x_{1,11}"),
    (twelve.x(11, 1), "x_{11,1}"),
    (twelve.x(1, 1), "x_{1,1}"),
    (origin.equation(i), r"y_{i} = \beta_{1} x_{i} + \varepsilon_{i}"),
    (named.equation(3), r"\text{demand}_{3} = \beta_{0} + \beta_{1}\, \text{price}_{3} + \varepsilon_{3}"),
    (named.x_bar(), r"\overline{\text{price}}"),
    (bh.LinearModel(names=["x1", "x2"]).x(5, 2), "x_{2,5}"),
    (bh.LinearModel(names=["exper", "logistics"]).x(i, 2), r"\text{logistics}_{i}"),
    (v.Name("log(x)", "hat"), r"\widehat{\text{log(x)}}"),
    (m.s_xx(1, 2) * m.s_xy(2), "S_{12} S_{2y}"),
    # Operators.
    (bh.E(m.y, X), r"\operatorname{E}(y \mid X)"),
    (bh.E(x) ** 2, r"\bigl(\operatorname{E}(x)\bigr)^{2}"),
    (bh.Cov(m.residuals, m.fitted), r"\operatorname{Cov}(e, \hat{y})"),
    (bh.Var(m.beta_hat), r"\operatorname{Var}(\hat{\beta})"),
    (m.identity.trace() - m.hat_matrix.det(), r"\operatorname{tr}(I_{n}) - \det(H)"),
    (e.Norm(m.residuals) ** 2 + e.Abs(x), r"\lVert e\rVert^{2} + \lvert x\rvert"),
    (bh.gradient(m.y.T * X * beta, beta), r"\frac{\partial}{\partial \beta}(y' X \beta)"),
    (
        v.Applied(m.y.T * X * beta, "criterion", beta).diff(beta, beta, evaluate=False),
        r"\frac{\partial^{2} S(\beta)}{\partial \beta \partial \beta'}",
    ),
    (e.At(bh.gradient(y, x), x, 2), r"\left. \frac{\partial y}{\partial x} \right\vert_{x=2}"),
    (e.Diagonal(m.y) + m.ones * m.ones.T, r"\operatorname{diag}(y) + \mathbf{1} \mathbf{1}'"),
    (
        Relation(Conditional(m.epsilon, X), "~", Distribution("N", e.Zeros(m.n), m.covariance)),
        r"\varepsilon \mid X \sim N(\mathbf{0}, \sigma^{2} I)",
    ),
    (Distribution("F", m.k, m.n - m.p), "F_{k, n - k - 1}"),
    # Plain SymPy.
    (sp.MatrixSymbol("y", 2, 1) - A * sp.MatrixSymbol("beta", 2, 1), r"y - A \beta"),
    ((A * B).inv(), "B^{-1} A^{-1}"),
    (sp.Le(sp.log(x), sp.exp(sp.pi * y)), r"\log(x) \leq \exp(\pi y)"),
    (sp.Sum(sp.IndexedBase("c")[i], (i, 1, m.n)), r"\sum_{i=1}^{n} c_{i}"),
    (sp.Matrix([[1, x], [0.25, -y]]), r"\begin{bmatrix} 1 & x \\ 0.25 & -y \end{bmatrix}"),
    (sp.Symbol("lambda") + sp.Symbol("gdp_per_capita"), r"\text{gdp\_per\_capita} + \lambda"),
    # Views.
    (v.Dot(e.blocks([[1], [20]]), e.blocks([[2], [20]])), r"(1, 20) \cdot (2, 20)"),
    (v.Augmented(e.blocks([[2]]), e.blocks([[1]])), r"\left[ \begin{array}{c|c} 2 & 1 \end{array} \right]"),
    (v.Elided(m.y, [[3], ..., [5]]), r"\begin{bmatrix} 3 \\ \vdots \\ 5 \end{bmatrix}"),
    (v.Sized(X), r"\underset{n \times (k + 1)}{X}"),
]

BOOKS = [
    ("default", m.n - m.p, "n - k - 1"),
    ("kutner", m.n - m.p, "n - p"),
    ("greene", m.n - m.p, "n - K"),
    ("hansen", m.n - m.p, "n - k"),
    ("esl", m.n - m.p, "N - p - 1"),
    ("kutner", e.minus(m.n, m.p), "n - p"),
    ("kutner", m.k, "p - 1"),
    ("kutner", e.times(m.k, m.sigma), r"(p - 1) \sigma"),
    ("kutner", e.minus(m.n, m.k), "n - p + 1"),
    ("kutner", m.residual_maker * m.y, r"(\mathbf{I} - \mathbf{H}) \mathbf{Y}"),
    ("kutner", bh.E(m.beta_hat), r"\operatorname{E}\{\mathbf{b}\}"),
    ("kutner", m.ss_regression, r"\mathrm{SSR}"),
    ("wooldridge", m.ss_regression, r"\mathrm{SSE}"),
    ("wooldridge", m.residuals, r"\hat{\mathbf{u}}"),
    ("greene", m.equation(i), r"y_{i} = \beta_{1} + \sum_{k=2}^{K} \beta_{k} x_{ik} + \varepsilon_{i}"),
    ("greene", origin.equation(i), r"y_{i} = \beta_{1} x_{i} + \varepsilon_{i}"),
    (
        "greene",
        bh.LinearModel(intercept=False).equation(i),
        r"y_{i} = \sum_{k=1}^{K} \beta_{k} x_{ik} + \varepsilon_{i}",
    ),
    ("greene", m.x_bar(1), r"\bar{x}_{2}"),
    ("hansen", m.epsilon, r"\mathbf{e}"),
    ("stock-watson", m.x(i, 2), "X_{2i}"),
    ("esl", X.T, r"\mathbf{X}^{\mathsf{T}}"),
    ("ml", beta.T * m.row(i) * m.x(i, j), r"\mathbf{w}^{\top} \mathbf{x}_{i} x_{i,j}"),
    (load({"index_order": "superscript"}), m.x(i, j) ** 2, r"\bigl(x_{j}^{(i)}\bigr)^{2}"),
    (load({"vectors": "underline"}), m.beta_hat, r"\underline{\hat{\beta}}"),
    ("default", bh.LinearModel(responses=2).beta, r"\mathbf{B}"),
]


@pytest.mark.parametrize(("value", "expected"), FORMS)
def test_forms(value, expected):
    assert bh.latex(value, PLAIN) == expected


@pytest.mark.parametrize(("notation", "value", "expected"), BOOKS)
def test_each_book_has_its_symbols_and_counts(notation, value, expected):
    assert bh.latex(value, notation) == expected


def test_the_model_says_what_k_counts():
    through_origin = bh.LinearModel(intercept=False)
    assert bh.latex(through_origin.n - through_origin.p, "kutner", model=through_origin) == "n - p"


def test_every_node_has_a_form():
    nodes = [kind for kind in vars(e).values() if isinstance(kind, type) and issubclass(kind, e.Node)]
    assert set(nodes) - set(_FORMS) == {e.Node, e.Shorthand}


def test_every_form_compiles(compile_tex):
    assert compile_tex("\n".join(rf"\[{bh.latex(value, name)}\]" for value, _ in FORMS for name in PRESETS)).exists()


@pytest.mark.parametrize("name", PRESETS)
def test_every_form_shows_in_a_browser(name):
    assert [value for value, _ in FORMS if "<code" in mathml(bh.latex(value, name, web=True))] == []


@pytest.mark.parametrize("value", ["__import__('os')", sp.sin(x), object()])
def test_what_is_not_ours_is_refused(value):
    with pytest.raises(bh.BetahatError):
        bh.latex(value)


def test_jupyter_hooks():
    assert r"\mathbf{X}' \mathbf{y}" in (X.T * m.y)._repr_latex_()
    assert r"\beta_{1} x_{2}" in simple.equation(2)._repr_latex_().replace("  ", " ")
    assert m._repr_latex_().startswith(r"$$\begin{aligned}")
    assert "y_{n}" in m.equations()._repr_latex_()
    assert "$$" in bh.expand(m)._repr_markdown_()
