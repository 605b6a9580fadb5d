"""What may be taken for granted. Each assumption has a short `name` for programs and `words` for readers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.algebra import Times, Transposed, is_zero, minus
from betahat.model.base import Expr, free, is_scalar, shape, written
from betahat.model.text import text

FULL_RANK = "full-rank"
INTERCEPT = "intercept"
SAMPLE_SIZE = "sample-size"
MEAN_ZERO_ERRORS = "mean-zero-errors"
ERROR_COVARIANCE = "error-covariance"
NORMAL_ERRORS = "normal-errors"
FIXED_X = "fixed-x"
RANDOM_X = "random-x"
Operand = Any  # As for a node, whatever `written` takes. It is held as an expression.
_OPERANDS = ("Expr", "Operand")  # The types of the fields that hold them.


@dataclass(frozen=True)
class Assumption:
    name: str = field(default="", kw_only=True)
    words: str = field(default="", kw_only=True)

    def __post_init__(self) -> None:
        for name in self._operand_fields():
            object.__setattr__(self, name, written(getattr(self, name)))

    def _operand_fields(self) -> list[str]:
        return [slot.name for slot in fields(self) if slot.type in _OPERANDS]

    @cached_property
    def operands(self) -> tuple[Expr, ...]:
        return tuple(getattr(self, name) for name in self._operand_fields())

    @cached_property
    def names(self) -> frozenset[Expr]:
        """The variables and symbols that it speaks of."""
        return frozenset().union(*map(free, self.operands))

    def mapped(self, change: Callable[[Expr], Expr]) -> Any:
        """The same kind of assumption about other operands."""
        new: dict[str, Operand] = {name: change(getattr(self, name)) for name in self._operand_fields()}
        return self if tuple(new.values()) == self.operands else replace(self, **new)

    def _form(self) -> str:
        raise NotImplementedError

    @property
    def phrase(self) -> tuple[Any, ...]:
        """Words and operands in turn, for a printer that has no better way to say it."""
        words = self._form().split("{}")
        return tuple(part for pair in zip_longest(words, self.operands, fillvalue="") for part in pair if part != "")

    def __str__(self) -> str:
        return self.words or self._form().format(*map(text, self.operands))


@dataclass(frozen=True)
class Comparison(Assumption):
    lhs: Operand
    rhs: Operand

    def __post_init__(self) -> None:
        super().__post_init__()
        minus(self.lhs, self.rhs)  # The sides must conform.


@dataclass(frozen=True)
class Equal(Comparison):
    """An equation. Where it is being solved, `unknowns` are the variables that it determines."""

    unknowns: tuple[Expr, ...] = ()

    def _form(self) -> str:
        return "{} = {}"


@dataclass(frozen=True)
class Differ(Comparison):
    """Distinct indices (i ≠ j), or a value that is not zero (v ≠ 0)."""

    def _form(self) -> str:
        return "{} ≠ {}"


@dataclass(frozen=True)
class Greater(Comparison):
    """An inequality: entry by entry between vectors, and of their quadratic forms between square matrices."""

    strict: bool = True

    @cached_property
    def orders_matrices(self) -> bool:
        rows, cols = shape(minus(self.lhs, self.rhs))
        return rows == cols != 1

    def _form(self) -> str:
        return "{} > {}" if self.strict else "{} ≥ {}"


@dataclass(frozen=True)
class PositiveDefinite(Assumption):
    """A symmetric positive definite matrix. Said of X'X, it means that X has full column rank."""

    matrix: Expr

    @property
    def design(self) -> Expr | None:
        """X, if the matrix is written X'X."""
        factors = list(self.matrix.args) if isinstance(self.matrix, Times) else []
        is_gram = len(factors) == 2 and (factors[0] == Transposed(factors[1]) or factors[1] == Transposed(factors[0]))
        return factors[1] if is_gram else None

    def _form(self) -> str:
        return "{} is positive definite"


