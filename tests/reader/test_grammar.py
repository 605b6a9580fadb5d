"""Expressions. In the expected text a space is a product, braces group, and sum[...] holds a whole summand."""

import pytest

from betahat.reader import ReadError, read_expression
from betahat.reader.printing import show
from betahat.reader.syntax import Matrix, Name, Number
from betahat.reader.trees import join_words, spelling, walk

LATEX = {
    r"\beta_0 + {x}_{i} + 5": "beta_0 + x_i + 5",
    r"n(n-1) + \beta_1(x_i - 2) + Cy + d": "n (n - 1) + beta_1 (x_i - 2) + C y + d",
    r"$X^TX + x_iy_i + \frac12 + \frac n2 + \bar xy$": "X^T X + x_i y_i + 1/2 + n/2 + bar(x) y",
    r"X^\prime + X^{'} + X\prime + X^\intercal + X^{\mathsf{T}} + X^{^\top}": "X^' + X^' + X^' + X^⊤ + X^T + X^⊤",
    r"X^{\prime -1} + X^{-1'} + X^{-\top} + \beta^{*T} + X^-1": "X^'^{- 1} + X^{- 1}^' + X^{- ⊤} + beta^*^T + X^{- 1}",
    r"\mathbf{X'Xb} + {\bf XX}' + \mathbf{11}'": "X^' X b + X X^' + 1 1^'",
    r"\widehat{\sigma^2} + \overline{x^2} + \overline{xy}": "hat(sigma)^2 + bar(x^2) + bar(x y)",
    r"\hat{\text{Sales}}_{\text{day 1}} (1, 20) \cdot (2, 20)": "{hat(Sales)_day 1 (1, 20)} · (2, 20)",
    r"\bar y_{i.} + x_{\cdot j} + \beta_{(i)} + \beta_{-i} + \lambda_{\max}": (
        "bar(y)_{i ·} + x_{· j} + beta_(i) + beta_{- i} + lambda_max"
    ),
    r"a/b\cdot c + a \cdot -b + 1/2x": "{a/b} · c + a · {- b} + 1/{2 x}",
    r"{a + b \over c} + {n \choose 2} + \sqrt[3]{x} + n!": "{a + b}/c + matrixbinom<n; 2> + root(x, 3) + n!",
    r"1,284.6 + 1{,}000 + 2\,500 + 0{,}75 + .5 + 1.2e-3 + 76\%": "1284.6 + 1000 + 2500 + 0.75 + .5 + 1.2e-3 + 76%",
    r"F_{1,198} + (1,200) + 2e-1\,": "F_{1, 198} + (1, 200) + 2 e - 1",
    # Sums
    r"\sum x_i \sum y_i - 1": "{sum[x_i]} {sum[y_i]} - 1",
    r"\sum_i x_i \sum_j y_j": "{sum_i[x_i]} {sum_j[y_j]}",
    r"\sum_i x_i \sum_j h_{ij}": "sum_i[x_i {sum_j[h_{i j}]}]",
    r"\sum_i \sum_j x_i y_j": "sum_i[sum_j[x_i y_j]]",
    r"\sum x_iy_i / \sum x_i^2": "{sum[x_i y_i]}/{sum[x_i^2]}",
    r"\sum\limits^n_{i=1} x_i + \sum_{\substack{j=1 \\ j \ne i}} h_j": "sum_{i = 1}^n[x_i] + sum_{j = 1, j ≠ i}[h_j]",
    r"\Sigma_{i=1}^n x + \Sigma x_i": "sum_{i = 1}^n[x] + sum[x_i]",
    r"x'\Sigma x_i + \Sigma^{-1} x_i + \Sigma_{11} a": "x^' Sigma x_i + Sigma^{- 1} x_i + Sigma_11 a",
    r"\arg\min_b \frac1n \sum e_i + \underset{b}{\operatorname{arg\,min}} S": (
        "argmin_b[{1/n} {sum[e_i]}] + argmin_b[S]"
    ),
    # Derivatives
    r"\frac{\partial S}{\partial b} + \frac{d}{db} y'y + \partial S/\partial b_0": "D[S; b] + D[y^' y; b] + D[S; b_0]",
    r"\frac{\partial^2 S}{\partial b \partial b'} + \frac{\mathrm{d}^2 S}{\mathrm{d}b^2}": (
        "D^2[S; b, b^'] + D^2[S; b, b]"
    ),
    r"\frac{\partial \ell}{\partial \sigma^2}": "D[ell; sigma^2]",
    r"\pdv{S}{b} + \pdv[2]{S}{b} + \nabla_b S": "D[S; b] + D^2[S; b, b] + nabla[S; b]",
    r"\left.\frac{dS}{db}\right|_{b = 0}": "{D[S; b]}|_{b = 0}",
    r"\frac{d_i}{d_j} + \frac{df_1}{df_2}": "d_i/d_j + {d f_1}/{d f_2}",
    # Bars and brackets
    r"|x||y| + ||x||^2 + \left|\left| x \right|\right| + \norm{x} + 2|a|\,": "|x| |y| + ‖x‖^2 + ‖x‖ + ‖x‖ + 2 |a|",
    r"E[y|X] + P(|t| > 2 \mid X) + E\left[y \left| X \right.\right]": "E [y | X] + P (|t| > 2 | X) + E [y | X]",
    r"\sigma^2\{b\} + \langle a, b \rangle + \left< a, b \right>": "sigma^2 {b} + ⟨a, b⟩ + ⟨a, b⟩",
    r"\left[\begin{array}{c|c} A & B \\ \hline C & D \\ \end{array}\right]": "matrix[<A, B; C, D>",
    r"\begin{pmatrix} x_1 \\[2pt] \vdots \\ x_n \end{pmatrix}'": "matrix(<x_1; …; x_n>^'",
    r"[X_1 \; X_2] + [X_1 : X_2] + (1 \quad x) + E[X \; Y]": (
        "matrix[<X_1, X_2> + matrix[<X_1, X_2> + matrix(<1, x> + E [X Y]"
    ),
    r"\color{red}{a} + \textcolor{blue}{b} + \boxed{c} + \cancel{d} \tag{1} \label{x}": "a + b + c + d",
    r"\frac{\text{explained variation}}{\mathrm{s.e.}(b)} + p\text{-value}": "explained variation/{s.e. (b)} + p-value",
}

