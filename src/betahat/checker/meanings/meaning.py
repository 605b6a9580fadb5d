"""Giving a syntax tree its meaning as an expression. Shapes are checked, and nothing is cancelled or reordered."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import sympy as sp

from betahat import model as m
from betahat.checker.decimals import decimal
from betahat.checker.formulas.symbols import (
    LIKELIHOODS,
    Symbol,
    Written,
    factors,
    index_letters,
    inside,
    is_literal,
    is_number,
    is_transpose,
    name_of,
    symbols_in,
    written,
    written_or_square,
)
from betahat.checker.meanings import calculus, dots, functions, moments, optima, sums
from betahat.checker.meanings.averages import at_each_observation, mean
from betahat.checker.meanings.quantiles import called_quantile, quantile
from betahat.checker.meanings.resolving import resolve, resolve_square
from betahat.checker.meanings.scope import Mark, Scope, Unknown, meaningless
from betahat.checker.meanings.scripts import raised, subscripted
from betahat.checker.meanings.spellings import DATA, Standing
from betahat.checker.meanings.variables import size_of, variable
from betahat.model import Expr, ShapeError
from betahat.model.algebra import is_literal_zero
from betahat.reader import syntax as s
from betahat.reader.trees import product, spelling, walk

MOST_DIGITS = 300


class Meaning(Scope):
    def build(self, node: s.Node) -> Expr:
        try:
            return _RULES.get(type(node), _unsupported)(self, node)
        except ShapeError as error:
            vars(error).setdefault("node", node)
            raise

    def standing(self, node: s.Node) -> tuple[Expr, Standing]:
        """The value of one symbol, and how firmly it is held."""
        found = written_or_square(node)
        assert found
        if isinstance(node, s.Sup) and not written(node):
            return self._square(found, node.base)
        symbol = found.symbol
        if symbol.name in self.state.definitions or symbol.name in self.usage.meant - self.named.keys():
            return resolve(self, found)
        counts = symbol.name == "I" and "I" in self.usage.sizes and not found.bold  # As in Σ up to I, of groups.
        if symbol.letter == "I" and not (
            (counts and self.option("I is a count", (True, False)))
            or symbol.accent
            or symbol.sup
            or "I" in self.usage.in_moments
            or (symbol.sub in ("t", "i") and symbol.sub not in self.usage.limits)
        ):
            return m.Eye(self.stated_size(node, found.index)), DATA
        if self._is_likelihood(symbol.name) and (usual := calculus.usual_function(self, symbol.name)):
            return usual.value, Standing.FIRM if symbol.name in self.named else Standing.SOFT
        return self._deviation(found) or resolve(self, found)

    def resolve(self, found: Written) -> tuple[Expr, Standing]:
        return resolve(self, found)

    def _is_likelihood(self, name: str) -> bool:
        free = name not in self.pending and name not in self.bound
        return free and (
            name in LIKELIHOODS and self.usage.has("likelihood") or self.named.get(name) == "log_likelihood"
        )

    def _square(self, found: Written, base: s.Node) -> tuple[Expr, Standing]:
        """σ² or R² as a name of its own, or else as the square of its letter."""
        if spread := moments.spread_of_subscript(self, found):
            return spread, Standing.FIRM
        own_root = name_of(base) in self.state.definitions and found.symbol.name not in self.state.definitions
        if not own_root and (square := resolve_square(self, found)):
            return square
        root = written(base)
        assert root
        value, standing = resolve(self, root)
        return m.Power(self.square(value), 2), standing

    def _deviation(self, found: Written) -> tuple[Expr, Standing] | None:
        """s or σ as the root of a variance that has a meaning."""
        symbol = found.symbol
        variables = {*self.letters.predictors, *self.usage.in_moments - {"s", "sigma"}}
        if symbol.letter == "Sigma" and (spread := moments.spread_of_subscript(self, found)):
            return spread, Standing.USUAL
        if symbol.letter not in ("s", "S", "sigma", "tau") or symbol.name in variables:
            return None
        if spread := moments.spread_of_subscript(self, found):
            return m.sqrt(spread), Standing.FIRM
        if (
            symbol.letter == "S"
            and symbol.squared.name not in self.state.definitions.keys() | self.seen | self.usage.meant
        ):
            return None
        square = resolve_square(self, found._replace(symbol=symbol.squared))
        if not square or (symbol.letter == "s" and "s" in self.usage.vectors):
            return None
        value, standing = square
        return m.sqrt(value), min(standing, Standing.USUAL) if standing <= Standing.FIRM else standing

    def stated_size(self, node: s.Node, index: s.Node | None, which: int = 0) -> Expr:
        if index is None:
            return self.local_size(node, str(which))
        index = inside(index)
        if isinstance(index, s.Binary):
            index = index.right if which else index.left
        return size_of(self, index)


def _unsupported(scope: Scope, node: s.Node) -> Expr:
    raise meaningless(node)


def _symbol(scope: Meaning, node: s.Node) -> Expr:
    if isinstance(node, s.Name) and functions.needs_argument(node):
        raise Unknown(f"{node.text} lacks its argument")
    if isinstance(node, s.Name) and (node.font == "operator" or node.text.count(" ") > 2):
        raise Unknown(f"we give no meaning to {node.text}")
    if functions.is_bare_expectation(scope, node):
        raise Unknown("E is the expectation here, and it has no argument")
    return scope.standing(node)[0]


def _number(scope: Meaning, node: s.Number) -> Expr:
    digits = node.digits
    if len(digits) > MOST_DIGITS or re.search(r"[eE][-+]?\d{4}", digits):
        raise Unknown(f"a number of more than {MOST_DIGITS} digits is past the limit")
    if (
        digits == "1"
        and (node.font or "1" in scope.usage.vectors | scope.usage.applied)
        and scope.option(id(node), (bool(node.font), not node.font))
    ):
        return m.Ones(scope.local_size(node))
    return sp.Integer(digits) if digits.isdigit() else decimal(digits)


def _ones(scope: Meaning, node: s.Node) -> Expr:
    """A 1 that is transposed, or follows a matrix, is the column of ones."""
    return m.Ones(scope.local_size(node)) if is_number(node, "1") else scope.build(node)


def _accent(scope: Meaning, node: s.Accent) -> Expr:
    if written(node):
        return _symbol(scope, node)
    if node.kind in ("vec", "under"):
        return m.Ones(scope.local_size(node)) if is_number(node.base, "1") else scope.build(node.base)
    if node.kind == "bar":
        return mean(scope, at_each_observation(scope, node.base), scope.m.i)
    if node.kind == "hat" and isinstance(node.base, s.Product) and functions.is_reserved(node.base.factors[0]):
        return scope.build(
            s.Product(node.span, (s.Accent(node.span, "hat", node.base.factors[0]), *node.base.factors[1:]))
        )
    return _unsupported(scope, node)


def _sub(scope: Meaning, node: s.Sub) -> Expr:
    base = node.base
    if (level := quantile(scope, node)) is not None:
        return level
    if written(node):
        return _symbol(scope, node)
    if isinstance(base, s.Accent) and isinstance(base.base, s.Number):
        base = base.base
    if is_number(base, "0"):
        return sp.S.Zero
    if is_number(base, "1"):
        wide = isinstance(inside(node.index), s.Binary)
        return m.Ones(scope.stated_size(node, node.index), scope.stated_size(node, node.index, 1) if wide else 1)
    if isinstance(base, s.Group) and base.bracket == "‖":
        if spelling(node.index) not in ("2", "F"):
            raise Unknown("only the Euclidean norm is within what we can decide")
        return scope.build(base)
    if isinstance(base, s.Accent) and base.kind == "bar" and spelling(node.index) == "i":  # A mean keeps its index.
        return scope.build(base)
    return subscripted(scope, scope.build(base), node)


def _is_exponential(node: s.Sup) -> bool:
    """eˣ, unlike the residuals in e' and e²."""
    plain_e = isinstance(node.base, s.Name) and node.base.text == "e" and node.base.font != "bold"
    return plain_e and not is_transpose(node.script) and not isinstance(node.script, s.Number)


