"""A worked example from the table to the estimates: by matrices, and for a line also by sums about the means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import sympy as sp

from betahat.data.arithmetic.numbers import ratio
from betahat.data.estimates import Estimates
from betahat.data.fitting import Observation
from betahat.lessons.fit_example.context import ROWS_IN_A_MATRIX, Example, chain, product_of, worked
from betahat.lessons.fit_example.numbers import Form, some
from betahat.model import Determinant, Expr, Eye, Negated, Over, Variable, blocks, minus, plus, times
from betahat.model.views import DOTS, Augmented, Beneath, Elided, Multiplied
from betahat.rounding import Number
from betahat.typeset import (
    Block,
    Display,
    Paragraph,
    Relation,
    Size,
    Step,
    Steps,
    System,
    Tabular,
    equal,
    joined,
    prose,
)

_PREDICTORS_IN_A_TABLE = 6
_TERMS_IN_A_ROW = 5
_LARGEST_BY_ROW_OPERATIONS = 3
_LONGEST_BY_HAND = 13
_ROUNDING = (
    "Numbers are rounded only to be shown, and in an equation ≈ marks where. "
    "Each result comes from unrounded values, so redoing a step with the rounded ones may give other digits."
)


def _coefficient(number: Expr) -> Expr:
    """A fraction stays one. Beside a name, the printer would write 47/10 as 4.7."""
    return Over(number.p, number.q) if number.is_Rational and not number.is_Integer else number


def fitted_equation(ex: Example, fit: Estimates | None = None, in_symbols: bool = False) -> Relation:
    fit, numbers = fit or ex.fit, ex.numbers
    form = numbers.cell if ex.standard_errors else numbers.form(fit.coefficients)
    symbols = (ex.m.X.at(ex.m.i, at + 1) for at in range(fit.p))
    terms, names = [], symbols if in_symbols else ex.terms
    for place, (value, error, term) in enumerate(zip(fit.coefficients, fit.standard_errors, names, strict=True)):
        size = _coefficient(form(abs(Fraction(value))))
        if ex.standard_errors and error is not None:
            size = Beneath(size, numbers.cell(error))
        is_bare = value in (1, -1) and not isinstance(size, Beneath)
        product = size if fit.intercept and not place else term if is_bare else times(size, term)
        terms.append(Negated(product) if value < 0 else product)
    return equal(ex.fitted.at(ex.m.i) if in_symbols else ex.fitted_name, plus(*terms))


def data(ex: Example) -> Iterator[Block]:
    fit, m = ex.fit, ex.m
    terms = [times(m.beta.at(place + 1), term) for place, term in enumerate(ex.terms)]
    terms[: fit.intercept] = [m.beta.at(1)] * fit.intercept
    count = "one observation" if fit.n == 1 else f"{fit.n:,} observations"
    yield prose("We fit this model to {} by {}least squares:", count, "weighted " * bool(fit.weights))
    yield from ex.unasserted(Display(equal(ex.response, plus(*terms, Variable("epsilon", 1, 1, m.labels))), end="."))
    places = [at if at is ... else at + fit.intercept for at in some(fit.p - fit.intercept, _PREDICTORS_IN_A_TABLE)]
    header = [m.i, *(DOTS if at is ... else ex.terms[at] for at in places), ex.response]

    def cells(i: int, row: Observation) -> list[Any]:
        values = [*(at if at is ... else row.x[at] for at in places), row.y, *[row.weight] * bool(fit.weights)]
        return [sp.Integer(i), *(DOTS if value is ... else ex.numbers.decimal(value) for value in values)]

    header += ["Weight"] * bool(fit.weights)
    yield Tabular(header, ex.rows(cells), align="r" * len(header))
    yield Paragraph(" ".join([*fit.notes, _ROUNDING]))


def matrices(ex: Example) -> Iterator[Block]:
    fit, m, number = ex.fit, ex.m, ex.numbers.decimal

    def equation(i: int, row: Observation) -> Relation:
        terms = []
        for at in some(fit.p, _TERMS_IN_A_ROW):
            if at is ... or (fit.intercept and not at):
                terms.append(DOTS if at is ... else m.beta.at(1))
            else:
                term = times(number(abs(Fraction(row.x[at]))), m.beta.at(at + 1))
                terms.append(Negated(term) if row.x[at] < 0 else term)
        return equal(number(row.y), plus(*terms, m.epsilon.at(i)))

    yield Paragraph("Each row of the table is one equation in the unknown coefficients:")
    yield System(ex.rows(equation, ROWS_IN_A_MATRIX))
    ones = ", and its column of ones carries the intercept" * fit.intercept
    yield prose(
        "Stacked, they are {}. Here {} is {}{}:", equal(m.y, m.X * m.beta + m.epsilon), m.X, Size(fit.n, fit.p), ones
    )
    y, X = ex.of_rows(m.y, lambda row: [row.y]), ex.of_rows(m.X, lambda row: row.x, share=0.7)
    yield Display(equal(m.y, y), equal(m.X, X), end=".")


def _transposed(ex: Example, most: int) -> Expr:
    """X' by its entries, with at most `most` columns."""
    columns = ex.rows(lambda _, row: row.x, most)
    rows = [at if at is ... else [... if x is ... else x[at] for x in columns] for at in some(ex.fit.p, 6)]
    form = ex.numbers.form((cell for row in ex.observations for cell in row.x), data=True)
    return ex.numbers.matrix(ex.m.X.T, rows, share=0.7, form=form)


