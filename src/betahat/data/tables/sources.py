"""A table from wherever it is: a text file, a workbook, standard input, or columns in memory."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from numbers import Rational
from typing import Any

from betahat.data.arithmetic.numbers import TOO_LONG
from betahat.data.packed import Cells, encoded, is_large
from betahat.data.spelling import tidy
from betahat.data.tables.layout import best_delimiter, tabulate
from betahat.data.tables.splitting import Rows
from betahat.data.tables.table import BLOCK, Column, Table, folded, joined
from betahat.data.tables.workbooks import SIGNATURES, read_workbook
from betahat.errors import BetahatError, unknown
from betahat.files import decode_with_doubt, read_bytes

LARGEST_FILE = 500_000_000

_SEARCHED = 1_000_000
_BEYOND_ASCII = bytes(range(128, 256))


def read_table(
    source: Any, mentions: str = "", *, decimal: str | None = None, sheet: str | None = None, columns: Any = None
) -> Table:
    """`mentions` names some of the columns, which tells the header from a title. `columns` names those of an array."""
    if decimal not in (None, ".", ","):
        raise unknown("decimal mark", str(decimal), ".,")
    if isinstance(source, str | os.PathLike | io.IOBase):
        table = _from_file(source, mentions, sheet)
    else:
        table = _from_memory(source, columns)
    if not table.rows:
        raise BetahatError(f"{table.name} has no rows of data")
    return replace(table, decimal=decimal)


def _from_file(source: Any, mentions: str, sheet: str | None) -> Table:
    name, is_doubtful = "the table", False
    if isinstance(source, io.IOBase):
        content = source.read()
    elif isinstance(source, str) and "\n" in source:
        content = source
    else:
        name = "standard input" if source == "-" else os.fspath(source)
        content = read_bytes(source, LARGEST_FILE)
    if isinstance(content, bytes):
        if content.startswith(SIGNATURES):
            return read_workbook(content, name, mentions, sheet)
        if not content.isascii():  # ASCII is UTF-8 already, and its bytes are then never copied.
            content, is_doubtful = decode_with_doubt(content, name)
    content = encoded(content) if isinstance(content, str) else content
    if sheet is not None:
        raise BetahatError(f"{name} is not a workbook, so it has no sheet {sheet!r}")
    start = content if len(content) <= _SEARCHED else content[:_SEARCHED].rstrip(_BEYOND_ASCII)  # Whole letters only.
    if not (found := best_delimiter(start, mentions)):
        raise BetahatError(f"{name} is empty")
    delimiter, header = found
    table = tabulate(Rows(content, delimiter), header, name, delimiter)
    return replace(table, is_doubtful=is_doubtful, mentions=folded(mentions))


def _from_memory(source: Any, names: Any) -> Table:
    columns = []
    lengths = {}
    named = list(_named_columns(source, names))
    for name, values in named:
        if isinstance(values, Mapping):
            values = list(values.values())
        elif isinstance(values, str) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
            values = [values]
        elif not hasattr(values, "__getitem__"):
            values = list(values)
        elif getattr(values, "ndim", 1) > 1:
            values = _flattened(name, values)
        lengths[len(values)] = name
        columns.append(Column(tidy(str(name)), cache(partial(_blocks, values, len(named))), _categories(values)))
    if len(lengths) > 1:
        listing = " but ".join(f"{name!r} has {length}" for length, name in list(lengths.items())[:2])
        raise BetahatError(f"the columns differ in their number of values: {listing}")
    return Table("the table", columns, range(1, max(lengths, default=0) + 1))


def _flattened(name: object, array: Any) -> Any:
    """An n×1 array is a column too."""
    if sorted(array.shape)[-2] > 1 or not hasattr(array, "ravel"):
        raise BetahatError(f"column {name!r} has more than one dimension")
    return array.__array__().ravel()


def _named_columns(source: Any, names: Any) -> Iterable[tuple[object, Any]]:
    if hasattr(source, "get_columns"):  # polars
        return [(series.name, series) for series in source.get_columns()]
    if hasattr(source, "items"):  # A dict, or pandas.
        return source.items()
    if fields := getattr(getattr(source, "dtype", None), "names", None):
        return [(field, source[field]) for field in fields]
    if isinstance(source, Sequence) and all(isinstance(row, Mapping) for row in source):
        return [(key, [row.get(key) for row in source]) for key in {key: None for row in source for key in row}]
    if getattr(source, "ndim", None) == 2:
        columns = list(source.T)
    elif isinstance(source, Sequence) and all(isinstance(row, list | tuple) for row in source):
        if len(set(map(len, source))) > 1:
            raise BetahatError("the rows differ in their number of values")
        columns = list(zip(*source, strict=True))
    else:
        kind = type(source).__name__
        raise BetahatError(f"a table is a path, a dict of columns, a data frame or a 2-D array, not this {kind}")
    names = [f"x{place}" for place in range(1, len(columns) + 1)] if names is None else list(names)
    if len(names) != len(columns):
        raise BetahatError(f"the table has {len(columns)} columns, but {len(names)} are named")
    return zip(names, columns, strict=True)


def _categories(values: Any) -> tuple[str, ...]:
    return tuple(tidy(str(category)) for category in getattr(getattr(values, "dtype", None), "categories", ()))


def _blocks(values: Any, width: int) -> Sequence[Cells]:
    """A float stands for the shortest decimal that gives it back, at its own precision."""
    starts = range(0, len(values), BLOCK)
    if is_large(len(values) * width):
        from betahat.data.arrays.floats import Numbers, array_of

        if (array := array_of(values)) is not None:
            return [Numbers(array[start : start + BLOCK]) for start in starts]
    if str(getattr(values, "dtype", "")).lower() in ("float16", "float32"):
        values = values.to_numpy() if hasattr(values, "to_numpy") else values
    else:
        values = getattr(values, "tolist", getattr(values, "to_list", lambda: list(values)))()
    return [_block(values[start : start + BLOCK]) for start in starts]


def _block(values: Sequence[object]) -> str:
    try:
        block = joined(["" if value is None else str(value) for value in values])
    except ValueError:  # Python will not write out an integer of thousands of digits.
        raise BetahatError(f"a number in the table {TOO_LONG}") from None
    if "/" not in block:
        return block
    cells = zip(values, block.split("\n"), strict=True)  # A sign tells the fraction 2019/20 from a season.
    return "\n".join("+" + cell if isinstance(value, Rational) and cell[0] != "-" else cell for value, cell in cells)
