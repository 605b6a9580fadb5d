"""Means and sums of products over the observations: x̄, Sxy, sₓ and r."""

from __future__ import annotations

import re
from collections.abc import Callable

from betahat import model as m
from betahat.checker.meanings.names import Found, observing, whole
from betahat.checker.meanings.scope import Scope, Unknown, index_symbol
from betahat.checker.meanings.spellings import FIRM, FREE, SOFT, USUAL
from betahat.checker.meanings.subscripts import indices
from betahat.checker.formulas.symbols import (
    Symbol,
    Written,
)
from betahat.model import Expr
from betahat.reader import syntax as s

Resolver = Callable[[Scope, Written], Found]  # Gives the value of the symbol that is averaged.
_PRODUCTS = re.compile(r"(S|SS|SP|SC|s|r|SST|SXX)_([a-zA-Z]|[\dxyzXYZ]{2}|[xz]u|\d)(_squared)?")


def _values(resolve: Resolver, scope: Scope, found: Written, index: Expr) -> tuple[Expr, object]:
    """A variable at one observation."""
    span = scope.line.statement.span
    symbol = found.symbol
    known = (
        (symbol.letter in "xXyY" and scope.observed) or symbol.name in scope.letters.predictors or whole(scope, symbol)
    )
    if not known and not found.index:
        found = Written(symbol._replace(sub=index.name), found.bold, s.Name(span, index.name))
    bound, scope.bound = scope.bound, scope.bound | {index.name: index}
    try:
        with observing(scope, index):
            value, standing = resolve(
                scope, found._replace(bold=found.bold and symbol.letter == "x" and scope.m.k != 1)
            )
    finally:
        scope.bound = bound
    if m.shape(value) == (scope.m.n, 1):
        value = m.Entry(value, index)
    for node in m.subexpressions(value, through_names=False):
        if isinstance(node, m.Entry) and node.row == index:
            scope.conform(m.shape(node.matrix)[0], scope.m.n)
    if index not in m.free(value):
        raise Unknown(f"we cannot tell what {m.text(value)} is averaged over")
    return value, standing


def mean(scope: Scope, value: Expr, index: Expr, name: str = "") -> Expr:
    model = scope.m
    if value == m.Entry(model.y, index):
        return model.y_bar
    if isinstance(value, m.Entry) and value.matrix == model.X and value.row == index:
        return model.x_bar(value.col - int(model.intercept))
    average = m.Over(1, model.n) * model.sum(value, index)
    return (
        m.Named(average, name, indices=sorted(m.free(average) & set(scope.bound.values()), key=str))
        if name
        else average
    )


def _free_index(scope: Scope, found: Written) -> Expr:
    return index_symbol(next(letter for letter in "ilst" if letter not in found.symbol.sub))


def barred(resolve: Resolver, scope: Scope, found: Written) -> Found | None:
    symbol = found.symbol
    if symbol.accent != "bar" or symbol.sup == "squared":
        return None
    plain = found._replace(symbol=symbol._replace(accent=""))
    if symbol.sub in ("n", "N", "·", "."):
        plain = Written(plain.symbol.base, found.bold)
    elif symbol.sub and (symbol.letter not in "xX" or not indices(scope, found.index)):
        return None
    index = _free_index(scope, plain)
    value, standing = _values(resolve, scope, plain, index)
    return mean(
        scope, value, index, symbol.name
    ), FIRM if standing != FREE or plain.symbol.name in scope.clues.indexed else SOFT


def centred_products(scope: Scope, first: Expr, second: Expr, index: Expr) -> Expr:
    left, right = (m.minus(value, mean(scope, value, index)) for value in (first, second))
    return scope.m.sum(m.Power(left, 2) if left == right else m.times(left, right), index)


def products(resolve: Resolver, scope: Scope, found: Written) -> Found | None:
    """Sxy and its kin: with a small s it is divided by n − 1, and r is the correlation."""
    name = {"SXX": "S_XX", "SXY": "S_XY", "SYY": "S_YY"}.get(found.symbol.name, found.symbol.name).replace(",", "")
    name = re.sub("^rho_hat_", "r_", re.sub("^sigma_hat_(?=[xyXY])", "s_", name))
    match = _PRODUCTS.fullmatch(name)
    if not match or not set(match[2].lower()[:1]) <= set("xyz0123456789"):
        return None
    kind, pair, squared = match[1], match[2] * (3 - len(match[2])), bool(match[3])
    alone = len(match[2]) == 1
    if (alone and kind == "r") or (pair.isdigit() and (scope.m.k == 1 or alone and kind != "SST")):
        return None
    deviation = alone and kind in "sS"
    if squared != (deviation and squared) or (
        not pair.isdigit() and "x" in pair.lower() and scope.m.k != 1 and "x" not in scope.letters.predictors
    ):
        return None
    index, span = scope.m.i, scope.line.statement.span
    capitals = "X" in scope.clues.indexed and "x" in scope.clues.indexed
    spelled = [
        Written(Symbol("x", sub=each), index=s.Number(span, each))
        if each.isdigit()
        else Written(Symbol(each.upper() if capitals else each))
        for each in pair
    ]
    first, second = (_values(resolve, scope, each, index)[0] for each in spelled)
    total = m.Named(centred_products(scope, first, second, index), f"S_{pair.lower()}", scope.m.labels)
    if kind == "r":
        spread = m.times(*(centred_products(scope, value, value, index) for value in (first, second)))
        return m.Named(total / m.sqrt(spread), name), USUAL
    if kind == "s" or deviation:
        divisor = scope.ask("the divisor of a sample variance", ("n-1", "n", "1")[: 2 + (scope.declaring or not alone)])
        total = total if divisor == "1" else total / (scope.m.n - (divisor == "n-1") * 1)
        return m.Named(m.sqrt(total) if deviation and not squared else total, name), FIRM
    divisor = scope.ask(
        "the divisor of S", ("1", "n-1", "n") if scope.declaring or "S divided" in scope.seen else ("1",)
    )
    if divisor != "1":
        scope.mark("symbol", "S divided")
    return total if divisor == "1" else m.Named(total / (scope.m.n - (divisor == "n-1") * 1), name), FIRM
