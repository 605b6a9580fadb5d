"""The leaves of an expression: variables, named quantities and constant matrices."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from betahat.model.base import ONE, Expr, Node, Shape, ShapeError, Shorthand, free, is_scalar, shape, size, written


class Labels(sp.Atom):
    """What a quantity must know of the model that it belongs to: how to count and name its entries, and any formula."""

    intercept: bool
    predictors: tuple[str, ...]
    responses: tuple[str, ...]
    design: Any

    def __new__(
        cls, intercept: bool = False, predictors: Sequence[str] = (), responses: Sequence[str] = (), design: Any = None
    ) -> Any:
        labels = sp.Atom.__new__(cls)
        labels.intercept, labels.predictors, labels.responses = intercept, tuple(predictors), tuple(responses)
        labels.design = design
        return labels

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.intercept, self.predictors, self.responses, *([self.design.key] if self.design else [])

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.intercept, self.predictors, self.responses, self.design

    def _sympystr(self, _: Any) -> str:
        return f"Labels{self._hashable_content()}"


UNLABELLED = Labels()


def _name(name: str | Str) -> Str:
    return name if isinstance(name, Str) else Str(name)


class _Leaf(Node):
    def __new__(cls, *sizes: Any) -> Any:
        return cls._make(*map(size, sizes))

    @property
    def operands(self) -> tuple[Expr, ...]:
        return ()


class Variable(_Leaf):
    """An arbitrary real matrix or vector. Whatever else is known of it is an assumption."""

    def __new__(cls, name: str | Str, rows: Any, cols: Any = 1, labels: Labels = UNLABELLED) -> Any:
        return cls._make(_name(name), size(rows), size(cols), labels)

    name = property(lambda self: self.args[0].name)
    labels = property(lambda self: self.args[3])

    def _conform(self) -> Shape:
        return self.args[1], self.args[2]

    @cached_property
    def free(self) -> frozenset[Expr]:
        return frozenset([self])

    @property
    def free_symbols(self) -> set[Expr]:
        return {self}


def is_dummy(value: Any) -> bool:
    """One that has no name of its own, as `lambdify` makes for an argument."""
    return isinstance(value, sp.Symbol) and value.name.lstrip("_").startswith("Dummy_")


class Argument(Variable):
    """`Argument(symbol, variable)`: the matrix that a function from `lambdify` is passed for a variable or a name."""

    def __new__(cls, symbol: Expr, variable: Expr) -> Any:
        return cls._make(symbol, variable)

    labels = UNLABELLED

    def _conform(self) -> Shape:
        return shape(self.args[1])

    @staticmethod
    def is_meant(key: Expr, value: Expr) -> bool:
        """Whether this is `lambdify` putting one of its dummies for a matrix."""
        return is_dummy(value) and (isinstance(key, Variable) or (isinstance(key, Named) and not is_scalar(key)))


class Named(Shorthand):
    """A quantity that is printed by its name and means its definition. `indices` tell x̄₁ from x̄₂."""

    def __new__(cls, definition: Any, name: str | Str, labels: Labels = UNLABELLED, indices: Sequence[Any] = ()) -> Any:
        return cls._make(written(definition), _name(name), labels, sp.Tuple(*map(size, indices)))

    definition = property(lambda self: self.args[0])
    name = property(lambda self: self.args[1].name)
    labels = property(lambda self: self.args[2])
    indices = property(lambda self: tuple(self.args[3]))

    @property
    def operands(self) -> tuple[Expr, ...]:
        return self.args[:1]

    def _conform(self) -> Shape:
        return shape(self.definition)

    def _meaning(self) -> Expr:
        return self.definition


class Eye(_Leaf):
    """`Eye(n)`: the identity matrix."""

    def _conform(self) -> Shape:
        return self.args[0], self.args[0]


class _Filled(_Leaf):
    def __new__(cls, rows: Any, cols: Any = 1) -> Any:
        return cls._make(size(rows), size(cols))

    def _conform(self) -> Shape:
        return self.args[0], self.args[1]


class Zeros(_Filled):
    """`Zeros(rows, cols=1)`."""


class Ones(_Filled):
    """`Ones(rows, cols=1)`."""


def check_index(index: Expr, length: Expr) -> None:
    if index.is_Number and (not index.is_Integer or index < 1 or (length.is_Integer and index > length)):
        raise ShapeError(f"index {index} is outside the range 1 to {length}")


class Unit(_Leaf):
    """`Unit(index, length)`: the column with a one at `index`, counting from 1, and zeros elsewhere."""

    index = property(lambda self: self.args[0])

    def _conform(self) -> Shape:
        check_index(*self.args)
        return self.args[1], ONE

    @cached_property
    def free(self) -> frozenset[Expr]:
        return free(self.index)
