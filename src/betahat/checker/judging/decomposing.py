"""Equations that take the data apart, and so name the parts."""

from __future__ import annotations

from functools import partial

from betahat import model as m
from betahat.checker.formulas.lines import Role
from betahat.checker.formulas.symbols import (
    Target,
    factors,
    is_literal,
    name_of,
    symbols_in,
    target_of,
)
from betahat.checker.judging.introducing import introduce
from betahat.checker.judging.links import Link, Outcome, Side, both_sides
from betahat.checker.judging.record import Record, origin_of
from betahat.checker.meanings.definitions import standing_of
from betahat.checker.meanings.scope import Definition
from betahat.checker.meanings.spellings import FREE
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.reader import syntax as s


def name_the_rest(record: Record, link: Link) -> None:
    """X = [𝟏 Z] and β = (β₀, γ')' name all but the first column or row. The link is then an identity."""
    scope, matrix, coefficient = record.scope, link.right, record.scope.letters.coefficient
    if not isinstance(matrix, s.Matrix) or len(cells := [cell for row in matrix.rows for cell in row]) != 2:
        return
    target, beside = target_of(cells[1]), len(matrix.rows) == 1
    if not target or target.parameters or target.indices or scope.m.k == 1 or not scope.m.intercept:
        return
    first = getattr(cells[0], "base", cells[0])
    is_intercept = is_literal(first) or name_of(cells[0]).endswith(("_0", "_1", "iota"))
    fresh = target.name in scope.pending or standing_of(scope, target)[1] == FREE
    if not (fresh and is_intercept and name_of(link.left) in ("X", "b", coefficient, f"{coefficient}_hat")):
        return
    scope.observation = None
    whole = scope.first(partial(scope.build, link.left)).value
    if whole is not None and m.shape(whole)[beside] == scope.m.p:
        rest = m.blocks([[m.Zeros(1, scope.m.k)], [m.Eye(scope.m.k)]])
        scope.state.definitions[target.name] = Definition(
            m.Named(whole * rest if beside else rest.T * whole, target.name)
        )


def decomposition(record: Record, link: Link, target: Target) -> Outcome | None:
    """X = QR, X = [Xₐ; X_b] and x = x* + v put the text's own symbols in the place of the data."""
    scope, symbols = record.scope, [target_of(node) for _, node in symbols_in(link.right)]
    factored = (
        target.name == "X"
        and isinstance(link.right, s.Product)
        and all(each and each.symbol.capital for each in symbols)
    )
    in_parts = factored or isinstance(link.right, (s.Matrix, s.Sum)) or getattr(link.right, "items", ())[1:]
    own = symbols and all(each and not each.indices and standing_of(scope, each)[1] == FREE for each in symbols)
    if target.name not in ("X", "y", "x") or not in_parts or link.line.has_dots or not own:
        return None
    if isinstance(link.right, s.Sum):
        unused = target.name not in scope.seen and link.line.role is not Role.CLAIM
        return introduce(record, link, target, link.right) if unused else None

    def job() -> tuple[Side, Side]:
        if factored and "orthonormal columns" in scope.properties_of(name_of(factors(link.right)[0])):
            scope.conform(m.shape(scope.build(factors(link.right)[0]))[1], scope.m.p)
        return both_sides(scope, link)

    sides = scope.first(job).value
    if not sides or not isinstance(sides[0].value, m.Variable) or record.plausible(sides[0].value, sides[1].value):
        return None
    scope.hypotheses.add(origin_of(link.line).of(m.Equal(sides[0].value, sides[1].value), value=True))
    record.explain(sides[1].value)
    return Outcome(GIVEN, "a decomposition", ASSUMPTION, *sides)
