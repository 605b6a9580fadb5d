"""Comparing the two sides of a step by the numbers in one book."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import sympy as sp

from betahat import model as m
from betahat.checker.arithmetic.amounts import Amount, first_miss, gaps, rounded_input, separated, shown, sign
from betahat.checker.arithmetic.book import OPERATIONS, Book
from betahat.checker.arithmetic.forms import is_number
from betahat.checker.arithmetic.identities import places_of
from betahat.model import Assumption, Expr, LinearModel
from betahat.proof import Undecided, decide, normal_form
from betahat.proof.verdict import TESTED, UNDECIDED, WRONG, Verdict

ORDERS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_PROBES = (sp.Rational(1, 997), sp.Integer(1009))
_INDIRECT = (m.operators.Moment, m.Gradient, m.At, m.Trace, m.SumOver)


@dataclass(frozen=True)
class Figures:
    """A step that may be arithmetic. `relation` is = ≈ < <= > or >=, and `identity` its verdict as plain algebra.

    `subject` is the first member of the chain; the step `opens` the chain when that is its own left side. `stated`
    means that the text presents it as data or as an assumption ("given", "suppose"), rather than as a result.
    """

    lhs: Expr
    rhs: Expr
    relation: str
    subject: Expr
    opens: bool
    stated: bool
    model: LinearModel
    assumptions: tuple[Assumption, ...]
    identity: Callable[[], Verdict]


def value_of(book: Book, expr: Expr, figures: Figures) -> Amount | None:
    """A whole number is rounded too when it follows ≈ or is a percentage."""
    found = book.amount(separated(expr))
    whole = [node for node in m.subexpressions(expr, through_names=False) if node.is_Integer and node != 100]
    if found and is_number(expr) and (figures.relation == "≈" or isinstance(expr, m.Over)):
        return Amount(found.expr, {**found.parts, **{node: rounded_input(node) for node in whole}}) if whole else found
    if found or not (book.entries and any(isinstance(node, _INDIRECT) for node in m.subexpressions(expr))):
        return found
    try:
        return book.amount(normal_form(expr, figures.assumptions))
    except Undecided:
        return None


def _unrounded(amount: Amount) -> Amount:
    return Amount(amount.expr, {node: _unrounded(part) for node, part in amount.parts.items()})


def _is_far(left: Amount, right: Amount, figures: Figures) -> bool:
    """Whether one side is over twice the other, and not merely because the result was rounded."""
    scale = max(abs(value) for side in (left, right) for value in side.centre)
    if not any(2 * abs(gap) > scale for gap in gaps(left, right)):
        return False
    return not is_number(figures.rhs) or first_miss(_unrounded(left), right) is not None


def _rounds_nothing(left: Amount, right: Amount, figures: Figures) -> bool:
    """Whether the right side only spells the left out in its own decimals, so that rounding explains no gap."""
    ours, theirs = ({abs(value) for each in side.inputs for value in each.centre} for side in (left, right))
    return len(theirs) > 1 and theirs <= ours and not is_number(figures.rhs) and m.is_scalar(figures.rhs)


def compared(left: Amount, right: Amount, figures: Figures) -> Verdict:
    miss = first_miss(left, right)
    if figures.relation in ORDERS:
        if all(sign(gap) in ORDERS[figures.relation] for gap in gaps(left, right)):
            return Verdict(TESTED, reason="the numbers are in this order")
        if miss is None and (left.inputs or right.inputs):
            return Verdict(UNDECIDED, reason="the digits shown do not settle this")
        miss = miss or 0
    if miss is None and _is_far(left, right, figures):
        return Verdict(UNDECIDED, reason="the sides are far apart, but their inputs have too few digits to refute this")
    if miss is None:
        exact = not any(map(sign, gaps(left, right)))
        if not exact and _rounds_nothing(left, right, figures):
            return Verdict(UNDECIDED, reason="the sides are made of the same numbers, yet they differ")
        return Verdict(TESTED, reason="the numbers agree" if exact else "the numbers agree to the digits shown")
    width = max(left.centre.shape[1], right.centre.shape[1])
    ours, theirs = (shown(cells[miss % len(cells)]) for cells in (list(left.centre), list(right.centre)))
    where = "" if m.is_scalar(figures.lhs) else f"in row {miss // width + 1}, column {miss % width + 1}, "
    return Verdict(WRONG, reason=f"{where}the left side comes to {ours} and the right side to {theirs}")


def unknowns_in(book: Book, expr: Expr) -> list[Expr]:
    if book.amount(expr):
        return []
    if isinstance(expr, OPERATIONS):
        return [each for operand in expr.operands for each in unknowns_in(book, operand)]
    return [expr]


def _probed(book: Book, figures: Figures) -> Verdict | None:
    """A step with unknowns on the right, such as Var(β̂₁) = σ²/42, must hold whatever they are."""
    verdict = None
    for probe in _PROBES:
        trial = book
        for place, unknown in enumerate(unknowns_in(book, figures.rhs)[:8]):
            if m.is_scalar(unknown) and not trial.amount(unknown):
                trial = trial.noting(unknown, Amount(probe * (2 * place + 1)))
        left, right = (value_of(trial, side, figures) for side in (figures.lhs, figures.rhs))
        if not (left and right and left.exists and right.exists):
            continue
        if (verdict := compared(left, right, figures)).status != TESTED:
            return replace(verdict, reason="the numbers given so far do not make the sides equal")
    return verdict


def _one_part_differs(book: Book, lhs: Expr, rhs: Expr) -> bool:
    """Whether two fractions agree above the line and not below it, or the reverse."""
    if not (isinstance(lhs, m.Over) and isinstance(rhs, m.Over)):
        return False
    parts = [[book.amount(separated(each)) for each in pair] for pair in zip(lhs.operands, rhs.operands, strict=True)]
    known = [(ours, theirs) for ours, theirs in parts if ours and theirs and ours.exists and theirs.exists]
    if len(known) < 2 or not m.is_scalar(lhs):
        return False
    equal = [not any(map(sign, gaps(*pair))) for pair in known]
    return any(equal) and any(first_miss(*pair) is not None for pair in known) and bool(known[0][0].centre.scalar)


def by_book(book: Book, figures: Figures) -> Verdict | None:
    """None if the book does not determine the step."""
    left, right = (value_of(book, side, figures) for side in (figures.lhs, figures.rhs))
    if left and right:
        verdict = compared(left, right, figures)
        if verdict.status == TESTED and figures.relation in "=≈" and _one_part_differs(book, figures.lhs, figures.rhs):
            return Verdict(UNDECIDED, reason="rounding could explain the result, but not one of the numbers put in")
        return verdict
    if right is None:
        return _probed(book, figures) if book.entries or not m.free(figures.lhs) - m.free(figures.rhs) else None
    for place in places_of(figures.lhs) if m.shape(figures.lhs) == m.shape(figures.rhs) else ():
        cell = m.Entry(figures.lhs, *place)
        constant = book.identities.constant(cell)
        known = book.amount(cell) if constant is None else Amount(constant)
        if known and first_miss(known, Amount(m.Entry(right.symbol, *place), {right.symbol: right})) is not None:
            where = f"row {place[0]}, column {place[1]}"
            return Verdict(WRONG, reason=f"the entry in {where} should be {shown(known.centre.scalar)}")
    return None


def agrees(verdict: Verdict | None) -> bool:
    return verdict is not None and verdict.status == TESTED


def as_estimates(book: Book, figures: Figures) -> Figures | None:
    """ŷ = 2.1 + 0.5x says that the estimates are 2.1 and 0.5."""
    model, rhs, key = figures.model, separated(figures.rhs), book.identities.key
    xs = [node for node in m.subexpressions(rhs) if isinstance(node, m.Entry) and node.matrix == model.X]
    if not xs or not m.is_scalar(rhs) or not all(x.row.is_Symbol and x.col.is_Integer for x in xs):
        return None
    lines = {model.fitted: model.beta_hat, model.y: model.beta_hat, model.X * model.beta: model.beta}
    vector = next((own for values, own in lines.items() if key(values.at(xs[0].row)) == key(figures.lhs)), None)
    start = m.replace(rhs, dict.fromkeys(xs, sp.S.Zero))
    if vector is None or m.free(start):
        return None
    slopes = [m.minus(m.replace(rhs, {x: sp.Integer(x == own) for x in xs}), start) for own in xs]
    if not decide(rhs, m.plus(start, *(m.Times(slope, x) for slope, x in zip(slopes, xs, strict=True)))):
        return None
    estimates = m.blocks([[vector.at(1) if model.intercept else 0], *([vector.at(x.col)] for x in xs)])
    # Under a name, the two uses of the intercept's digits stay one number.
    return replace(
        figures, lhs=estimates, subject=estimates, rhs=m.Named(m.blocks([[c] for c in (start, *slopes)]), "b")
    )
