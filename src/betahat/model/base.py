"""The base of every expression that we build: a SymPy matrix expression that stays as it was written.

Invariant: a node that exists is well shaped. A scalar is a 1×1 node or a plain leaf (a symbol, a rational, π).
Nothing is cancelled or reordered, because that would destroy a mistake before it is judged.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from types import ModuleType
from typing import Any

import sympy as sp
from sympy.core.relational import _eval_is_eq
from sympy.printing.pretty.stringpict import prettyForm

from betahat.errors import BetahatError
from betahat.hooks import hook
from betahat.model.expr import Expr as Expr

Shape = tuple[Expr, Expr]

ZERO, ONE = sp.S.Zero, sp.S.One
SCALAR: Shape = (ONE, ONE)
LEAVES = (sp.Symbol, sp.Rational, type(sp.pi), sp.Indexed)


class ShapeError(BetahatError):
    """An operation whose operands do not conform."""


@cache
def later(name: str) -> ModuleType:
    """A module of `model` that builds on the caller, and answers one of its methods, such as a node's operators."""
    return __import__(f"betahat.model.{name}", fromlist=[name])


def written(value: Any) -> Expr:
    """Any SymPy expression or Python number, as a tree of our own nodes."""
    if isinstance(value, (Node, LEAVES)):
        return value
    return later("from_sympy").from_sympy(value)


def shape(expr: Expr) -> Shape:
    return expr._shape if isinstance(expr, Node) else SCALAR


def is_scalar(expr: Expr) -> bool:
    rows, cols = shape(expr)
    return rows is ONE and cols is ONE


def size(value: Any) -> Expr:
    """A dimension or an index: plain SymPy arithmetic, so that equal sizes compare equal."""
    if isinstance(value, Node):
        return sp.expand(later("to_sympy").to_sympy(value))
    return value if isinstance(value, sp.Basic) else sp.Integer(value)


def free(expr: Expr) -> frozenset[Expr]:
    """The variables and symbols that the value depends on. Bound indices and mere sizes are left out."""
    if isinstance(expr, Node):
        return expr.free
    return frozenset(expr.free_symbols)


def shape_text(dimensions: Shape) -> str:
    return "×".join(f"({side})" if side.is_Add else str(side) for side in dimensions)


def described(expr: Expr) -> str:
    """An expression with its shape, for error messages."""
    text = str(expr)
    return f"{text if len(text) <= 60 else text[:57] + '…'} [{shape_text(shape(expr))}]"


class _Spelling(str):
    """Never a Python name, so that `lambdify` puts a dummy of its own for each of our arguments."""

    def isidentifier(self) -> bool:
        return False


class Printing:
    """The hooks of SymPy's printers. A subclass gives `_sympystr`."""

    __slots__ = ()
    _sympystr: Any

    def __str__(self) -> str:
        return _Spelling(self._sympystr(None))

    __repr__ = __str__

    def _pretty(self, _: Any) -> Any:
        return prettyForm(str(self))

    def _pythoncode(self, printer: Any) -> str:
        return later("code").code(written(self), printer)

    _numpycode = _mpmathcode = _lambdacode = _pythoncode


