"""What the entries of a formula's X and y mean.

X and y stay variables, so all that holds of a plain model holds as it stands. An input that is a column of X, or is the
response, is that entry and has no other symbol. Any other input is a variable of its own, named in backquotes so that
it is none of the model's letters. The remaining columns are derived: `meaning` gives their entries in the inputs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.formula import Expression, Indicator, Operation
from betahat.model import algebra as a
from betahat.model.atoms import Labels, Named, Variable
from betahat.model.base import ONE, Expr, Node, free, is_scalar
from betahat.model.design import Design, Input, as_algebra, inputs_of, is_input, is_statistic
from betahat.model.indexing import Column, Entry, blocks, column_of
from betahat.model.operators import Gradient
from betahat.model.walk import fresh_index, nodes_of

MOST_CELLS = 1000  # A larger matrix is given by its general row.
_REPEATS = frozenset(sp.Range(2, 26))
QUOTE = "`"

OPERATIONS: dict[str, Any] = {
    "+": a.plus,
    "-": a.minus,
    "*": a.times,
    "/": a.Over,
    "**": a.Power,
    "negative": a.Negated,
    "abs": a.Abs,
    "sqrt": a.sqrt,
    "exp": a.Exp,
    "log": a.Log,
    "log1p": lambda x: a.Log(a.plus(1, x)),
    "log2": lambda x: a.Over(a.Log(x), a.Log(2)),
    "log10": lambda x: a.Over(a.Log(x), a.Log(10)),
}

Place = tuple[Expr, int]  # A variable, and one of its columns.


class Meanings:
    """A design with n rows."""

    def __init__(self, labels: Labels, n: Expr) -> None:
        self.design: Design = labels.design
        self.labels, self.n = labels, n
        self.X, self.y = Variable("X", n, len(self.design.regressors), labels), Variable("y", n, 1, labels)

    @cached_property
    def columns(self) -> dict[Place, Expression]:
        """Those of X after the intercept, and y."""
        regressors = list(enumerate(self.design.regressors, 1))[self.design.intercept :]
        found = {(self.X, j): as_algebra(regressor.expression) for j, regressor in regressors}
        return found | {(self.y, 1): as_algebra(self.design.formula.target.expression)}

    @cached_property
    def places(self) -> dict[Any, Place]:
        found = {
            part: (Variable(QUOTE + name, 1 if is_statistic(part) else self.n, 1, self.labels), 1)
            for part, name in self.design.names.items()
        }
        plain = {part: place for place, part in reversed(self.columns.items()) if part in found}
        return {part: own if is_statistic(part) else plain.get(part, own) for part, own in found.items()}

    @cached_property
    def inputs(self) -> dict[Place, Input]:
        return {place: part for part, place in self.places.items()}

    @cached_property
    def derived(self) -> dict[Place, Expression]:
        return {place: column for place, column in self.columns.items() if place not in self.inputs}

    @cached_property
    def other_variables(self) -> list[Expr]:
        """The variables besides X and y."""
        return [variable for variable, _ in self.inputs if variable not in (self.X, self.y)]

    @cached_property
    def drawn(self) -> list[Expr]:
        """Those other variables that only the response is made from."""
        fixed = {part for expression in self.design.fixed for part in inputs_of(expression, within=True)}
        parts = dict.fromkeys(inputs_of(self.design.formula.response.expression, within=True))
        return [self.places[part][0] for part in parts if part not in fixed and self.places[part][0] != self.y]

    def at(self, expression: Expression, row: Any) -> Expr:
        """The value of some of the formula's arithmetic at one observation."""
        node: Any = as_algebra(expression)
        if isinstance(node, Fraction):
            return sp.Rational(node.numerator, node.denominator)
        if is_input(node):
            variable, col = self.places[node]
            return Entry(variable, 1 if is_statistic(node) else row, col)
        if node.name == "negative" and isinstance(node.operands[0], Fraction):
            return self.at(-node.operands[0], row)
        return OPERATIONS[node.name](*(self.at(operand, row) for operand in node.operands))

    def column(self, expression: Expression) -> Expr:
        """Its values at all the observations, as a column."""
        node = as_algebra(expression)
        if node in self.places:
            variable, col = self.places[node]
            return Column(variable, col) if variable == self.X else variable
        i = fresh_index(self.n)
        return column_of(self.at(node, i), i, self.n)

    def written_out(self, matrix: Expr) -> Expr:
        """X or y in the inputs."""
        columns = [self.columns.get((matrix, j + 1), Fraction(1)) for j in range(matrix.cols)]
        if self.n.is_Integer and self.n * len(columns) <= MOST_CELLS:
            return blocks([[self.at(column, i + 1) for column in columns] for i in range(self.n)])
        i = fresh_index(self.n)
        return blocks([[column_of(self.at(column, i), i, self.n) for column in columns]])


meanings = lru_cache(maxsize=64)(Meanings)


def meanings_of(node: Expr) -> Meanings | None:
    """Of the model whose data this variable or entry is."""
    variable = node.matrix if isinstance(node, (Entry, Column)) else node
    if type(variable) is not Variable or variable.labels.design is None:
        return None
    return meanings(variable.labels, variable.rows) if variable.name[0] in ("X", "y", QUOTE) else None


def _place(node: Expr) -> Place:
    return (node.matrix, node.args[-1]) if isinstance(node, (Entry, Column)) else (node, ONE)


