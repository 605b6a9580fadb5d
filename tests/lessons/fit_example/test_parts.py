import runpy
from fractions import Fraction as F
from pathlib import Path

import pytest
import sympy as sp
from flint import arb, fmpq

import betahat as bh
from betahat import model
from betahat.lessons import fit_example
from betahat.model.views import DOTS, Elided
from betahat.proof import Grid, evaluate
from betahat.typeset import Display, Steps, render, write

EXAMPLES = Path(__file__).parents[3] / "examples"
TABLE = {"y": [2, 7, 1, 8, 2.5, 8], "a": [1, -2, 4, 7, 8, 3], "b": [3, 1, 4, 1, 5, 9], "w": [1, 2, 3, 1, 2, 0.5]}
NEW = {"a": [2, 5], "b": [1.5, 2], "w": [3, 1]}


def squeezed(tex):
    return "".join(tex.replace(r"\,", "").replace(r"\thinspace", "").split())


def grid(rows):
    return Grid([[fmpq(*value.as_integer_ratio()) for value in row] for row in rows])


def as_shown(side):
    """With the cells that are printed in place of the matrix that they stand for."""
    if isinstance(side, Elided):
        return side.arg if any(DOTS in row for row in side.grid) else model.blocks([list(row) for row in side.grid])
    if isinstance(side, model.Times):
        parts = [as_shown(part) for part in side.args]
        return model.Times(*parts) if all(not model.free(part) for part in parts) else side
    return side


def agree(left, right):
    cells = [[cell for row in side.rows for cell in row] for side in (left, right)]
    return all(a == b or abs(arb(a) - arb(b)) < 1e-12 for a, b in zip(*cells, strict=True))


@pytest.mark.parametrize("numbers", ["auto", "fractions"])
@pytest.mark.parametrize(
    "formula, weights",
    [("y ~ a", None), ("y ~ 0 + a", None), ("y ~ a + b", None), ("y ~ a", "w"), ("log(y) ~ log(b)", None)],
)
def test_every_displayed_equation_holds_on_the_data(formula, weights, numbers):
    fit = bh.fit(TABLE, formula, weights)
    new, m = fit.predict(NEW), bh.LinearModel(None, fit.p - fit.intercept, fit.intercept)
    W = [[F(w) * (i == j) for j in range(fit.n)] for i, w in enumerate(TABLE["w"])]
    known = {m.n: grid([[fit.n]]), m.X: grid(fit.X), m.y: grid(zip(fit.y))}
    known |= {model.Variable("W", m.n, m.n): grid(W), model.Variable("x_0", fit.p): grid(zip(new[0].x))}
    parts = [name for name in fit_example.PARTS if name not in ("data", "plots")]
    links = 0
    for section in fit_example.sections(fit, parts, numbers=numbers, predictions=new):
        for relation in (
            item for block in section.body if type(block) is Display and not block.boxed for item in block.items
        ):
            first, *others = (evaluate(as_shown(side), known) for side in relation.sides if side != sp.Symbol("t"))
            assert all(agree(first, other) for other in others), bh.latex(relation)
            links += len(others)
    assert links > 40


@pytest.mark.parametrize("formula", ["y ~ a", "y ~ a + b"])
def test_row_operations_end_in_the_inverse(formula):
    fit = bh.fit(TABLE, formula)
    (steps,) = (block.steps for block in fit_example.sections(fit, ["inverse"])[0].body if type(block) is Steps)
    assert evaluate(steps[0].left.args[0], {}) == grid(fit.xtx)
    assert [evaluate(half, {}) for half in steps[-1].right.args] == [Grid.identity(fit.p), grid(fit.xtx_inverse)]


@pytest.mark.parametrize(
    "intercept, slope, style, expected",
    [
        ("34.66", "-1.59", {}, r"\hat{y}=34.66-1.59x"),
        ("2", "0.1", {}, r"\hat{y}=2+0.1x"),
        ("2", "11", {}, r"\hat{y}=2+11x"),
        ("-2", "-1", {}, r"\hat{y}=-2-x"),
        ("2", "-1/14000", {"numbers": "decimals", "digits": 1}, r"\hat{y}\approx2-0.00007x"),
        ("2", "1.04", {"numbers": "decimals", "digits": 2}, r"\hat{y}\approx2+1.0x"),
        ("-0.125", "0.125", {"numbers": "decimals", "digits": 2}, r"\hat{y}\approx-0.13+0.13x"),
        ("2", "1/3", {}, r"\hat{y}=2+\frac{1}{3}x"),
        ("2", "-4.7", {"numbers": "fractions"}, r"\hat{y}=2-\frac{47}{10}x"),
    ],
)
def test_coefficients_keep_their_sign_and_digits(intercept, slope, style, expected):
    fit = bh.fit({"x": [0, 1, 2], "y": [F(intercept) + F(slope) * x for x in range(3)]}, "y ~ x")
    assert squeezed(bh.latex(fit.equation(**style))) == expected


