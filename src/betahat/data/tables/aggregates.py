"""Whether a row holds the sums, the means or another statistic of other rows, and how easily that could be chance."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import chain, islice

from betahat.data.packed import each
from betahat.data.spelling import readings
from betahat.data.tables.table import Column, Table

_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    "sum": math.fsum,
    "mean": statistics.fmean,
    "median": statistics.median,
    "min": min,
    "max": max,
    "sd": statistics.stdev,
    "variance": statistics.variance,
    "count": len,
}
_COLUMNS_COMPARED, _ROWS_CONSULTED = 8, 200
_DIGITS = 12
_LARGEST = 1e100


class Aggregates:
    """Rows go by their place in the table, from 0. Floats will do, since nothing here enters a fit."""

    def __init__(self, table: Table) -> None:
        columns, customary = table.columns, "," if table.delimiter == ";" else "."
        self._columns = columns
        self._mark = cache(lambda at: _mark(columns[at], len(table.rows), customary))
        self._values = cache(lambda at: _values(columns[at], self._mark(at)))

    def numbers(self, place: int) -> list[tuple[int, Decimal]]:
        """The first few in a row, each with its column."""
        cells = enumerate(column.cell(place) for column in self._columns)
        texts = ((at, found.get(self._mark(at), "/")) for at, cell in cells if (found := readings(cell)))
        return list(islice(((at, Decimal(text)) for at, text in texts if "/" not in text), _COLUMNS_COMPARED))

    def chances(self, place: int, others: Sequence[int], names: Sequence[str]) -> Iterator[float]:
        """For each number in a row, how easily it would be one of these statistics by accident; 0 if it is none."""
        for at, stated in self.numbers(place):
            values = self._values(at)
            sample = [value for other in others if abs(value := values[other]) < _LARGEST]
            yield min(filter(None, (_chance(name, sample, stated) for name in names)), default=0)


def _mark(column: Column, rows: int, customary: str) -> str:
    cells = chain(islice(each(column.blocks()), _ROWS_CONSULTED), [column.cell(rows - 1)])
    found = (readings(cell) for cell in cells if "." in cell or "," in cell)
    return next((next(iter(marks)) for marks in found if len(marks) == 1), customary)


def _values(column: Column, mark: str) -> list[float]:
    @cache
    def spelled(cell: str) -> float:
        text = readings(cell).get(mark, "/")
        return math.nan if "/" in text else float(text)

    found = []
    for cell in each(column.blocks()):
        try:
            found.append(float(cell if mark == "." else cell.replace(".", "_").replace(",", ".")))
        except ValueError:
            found.append(spelled(cell))
    return found


def _chance(name: str, sample: list[float], stated: Decimal) -> float:
    if len(sample) < 1 + (name in ("sd", "variance")) or not abs(value := float(stated)) < _LARGEST:
        return 0
    unit = 10.0 ** min(max(int(stated.as_tuple().exponent), stated.adjusted() - _DIGITS, -100), 100)
    rounding = unit / 2 + abs(value) * 1e-14
    if name == "sum":  # The parts may have been rounded after they were added up.
        rounding = max(rounding, min(unit * math.sqrt(len(sample)), abs(value) / 200))
    if abs(_STATISTICS[name](sample) - float(stated)) > rounding:
        return 0
    low, high = min(sample), max(sample)
    step = max(2 * rounding, unit * math.gcd(*(round(each / unit) for each in [value, *sample[:_ROWS_CONSULTED]])))
    is_far_out = len(sample) > 3 and value > 1.5 * max(high, -low)
    return step / max(high - low, step) * (0.01 if is_far_out else 1)
