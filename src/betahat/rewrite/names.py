"""Putting a name for what it stands for."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from betahat.model import (
    Entry,
    Expr,
    Eye,
    LinearModel,
    Named,
    Over,
    Plus,
    ShapeError,
    SumOver,
    Table,
    Times,
    Unit,
    Variable,
    free,
    is_scalar,
    replace,
    shape,
    times,
)
from betahat.model.terms import NAMES, children, parts_of, rebuilt, tidy_transpose
from betahat.rewrite.known import Known
from betahat.rewrite.matching import put
from betahat.rewrite.rule import Because, rule
from betahat.rewrite.rules.matrices import transpose
from betahat.rewrite.words import definition, sentences


def _fold_as_written(expr: Expr, name: Expr, known: Known) -> Expr:
    """Only where the definition, or its transpose, stands as it is written."""
    expr = put(expr, name.meaning, name)
    if is_scalar(name):
        return expr
    turned = transpose.everywhere(tidy_transpose(name.meaning), known)[0]
    return expr if turned == name.meaning else put(expr, turned, tidy_transpose(name))


def fold(expr: Expr, name: Expr, known: Known) -> Expr:
    """Where the definition stands; failing that, at the outermost parts that are proved equal to the name."""
    if isinstance(name.meaning, Table):
        return _fold_entries(expr, name)
    found = _fold_as_written(expr, name, known)
    return found if found != expr else _fold_equal(expr, name, known)


def _fold_entries(expr: Expr, name: Expr) -> Expr:
    table = name.meaning
    for index in dict.fromkeys(_indices(expr)) if shape(table)[1] == 1 else ():
        expr = put(expr, replace(table.body, {table.bound[0]: index}), Entry(name, index))
    return expr


def _indices(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, Entry):
        yield expr.row
    for child in children(expr):
        yield from _indices(child)


def _fold_equal(expr: Expr, name: Expr, known: Known) -> Expr:
    if isinstance(expr, NAMES):
        return expr
    if isinstance(expr, (Plus, Times, Over, SumOver)) and _equals(expr, name, known):
        return name
    inner = rebuilt(expr, (_fold_equal(child, name, known) for child in children(expr)))
    if inner != expr or not isinstance(expr, Times):
        return inner
    for length in range(len(expr.args) - 1, 1, -1):
        for start in range(len(expr.args) - length + 1):
            run = _run(expr.args[start : start + length])
            if run is not None and _equals(run, name, known):
                return put(expr, run, name)
    return expr


def _run(parts: tuple[Expr, ...]) -> Expr | None:
    try:
        return times(*parts)
    except ShapeError:
        return None


def _equals(expr: Expr, name: Expr, known: Known) -> bool:
    return shape(expr) == shape(name) and free(name) <= free(expr) and known.holds(expr, name)


def _definitions(m: LinearModel) -> Iterator[tuple[Expr, Expr]]:
    """Parts come before the wholes that are made of them."""
    names = [m.beta_hat, m.hat_matrix, m.residual_maker, m.centering, m.fitted, m.residuals, m.epsilon, m.y_bar]
    yield from ((name.definition, name) for name in names)
    yield m.identity - Over(1, m.n) * m.ones * m.ones.T, m.centering
    if m.q != 1:
        return
    names = [m.x_bar(), m.s_xx(), m.s_xy(), m.s_yy()] if m.k == 1 and m.intercept else []
    names += [m.ss_residual, m.ss_total, m.ss_regression, m.s_squared, m.r_squared]
    yield from ((name.definition, name) for name in names)
    yield m.sum(m.residuals.at(m.i) ** 2), m.ss_residual
    if m.intercept:
        yield m.sum((m.fitted.at(m.i) - m.y_bar) ** 2), m.ss_regression
        yield m.s_yy().definition, m.ss_total


def _identities(m: LinearModel) -> Iterator[tuple[Expr, Expr]]:
    X, y, i = m.X, m.y, m.i
    yield from [(m.hat_matrix * y, m.fitted), (m.residual_maker * y, m.residuals), (X * m.beta + m.epsilon, y)]
    if m.q != 1:
        return
    total, explained, left = m.ss_total, m.ss_regression, m.ss_residual
    yield from [(explained + left, total), (total - left, explained), (total - explained, left)]
    yield explained / total, m.r_squared
    if m.intercept:
        yield from [(X * Unit(1, m.p), m.ones), (y.T * m.centering * y, total)]
    if m.intercept and m.k == 1:
        yield m.sum(m.x(i) ** 2) - m.n * m.x_bar() ** 2, m.s_xx()
        yield m.sum(m.x(i) * y.at(i)) - m.n * m.x_bar() * m.y_bar, m.s_xy()
        yield m.s_xy() / m.s_xx(), m.estimate(1)
        yield m.y_bar - m.estimate(1) * m.x_bar(), m.estimate(0)


@lru_cache(maxsize=64)
def quantities(m: LinearModel) -> frozenset[Expr]:
    """Those that a result may be written in."""
    return frozenset(name for _, name in _definitions(m))


@lru_cache(maxsize=64)
def _spellings(m: LinearModel) -> list[tuple[Expr, Expr, Any, frozenset[Expr]]]:
    """Each way of writing a quantity of the model: the form, its name, the reason, and the leaves of the form."""
    known, found = Known(m), []
    given = [(form, name, name) for form, name in _definitions(m)]
    for form, name, reason in [*given, *((form, name, (form, "=", name)) for form, name in _identities(m))]:
        found.append((form, name, reason, _leaves(form)))
        if not is_scalar(name) and shape(name)[1] == m.q:
            turned = transpose.everywhere(tidy_transpose(form), known)[0]
            found.append((turned, tidy_transpose(name), reason, _leaves(form)))
    return found


@lru_cache(maxsize=1 << 12)
def _leaves(expr: Expr) -> frozenset[Expr]:
    return frozenset(part for part in parts_of(expr) if isinstance(part, (Named, Variable, Eye)))


@rule(once=True, routine=False)
def name_quantities(node: Expr, known: Known) -> Because | None:
    """Every quantity of the model that is written out gets its name."""
    reasons = []
    for form, name, reason, leaves in _spellings(known.model) if known.model else ():
        usable = leaves <= _leaves(node) and not (isinstance(reason, tuple) and known.is_open(reason[0]))
        if usable and (found := put(node, form, name)) != node:
            node = found
            reasons.append(reason)
    defined = [reason for reason in reasons if not isinstance(reason, tuple)]
    identities = [reason for reason in reasons if isinstance(reason, tuple)]
    return Because(node, sentences([definition(defined) if defined else "", *identities])) if reasons else None