def test_standard_errors_go_beneath():
    tex = squeezed(bh.latex(bh.fit(EXAMPLES / "demand.csv", "demand ~ price").equation(standard_errors=True)))
    assert r"-\underset{(0.78102)}{4.7}\text{price}" in tex


def test_without_an_intercept_the_slope_is_the_first_and_r_squared_says_it_is_uncentred():
    fit = bh.fit(TABLE, "y ~ 0 + a")
    tex = render(fit.worked_example(), "article")
    assert r"\beta_{1}" in tex and r"\beta_{0}" not in tex
    assert "uncentred" in tex and "Uncentred R²" in str(fit)


def test_names_are_not_functions():
    fit = bh.fit({"y": TABLE["y"], "exper": TABLE["a"], "logistics": TABLE["b"]}, "y ~ exper + logistics")
    tex = bh.latex(fit)
    assert r"\text{exper}" in tex and r"\exp" not in tex and r"\log" not in tex


def test_every_output_counts_the_rows_left_out():
    fit = bh.fit({**TABLE, "a": [None, *TABLE["a"][1:]]}, "y ~ a")
    documents = [render(document, "html") for document in (fit.worked_example(), fit_example.brief(fit))]
    for text in (str(fit), bh.latex(fit), fit._repr_markdown_(), fit._repr_latex_(), *documents):
        assert "1 row left out" in text


def awkward_names():
    names = ["gdp_per_capita", "50% & up", "a$b{c}^\\", "Größe (m²)"]
    columns = {name: [(i + 2) ** j % 11 for i in range(12)] for j, name in enumerate(names, 1)}
    return bh.fit({**columns, "$y_1$": [i * i % 7 for i in range(12)], "g": ["<b>", "#1"] * 6}, "`$y_1$` ~ .")


def twelve_terms():
    columns = {f"a rather long name {j}": [pow(i + 2, j + 1, 1009) / 7 for i in range(60)] for j in range(13)}
    return bh.fit(columns, "`a rather long name 0` ~ .")


CASES = {
    "awkward names": (awkward_names, {"plots": True}),
    "twelve terms": (twelve_terms, {"standard_errors": True}),
    "long fractions": (lambda: bh.fit(TABLE, "y ~ a + I(b^9)", "1/b"), {"numbers": "fractions"}),
    "two points": (lambda: bh.fit({"x": [1, 2], "y": [3, 7]}, "y ~ x"), {"standard_errors": True}),
    "one point": (lambda: bh.fit({"y": [3]}, "y ~ 1"), {}),
    "a perfect fit": (lambda: bh.fit({"x": [1, 2, 4], "y": [2, 4, 8]}, "y ~ x"), {}),
    "a constant": (lambda: bh.fit({"x": [1, 2, 4], "y": [0, 0, 0]}, "y ~ x"), {}),
}


@pytest.mark.parametrize("case", CASES)
def test_it_compiles_and_fits_the_page(case, compile_tex, tmp_path):
    make, style = CASES[case]
    write(make().worked_example(**style), tmp_path / "example.tex")
    assert compile_tex(tmp_path / "example.tex").exists()


def test_names_stay_text_in_a_page():
    page = render(awkward_names().worked_example(), "html")
    assert "<b>" not in page and "Größe" in page
    assert 'class="latex"' not in page


def test_large_matrices_are_elided():
    tex = render(twelve_terms().worked_example(), "fragment")
    assert r"\ddots" in tex and len(tex) < 25_000


def test_the_lesson_from_a_table_to_the_line(compile_tex):
    lesson = runpy.run_path(str(EXAMPLES / "from_table_to_line.py"))
    assert lesson["demand"].coefficients == (684, F(-47, 10))
    assert lesson["heart"].coefficients == (F(-142455, 859), F(1155, 859))
    tex = render(lesson["lesson"], "article")
    for part in (
        r"110&=\beta_{0}+120\beta_{1}+\varepsilon_{1}",
        r"\frac{S_{xy}}{S_{xx}}=\frac{-1175}{250}=-\frac{47}{10}",
        r"\frac{1}{859}",
        r"\leftarrow",
    ):
        assert part in squeezed(tex)
    compile_tex(tex)