class Node(Printing, sp.MatrixExpr):
    """Subclasses give `_conform`, which returns the shape or raises `ShapeError`."""

    _op_priority = 20.0
    _diff_wrt = True
    is_symbol = True  # Or `lambdify` would copy its text into a signature.
    _shape: Shape

    def __new__(cls, *args: Any) -> Any:
        return cls._make(*map(written, args))

    @classmethod
    @lru_cache(maxsize=20_000)  # Equal nodes are then mostly one object, which makes every look-up quick.
    def _make(cls, *args: Any) -> Any:
        node = sp.Basic.__new__(cls, *args)
        node._shape = node._conform()
        return node

    def _conform(self) -> Shape:
        raise NotImplementedError

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def operands(self) -> tuple[Expr, ...]:
        """The arguments that are expressions, rather than names, sizes or indices."""
        return self.args

    def with_operands(self, *operands: Expr) -> Expr:
        """Operands come first among the arguments."""
        return type(self)(*operands, *self.args[len(operands) :])

    @cached_property
    def free(self) -> frozenset[Expr]:
        return frozenset().union(*map(free, self.operands))

    def __eq__(self, other: Any) -> bool:
        if type(self) is type(other):
            return self is other or (hash(self) == hash(other) and self.args == other.args)
        return isinstance(other, Printing) and not isinstance(other, Node) and other == self

    __hash__ = sp.Basic.__hash__

    def __getstate__(self) -> None:
        return None

    def __add__(self, other: Any) -> Expr:
        return later("algebra").plus(self, other)

    def __radd__(self, other: Any) -> Expr:
        return self if isinstance(other, int) and other == 0 else later("algebra").plus(other, self)

    def __sub__(self, other: Any) -> Expr:
        return later("algebra").minus(self, other)

    def __rsub__(self, other: Any) -> Expr:
        return later("algebra").minus(other, self)

    def __neg__(self) -> Expr:
        return later("algebra").Negated(self)

    def __mul__(self, other: Any) -> Expr:
        return later("algebra").times(self, other)

    def __rmul__(self, other: Any) -> Expr:
        # `sympy.Sum` multiplies its body by the int 1, as Python's `sum` adds to the int 0.
        return self if isinstance(other, int) and other == 1 else later("algebra").times(other, self)

    __matmul__ = __mul__
    __rmatmul__ = __rmul__

    def __truediv__(self, other: Any) -> Expr:
        return later("algebra").Over(self, other)

    def __rtruediv__(self, other: Any) -> Expr:
        return later("algebra").Over(other, self)

    def __pow__(self, other: Any) -> Expr:
        return later("algebra").Power(self, other)

    def __rpow__(self, other: Any) -> Expr:
        return later("algebra").Power(other, self)

    def __abs__(self) -> Expr:
        return later("algebra").Abs(self)

    def __ge__(self, other: Any) -> Expr:
        return sp.Ge(self, other, evaluate=False)

    def __gt__(self, other: Any) -> Expr:
        return sp.Gt(self, other, evaluate=False)

    def __le__(self, other: Any) -> Expr:
        return sp.Le(self, other, evaluate=False)

    def __lt__(self, other: Any) -> Expr:
        return sp.Lt(self, other, evaluate=False)

    def transpose(self) -> Expr:
        return later("algebra").Transposed(self)

    def inverse(self) -> Expr:
        return self**-1

    def det(self) -> Expr:
        return later("algebra").Determinant(self)

    def trace(self) -> Expr:
        return later("algebra").Trace(self)

    def at(self, row: Any, col: Any = 1) -> Expr:
        """One entry, counting from 1 as a textbook does. `expr[i, j]` counts from 0, as in SymPy."""
        return later("indexing").Entry(self, row, col)

    _eval_power = __pow__
    _eval_transpose = transpose
    _eval_inverse = inverse
    _eval_determinant = det
    _eval_trace = trace

    def as_coefficient(self, expr: Expr) -> None:
        """SymPy's log asks this; its own answer for a matrix would make the logarithm complex."""

    def _entry(self, i: Expr, j: Expr, **_: Any) -> Expr:
        i, j = (at + side if at.is_negative else at for at, side in zip((size(i), size(j)), self.shape, strict=True))
        return later("to_sympy").element(self, i, j)

    @property
    def __sympy__(self) -> bool | None:
        """None has `sympify` call `_sympy_`. A 1×1 variable or product of matrices stays a matrix, for `Trace`."""
        algebra = later("algebra")
        product = isinstance(self, algebra.Times) and not all(map(is_scalar, self.args))
        return True if not is_scalar(self) or product or self in self.free else None

    def _sympy_(self) -> Expr:
        return later("elements").Element(self)

    @property
    def free_symbols(self) -> set[Expr]:
        return self._sympy_().free_symbols if is_scalar(self) else set(self.free)

    @sp.cacheit
    def _subs(self, old: Expr, new: Expr, **_: Any) -> Expr:
        return later("replacing").subs(self, old, new)

    def _xreplace(self, rule: Any) -> tuple[Expr, bool]:
        if not isinstance(rule, Mapping) or all(isinstance(key, (sp.Symbol, sp.Number)) for key in rule):
            return super()._xreplace(rule)
        result = later("replacing").xreplace(self, rule)
        return result, result is not self

    def diff(self, *variables: Any, **options: Any) -> Expr:
        return later("calculus").diff(self, variables, options.get("evaluate", True))

    def _eval_derivative(self, wrt: Expr) -> Expr:
        return self.diff(wrt)

    def doit(self, **hints: Any) -> Expr:
        return later("calculus").doit(self, **hints)

    def expand(self, *_: Any, **hints: Any) -> Expr:
        return later("calculus").expand(self, **hints)

    def _eval_simplify(self, **options: Any) -> Expr:
        return later("calculus").simplify(self, **options)

    def evalf(self, n: int = 15, subs: Any = None, **options: Any) -> Expr:
        value = later("replacing").settled(self).subs(subs or {})
        return value if isinstance(value, Node) else value.evalf(n, **options)

    n = evalf

    def _sympystr(self, _: Any) -> str:
        return later("text").text(self)

    def _latex(self, _: Any) -> str:
        """The hook of SymPy's printer, through which Jupyter shows an expression."""
        return hook("latex")(self)


class Shorthand(Node):
    """A node that only abbreviates its `meaning`. Interpreters may go straight to that."""

    @cached_property
    def meaning(self) -> Expr:
        return self._meaning()

    def _meaning(self) -> Expr:
        raise NotImplementedError


def _leave_open(lhs: Expr, rhs: Expr) -> None:
    """SymPy would call a matrix unequal to any scalar; `Eq` must stay a statement for us to judge."""


for _sides in ((Node, Node), (Node, sp.MatrixExpr), (sp.MatrixExpr, Node), (Node, sp.Expr)):
    _eval_is_eq.add(_sides, _leave_open, on_ambiguity=lambda *_: None)
