"""`Expr`: one of our nodes, or a SymPy number or symbol.

SymPy declares no types, so the type checker is told here what such a value offers. It can then tell an expression from
a Python number, a name, a syntax tree or None.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    _Operator = Callable[["Expr", "Expr | float"], "Expr"]

    class Expr:
        args: tuple[Expr, ...]
        operands: tuple[Expr, ...]
        shape: tuple[Expr, Expr]
        free_symbols: set[Expr]
        name: str
        T: Expr

        __add__: _Operator
        __radd__: _Operator
        __sub__: _Operator
        __rsub__: _Operator
        __mul__: _Operator
        __rmul__: _Operator
        __truediv__: _Operator
        __rtruediv__: _Operator
        __floordiv__: _Operator
        __mod__: _Operator
        __pow__: _Operator
        __rpow__: _Operator
        __lt__: _Operator
        __le__: _Operator
        __gt__: _Operator
        __ge__: _Operator

        def __neg__(self) -> Expr: ...
        def __abs__(self) -> Expr: ...
        def __int__(self) -> int: ...
        def __index__(self) -> int: ...
        def __float__(self) -> float: ...
        def __getitem__(self, key: object) -> Expr: ...
        def __getattr__(self, name: str) -> Any:
            """What only some kinds of expression have, such as the `base` of a power."""

else:
    from sympy import Basic as Expr
