"""A table from a sheet of a workbook."""

import io
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from betahat.data.packed import Cells
from betahat.data.spelling import TWO_WAYS
from betahat.data.tables.layout import best_header, tabulate
from betahat.data.tables.splitting import Row
from betahat.data.tables.table import Table, joined
from betahat.errors import BetahatError, unknown

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_workbook(content: bytes, name: str, mentions: str, sheet: str | None) -> Table:
    """Without a choice of sheet, the first of the visible ones that have the most of the columns mentioned."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    from betahat.data.tables.extents import refuse_vast

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        hidden = [each.name for each in book.sheets_metadata if each.visible != SheetVisibleEnum.Visible]
        titles = [title for title in book.sheet_names if title not in hidden] if sheet is None else [sheet]
        refuse_vast(content, name, titles)
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
    except CalamineError as error:
        hint = "; delete any stray cell far from the table, or choose a sheet" * ("Cell limit" in str(error))
        raise BetahatError(f"cannot read {name} as a workbook: {error}{hint}") from None
    headers = {title: best_header(Sheet(cells), "", mentions) for title, cells in sheets.items()}
    found = {title: header for title, header in headers.items() if header}
    if hidden and sheet is None and not any(header.is_named for header in found.values()):
        fix = f"to read a hidden one, name it, as --sheet {hidden[0]!r}"
        raise BetahatError(f"no visible sheet of {name} has a column of the formula; {fix}")
    if not found:
        raise BetahatError(f"{name} is empty")
    title = max(found, key=lambda title: found[title].names_used)
    table = tabulate(Sheet(sheets[title]), found[title], name, "\t")
    if sum(header.names_used == found[title].names_used for header in found.values()) > 1:
        return replace(table, notes=(f"Several sheets have these columns; the first, {title}, is used.", *table.notes))
    return table


class Sheet:
    """Its rows, from column A. A stray cell far below the table puts a great many empty rows before it."""

    def __init__(self, sheet: Any) -> None:
        self._margin = [""] * (sheet.start[1] if sheet.start else 0)
        self._values, self.cells = sheet.iter_rows(), sheet.height * sheet.width
        self._ahead: deque[list[Any]] = deque()

    def __iter__(self) -> Iterator[Row]:
        while (values := self._ahead.popleft() if self._ahead else next(self._values, None)) is not None:
            yield [] if values.count("") == len(values) else self._margin + list(map(_text, values))

    def cut(self, count: int, width: int) -> Sequence[Cells] | None:
        """The next rows as columns, if a column of numbers beyond the first shows that all are observations."""
        self._ahead += islice(self._values, count - len(self._ahead))
        columns = [[""] * len(self._ahead)] * len(self._margin) + list(zip(*self._ahead, strict=False))
        are_numbers = [set(map(type, column)) == {float} for column in columns]
        if len(columns) != width or not any(are_numbers[1:]):
            return None
        self._ahead.clear()
        pairs = zip(columns, are_numbers, strict=True)
        return [_stored(column) if is_packed else joined(list(map(_text, column))) for column, is_packed in pairs]


def _stored(values: Sequence[Any]) -> Cells:
    from betahat.data.arrays.floats import Numbers, array_of

    return Numbers(array_of(values), _text)


def _text(value: object) -> str:
    """The text 1.234 in a cell may mean thousands. The number cannot, and one more zero says so."""
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    return text + "0" if TWO_WAYS.fullmatch(text) else text