def meaning(node: Expr) -> Expr | None:
    """Of an entry of a derived column."""
    found = meanings_of(node) if isinstance(node, Entry) else None
    return found.at(found.derived[_place(node)], node.row) if found and _place(node) in found.derived else None


def input_of(node: Expr) -> Input | None:
    """The input that this is, or is an entry of."""
    found = meanings_of(node)
    return found.inputs.get(_place(node)) if found and (node != found.X or node.cols is ONE) else None


def name_of(node: Expr) -> str | None:
    """The name of that input."""
    part = input_of(node)
    return None if part is None else _place(node)[0].labels.design.names[part]


def sources(node: Expr) -> set[Expr]:
    """The variables that the data in the node may be derived from."""
    found = {meanings_of(leaf) for leaf in free(node)} - {None}
    if not found or isinstance(node, Entry) and not isinstance(input_of(node), Operation | None):
        return set()
    return {variable for own in found if own for variable, _ in own.inputs}


def dependents(keys: Iterable[Expr]) -> dict[Place, Meanings]:
    """The columns and the opaque inputs that are made from the inputs among `keys`."""
    found: dict[Place, Meanings] = {}
    for key in keys:
        if (part := input_of(key)) and (own := meanings_of(key)):
            made = ((place, column) for place, column in (own.inputs | own.derived).items() if column != part)
            found |= {place: own for place, column in made if part in inputs_of(column, within=True)}
    return found


def spelled(node: Expr, keys: Iterable[Expr], kept: Callable[[Expr], bool] = lambda _: False) -> Expr:
    """With what is derived from the inputs among `keys` written in them, so that it follows when they change."""
    changing = {place: own for place, own in dependents(keys).items() if place in own.derived}
    matrices = {matrix: own for (matrix, _), own in changing.items()}

    @cache
    def visit(part: Expr) -> Expr:
        if not isinstance(part, Node) or part.free.isdisjoint(matrices) or kept(part):
            return part
        if isinstance(part, Entry) and part.matrix in matrices and part.col.is_Integer:
            own = changing.get(_place(part))
            return own.at(own.derived[_place(part)], part.row) if own else part
        if part in matrices:
            return matrices[part].written_out(part)
        operands = tuple(map(visit, part.operands))
        return operands[0] if isinstance(part, Named) and operands != part.operands else part.with_operands(*operands)

    return visit(node) if matrices else node


def varying(node: Expr, wrt: Expr, kept: Callable[[Expr], bool] = lambda _: False) -> Expr:
    """`spelled` in the variable of a derivative. A condition is flat, and a statistic such as x̄ is held fixed."""
    node = spelled(node, [wrt], kept)
    for (variable, col), own in dependents([wrt]).items():
        part = own.inputs.get((variable, col))
        is_held = _place(node) == (variable, col) or (variable in free(node) and not input_of(node))
        if isinstance(part, Operation) and part.name in ("poly", "ifelse") and is_held and not kept(node):
            name = own.design.names[part]
            raise BetahatError(f"{name} varies with {wrt} in a way that has no formula; poly has one with raw=TRUE")
    return node


def through_columns(node: Expr) -> Expr:
    """With every derivative in it spelled."""
    if not isinstance(node, Node) or not node.operands:
        return node
    node = node.with_operands(*map(through_columns, node.operands))
    return Gradient(varying(node.arg, node.wrt), node.wrt) if isinstance(node, Gradient) else node


def _factors(node: Expr) -> list[Expr]:
    if isinstance(node, a.Power) and is_scalar(node) and node.exponent in _REPEATS:
        return _factors(node.base) * int(node.exponent)
    products = isinstance(node, a.Times) and all(map(is_scalar, node.args))
    return [factor for part in node.args for factor in _factors(part)] if products else [node]


def folded(node: Expr, own: Meanings) -> Expr:
    """The reverse of `spelled`: with the entry of X or y wherever its meaning is written."""
    rows = dict.fromkeys(entry.row for entry in nodes_of(Entry, node) if input_of(entry) and entry.matrix.rows == own.n)
    entries = {own.at(column, row): Entry(v, row, j) for (v, j), column in own.derived.items() for row in rows}
    if offset := own.design.formula.offset:
        response = own.design.formula.response.expression
        entries |= {own.at(response, row): own.y.at(row) + own.at(offset.expression, row) for row in rows}
    for name, levels in own.design.levels.items():
        base, *others = (Indicator(name, level) for level in levels)
        if own.places[base][0] in own.other_variables:
            entries |= {own.at(base, row): 1 - a.plus(*(own.at(other, row) for other in others)) for row in rows}
    products = sorted((key for key in entries if len(_factors(key)) > 1), key=lambda key: -len(_factors(key)))

    @cache
    def visit(part: Expr) -> Expr:
        if part in entries or not isinstance(part, Node) or isinstance(part, (Named, Gradient)) or not part.operands:
            return entries.get(part, part)
        factors = _factors(part)
        for product in products if len(factors) > 1 else ():
            rest, wanted = list(factors), _factors(product)
            if all(wanted.count(factor) <= rest.count(factor) for factor in wanted):
                for factor in wanted:
                    rest.remove(factor)
                return a.times(*map(visit, rest), entries[product])
        return part.with_operands(*map(visit, part.operands))

    return visit(node) if entries else node
