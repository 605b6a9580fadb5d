"""The observations that a formula uses: clean cells of just its columns, a block of rows at a time."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress

from betahat.data import vectors
from betahat.data.cells import as_categories, as_numbers
from betahat.data.expressions import Expression, Indicator, Variable, leaves
from betahat.data.table import Table
from betahat.errors import BetahatError

Key = tuple[str, bool]  # A column's name, and whether it is read as categories.

_GAP = re.compile("\n\n")  # Found in half the time that `in` takes.


def key_of(leaf: Variable | Indicator) -> Key:
    return leaf.name, isinstance(leaf, Indicator)


@dataclass(frozen=True)
class Block:
    source: str
    rows: Sequence[int]
    cells: Mapping[Key, str]

    def only(self, kept: Sequence[object]) -> Block:
        cells = {key: "\n".join(compress(text.split("\n"), kept)) for key, text in self.cells.items()}
        return Block(self.source, array("q", compress(self.rows, kept)), cells)

    def evaluate(self, expressions: Iterable[tuple[str, Expression]]) -> list[vectors.Vector]:
        """The values of expressions, each given with the label that an error calls it by."""
        known: dict[Expression, vectors.Vector] = {}
        categories = {name: text.split("\n") for (name, is_category), text in self.cells.items() if is_category}

        def value(node: Expression) -> vectors.Vector:
            if node in known:
                return known[node]
            if isinstance(node, Fraction):
                known[node] = vectors.constant(node, len(self.rows))
            elif isinstance(node, Variable):
                known[node] = vectors.parsed(self.cells[key_of(node)])
            elif isinstance(node, Indicator):
                known[node] = vectors.Exact([1 if cell == node.level else 0 for cell in categories[node.name]])
            else:
                known[node] = vectors.apply(node.name, [value(operand) for operand in node.operands])
            return known[node]

        found = []
        for label, expression in expressions:
            try:
                found.append(value(expression))
            except vectors.Undefined as error:
                position, cause = error.args
                raise BetahatError(f"row {self.rows[position]} of {self.source}: {label} {cause}") from None
        return found


@dataclass(frozen=True)
class Sample:
    """No block is empty. `orders` has every category of each column, and `incomplete` the rows that were left out."""

    blocks: Sequence[Block]
    orders: Mapping[str, Sequence[str]]
    incomplete: Sequence[int] = ()

    def __len__(self) -> int:
        return sum(len(block.rows) for block in self.blocks)

    def levels(self, name: str) -> list[str]:
        """The categories that occur, in order."""
        present = {cell for block in self.blocks for cell in block.cells[name, True].split("\n")}
        return [level for level in self.orders[name] if level in present]

    def whole(self) -> Block:
        first = self.blocks[0]
        cells = {key: "\n".join(block.cells[key] for block in self.blocks) for key in first.cells}
        return Block(first.source, [row for block in self.blocks for row in block.rows], cells)

    def at(self, positions: Iterable[int]) -> Iterator[Block]:
        """Just the observations at these positions, which count from 0."""
        wanted, start = set(positions), 0
        for block in self.blocks:
            span = range(start, start := start + len(block.rows))
            if not wanted.isdisjoint(span):
                yield block.only([position in wanted for position in span])


def read_sample(table: Table, expressions: Iterable[Expression]) -> Sample:
    """The rows in which every column of these expressions has a value."""
    columns: dict[Key, list[str]] = {}
    orders = {}
    for name, is_category in dict.fromkeys(key_of(leaf) for expression in expressions for leaf in leaves(expression)):
        if is_category:
            columns[name, True], orders[name] = as_categories(table, table.column(name))
        else:
            columns[name, False] = as_numbers(table, table.column(name))
        if not any(block.strip("\n") for block in columns[name, is_category]):
            raise BetahatError(f"column {name!r} of {table.name} has no values")
    blocks = []
    incomplete = array("q")
    start = 0
    for place, first in enumerate([*columns.values()][0] if columns else table.columns[0].read()):
        rows = table.rows[start : (start := start + first.count("\n") + 1)]
        block = Block(table.name, rows, {key: texts[place] for key, texts in columns.items()})
        if gappy := [text.split("\n") for text in block.cells.values() if _GAP.search(f"\n{text}\n")]:
            complete = list(map(all, zip(*gappy, strict=True)))
            incomplete.extend(row for row, kept in zip(rows, complete, strict=True) if not kept)
            block = block.only(complete)
        blocks += [block] if block.rows else []
    return Sample(blocks, orders, incomplete)