@dataclass(frozen=True)
class Nonsingular(Assumption):
    """A matrix that has an inverse, or a scalar that is not zero."""

    matrix: Expr

    def _form(self) -> str:
        return "{} ≠ 0" if is_scalar(self.matrix) else "{} is invertible"


@dataclass(frozen=True)
class HasMean(Assumption):
    """The variable is random, with this mean given the random variables in it.

    Variables that have such means are independent of each other, unless another assumption links them.
    """

    variable: Expr
    mean: Expr

    def _form(self) -> str:
        return "E({}) = {}"


@dataclass(frozen=True)
class HasCovariance(Assumption):
    """The variable is random, with this covariance matrix given the random variables in it and in its mean."""

    variable: Expr
    covariance: Expr

    def _form(self) -> str:
        return "Var({}) = {}"


@dataclass(frozen=True)
class IsNormal(Assumption):
    """The variable is normal, given the random variables in its mean and covariance."""

    variable: Expr

    def _form(self) -> str:
        return "{} is normal"


@dataclass(frozen=True)
class Independent(Assumption):
    """Two random variables are independent, given the random variables in their means and covariances."""

    first: Expr
    second: Expr

    def _form(self) -> str:
        return "{} is independent of {}"


@dataclass(frozen=True)
class IID(Assumption):
    """Its rows are independent draws from one distribution, and so are those of all such variables, side by side."""

    variable: Expr

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.names:
            raise BetahatError(f"only a variable can have i.i.d. rows, not {self.variable}")

    def _form(self) -> str:
        return "the rows of {} are i.i.d."


@dataclass(frozen=True)
class IsRandom(Assumption):
    """The variable is random with no known moments. A variable without this or a stated moment is a constant."""

    variable: Expr

    def _form(self) -> str:
        return "{} is random"


@dataclass(frozen=True)
class IsFixed(Assumption):
    """The variable is a constant. That is the default; saying so makes it one of the facts that a proof reports."""

    variable: Expr

    def _form(self) -> str:
        return "{} is fixed"


def designs(assumptions: Iterable[Assumption]) -> list[Expr]:
    """The matrices that are assumed to have full column rank."""
    return [fact.design for fact in assumptions if isinstance(fact, PositiveDefinite) and fact.design is not None]


def symmetric(matrix: Any) -> Assumption:
    return Equal(Transposed(matrix), matrix, words=f"{text(matrix)} is symmetric")


def assumption(statement: Any) -> Assumption:
    """One of ours from a SymPy relation, a `Q` predicate or a pair of equal sides."""
    if isinstance(statement, Assumption):
        return statement
    if isinstance(statement, sp.Eq):
        return Equal(*statement.args)
    if isinstance(statement, (tuple, list)) and len(statement) == 2:
        return Equal(*statement)
    if isinstance(statement, sp.Ne):
        return Differ(*statement.args)
    if isinstance(statement, sp.Rel):
        fact = Greater(statement.gts, statement.lts, strict=statement.rel_op in "<>")
        return PositiveDefinite(fact.lhs) if fact.orders_matrices and fact.strict and is_zero(fact.rhs) else fact
    predicates = {
        sp.Q.symmetric: symmetric,
        sp.Q.positive_definite: PositiveDefinite,
        sp.Q.positive: lambda value: Greater(value, 0),
        sp.Q.nonzero: lambda value: Differ(value, 0),
    }
    if isinstance(statement, sp.AppliedPredicate) and statement.function in predicates:
        return predicates[statement.function](*statement.arguments)
    if statement in (True, False):
        raise BetahatError("SymPy evaluated an assumption before we saw it; write it as a pair (lhs, rhs)")
    raise BetahatError(f"{statement} is not an assumption: give an equation, an inequality or a pair (lhs, rhs)")


def assumptions_in(statements: Iterable[Any]) -> list[Any]:
    """Whatever has `assumptions`, such as groups or a decomposition, stands for those. Strings stay as they are."""
    parts = (part for statement in statements for part in getattr(statement, "assumptions", [statement]))
    return [part if isinstance(part, str) else assumption(part) for part in parts]
