"""Means and sums of products over the observations: x̄, Sxy, sₓ and r, and counts and means where a dummy is 0 or 1."""

from __future__ import annotations

import re

from betahat import model as m
from betahat.checker.formulas.symbols import Symbol, Written, index_letters, written
from betahat.checker.meanings.hypotheses import is_index
from betahat.checker.meanings.names import Found, binding, observing, whole
from betahat.checker.meanings.scope import Mark, Scope, Unknown, index_symbol
from betahat.checker.meanings.spellings import FIRM, FREE, SOFT, USUAL
from betahat.checker.meanings.subscripts import indices
from betahat.checker.meanings.variables import family
from betahat.model import Expr
from betahat.reader import syntax as s

_PRODUCTS = re.compile(r"(S|SS|SP|SC|s|r|SST|SXX)_([a-zA-Z]{1,2}|\d{1,2}|\d[yY]|[yY]\d)(_squared)?")


def values_of(scope: Scope, found: Written, index: Expr) -> Found:
    """A variable at one observation."""
    symbol, span = found.symbol, scope.line.statement.span
    data = scope.regression and (symbol.letter in "yY" or (symbol.letter in "xX" and scope.observed))
    if not (data or found.index or symbol.name in scope.letters.predictors or whole(scope, symbol)):
        found = Written(symbol._replace(sub=index.name), found.bold, s.Name(span, index.name))
    with binding(scope, {index.name: index}), observing(scope, index):
        value, standing = scope.resolve(found._replace(bold=found.bold and symbol.letter == "x" and scope.m.k != 1))
    if m.shape(value) == (scope.m.n, 1):
        value = m.Entry(value, index)
    elif m.shape(value)[0] == scope.m.n and isinstance(value, m.Variable):
        value = m.Row(value, index)
    for node in m.subexpressions(value, through_names=False):
        if isinstance(node, m.Entry) and node.row == index:
            scope.conform(m.shape(node.matrix)[0], scope.m.n)
    if index not in m.free(value):
        raise Unknown(f"we cannot tell what {m.text(value)} is averaged over")
    return value, standing


def at_each_observation(scope: Scope, node: s.Node) -> Expr:
    """The meaning of a formula in which a bare x or y is that of observation i, as in Σxy."""
    if found := written(node):
        return values_of(scope, found, scope.m.i)[0]
    with observing(scope, scope.m.i):
        return scope.build(node)


def mean(scope: Scope, value: Expr, index: Expr, name: str = "") -> Expr:
    model = scope.m
    if value == m.Entry(model.y, index):
        return model.y_bar
    if isinstance(value, m.Entry) and value.matrix == model.X and value.row == index:
        return model.x_bar(value.col - int(model.intercept))
    lengths = {m.shape(node.matrix)[0] for node in m.nodes_of(m.Entry, value) if node.row == index}
    count = lengths.pop() if len(lengths) == 1 else model.n  # x₁, …, xₘ may stand beside y₁, …, yₙ.
    scope.conform(count, model.n)  # A length that nothing has given is n.
    average = m.Over(1, count) * m.SumOver(value, index, 1, count)
    places = sorted(m.free(average) & set(scope.bound.values()), key=str)
    return m.Named(average, name, indices=places) if name else average


def share_of(scope: Scope, member: Expr, value: Expr | None, name: str) -> Expr:
    """The number of observations for which `member` is 1, or the mean of a value over them. Both are written for i."""
    count = scope.m.sum(member)
    return m.Named(count if value is None else m.Over(scope.m.sum(m.times(member, value)), count), name)


def _only_dummy(scope: Scope) -> Expr | None:
    dummies = [name for name, word in scope.properties if word == "binary"]
    if len(dummies) != 1:
        return None
    letter, _, sub = dummies[0].partition("_")
    return None if sub else values_of(scope, Written(Symbol(letter)), scope.m.i)[0]


def by_dummy(scope: Scope, found: Written) -> Found | None:
    """Where one variable is 0 or 1, n₁ and ȳ₁ are the count and the mean of the observations for which it is 1."""
    symbol = found.symbol
    counts = symbol.letter in "nN" and not symbol.accent
    if symbol.sub not in ("0", "1") or not (counts or symbol.accent == "bar") or (dummy := _only_dummy(scope)) is None:
        return None
    if scope.usage.uses(symbol._replace(sub="2").name):
        return None
    scope.mark(Mark.SOFT, symbol.name)
    value = None if counts else values_of(scope, Written(Symbol(symbol.letter)), scope.m.i)[0]
    return share_of(scope, dummy if symbol.sub == "1" else m.minus(1, dummy), value, symbol.name), USUAL