def _sup(scope: Meaning, node: s.Sup) -> Expr:
    if (level := quantile(scope, node)) is not None:
        return level
    if written_or_square(node):
        return _symbol(scope, node)
    if _is_exponential(node):
        return m.Exp(scope.scalar(scope.build(node.script)))
    match node:
        case s.Sup(base=s.Sub(base=s.Group(bracket="(") as matrix) as entry, script=s.Sum()):  # (X'X)⁻¹ⱼⱼ.
            return subscripted(scope, raised(scope, scope.build(matrix), node.script), entry)
    if isinstance(node.script, s.Group) and node.script.bracket in "([" and written(node.base):
        raise Unknown(f"we cannot tell what the superscript of {node.span.text[:30]} means")
    base = _ones(scope, node.base) if is_transpose(node.script) else scope.build(node.base)
    primed = isinstance(node.script, s.Sign) and node.script.text == "'" and written(node.base)
    if primed and m.is_scalar(base) and not scope.usage.has("gram"):
        scope.mark(Mark.VARIANT, name_of(node.base) + "'")  # A prime may make a new name.
    return raised(scope, base, node.script)


def _postfix(scope: Meaning, node: s.Postfix) -> Expr:
    return m.Over(scope.build(node.base), 100) if node.sign == "%" else _unsupported(scope, node)