def _square(ex: Example, name: Expr, rows: Sequence[Sequence[Number]], share: float = 0.9, data: bool = False) -> Expr:
    form = ex.numbers.form((cell for row in rows for cell in row), data)
    return ex.numbers.matrix(name, rows, share=share, form=form)


def _xty(ex: Example, most: int = 12) -> Expr:
    return ex.numbers.column(ex.xty, ex.fit.xty, ex.numbers.form(ex.fit.xty, data=True), most)


def normal_equations(ex: Example) -> Iterator[Block]:
    fit, X, y = ex.fit, ex.m.X, ex.m.y
    yield prose("The estimates solve the normal equations, {}.", equal(ex.xtx * ex.beta_hat, ex.xty))
    if fit.weights:
        X, y = ex.W * X, ex.W * y
        yield prose("{} has the weights on its diagonal, so {} and {} have each row times its weight.", ex.W, X, y)
        if fit.n <= ROWS_IN_A_MATRIX:
            rows = ex.rows(lambda i, row: [row.weight * (i == j + 1) for j in range(fit.n)])
            yield Display(equal(ex.W, _square(ex, ex.W, rows, data=True)), end=".")
    most = ROWS_IN_A_MATRIX if fit.n <= ROWS_IN_A_MATRIX else 4
    X = ex.of_rows(X, lambda row: [_scaled(row, x) for x in row.x], 0.5, most)
    y = ex.of_rows(y, lambda row: [_scaled(row, row.y)], most=most)
    transposed = _transposed(ex, most)
    yield worked(ex.xtx, product_of(transposed, X), _square(ex, ex.xtx, fit.xtx, data=True), end=",")
    yield worked(ex.xty, product_of(transposed, y), _xty(ex))


def _scaled(row: Observation, value: Number) -> Number:
    return value if row.weight == 1 else Fraction(row.weight) * Fraction(value)


