"""A column read as numbers or as categories. In the blocks that come out, an empty cell is a missing value.

Invariant: nothing is guessed. A cell that is not like the others, or that has two readings, is an error that names it.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

from betahat.data.arithmetic.numbers import TOO_LONG, exact, is_too_long, ratio
from betahat.data.packed import Cells, Packed, each, is_large, texts
from betahat.data.spelling import NO_CATEGORY, NO_NUMBER, TRUTHS, TWO_WAYS, readings, tidy
from betahat.data.tables.table import Column, Table
from betahat.errors import BetahatError

# Lines of plain numbers, or empty. The first branch matches the usual ones twice as fast as the second.
_PLAIN = re.compile(
    r"(?:(?:-?+[0-9]{1,99}+\.?+[0-9]{0,99}+\n)++"
    r"|(?:-?+(?:[0-9]{1,99}+(?:\.[0-9]{0,99}+)?+|\.[0-9]{1,99}+)(?:e[-+]?+[0-9]{1,2}+)?+)?+\n)*+"
)
_NEXT_SPELLED = re.compile(f"({_PLAIN.pattern})(.*)")
_SHOWS_A_POINT = re.compile(r"\.\d\d?\b|\.\d{4}|\b0\.|\d{4}\.")
_MEASURED = re.compile(r"[-+−<>~≈$€£ ]*[.,]?\d")
_MOST_NUMBERED_LEVELS = 12
_CODE = re.compile(r"0[0-9]+|[0-9]+[eE][0-9]+|[0-9]+/[0-9]+")  # Such as 01, 1e3 or 3/4, whose spelling may matter.
_DATE = re.compile(r"(?:0?[1-9]|1[0-2])/(?:[1-9]|[12][0-9]|3[01])|(?:[12][0-9]|3[01])/(?:[1-9]|1[0-2])")
_HALVINGS = frozenset(f"{top}/{bottom}" for bottom in (2, 4, 8, 16) for top in range(1, bottom, 2))


def _fault(table: Table, column: Column, cell: str, problem: str) -> BetahatError:
    row = next(row for row, other in zip(table.rows, each(column.read()), strict=True) if other == cell)
    table.trust(cell, f"row {row}")
    return BetahatError(f"row {row} of {table.name}, column {column.name!r}: {cell.strip()[:40]!r} {problem}")


def is_categorical(table: Table, column: Column) -> bool:
    """Whether a column holds no number at all. Dates and quantities with units are refused, not made categories."""
    if column.order:
        return True
    words: dict[str, None] = {}
    for cell in each(column.blocks()):
        if cell not in words and cell.strip().casefold() not in NO_NUMBER:
            if readings(cell):
                return False
            words[cell] = None
    varied = len(words) > min(_MOST_NUMBERED_LEVELS, len(table.rows) / 2)
    return bool(words) and not (varied and 2 * sum(bool(_MEASURED.match(word)) for word in words) > len(words))


def as_categories(table: Table, column: Column) -> tuple[list[str], list[str]]:
    """The blocks, and the categories in order: as declared, else by size if all are numbers, else alphabetically."""
    distinct = dict.fromkeys(each(column.read()))
    labels = {cell: "" if tidy(cell).casefold() in NO_CATEGORY else tidy(cell) for cell in distinct}
    order = list(column.order) or sorted(set(labels.values()) - {""}, key=lambda label: (label.casefold(), label))
    if not column.order and all(readings(label) or label.casefold() in NO_NUMBER for label in order):
        plain = dict(zip(each(column.read()), each(_plain_numbers(table, column)), strict=True))
        labels = {cell: text and _number_label(tidy(cell), text) for cell, text in plain.items()}
        order = sorted(set(labels.values()) - {""}, key=lambda label: (exact(label), label))
    for label in order:
        table.trust(label, f"column {column.name!r}")
    if all(cell == label for cell, label in labels.items()):
        return column.read(), order
    return ["\n".join(map(labels.__getitem__, block.split("\n"))) for block in column.read()], order


def _number_label(cell: str, plain: str) -> str:
    """2.0 is level 2, but 1.10 is not level 1.1. It depends on no other cell, so that new rows find their levels."""
    if _CODE.fullmatch(cell):
        return cell
    return ratio(value) if (value := exact(plain)).denominator == 1 else re.sub(r"^\+?(-?)0?\.", r"\g<1>0.", plain)


def read_ahead(table: Table, names: Iterable[str]) -> None:
    """Block by block, since the columns of a file share its bytes, which are then in the processor's cache."""
    if table.delimiter and is_large(len(table.rows) * len(table.columns)):
        for cells in chain.from_iterable(zip(*(table.column(name).blocks() for name in names), strict=True)):
            if isinstance(cells, Packed):
                cells.decimals()


def as_numbers(table: Table, column: Column) -> Sequence[Cells]:
    """Blocks of plain numbers, such as `-1234.5`, `4e-4` or `1/3`."""
    if is_large(len(table.rows) * len(table.columns)) and (found := _decimals(table, column)):
        return found
    blocks = _plain_numbers(table, column)
    if len(table.rows) > 1 and any("/" in block for block in blocks):
        cells = [cell for cell in dict.fromkeys(each(column.read())) if cell.strip().casefold() not in NO_NUMBER]
        if all(_DATE.fullmatch(tidy(cell)) for cell in cells) and not _HALVINGS.issuperset(map(tidy, cells)):
            fix = f"write dates as numbers of days, or put + before a fraction, as in +{tidy(cells[0])}"
            raise _fault(table, column, cells[0], f"and the rest of the column may be dates or fractions; {fix}")
    return blocks