SAME = [
    (
        r"\hat\beta_1",
        r"\hat{\beta_1}",
        r"\widehat{\beta}_{1}",
        "β̂₁",
        "beta_hat_1",
        "beta1_hat",
        "betahat1",
        "beta_1_hat",
    ),
    (r"(X'X)^{-1}X'y\,", "(X'X)^-1 X'y", "(X′X)⁻¹X’y", "(X'X)^(-1)X'y", "(X'X)**-1 X'y", "(X'X)-1X'y"),
    (r"\sum (x_i - \bar x)^2", "sum (x_i - xbar)^2", "Σ(xᵢ − x̄)²", "sum(xi - x_bar)^2", "∑(x_i - x-bar)**2"),
    (r"\sum_{i=1}^n x_i y_i", "sum_{i=1}^n x_iy_i", "sum_(i=1)^n xiyi", "Σᵢ₌₁ⁿ xᵢyᵢ"),
    (r"\left(\sum (x_i)\right)^2", "sum(x_i)^2"),
    (r"(X)'\cdot y", "t(X) %*% y", "transpose(X) @ y"),
    (r"\frac{\partial S}{\partial b_0}", "dS/db0", "∂S/∂b₀"),
    (r"\begin{bmatrix} 1 & 2 \\ 3 & -4 \end{bmatrix}", "[[1, 2], [3, -4]]", "[1 2; 3 -4]"),
    (r"\mathbf{X}^T\boldsymbol{\beta}", "𝐗ᵀ𝛃", r"\textbf{X}^T\mbox{\boldmath $\beta$}", r"{\bf X}^T\bm\beta"),
    (r"\operatorname{Var}(\varepsilon)", r"\text{Var}(\epsilon)", r"{\rm Var}\big(\epsilon\big)", "Var(eps)"),
    (r"X^T\Sigma X + \sigma^2\Sigma", "XᵀΣX + σ²Σ"),
    (r"x'_i\,", "x_i'"),
    (r"(\mathbf{X'X})^{-1} \mathrm{Var}(b)", r"\textbf{(X'X)}^{-1} \text{Var(}b\text{)}"),
]