def _group(scope: Meaning, node: s.Group) -> Expr:
    if node.given and node.bracket not in ("", "("):
        return _unsupported(scope, node)
    if node.bracket == "⟨" and len(node.items) == 2:
        return _dot(scope, *map(scope.build, node.items))
    if len(node.items) > 1 and (node.bracket in ("(", "[") or node.bracket in ("", "{") and is_literal(node)):
        value = dots.matrix(scope, node, (node.items,))
        if any(m.shape(cell)[0] != 1 for cell in getattr(value, "operands", ())):
            return value
        return m.Transposed(value) if scope.option(id(node), (False, True)) else value
    if len(node.items) != 1 or node.bracket not in ("", "(", "[", "{", "|", "‖"):
        return _unsupported(scope, node)
    if node.given and node.bracket == "(":
        raise Unknown("we cannot tell what the bar means here")
    value = scope.build(node.items[0])
    if node.bracket == "‖" or (node.bracket == "|" and m.shape(value)[1] == 1 != m.shape(value)[0]):
        return m.Norm(value)
    if node.bracket == "|":
        return m.Abs(value) if m.is_scalar(value) else m.Determinant(scope.square(value))
    return value


def _dot(scope: Scope, first: Expr, second: Expr) -> Expr:
    first, second = (m.Transposed(each) if m.shape(each)[0] == 1 else each for each in (first, second))
    return scope.multiply(m.Transposed(first), second)


def _on_the_line(scope: Meaning, parts: tuple[s.Node, ...]) -> Expr | None:
    """ŷ(7) is the fitted line at 7."""
    if len(parts) < 2 or name_of(parts[0]) not in ("y_hat", "Y_hat") or scope.m.k != 1:
        return None
    if not isinstance(parts[1], s.Group) or len(parts[1].items) > 1 or not is_literal(parts[1]):
        return None
    rise = m.times(scope.m.estimate(1), scope.build(parts[1]))
    return m.plus(scope.m.estimate(0), rise) if scope.m.intercept else rise


def _binary(scope: Meaning, node: s.Binary) -> Expr:
    if node.operator == "⊗":
        return m.Kronecker(scope.build(node.left), scope.build(node.right))
    if node.operator not in "·×":
        return _unsupported(scope, node)
    left, right = scope.build(node.left), scope.build(node.right)
    vectors = all(1 in m.shape(each) and not m.is_scalar(each) for each in (left, right))
    if node.operator == "·" and vectors and (m.shape(left)[1] == 1) == (m.shape(right)[1] == 1):
        return _dot(scope, left, right)
    return scope.multiply(left, right)


def _may_be_call(parts: tuple[s.Node, ...]) -> bool:
    """f(x) may be a function at x, and no product."""
    group = functions.split_call(parts[1])[0] if len(parts) > 1 and written(parts[0]) else None
    return bool(group and group.bracket == "(" and len(group.items) == 1 and written(group.items[0]))


def _is_other_than_identity(scope: Meaning, node: s.Node) -> bool:
    """In λI′, the prime more likely makes a new matrix than transposes the identity."""
    primed = isinstance(node, s.Sup) and name_of(node.base) == "I" and getattr(node.script, "text", "") == "'"
    return primed and scope.option("I' is a name", (True, False))


