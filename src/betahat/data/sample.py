"""The observations that a formula uses: clean cells of just its columns, a block of rows at a time."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any

from betahat.data.arithmetic.precision import PRECISIONS
from betahat.data.block import Block, Key, Training, key_of
from betahat.data.packed import Cells, count, filled, has_gap, in_all, span
from betahat.data.spelling import NO_CATEGORY
from betahat.data.tables.cells import as_categories, as_numbers, is_categorical, read_ahead
from betahat.data.tables.table import Column, Table
from betahat.errors import BetahatError
from betahat.formula import Expression, Factor, Operation, leaves
from betahat.formula.expressions import STATISTICS
from betahat.precision import working

_NEGATED = bytes.maketrans(b"\0\1", b"\1\0")


class _Known(list[Any]):
    """The sums of products that have been found. FLINT's balls cannot be pickled, so a copy starts afresh."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Known, ()


@dataclass(frozen=True)
class Sample:
    """No block is empty. `orders` has every category of each column, and `incomplete` the rows that were left out."""

    blocks: Sequence[Block]
    orders: Mapping[str, Sequence[str]]
    incomplete: Sequence[int] = ()
    known: _Known = field(default_factory=_Known, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return sum(len(block.rows) for block in self.blocks)

    def levels(self, name: str) -> list[str]:
        """The categories that occur, in order."""
        present = set().union(*(str(block.columns[name, True]).split("\n") for block in self.blocks))
        return [level for level in self.orders[name] if level in present]

    @property
    def rows(self) -> Sequence[int]:
        return list(chain.from_iterable(block.rows for block in self.blocks))

    def text(self, key: Key) -> str:
        return "\n".join(str(block.columns[key]) for block in self.blocks)

    def whole(self) -> Block:
        first = self.blocks[0]
        return replace(first, rows=self.rows, columns={key: self.text(key) for key in first.columns})

    def first(self, size: int) -> Sample:
        return Sample(list(self.at(range(size))), self.orders)

    def first_row(self) -> dict[str, list[str]]:
        """As a table of new values."""
        return {name: [str(span(cells, slice(1)))] for (name, _), cells in self.blocks[0].columns.items()}

    def at(self, positions: Iterable[int]) -> Iterator[Block]:
        """Just the observations at these positions, which count from 0."""
        wanted, start = set(positions), 0
        for block in self.blocks:
            own = range(start, start := start + len(block.rows))
            if not wanted.isdisjoint(own):
                yield block.only([position in wanted for position in own])


def read_sample(
    table: Table,
    factors: Sequence[Factor],
    unused: Iterable[str] = (),
    training: Mapping[Expression, Training] | None = None,
) -> Sample:
    """The rows in which every factor has a value, and every `unused` column too. New rows come with a `training`."""
    columns: dict[Key, Sequence[Cells]] = {}
    orders = {}
    keys = dict.fromkeys(key_of(leaf) for factor in factors for leaf in leaves(factor.expression))
    read_ahead(table, [name for name, is_category in keys if not is_category])
    for name, is_category in keys:
        if is_category:
            columns[name, True], orders[name] = as_categories(table, table.column(name))
        else:
            columns[name, False] = as_numbers(table, table.column(name))
        if not _has_values(columns[name, is_category]):
            raise BetahatError(f"column {name!r} of {table.name} has no values")
    if training is None:
        operands = dict.fromkeys(operand for factor in factors for operand in _summarised(factor.expression))
        training = {operand: _training(table, operand) for operand in operands}
    gappy = [texts for name in unused if (texts := _gaps(table, table.column(name)))]
    blocks = []
    incomplete = array("q")
    start = 0
    for place, first in enumerate([*columns.values()][0] if columns else table.columns[0].blocks()):
        rows = table.rows[start : (start := start + count(first))]
        block = Block(table.name, rows, {key: texts[place] for key, texts in columns.items()}, training)
        with working(PRECISIONS[0]):
            complete = block.complete((factor.label, factor.expression) for factor in factors)
        if gappy:
            complete = in_all(filter(None, [complete, *(filled(texts[place]) for texts in gappy)]), len(rows))
        if complete:
            incomplete.extend(compress(rows, complete.translate(_NEGATED)))
            block = block.only(complete)
        blocks += [block] if block.rows else []
    return Sample(blocks, orders, incomplete)


def _has_values(blocks: Iterable[Cells]) -> bool:
    return any(1 in filled(block) for block in blocks)


def _summarised(expression: Expression) -> Iterator[Expression]:
    """The expressions from whose whole column this one takes a constant."""
    if isinstance(expression, Operation):
        if expression.name in (*STATISTICS, "poly"):
            yield expression.operands[0]
        for operand in expression.operands:
            yield from _summarised(operand)


def _training(table: Table, expression: Expression) -> Training:
    """As in R, these include the rows that the fit leaves out for another column's sake."""
    if not any(leaves(expression)):
        raise BetahatError("mean, scale, poly and the like take a column, not a constant")
    sample = read_sample(table, [Factor("the formula", expression)])
    if not sample.blocks:
        raise BetahatError(f"every row of {table.name} lacks a value that the formula needs")
    return Training(sample.whole())


def _gaps(table: Table, column: Column) -> Sequence[Cells] | None:
    """The blocks of a column that is not fitted, if it has both values and gaps.

    As in R's `read.csv`, a blank among the texts of a file is no gap: rows must not be lost to a column of remarks.
    """
    if not is_categorical(table, column):
        with suppress(BetahatError):
            blocks = as_numbers(table, column)
            return blocks if any(map(has_gap, blocks)) and _has_values(blocks) else None
    words = NO_CATEGORY - {""} if table.delimiter else NO_CATEGORY
    distinct = set().union(*(block.split("\n") for block in column.read()))
    if not (missing := {cell for cell in distinct if cell.strip().casefold() in words}):
        return None
    return ["\n".join("" if cell in missing else "1" for cell in block.split("\n")) for block in column.read()]
