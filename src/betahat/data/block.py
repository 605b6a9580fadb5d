"""Some rows of a table, and the values of a formula's expressions on them.

Missing values are as in R: they spread through arithmetic, but `FALSE & NA` is false, `TRUE | NA` is true, and
`ifelse` looks only at the branch that it takes.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import compress
from typing import Any

from flint import ctx

from betahat.data import packed
from betahat.data.arithmetic import vectors
from betahat.data.arithmetic.products import combinations
from betahat.data.arithmetic.statistics import STATISTICS, orthonormal, powers
from betahat.data.packed import Cells, Mask
from betahat.data.packed import has_gap as has_gap  # For readers of `Block.cells`.
from betahat.errors import BetahatError
from betahat.formula.expressions import Expression, Indicator, Operation, Variable, parts

Key = tuple[str, bool]  # A column's name, and whether it is read as categories.

_FORGIVING = ("&", "|", "ifelse", "is.na")


def key_of(leaf: Variable | Indicator) -> Key:
    return leaf.name, isinstance(leaf, Indicator)


class Training:
    """Every row of the fitted table in which an expression has a value. New rows take their constants from these."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self._known: dict[tuple[Operation, int], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Training, (self.block,)

    def constants(self, node: Operation) -> Any:
        """A statistic, or the coefficients of a polynomial, at the working precision."""
        if (key := (node, ctx.prec)) not in self._known:
            x, *degree = node.operands
            (values,) = self.block.evaluate([(f"the argument of {node.name}", x)])
            match degree:
                case [Fraction(numerator=power)]:
                    self._known[key] = orthonormal(values, power)
                case _:
                    self._known[key] = STATISTICS[node.name](values)
        return self._known[key]


def _parsed(cells: Cells) -> vectors.Vector:
    if not isinstance(cells, str) and (decimals := cells.decimals()):
        return vectors.Exact(decimals.integers(), 10**decimals.places)
    return vectors.parsed(str(cells))


@dataclass(frozen=True)
class Block:
    source: str
    rows: Sequence[int]
    columns: Mapping[Key, Cells]
    training: Mapping[Expression, Training] = field(default_factory=dict)

    @cached_property
    def cells(self) -> dict[Key, str]:
        """The text of each column."""
        return {key: str(cells) for key, cells in self.columns.items()}

    def only(self, kept: Iterable[int]) -> Block:
        mask = bytes(kept)
        columns = {key: packed.only(cells, mask) for key, cells in self.columns.items()}
        return replace(self, rows=array("q", compress(self.rows, mask)), columns=columns)

    def evaluate(self, expressions: Iterable[tuple[str, Expression]]) -> list[vectors.Vector]:
        """The values of expressions, each given with the label that an error calls it by."""
        known: dict[Expression, vectors.Vector] = {}
        categories = cache(lambda name: str(self.columns[name, True]).split("\n"))

        def value(node: Expression) -> vectors.Vector:
            if node not in known:
                known[node] = computed(node)
            return known[node]

        def computed(node: Expression) -> vectors.Vector:
            if isinstance(node, Fraction):
                return vectors.constant(node, len(self.rows))
            if isinstance(node, Variable):
                return _parsed(self.columns[key_of(node)])
            if isinstance(node, Indicator):
                return vectors.Exact([1 if cell == node.level else 0 for cell in categories(node.name)])
            first = node.operands[0]
            if node.name in STATISTICS:
                return vectors.constant(self.training[first].constants(node), len(self.rows))
            if node.name == "poly":
                multiples = self.training[first].constants(node)
                return combinations([multiples], powers(value(first), len(multiples) - 1))[0]
            if node.name == "ifelse":
                return self._chosen(label, *node.operands)
            if node.name in _FORGIVING:
                return vectors.Exact([1 if truth else 0 for truth in self._truths(label, node)])
            return vectors.apply(node.name, [*map(value, node.operands)])

        found = []
        for label, expression in expressions:
            try:
                found.append(value(expression))
            except vectors.Undefined as error:
                position, cause = error.args
                raise BetahatError(f"row {self.rows[position]} of {self.source}: {label} {cause}") from None
        known.clear()  # The functions above refer to each other, so it would otherwise wait for the garbage collector.
        return found

    def complete(self, expressions: Iterable[tuple[str, Expression]]) -> Mask | None:
        """Whether all the expressions have a value, for each row; or None if no cell is missing."""
        if not (gappy := {key for key, cells in self.columns.items() if has_gap(cells)}):
            return None
        masks: dict[object, Mask] = {}
        for label, expression in expressions:
            for part in parts(expression, _FORGIVING):
                if isinstance(part, Operation):
                    masks[part] = bytes(self._has_value(label, part))
                elif (key := key_of(part)) in gappy and key not in masks:
                    masks[key] = packed.filled(self.columns[key])
        return packed.in_all(masks.values(), len(self.rows))

    def _present(self, label: str, node: Expression) -> Mask:
        return self.complete([(label, node)]) or b"\1" * len(self.rows)

    def _has_value(self, label: str, node: Operation) -> list[bool]:
        if node.name != "ifelse":
            return [truth is not None for truth in self._truths(label, node)]
        test, *branches = node.operands
        tests = self._truths(label, test)
        yes, no = (
            iter(self.only([truth is side for truth in tests])._present(label, branch) if side in tests else ())
            for side, branch in zip((True, False), branches, strict=True)
        )
        return [truth is not None and bool(next(yes if truth else no)) for truth in tests]

    def _truths(self, label: str, node: Expression) -> list[bool | None]:
        """None where it is missing."""
        match node:
            case Operation("is.na", (operand,)):
                return [not present for present in self._present(label, operand)]
            case Operation("&" | "|", (left, right)):
                decisive = node.name == "|"
                pairs = zip(self._truths(label, left), self._truths(label, right), strict=True)
                return [decisive if decisive in pair else None if None in pair else not decisive for pair in pairs]
        present = self._present(label, node)
        signs = iter(vectors.signs(self._where(present, label, node)))
        return [next(signs) != 0 if is_present else None for is_present in present]

    def _where(self, kept: Sequence[int], label: str, node: Expression) -> vectors.Vector:
        if not any(kept):
            return vectors.Exact([])
        return (self if all(kept) else self.only(kept)).evaluate([(label, node)])[0]

    def _chosen(self, label: str, test: Expression, yes: Expression, no: Expression) -> vectors.Vector:
        tests = [bool(truth) for truth in self._truths(label, test)]
        others = [not truth for truth in tests]
        return vectors.merged(tests, self._where(tests, label, yes), self._where(others, label, no))