def _declared_call(scope: Meaning, parts: tuple[s.Node, ...]) -> Expr | None:
    """A usual function such as se has the value that a declaration gives it for this argument."""
    group, script = functions.split_call(parts[1]) if parts[1:] and functions.is_reserved(parts[0]) else (None, None)
    for call, value in scope.usage.calls:
        if factors(call) == (parts[0], group):
            return scope.build(value) if script is None else raised(scope, scope.build(value), script)
    return None


def _product(scope: Meaning, node: s.Product) -> Expr:
    values: list[Expr] = []
    parts, place = node.factors, 0
    while place < len(parts):
        if (value := _declared_call(scope, parts[place : place + 2])) is not None or (
            value := called_quantile(scope, parts[place : place + 2])
        ) is not None:
            place += 2
        elif applied := functions.apply(scope, parts, place) or calculus.call(scope, parts, place):
            value, script, place = applied
            value = value if script is None else raised(scope, value, script)
        elif (value := _on_the_line(scope, parts[place:])) is not None:
            place += 2
        elif values and m.is_scalar(values[-1]) and _is_other_than_identity(scope, parts[place]):
            value, place = variable(scope, Symbol("I", sup="'"), shape=(scope.m.p, scope.m.p)), place + 1
        else:
            if _may_be_call(parts[place:]) and name_of(parts[place]) not in scope.state.definitions:
                scope.mark(Mark.VARIANT, name_of(parts[place]) + "(…)")
            follows_matrix = values and m.shape(values[-1])[1] != 1
            value, place = (_ones if follows_matrix else Meaning.build)(scope, parts[place]), place + 1
        values.append(value)
    return scope.multiply(*values)


def _fraction(scope: Meaning, node: s.Fraction) -> Expr:
    if node.slash and isinstance(total := node.bottom, s.BigOperator) and (split := _constant_tail(total)):
        indexed = any(index_letters(found) for part in split[1:] for found, _ in symbols_in(part))
        if scope.option(id(total), (indexed, not indexed)):
            return scope.build(s.Product(node.span, (replace(node, bottom=split[0]), *split[1:])))
    parts = node.bottom.factors if node.slash and isinstance(node.bottom, s.Product) else ()
    cut = _first_gap(parts) if parts else 0
    if len(parts) > 1 and scope.option(id(node), [bool(cut), not cut]):
        cut = cut or 1
        bottom = parts[0] if cut == 1 else s.Product(node.span, parts[:cut])
        return scope.build(s.Product(node.span, (s.Fraction(node.span, node.top, bottom), *parts[cut:])))
    return m.Over(scope.build(node.top), scope.scalar(scope.build(node.bottom)))


def _index_of(total: s.BigOperator) -> str:
    return name_of(total.lower.sides[0] if isinstance(total.lower, s.Chain) else total.lower) if total.lower else "i"


def _constant_tail(total: s.BigOperator) -> tuple[s.Node, ...]:
    """The sum in a/Σⱼxⱼ² xᵢ, and the last factors, which lack its index and so may be no part of the divisor."""
    parts = total.body.factors if isinstance(total.body, s.Product) else ()
    index = _index_of(total)
    end = max((place + 1 for place, part in enumerate(parts) if index in map(name_of, walk(part))), default=len(parts))
    return (replace(total, body=product(list(parts[:end]))), *parts[end:]) if parts[end:] else ()


def _first_gap(parts: tuple[s.Node, ...]) -> int:
    """Where the divisor after a slash most likely ends: 1/n Σx and 1/2 (y − Xβ), but σ²/2n."""
    if functions.is_reserved(parts[0]) or isinstance(parts[0], s.BigOperator):
        return 0
    for place in range(1, len(parts)):
        spaced = " " in parts[0].span.source.text[parts[place - 1].span.end : parts[place].span.start]
        if spaced or not (written_or_square(parts[place]) or isinstance(parts[place], s.Root)):
            return place
    return 0


def _is_level(scope: Scope, term: Expr) -> bool:
    """A mean, an intercept or a number, which writers add to a column as software does."""
    intercept = (
        isinstance(term, m.Entry) and term.row == 1 and m.shape(term.matrix)[0] == scope.m.p and scope.m.intercept
    )
    return intercept or not m.free(term) or (isinstance(term, m.Named) and term.name.endswith("_bar"))