DIFFERENT = [
    ("x_{ij}", "x_{ji}"),
    ("X", "x"),
    ("SSE", "ESS"),
    ("2^{-99}", "2^{-98}"),
    (r"\sum_{i=1}^{n-1} x_i", r"\sum_{i=1}^n x_i"),
    (r"\overline{x^2}", r"\overline{x}^2"),
    (r"\mathbf{1}", "1"),
    ("sum(x_i)^2", "sum(x_i^2)"),
]

# The text, the part that the error must point at, and words of its cause.
UNREADABLE = [
    (r"a + \foo b", r"\foo", "--macros"),
    (r"\frac{a}{b + c", "{", "never closed"),
    (r"\alpha + b}", "}", "closes nothing"),
    ("2(a + b", "(", "never closed"),
    ("(a + b]", "(a + b]", "closed by ]"),
    (r"\frac{a}", r"\frac", "lacks an argument"),
    (r"\alpha +", "+", "missing after"),
    (r"\beta_11", "_1", "braces"),
    (r"\alpha + 1 000", "1 000", "side by side"),
    (r"\begin{foo} a \end{foo}", r"\begin{foo}", "unknown environment"),
    ("a = b", "=", "expected an expression"),
    ("", "", "no expression"),
    ("9" * 101 + r"\,", "9" * 101, "limit of 100"),
]


@pytest.mark.parametrize("text", LATEX)
def test_trees(text):
    assert show(read_expression(text)) == LATEX[text]


@pytest.mark.parametrize("spellings", SAME, ids=lambda spellings: spellings[0])
def test_spellings_of_one_thing_give_one_tree(spellings):
    first, *others = map(read_expression, spellings)
    assert others == [first] * len(others)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_different_things_give_different_trees(one, other):
    assert read_expression(one) != read_expression(other)


@pytest.mark.parametrize(("text", "place", "cause"), UNREADABLE)
def test_errors_name_the_place_and_the_cause(text, place, cause):
    with pytest.raises(ReadError, match=cause) as caught:
        read_expression(text)
    assert caught.value.span.text == place


@pytest.mark.parametrize(
    "text",
    [
        "{" * 500 + r"\alpha" + "}" * 500,
        "(" * 500 + "x" + ")" * 500,
        r"\hat" * 500 + " x",
        "x" + "'" * 500,
        "sum " * 500,
    ],
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(ReadError, match="limit of 40|than 100"):
        read_expression(text)


def test_a_long_flat_formula_is_read():
    tree = read_expression(r"\begin{bmatrix}" + r" \\ ".join(["1 & x_1 + 2"] * 500) + r"\end{bmatrix}")
    assert isinstance(tree, Matrix) and len(tree.rows) == 500


def test_every_leaf_knows_what_was_typed():
    tree = read_expression(r"2.5Xy + \mathbf{A}\hat\beta_{10}")
    assert [node.span.text for node in walk(tree) if isinstance(node, Name | Number)] == [
        "2.5",
        "X",
        "y",
        r"\mathbf{A}",
        r"\beta",
        "10",
    ]


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        (r"SSE/n + HX\,", "SSE/n + H X"),
        (r"nSSE_p^2\,", "n SSE_p^2"),
        (r"\bar x Var(x_{SSE})", "bar(x) Var (x_{S S E})"),
        (r"S\,SE + S_1SE", "S S E + S_1 S E"),
    ],
)
def test_known_words_are_joined(text, joined):
    assert show(join_words(read_expression(text), {"SSE", "Var"})) == joined


def test_spelling_of_a_script():
    assert [spelling(read_expression(f"x_{{{index}}}").index) for index in ("ij", "1,2", "(i)")] == ["ij", "1,2", "(i)"]


def test_python_is_only_text(tmp_path):
    with pytest.raises(ReadError):
        read_expression(f'__import__("os").mkdir("{tmp_path}/made")')
    assert not list(tmp_path.iterdir())
