"""Inequalities, by certificates. A matrix inequality is the scalar one for its quadratic form in any direction."""

from __future__ import annotations

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.proof.normal import bounds, squares
from betahat.proof.normal.attempts import normal
from betahat.proof.normal.expectations import mean_squares
from betahat.proof.normal.forms import NONNEGATIVE, POSITIVE, Forms, Goal
from betahat.proof.normal.signs import semidefinite
from betahat.proof.normal.words import Poly, poly_key
from betahat.proof.ratio import Ratio


def _says_nonzero(fact: Assumption, column: Expr) -> bool:
    if isinstance(fact, m.Greater):
        return fact.strict and fact.lhs == m.Norm(column).square and m.is_zero(fact.rhs)
    return isinstance(fact, m.Differ) and fact.lhs == column and m.is_zero(fact.rhs)


def _lengths(forms: Forms, column: Expr, direction: Expr | None) -> None:
    """v'v and v'Pv for definite P are not negative, and are positive when v is not zero."""
    signs = forms.signs
    said = [fact for fact in signs.assumptions if _says_nonzero(fact, column)]
    sign = POSITIVE if said or column == direction or isinstance(column, (m.Unit, m.Ones)) else NONNEGATIVE
    signs.hint(m.Times(m.Transposed(column), column), sign, *said)
    for fact, lowered in signs.assumptions.items():
        if (own := semidefinite(lowered)) is not None and m.shape(own)[0] == m.shape(column)[0]:
            definite = isinstance(lowered, m.PositiveDefinite)
            for matrix in (own, m.Power(own, -1)) if definite else (own,):
                form = m.Times(m.Transposed(column), matrix, column)
                signs.hint(form, sign if definite else NONNEGATIVE, fact, *said)


def _distinct(forms: Forms, columns: list[Expr]) -> list[Expr]:
    by_form = {poly_key(forms.apart(normal, forms, column)[0]): column for column in reversed(columns)}
    return list(by_form.values())[::-1]


def _roots(forms: Forms, value: Ratio) -> list[int]:
    return [variable for variable in value.variables if forms.atoms[variable].kind == "exp"]


def certificate(strict: bool) -> Goal:
    def goal(forms: Forms, gap: Expr) -> Poly:
        direction = None if m.is_scalar(gap) else m.Variable("#direction", m.shape(gap)[0])
        form = gap if direction is None else m.Times(direction.T, gap, direction)
        value = forms.scalar(normal(forms, form))

        def certified() -> bool:
            return forms.positive(value) if strict else forms.signs.nonnegative(value)

        if certified():
            return {}
        if forms.has_exponentials and isinstance(gap, m.Plus) and direction is None:
            larger, smaller = gap.args[0], m.plus(*gap.args[1:])
            if forms.signs.nonnegative(forms.scalar(normal(forms, larger))):  # Then a² ≥ b² gives a ≥ |b|.
                squared = forms.scalar(normal(forms, m.Power(larger, 2) - m.Power(smaller, 2)))
                value = squared if len(_roots(forms, squared)) < len(_roots(forms, value)) else value
        for square in mean_squares(gap):
            forms.signs.hint(square, NONNEGATIVE)
        if bounds.add_hints(forms, gap, value) and certified():
            return {}
        forms.signs.depth = 2
        columns = _distinct(forms, squares.vectors(gap, direction))
        for group in (
            columns,
            squares.projections(columns, forms.signs.assumptions.values()),
            (m.minus(u, v) for u, v in squares.pairs(columns)),
        ):
            for column in group:
                _lengths(forms, column, direction)
            if certified():
                return {}
        for u, v in (*squares.pairs(columns), *squares.pairs(squares.centred(columns))):
            forms.signs.hint((u.T * u) * (v.T * v) - (u.T * v) ** 2, NONNEGATIVE)  # Cauchy–Schwarz
        return {} if certified() else {"": value or forms.one}

    return goal
