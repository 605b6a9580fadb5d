import pytest
import sympy as sp

import betahat as bh
from betahat import model as e
from betahat.model.views import WrittenOut
from betahat.typeset.printing.entries import Speller

m, simple, small = bh.LinearModel(), bh.LinearModel(k=1), bh.LinearModel(3, 1)


def cells(expr, **options):
    body = (
        bh.latex(WrittenOut(expr, **options), width=None)
        .removeprefix(r"\begin{bmatrix}")
        .removesuffix(r"\end{bmatrix}")
    )
    return [[cell.strip() for cell in row.removeprefix("[0.7ex]").split("&")] for row in body.split("\\\\")]


@pytest.mark.parametrize(
    ("expr", "row", "expected"),
    [
        (m.X, 3, ["1", "x_{n1}", r"\cdots", "x_{nk}"]),
        (m.X, 2, [r"\vdots", r"\vdots", r"\ddots", r"\vdots"]),
        (m.X.T, 0, ["1", "1", r"\cdots", "1"]),
        (bh.LinearModel(100, 1).X, 3, ["1", "x_{100}"]),
        (simple.X.T * simple.X, 0, ["n", r"\sum_{i=1}^{n} x_{i}"]),
        (simple.X.T * simple.X, 1, [r"\sum_{i=1}^{n} x_{i}", r"\sum_{i=1}^{n} x_{i}^{2}"]),
        (m.X.T * m.y, 3, [r"\sum_{i=1}^{n} x_{ik} y_{i}"]),
        (m.X * m.beta + m.epsilon, 1, [r"\beta_{0} + x_{21} \beta_{1} + \cdots + x_{2k} \beta_{k} + \varepsilon_{2}"]),
        (m.covariance, 3, ["0", "0", r"\cdots", r"\sigma^{2}"]),
        (e.Diagonal(m.variances), 1, ["0", r"\sigma_{2}^{2}", r"\cdots", "0"]),
        (
            bh.Var(simple.beta_hat),
            0,
            [r"\operatorname{Var}(\hat{\beta}_{0})", r"\operatorname{Cov}(\hat{\beta}_{0}, \hat{\beta}_{1})"],
        ),
        (e.blocks([[m.ones, m.y]]), 3, ["1", "y_{n}"]),
        (m.y.T * m.y, 0, [r"\sum_{i=1}^{n} y_{i}^{2}"]),
        (m.sum(m.y.at(m.i)), 0, [r"y_{1} + y_{2} + \cdots + y_{n}"]),
    ],
)
def test_cells_come_from_the_general_entry(expr, row, expected):
    assert cells(expr)[row] == expected


def test_the_one_stays_visible_on_request():
    assert cells(small.X * small.beta, terms=True)[2] == [r"1 \cdot \beta_{0} + x_{3} \beta_{1}"]


@pytest.mark.parametrize("terms", [False, True])
@pytest.mark.parametrize(
    "expr",
    [
        small.X.T * small.X,
        small.X * small.X.T * small.y,
        small.y.T * small.X * small.X.T * small.y * small.X,
        (small.identity - e.Ones(3, 3) / 3) * (small.y - 2 * small.X * small.beta),
        small.X.T * e.Diagonal(small.y) * small.X,
        small.y * small.beta.T,
    ],
)
def test_cells_have_the_value_of_the_matrix(expr, terms):
    data = {small.X: [[1, 2], [1, 3], [1, 7]], small.y: [[5], [-1], [4]], small.beta: [[3], [11]]}

    def value(node):
        result = e.to_sympy(e.replace(node, {key: e.blocks(grid) for key, grid in data.items()})).doit()
        return sp.Matrix(result.as_explicit()) if result.is_Matrix else result

    assert sp.Matrix([[value(cell) for cell in row] for row in Speller(8, terms).grid(expr)]) == value(expr)