def barred(scope: Scope, found: Written) -> Found | None:
    symbol = found.symbol
    if symbol.accent != "bar" or symbol.sup == "squared":
        return None
    plain = found._replace(symbol=symbol._replace(accent=""))
    of_predictor = scope.observed and not (index_letters(found) and scope.m.k == 1)  # Else x̄ⱼ is that of a group.
    if symbol.sub in ("n", "N", "·", "."):
        plain = Written(plain.symbol.base, found.bold)
    elif symbol.sub and not (symbol.letter in "xX" and indices(scope, found.index) and of_predictor):
        return None
    index = index_symbol(next(letter for letter in "ilst" if letter not in symbol.sub))
    value, standing = values_of(scope, plain, index)
    firm = standing != FREE or plain.symbol.name in scope.usage.indexed
    return mean(scope, value, index, symbol.name), FIRM if firm else SOFT


def centred_products(scope: Scope, first: Expr, second: Expr) -> Expr:
    index = scope.m.i
    left, right = (m.minus(value, mean(scope, value, index)) for value in (first, second))
    return scope.m.sum(m.Power(left, 2) if left == right else m.times(left, right), index)


def correlation(scope: Scope, first: Expr, second: Expr) -> Expr:
    spread = m.times(*(centred_products(scope, value, value) for value in (first, second)))
    return centred_products(scope, first, second) / m.sqrt(spread)


def _is_data(scope: Scope, letter: str) -> bool:
    usage = scope.usage
    if letter.isdigit():
        return scope.observed and scope.m.k != 1
    if letter in "xX" and scope.observed:
        return scope.m.k == 1 or "x" in scope.letters.predictors
    known = letter in usage.indexed | scope.letters.predictors.keys() or f"{letter}_bar" in usage.used
    return letter in "xyzXYZ" or (known and letter not in "ijkle") or letter == "u"


def products(scope: Scope, found: Written) -> Found | None:
    """Sxy and its kin: with a small s it is divided by n − 1, and r is the correlation."""
    name = {"SXX": "S_XX", "SXY": "S_XY", "SYY": "S_YY"}.get(found.symbol.name, found.symbol.name).replace(",", "")
    name = re.sub("^rho_hat_", "r_", re.sub("^sigma_hat_(?=[xyXY])", "s_", name))
    if not (match := _PRODUCTS.fullmatch(name)) or match[2] == "u":
        return None
    kind, pair, squared, alone = match[1], match[2] * (3 - len(match[2])), bool(match[3]), len(match[2]) == 1
    deviation = alone and kind in "sS"
    if (alone and (kind == "r" or pair.isdigit() and kind != "SST")) or (squared and not deviation):
        return None
    if not all(_is_data(scope, letter) for letter in pair):
        return None
    span, capitals = scope.line.statement.span, {"X", "x"} <= scope.usage.indexed
    spelled = [
        Written(Symbol("x", sub=each), index=s.Number(span, each))
        if each.isdigit()
        else Written(Symbol(each.upper() if capitals else each))
        for each in pair
    ]
    first, second = (values_of(scope, each, scope.m.i)[0] for each in spelled)
    total = m.Named(centred_products(scope, first, second), f"S_{pair.lower()}", scope.m.labels)
    if kind == "r":
        return m.Named(correlation(scope, first, second), name), USUAL
    own = scope.introducing == found.symbol.name
    if kind == "s" or deviation:
        divisor = scope.ask("the divisor of a sample variance", ("n-1", "n", "1")[: 2 + (own or not alone)])
    else:
        divisor = (
            scope.ask("the divisor of S", ("1", "n-1", "n"))
            if own or "the divisor of S" in scope.state.answers
            else "1"
        )
    if divisor != "1":
        total = total / (scope.m.n - (divisor == "n-1") * 1)
    plain = divisor == "1" and kind != "s" and not deviation
    return total if plain else m.Named(m.sqrt(total) if deviation and not squared else total, name), FIRM


def column_for(scope: Scope, node: s.Node) -> Expr:
    """All the observations of a variable: a column, or a matrix with a row for each."""
    found = written(node)
    if found and not found.index and not found.symbol.capital and not scope.usage.has("matrices"):
        return m.column_of(at_each_observation(scope, node), scope.m.i, scope.m.n)
    with observing(scope, None if scope.usage.has("matrices") else scope.m.i):
        value = scope.build(node)
    if isinstance(value, m.Row) and value.index == scope.m.i:
        return value.matrix
    places = [scope.m.i] if scope.m.i in m.free(value) else [*filter(is_index, m.free(value))]
    if m.is_scalar(value) and len(places) == 1:
        for entry in m.nodes_of(m.Entry, value):
            if entry.row == places[0]:
                scope.conform(m.shape(entry.matrix)[0], scope.m.n)
        value = m.column_of(value, places[0], scope.m.n)
    elif m.is_scalar(value) and found and not m.free(value) - {value}:
        value = family(scope, found.symbol)
    scope.conform(m.shape(value)[0], scope.m.n)
    return value