def _broadcast(scope: Scope, terms: list[Expr]) -> list[Expr]:
    if not any(m.shape(term) == (scope.m.n, 1) for term in terms):
        return terms
    means = (m.is_scalar(term) and term is not sp.S.Zero and _is_level(scope, term) for term in terms)
    return [term * scope.m.ones if is_mean else term for term, is_mean in zip(terms, means, strict=True)]


def _under_the_sign(scope: Meaning, node: s.Sum) -> s.Sum:
    """In Σᵢ 1 − hᵢᵢ, the sum may run on over the terms that have its index."""
    for place, term in enumerate(node.terms[:-1]):
        if isinstance(term, s.BigOperator) and term.kind == "sum" and node.signs[place] == "+":
            index, end = _index_of(term), place + 1
            while end < len(node.terms) and index not in scope.bound and _has_loose(node.terms[end], index):
                end += 1
            if end > place + 1 and scope.option(id(term), (False, True)):
                body = s.Sum(node.span, ("+", *node.signs[place + 1 : end]), (term.body, *node.terms[place + 1 : end]))
                terms = (*node.terms[:place], replace(term, body=s.Group(node.span, "(", (body,))), *node.terms[end:])
                return replace(node, signs=(*node.signs[: place + 1], *node.signs[end:]), terms=terms)
    return node


def _has_loose(term: s.Node, index: str) -> bool:
    summed = any(isinstance(node, s.BigOperator) for node in walk(term))
    return not summed and any(index in index_letters(found) for found, _ in symbols_in(term))


def _sum(scope: Meaning, node: s.Sum) -> Expr:
    node = _under_the_sign(scope, node)
    if node.signs[1:] == ("±",):  # An interval, as the row of its ends.
        ends = (_sum(scope, replace(node, signs=(node.signs[0], sign))) for sign in "-+")
        return m.blocks([[scope.scalar(end) for end in ends]])
    if not set(node.signs) <= {"+", "-"}:
        raise Unknown("± stands for two values")
    built = _broadcast(scope, [scope.build(term) for term in node.terms if not isinstance(term, s.Dots)])
    for term in built[1:]:
        scope.match(next((first for first in built if not is_literal_zero(first)), term), term)
    values = iter(built)
    signed = [
        None if isinstance(term, s.Dots) else m.Negated(next(values)) if sign == "-" else next(values)
        for sign, term in zip(node.signs, node.terms, strict=True)
    ]
    terms = dots.series(scope, signed) if None in signed else [term for term in signed if term is not None]
    if len(terms) == 1 and isinstance(terms[0], m.Negated) and terms[0].arg is sp.S.Zero:
        return sp.S.Zero
    return m.Plus(*terms) if len(terms) > 1 else terms[0]


def _root(scope: Meaning, node: s.Root) -> Expr:
    body = scope.square(scope.build(node.body))
    return m.Power(body, m.Over(1, scope.build(node.degree))) if node.degree else m.sqrt(body)


def _matrix(scope: Meaning, node: s.Matrix) -> Expr:
    if node.bracket in ("cases", "‖", "binom"):
        return _unsupported(scope, node)
    value = dots.matrix(scope, node, node.rows)
    return m.Determinant(value) if node.bracket == "|" else value


def _name(scope: Meaning, node: s.Name) -> Expr:
    return _symbol(scope, node) if name_of(node) else _unsupported(scope, node)


def _big_operator(scope: Meaning, node: s.BigOperator) -> Expr:
    if node.kind == "plim":
        return m.Plim(scope.build(node.body))
    return sums.over_range(scope, node) if node.kind in ("sum", "prod") else optima.optimum(scope, node)


_RULES: dict[type, Callable[[Meaning, Any], Expr]] = {
    s.Name: _name,
    s.Number: _number,
    s.Accent: _accent,
    s.Sub: _sub,
    s.Sup: _sup,
    s.Postfix: _postfix,
    s.Group: _group,
    s.Product: _product,
    s.Binary: _binary,
    s.Fraction: _fraction,
    s.Sum: _sum,
    s.Root: _root,
    s.Matrix: _matrix,
    s.BigOperator: _big_operator,
    s.Derivative: calculus.derivative,
    s.At: calculus.evaluated,
}