def _decimals(table: Table, column: Column) -> Sequence[Cells] | None:
    """All the blocks read at once, if no cell needs a closer look and the point is the decimal mark."""
    from betahat.data.arrays.fields import packed

    found = []
    for block in column.blocks():
        if (numbers := packed(block).decimals()) is None:
            return None
        found.append(numbers)
    pointed = [block for block in found if block.places]
    is_sure = not pointed or any(map(_SHOWS_A_POINT.search, texts(pointed[:1])))
    return found if is_sure or _mark_for(table, column, ".") == "." else None


def _plain_numbers(table: Table, column: Column) -> list[str]:
    blocks = column.read()
    spelled = [block for block in blocks if not _is_plain(block)]
    if not spelled and not _may_be_grouped(table, blocks):
        return blocks
    if table.delimiter == ";" and not any("." in block for block in blocks) and not _has_two_ways_only(blocks):
        swapped = [block.replace(",", ".") for block in blocks]
        if all(map(_is_plain, swapped)):
            return swapped
    reader = _Reader(table, column)
    return [reader.plain(block) for block in blocks]


def _is_plain(block: str) -> bool:
    return _PLAIN.fullmatch(block + "\n") is not None


def _has_two_ways_only(blocks: list[str]) -> bool:
    """Whether there are cells such as 1.234, and no other cell with a point or a comma to say what they mean."""
    marked = (cell for cell in each(blocks) if "." in cell or "," in cell)
    first = next(marked, "")
    return bool(TWO_WAYS.fullmatch(first)) and all(map(TWO_WAYS.fullmatch, marked))


def _may_be_grouped(table: Table, blocks: list[str]) -> bool:
    return bool(table.delimiter) and table.decimal != "." and _has_two_ways_only(blocks)


def _mark_for(table: Table, column: Column, sign: str) -> str | None:
    """For a cell such as 1,234: the mark that was given, else what the other columns show, else the custom."""
    if sign == "." and not table.delimiter:
        return "."
    if table.decimal:
        return table.decimal
    shown = {mark for mark, found in table.decimal_marks.items() if any(other is not column for other in found)}
    customary = {";": ",", ",": "."}.get(table.delimiter)
    if shown == {"."} or (shown == {","} and (sign == "," or customary == ",")):
        return shown.pop()
    if not shown and (customary == "." or (sign == ",") == (customary == ",")):
        return customary or "."
    return None


class _Reader:
    """Reads a column cell by cell, once it has found the column's decimal mark."""

    def __init__(self, table: Table, column: Column) -> None:
        self.table, self.column = table, column
        self.mark = self._own_mark()
        self.first = next((cell for cell in each(column.read()) if cell.strip().casefold() not in NO_NUMBER), "")

    def plain(self, block: str) -> str:
        number = cache(self._number)
        if self.mark == "." and "%" not in self.first and self.first.strip().casefold() not in TRUTHS:
            return _NEXT_SPELLED.sub(lambda match: match[1] + number(match[2]), block + "\n")[:-1]
        return "\n".join(map(number, block.split("\n")))

    def _number(self, cell: str) -> str:
        word = tidy(cell).casefold()
        if word in NO_NUMBER:
            return ""
        if word in TRUTHS and self.first.strip().casefold() in TRUTHS:
            return TRUTHS[word]
        found = readings(cell)
        if not found:
            name = self.column.name if self.column.name.isidentifier() else f"`{self.column.name}`"
            hint = f"correct it, write NA if it is missing, or write C({name}) if the column holds categories"
            raise self._fault(cell, f"is not a number; {hint}")
        if self.mark not in found:
            raise self._fault(cell, f"is not a number when the decimal mark is {self.mark!r}")
        if ("%" in cell) != ("%" in self.first):
            raise self._fault(cell, f"and {self.first.strip()!r} above it are not both percentages")
        if is_too_long(found[self.mark]):
            raise self._fault(cell, TOO_LONG)
        return found[self.mark]

    def _fault(self, cell: str, problem: str) -> BetahatError:
        return _fault(self.table, self.column, cell, problem)

    def _own_mark(self) -> str:
        witnesses: dict[str, list[str]] = {".": [], ",": []}
        doubtful: dict[str, str] = {}
        blocks = self.column.read()
        if not any("," in block for block in blocks) and any(map(_SHOWS_A_POINT.search, blocks)):
            return "."
        for cell in each(blocks):
            sign = "." if "." in cell else "," if "," in cell else ""
            found = readings(cell) if sign and not (sign in doubtful and TWO_WAYS.fullmatch(cell)) else {}
            if len(found) == 1 and len(cells := witnesses[next(iter(found))]) < 2:
                cells.append(cell)
            elif len(set(found.values())) > 1:
                doubtful.setdefault(sign, cell)
        if all(witnesses.values()):
            usual, odd = sorted(witnesses.values(), key=len, reverse=True)
            raise self._fault(odd[0], f"has another decimal mark than {usual[0].strip()!r} in the same column")
        for mark, cells in witnesses.items():
            # One slip, 1,5 among 1.234 and 2.345, must not turn the others into thousands.
            if cells and (set(doubtful) <= {mark} or len(cells) > 1 or len(re.findall("[.,]", cells[0])) > 1):
                return mark
        marks = set()
        for sign, cell in doubtful.items():
            if not (usual_mark := _mark_for(self.table, self.column, sign)):
                raise self._two_ways(cell)
            marks.add(usual_mark)
        if len(marks) > 1:
            raise self._two_ways(doubtful[","])
        return marks.pop() if marks else "."

    def _two_ways(self, cell: str) -> BetahatError:
        choices = " or ".join(sorted(readings(cell).values()))
        return self._fault(cell, f"could be {choices}; give the decimal mark, as --decimal . or --decimal ,")
