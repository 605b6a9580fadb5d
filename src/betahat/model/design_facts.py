"""What a formula says of X, y and the weights, as hypotheses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mat

from betahat.errors import BetahatError
from betahat.formula import Expression, Indicator, Operation
from betahat.formula.coding import dependent
from betahat.formula.expressions import is_true_or_false
from betahat.model.algebra import Over, Power, plus, times
from betahat.model.assumptions import Assumption, Equal, Greater
from betahat.model.atoms import Variable
from betahat.model.base import Expr
from betahat.model.design import Input, as_algebra, inputs_of, is_input
from betahat.model.elements import plain
from betahat.model.groups import Binary
from betahat.model.indexing import SumOver
from betahat.model.meanings import Meanings
from betahat.model.text import text

FORMULA = "formula"
MOST_PAIRED = 8  # With more levels, that they exclude each other is left to follow from their sum.
MOST_EXPANDED = 30  # The operations in a column that is multiplied out.
ROW = sp.Dummy("i", integer=True)  # Not the model's i, which a caller's assumption may limit.
_SHOWN = sp.Symbol("i", integer=True)


@dataclass(frozen=True)
class FromFormula(Assumption):
    """X is what its formula says. The core opens this into `hypotheses` only where the plain model is not enough."""

    X: Any

    def _form(self) -> str:
        return self.words


@dataclass(frozen=True)
class OfColumns(Equal):
    """One of the equations that a formula gives."""


def is_binary(part: Expression) -> bool:
    return isinstance(part, Indicator) or is_true_or_false(part)


def factors(own: Meanings) -> dict[str, list[Indicator]]:
    return {part.name: own.design.indicators(part.name) for part in own.places if isinstance(part, Indicator)}


def statistics(own: Meanings) -> dict[Input, Expr]:
    """Those that are sums over the model's observations, innermost first."""
    found: dict[Input, Expr] = {}
    for part in reversed(own.places) if own.design.complete else ():
        if isinstance(part, Operation) and part.name in ("sum", "mean", "var", "sd"):
            value = own.at(part.operands[0], _SHOWN)
            total = SumOver(value, _SHOWN, 1, own.n)
            variance = Over(SumOver(Power(value - Over(total, own.n), 2), _SHOWN, 1, own.n), own.n - 1)
            forms = {"sum": total, "mean": Over(total, own.n), "var": variance, "sd": Power(variance, sp.S.Half)}
            found[part] = forms[part.name]
    return found


def weights(own: Meanings) -> dict[tuple[Expr, int], Expression]:
    given = own.design.formula.weights
    return {(Variable("w", own.n), 1): given.expression} if given else {}


def _domain(own: Meanings, expression: Expression) -> Iterator[Assumption]:
    node = as_algebra(expression)
    if isinstance(node, Operation) and not is_input(node):
        if node.name in ("log", "log2", "log10", "sqrt") and any(inputs_of(argument := node.operands[0])):
            words = f"{text(own.at(node, _SHOWN))} exists"
            yield Greater(own.column(argument), 0, strict=node.name != "sqrt", words=words)
        for operand in node.operands:
            yield from _domain(own, operand)


@lru_cache(maxsize=64)
def hypotheses(own: Meanings, of_response: bool) -> tuple[Assumption, ...]:
    found: list[Assumption] = []

    def equal(lhs: Expr, rhs: Any, words: str) -> None:
        found.append(OfColumns(lhs, rhs, words=words))

    left_out = () if of_response else (own.y, *own.drawn)
    for part, (variable, _) in own.places.items():
        if is_binary(part) and variable not in left_out:
            found.append(Binary(own.column(part), words=f"{own.design.names[part]} is 0 or 1"))
    for name, indicators in factors(own).items():
        values = [own.at(part, ROW) for part in indicators if own.places[part][0] not in left_out]
        words = f"each observation has one level of {name}"
        if name in own.design.levels and len(values) == len(indicators):
            equal(values[0], 1 - plus(*values[1:]), words)
        for pair in combinations(values, 2) if len(values) <= MOST_PAIRED or name not in own.design.levels else ():
            equal(times(*pair), 0, words)
    for part, value in statistics(own).items():
        if own.places[part][0] not in left_out:
            equal(own.places[part][0], value, f"{own.design.names[part]} = {text(value)}")
    for (variable, col), column in (own.derived | weights(own)).items():
        if variable not in left_out:
            subject = {own.X: f"column {col} of X holds", own.y: "y holds"}.get(variable, "the weights are")
            found += _domain(own, column)
            equal(variable.at(ROW, col), own.at(column, ROW), f"{subject} {text(own.at(column, _SHOWN))}")
    found += (Greater(own.column(w), 0, words="the weights are positive") for w in weights(own).values())
    return tuple(dict.fromkeys(found))


def refuse_dependent(own: Meanings) -> None:
    """A formula whose columns are dependent whatever the data, as x and I(2*x) are, contradicts full rank."""
    symbols = {own.at(part, 1): sp.Dummy(positive=True) for part in own.places}
    for name in own.design.levels:
        base, *others = (own.at(Indicator(name, level), 1) for level in own.design.levels[name])
        symbols[base] = 1 - sp.Add(*map(symbols.get, others))
    binary = {symbols[own.at(part, 1)] for part in own.places if is_binary(part)}

    def terms(column: Expression) -> dict[Expr, Expr]:
        value = plain(own.at(column, 1))
        if value.has(sp.zoo, sp.nan, sp.I):
            raise BetahatError(f"{text(own.at(column, _SHOWN))} has no value")
        powers = (abs(power.exp) for power in value.atoms(sp.Pow) if power.base.is_Add and power.exp.is_Rational)
        if value.has(sp.Abs) or sp.prod(powers) * getattr(column, "size", 1) > MOST_EXPANDED:
            return {value: sp.S.One}
        value = sp.expand(value.xreplace(symbols))
        return value.replace(lambda p: p.is_Pow and p.base in binary, lambda p: p.base).as_coefficients_dict()

    columns = [terms(regressor.expression) for regressor in own.design.regressors]
    monomials = dict.fromkeys(monomial for column in columns for monomial in column)
    rows = [[column.get(monomial, sp.S.Zero) for column in columns] for monomial in monomials]
    for place in dependent(fmpq_mat([[fmpq(value.p, value.q) for value in row] for row in rows])):
        label = own.design.regressors[place].label
        raise BetahatError(f"{label} is a linear combination of the columns before it, whatever the data; leave it out")
