"""Equations that name the parts of the data, as X = QR and X = [𝟏 Z] do."""

from __future__ import annotations

from functools import partial

from betahat import model as m
from betahat.checker.jobs.definitions import introduce, standing_of
from betahat.checker.jobs.links import Link, Outcome, Side, both_sides
from betahat.checker.jobs.record import Record
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Definition
from betahat.checker.meanings.spellings import FREE
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.checker.text.cues import CLAIM
from betahat.checker.text.symbols import (
    Target,
    factors,
    is_literal,
    name_of,
    symbols_in,
    target_of,
)
from betahat.reader import syntax as s
from betahat.reader.trees import spelling


def name_the_rest(record: Record, link: Link) -> None:
    """X = [𝟏 Z] and β = (β₀, γ')' name all but the first column or row. The link is then an identity."""
    scope, matrix, coefficient = record.scope, link.right, record.scope.letters.coefficient
    if not isinstance(matrix, s.Matrix) or len(cells := [cell for row in matrix.rows for cell in row]) != 2:
        return
    target, beside = target_of(cells[1]), len(matrix.rows) == 1
    if not target or target.parameters or target.indices or scope.m.k == 1:
        return
    if name_of(link.left) not in ("X", "b", coefficient, f"{coefficient}_hat"):
        return
    fresh = target.name in scope.pending or standing_of(scope, target)[1] == FREE
    if not (scope.m.intercept and fresh and _is_intercept(cells[0])):
        return
    scope.observation = None
    whole = scope.first(partial(scope.build, link.left)).value
    if whole is not None and m.shape(whole)[beside] == scope.m.p:
        rest = m.blocks([[m.Zeros(1, scope.m.k)], [m.Eye(scope.m.k)]])
        value = whole * rest if beside else rest.T * whole
        scope.state.definitions[target.name] = Definition(m.Named(value, target.name))


def _is_intercept(cell: s.Node) -> bool:
    """Whether a block is written as the column of ones, or as its coefficient."""
    ones = spelling(getattr(cell, "base", cell)) == "1"
    return ones or is_literal(cell) or name_of(cell).endswith(("_0", "_1", "iota"))


def _all_new(scope: Meaning, node: s.Node) -> bool:
    """Whether every symbol in a formula is the text's own."""
    targets = [target_of(each) for _, each in symbols_in(node)]
    return bool(targets) and all(
        target and not target.indices and standing_of(scope, target)[1] == FREE for target in targets
    )


def decomposition(record: Record, link: Link, target: Target) -> Outcome | None:
    """X = QR, X = [Xₐ; X_b] and x = x* + v put the text's own symbols in the place of the data."""
    scope = record.scope
    factored = (
        target.name == "X"
        and isinstance(link.right, s.Product)
        and all(found.symbol.capital for found, _ in symbols_in(link.right))
    )
    in_parts = factored or isinstance(link.right, (s.Matrix, s.Sum))
    if target.name not in ("X", "y", "x") or not in_parts or link.line.has_dots or not _all_new(scope, link.right):
        return None
    if isinstance(link.right, s.Sum):
        unused = target.name not in scope.seen and link.line.mood.kind != CLAIM
        return introduce(record, link, target, link.right) if unused else None

    def job() -> tuple[Side, Side]:
        if factored and scope.clues.topics & {"svd", "qr"}:
            scope.conform(m.shape(scope.build(factors(link.right)[0]))[1], scope.m.p)
        return both_sides(scope, link)

    sides = scope.first(job).value
    if not sides or not isinstance(sides[0].value, m.Variable) or record.plausible(sides[0].value, sides[1].value):
        return None
    record.settle(sides[0].value, sides[1].value)
    record.decomposing_sentence = link.line.sentence
    scope.declared |= {each.name for each in m.free(sides[1].value)}
    return Outcome(GIVEN, "a decomposition", ASSUMPTION, *sides)
