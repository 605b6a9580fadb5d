"""The data in a table: columns or rows of observations, or an analysis of variance."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from betahat import model as m
from betahat.checker.diagnosis import Builder
from betahat.errors import BetahatError
from betahat.model import Expr, LinearModel
from betahat.proof import Undecided
from betahat.reader import read_expression
from betahat.reader import syntax as s

MOST_OBSERVATIONS = 200
Cells = Sequence[s.Cell]

_SUMMARY = re.compile(r"\W*(?:totals?|sums?|means?|averages?|Σ|∑)\b", re.IGNORECASE)
_LETTER = re.compile(r"(?:^|[\s(,])([xXyY](?:_?\d)?)(?:_i)?(?:\)|$|\s*[(,:=])")
_SOURCES = {"regression": r"regr|model|explained", "residual": r"error|resid", "total": r"total|corrected"}


def _number(cell: s.Cell, meaning: Builder) -> Expr | None:
    value = meaning(cell.value) if cell.value else None
    return value if value is not None and m.is_scalar(value) and not m.free(value) else None


def _heading(cell: s.Cell, meaning: Builder, model: LinearModel) -> Expr | None:
    """The column of the data that a heading such as "xᵢ" or "Hours (x)" names."""
    try:
        letter = _LETTER.search(cell.text)
        node = cell.value or (letter and read_expression(letter[1]))
    except BetahatError:
        return None
    value = meaning(node) if node else None
    if isinstance(value, m.Entry) and value.row.is_Symbol:
        value = value.matrix if m.shape(value.matrix)[1] == 1 else m.Column(value.matrix, value.col)
    whole = value.matrix if isinstance(value, m.Column) else value
    return value if value is not None and whole in (model.X, model.y) and m.shape(value)[1] == 1 else None


def _observations(rows: Sequence[Cells], meaning: Builder, model: LinearModel) -> list[tuple[Expr, Expr]]:
    """The headings are in the first row. A table with a gap or with dots may not show all the data."""
    body = [row for row in rows[1:] if not any(_SUMMARY.match(cell.text) for cell in row)]
    found = {}
    for place, cell in enumerate(rows[0] if len(body) > 1 else ()):
        if (column := _heading(cell, meaning, model)) is not None:
            if len(body) > MOST_OBSERVATIONS:
                raise Undecided(f"a table of more than {MOST_OBSERVATIONS} observations is not read")
            values = [_number(row[place], meaning) for row in body]
            if None in values or column in found or model.n.is_Integer and model.n != len(values):
                return []
            found[column] = m.blocks([[value] for value in values])
    predictors = [column for column in found if column != model.y]
    sizes = [(model.n, len(body))] + [(model.k, len(predictors))] * (len(predictors) > 1)
    return [
        *((m.written(size), m.written(value)) for size, value in sizes if size.free_symbols and found),
        *found.items(),
    ]


def _variation(rows: Sequence[Cells], meaning: Builder, model: LinearModel) -> Iterator[tuple[Expr, Expr]]:
    squares = {"regression": model.ss_regression, "residual": model.ss_residual, "total": model.ss_total}
    degrees = {"regression": model.k, "residual": model.n - model.p, "total": model.n - int(model.intercept)}
    columns = ((r"SS|sums? (?:of )?sq.*", squares), (r"d\.?f\.?|degrees.*", degrees))
    for row in rows[1:]:
        source = next((key for key, words in _SOURCES.items() if re.match(words, row[0].text, re.IGNORECASE)), None)
        for heading, cell in zip(rows[0], row, strict=True) if source else ():
            for words, quantities in columns:
                if re.fullmatch(words, heading.text, re.IGNORECASE) and (value := _number(cell, meaning)) is not None:
                    yield m.written(quantities[source or ""]), value


def data_in(table: s.Table, meaning: Builder, model: LinearModel) -> list[tuple[Expr, Expr]]:
    """Each quantity with its numbers. Raises `Undecided` for more data than we read."""
    width = max(map(len, table.rows), default=0)
    rows = [row for row in table.rows if len(row) == width and any(cell.text for cell in row)]
    if len(rows) < 2 or width < 2:
        return []
    found = _observations(rows, meaning, model) or _observations(list(zip(*rows, strict=True)), meaning, model)
    return found or [(quantity, value) for quantity, value in _variation(rows, meaning, model) if m.free(quantity)]