def inverse(ex: Example) -> Iterator[Block]:
    fit, numbers, name = ex.fit, ex.numbers, ex.xtx.inv()
    result = _square(ex, name, fit.xtx_inverse, share=0.85)
    entry = numbers.form((cell for row in fit.xtx for cell in row), data=True)
    if fit.p == 1:
        yield prose("{} is a single number, so its inverse is its reciprocal:", ex.xtx)
        yield worked(name, Over(1, entry(fit.xtx[0][0])), *numbers.results(fit.xtx_inverse[0][0]))
    elif fit.p == 2:
        (a, b), (c, d) = ([Fraction(cell) for cell in row] for row in fit.xtx)
        value = d / Fraction(fit.xtx_inverse[0][0])
        determinant = numbers.form([value], data=True)(value)
        cross = minus(Multiplied(entry(a), entry(d)), Multiplied(entry(b), entry(c)))
        yield prose("The determinant of this {} matrix is", Size(2, 2))
        yield worked(Determinant(ex.xtx), cross, determinant)
        yield Paragraph("Swap the diagonal entries, change the sign of the other two, and divide by the determinant:")
        adjugate = blocks([[entry(d), entry(-b)], [entry(-c), entry(a)]])
        yield worked(name, times(Over(1, determinant), adjugate), result)
    if steps := _row_operations(ex):
        opening = "Row operations give the same inverse. " if fit.p == 2 else ""
        yield prose("{}Set {} beside {}, and reduce the left half to {}:", opening, ex.xtx, Eye(fit.p), Eye(fit.p))
        yield Steps(steps)
        yield Paragraph("The right half is now the inverse" + ("." if fit.p == 2 else ":"))
    elif fit.p > 2:
        yield prose("The columns of {} are linearly independent, so {} has an inverse:", ex.m.X, ex.xtx)
    if fit.p > 2:
        yield Display(equal(name, result), end=".")


def _row_operations(ex: Example) -> list[Step]:
    """Gauss-Jordan elimination, where it could be done by hand. X'X is positive definite, so no pivot is zero."""
    p = ex.fit.p
    if not 1 < p <= _LARGEST_BY_ROW_OPERATIONS or not all(isinstance(x, Fraction) for row in ex.fit.xtx for x in row):
        return []
    rows = [[Fraction(x) for x in (*row, *(i == j for j in range(p)))] for i, row in enumerate(ex.fit.xtx)]
    stages: list[tuple[list[list[Fraction]], list[tuple[int, int, Fraction]]]] = [(rows, [])]
    for j in range(p):
        if (pivot := rows[j][j]) != 1:
            rows = [[x / pivot for x in row] if i == j else row for i, row in enumerate(rows)]
            stages.append((rows, [(j, j, pivot)]))
        if others := [i for i in range(p) if i != j and rows[i][j]]:
            moves = [(i, j, rows[i][j]) for i in others]
            rows = [
                [x - row[j] * top * (i != j) for x, top in zip(row, rows[j], strict=True)] for i, row in enumerate(rows)
            ]
            stages.append((rows, moves))
    if any(len(ratio(x)) > _LONGEST_BY_HAND for rows, _ in stages for row in rows for x in row):
        return []
    form = ex.numbers.form(x for rows, _ in stages for row in rows for x in row)
    shown = [
        Augmented(*(blocks([[*map(form, row[at : at + p])] for row in rows]) for at in (0, p))) for rows, _ in stages
    ]
    reasons = [joined(", ", (_move(form, *move) for move in moves)) for _, moves in stages]
    return [Step(shown[at], reasons[at], "->", left=shown[0] if at == 1 else None) for at in range(1, len(stages))]


def _move(form: Form, i: int, j: int, entry: Fraction) -> Relation:
    """The operation on row i that turns its entry in column j into one, if it is the pivot, or else into zero."""
    row, pivot_row = sp.Symbol(f"R_{i + 1}"), sp.Symbol(f"R_{j + 1}")
    if i == j:
        is_fraction = form(entry).is_Rational and entry.denominator > 1
        return Relation(row, "<-", times(_coefficient(form(1 / entry)), row) if is_fraction else Over(row, form(entry)))
    term = pivot_row if abs(entry) == 1 else times(_coefficient(form(abs(entry))), pivot_row)
    return Relation(row, "<-", minus(row, term) if entry > 0 else plus(row, term))


