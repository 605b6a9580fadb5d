"""Our nodes as NumPy code, for a user's own call of `sympy.lambdify`.

Invariant: no name of a variable, predictor or quantity reaches the code. Each has been replaced by a dummy.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model import algebra as a
from betahat.model import indexing as ix
from betahat.model.atoms import Argument, Eye, Ones, Unit, Variable, Zeros
from betahat.model.base import SCALAR, Expr, Node, Shorthand, is_scalar, shape, shape_text, written
from betahat.model.structure import Kronecker, Rank, Vec
from betahat.model.walk import nodes_of


def checked_matrix(value: Any, rows: int | None, cols: int | None, intercept: bool) -> Any:
    """The generated code calls this on each matrix that it is passed. A flat list is a column."""
    import numpy as np

    array = np.asarray(value, dtype=float)
    array = array.reshape(-1, 1) if array.ndim < 2 else array
    if array.ndim > 2 or any(side not in (None, found) for side, found in zip((rows, cols), array.shape, strict=True)):
        raise BetahatError(f"expected a matrix of shape {rows or 'any'}×{cols or 'any'}, not {array.shape}")
    if intercept and not (array[:, 0] == 1).all():
        raise BetahatError("the model has an intercept, so the first column of X must be ones")
    return array


class _Writer:
    """Whatever depends on no bound index is worked out once, in `steps`."""

    def __init__(self, root: Expr, printer: Any) -> None:
        self.printer = printer
        self.steps: list[str] = []
        self.bound = {index for node in nodes_of(ix.Binder, root) for index in node.bound}
        self.names: dict[Expr, str] = {}
        for argument in nodes_of(Argument, root):
            self._learn_sizes(argument)

    def _learn_sizes(self, argument: Expr) -> None:
        """A generic size is read from the first matrix that has it, and checked against the others."""
        variable, sides = argument.args[1], shape(argument)
        known = [self.show(side) if side.free_symbols <= self.names.keys() else "None" for side in sides]
        intercept = variable.name == "X" and variable.labels.intercept
        array = self._step(
            self.call(f"{__name__}.checked_matrix", self.show(argument.args[0]), *known, str(bool(intercept)))
        )
        self.names[argument] = f"{array}[0, 0]" if is_scalar(argument) else array
        for axis, side in enumerate(sides):
            for symbol in side.free_symbols - self.names.keys():
                if (side - symbol).is_Integer:
                    self.names[symbol] = self._step(f"{array}.shape[{axis}] - {side - symbol}")

    def _step(self, source: str) -> str:
        self.steps.append(f"(_step{len(self.steps)} := {source})")
        return f"_step{len(self.steps) - 1}"

    def call(self, function: str, *arguments: str) -> str:
        return f"{self.printer._module_format(function)}({', '.join(arguments)})"

    def show(self, node: Expr) -> str:
        if node in self.names:
            return self.names[node]
        if isinstance(node, Node):
            source = self._source(node)
            self.names[node] = self._step(source) if self.bound.isdisjoint(node.free) else f"({source})"
            return self.names[node]
        if node.is_Add or node.is_Mul or node.is_Pow:
            return self.show(written(node))
        if node.is_Symbol and not node.name.replace("'", "").isidentifier():
            raise BetahatError(f"{node} must be among the arguments of lambdify")
        source = self.printer._print(node).replace("'", "_prime")
        return source if node.is_Symbol else f"({source})"

    def matrix(self, node: Expr) -> str:
        return self.call("numpy.atleast_2d", self.show(node)) if is_scalar(node) else self.show(node)

    def _source(self, node: Expr) -> str:
        if isinstance(node, Variable):
            raise BetahatError(f"{node} [{shape_text(node.shape)}], or its entries, must be among the arguments")
        if isinstance(node, Shorthand):
            self.bound.update(index for part in nodes_of(ix.Binder, node.meaning) for index in part.bound)
            return self.show(node.meaning)
        if type(node) not in _FORMS:
            raise BetahatError(f"{node} has no numerical form; simplify it first")
        source = _FORMS[type(node)](self, node)
        return f"{source}[0, 0]" if is_scalar(node) and isinstance(node, _ARRAYS) else source

    def loop(self, index: Expr, lower: Expr, upper: Expr) -> str:
        return f"for {self.show(index)} in range({self.show(lower)}, {self.show(upper)} + 1)"

    def sides(self, node: Expr) -> str:
        return f"({self.show(node.rows)}, {self.show(node.cols)})"


def _times(w: _Writer, node: Expr) -> str:
    source, so_far = w.show(node.args[0]), shape(node.args[0])
    for factor in node.args[1:]:
        scaling = SCALAR in (so_far, shape(factor))
        so_far = a.product_shape(so_far, shape(factor)) or SCALAR
        source = f"({source} {'*' if scaling else '@'} {w.show(factor)})"
        source += "[0, 0]" if so_far == SCALAR and not scaling else ""
    return source


def _power(w: _Writer, node: Expr) -> str:
    if is_scalar(node):
        return f"{w.show(node.base)} ** (1.0 * {w.show(node.exponent)})"
    if not node.exponent.is_Integer:
        raise BetahatError(f"{node} has no numerical form: the power of a matrix must be a whole number")
    return w.call("numpy.linalg.matrix_power", w.show(node.base), w.show(node.exponent))


def _table(w: _Writer, node: Expr) -> str:
    rows, cols = (w.loop(index, sp.S.One, side) for index, side in zip(node.bound, node.shape, strict=True))
    return w.call("numpy.array", f"[[{w.show(node.body)} {cols}] {rows}]")


def _blocks(w: _Writer, node: Expr) -> str:
    return w.call("numpy.block", "[" + ", ".join(f"[{', '.join(map(w.show, row))}]" for row in node.grid) + "]")


_ARRAYS = (Eye, Ones, Zeros, Unit, ix.Diagonal, ix.Table, ix.Blocks, Kronecker, Vec)
_FORMS: dict[type, Callable[[_Writer, Expr], str]] = {
    a.Plus: lambda w, node: " + ".join(map(w.show, node.args)),
    a.Negated: lambda w, node: f"-{w.show(node.arg)}",
    a.Times: _times,
    a.Over: lambda w, node: " / ".join(map(w.show, node.args)),
    a.Power: _power,
    a.Transposed: lambda w, node: w.show(node.arg) + ("" if is_scalar(node) else ".T"),
    a.Trace: lambda w, node: w.call("numpy.trace", w.matrix(node.arg)),
    a.Determinant: lambda w, node: w.call("numpy.linalg.det", w.matrix(node.arg)),
    a.Log: lambda w, node: w.call("numpy.log", w.show(node.arg)),
    a.Exp: lambda w, node: w.call("numpy.exp", w.show(node.arg)),
    Eye: lambda w, node: w.call("numpy.eye", w.show(node.rows)),
    Ones: lambda w, node: w.call("numpy.ones", w.sides(node)),
    Zeros: lambda w, node: w.call("numpy.zeros", w.sides(node)),
    Unit: lambda w, node: w.call("numpy.eye", w.show(node.rows), "1", w.show(1 - node.index)),
    ix.Entry: lambda w, node: f"{w.matrix(node.matrix)}[{w.show(node.row - 1)}, {w.show(node.col - 1)}]",
    ix.SumOver: lambda w, node: f"builtins.sum({w.show(node.body)} {w.loop(*node.args[1:])})",
    ix.ProductOver: lambda w, node: w.call("numpy.prod", f"[{w.show(node.body)} {w.loop(*node.args[1:])}]"),
    ix.Diagonal: lambda w, node: w.call("numpy.diagflat", w.show(node.arg)),
    ix.Table: _table,
    ix.Blocks: _blocks,
    Kronecker: lambda w, node: w.call("numpy.kron", *map(w.matrix, node.args)),
    Vec: lambda w, node: f"{w.matrix(node.arg)}.T.reshape(-1, 1)",
    Rank: lambda w, node: w.call("numpy.linalg.matrix_rank", w.matrix(node.arg)),
}


def code(node: Expr, printer: Any) -> str:
    writer = _Writer(node, printer)
    result = writer.show(node)
    return f"(lambda: ({', '.join([*writer.steps, result])},)[-1])()"