def estimates(ex: Example) -> Iterator[Block]:
    fit, numbers = ex.fit, ex.numbers
    form = numbers.form(fit.coefficients)
    in_fractions = any(form(value).is_Rational and not form(value).is_Integer for value in fit.coefficients)
    yield prose("Multiply {} by the inverse:", ex.xty)
    factor = _square(ex, ex.xtx.inv(), fit.xtx_inverse, share=0.75)
    in_place = product_of(factor, _xty(ex, len(factor.grid) if isinstance(factor, Elided) else fit.p))
    forms = [form, numbers.rounded] if in_fractions else [form]
    found = (numbers.column(ex.beta_hat, fit.coefficients, form) for form in forms)
    yield worked(ex.beta_hat, ex.beta_hat.definition, in_place, *found)
    beneath = ", with standard errors in brackets," * (ex.standard_errors and fit.df_residual > 0)
    yield Paragraph(f"The {'unrestricted ' * (ex.choices.restrict is not None)}fitted equation{beneath} is")
    boxed = Display(fitted_equation(ex, fit if ex.two_stage or not ex.standard_errors else ex.estimator), boxed=True)
    if not ex.declared or ex.has_plain_names:
        yield boxed
        return
    if not fit.weights:  # The checker reads a line as the estimates only of ordinary least squares.
        yield from (Display(fitted_equation(ex, in_symbols=True), end=","), Paragraph("or, in the table's terms,"))
    yield from ex.unasserted(boxed)


def by_sums(ex: Example) -> Iterator[Block]:
    """For a straight line."""
    fit, m, numbers = ex.fit, ex.m, ex.numbers
    if not (fit.intercept and fit.p == 2) or fit.weights:
        return
    sum_x, sum_y = Fraction(fit.xtx[0][1]), Fraction(fit.xty[0])
    x_bar, y_bar = sum_x / fit.n, sum_y / fit.n
    s_xx = 1 / Fraction(fit.xtx_inverse[1][1])  # Not Σx² − n·x̄², which would lose the digits of irrational data.
    s_xy = s_xx * Fraction(fit.coefficients[1])
    x, y = m.x(m.i), m.y.at(m.i)
    dx, dy = x - m.x_bar(), y - m.y_bar
    yield prose(
        "A line needs no matrices. Write {} for {} and {} for {}. The means are",
        x,
        ex.terms[1],
        y,
        ex.response,
    )

    def mean(name: Expr, total: Fraction) -> Relation:
        value = total / fit.n
        is_in_lowest_terms = value.denominator == fit.n
        return chain(
            name, Over(numbers.decimal(total), fit.n), (numbers.cell if is_in_lowest_terms else numbers)(value)
        )

    yield Display(mean(m.x_bar(), sum_x), mean(m.y_bar, sum_y), end=".")

    def deviations(row: Observation) -> list[Fraction]:
        across, up = Fraction(row.x[1]) - x_bar, Fraction(row.y) - y_bar
        return [across, up, across**2, across * up]

    form = ex.statistics.aligned(value for row in ex.observations for value in deviations(row))
    rows = ex.rows(
        lambda i, row: [sp.Integer(i), *map(numbers.decimal, (row.x[1], row.y)), *map(form, deviations(row))]
    )
    totals = ["Sum", *map(numbers.decimal, (sum_x, sum_y)), sp.S.Zero, sp.S.Zero, form(s_xx), form(s_xy)]
    yield Tabular([m.i, x, y, dx, dy, dx**2, dx * dy], rows, align="r" * 7, footer=[totals])
    intercept, slope = fit.coefficients
    yield prose(
        "The last two sums are {} and {}. They give the slope, and the slope gives the intercept:", m.s_xx(), m.s_xy()
    )
    yield worked(
        m.estimate(1), m.s_xy() / m.s_xx(), Over(numbers(s_xy), numbers(s_xx)), *numbers.results(slope), end=","
    )
    in_place = minus(numbers(y_bar), Multiplied(numbers(slope), numbers(x_bar)))
    yield worked(m.estimate(0), m.y_bar - m.estimate(1) * m.x_bar(), in_place, *numbers.results(intercept))
    yield Paragraph("These are the estimates that the matrices gave.")
