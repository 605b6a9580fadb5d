"""Linear dependence among the columns of a matrix, stated as equations such as `total = a + b`."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from flint import arb_mat, fmpq_mat

from betahat.data.arithmetic.numbers import ratio
from betahat.data.arithmetic.precision import result
from betahat.errors import BetahatError
from betahat.rounding import Number, significant, written

_MOST_STATED = 5


@dataclass(frozen=True)
class Dependence:
    """One column is the sum of multiples of earlier ones. Columns count from 0."""

    column: int
    multiples: tuple[tuple[int, Number], ...]

    def describe(self, names: Sequence[str], ones: int | None = None) -> str:
        """The equation in words. `ones` is the column of ones, whose multiple is a bare number."""
        right = ""
        for column, multiple in self.multiples:
            size = _size(multiple)
            term = size if column == ones else names[column] if size == "1" else f"{size}·{names[column]}"
            right += (" - " if multiple < 0 else " + ") + term
        right = right.removeprefix(" + ") if right.startswith(" + ") else right.replace(" - ", "-", 1)
        return f"{names[self.column]} = {right or 0}"


class DependentColumns(BetahatError):
    """X'X is singular. `relations` holds the equations among the columns."""

    def __init__(self, found: Sequence[Dependence], names: Sequence[str], ones: int | None = None) -> None:
        self.relations = [dependence.describe(names, ones) for dependence in found]
        constant = [all(column == ones for column, _ in dependence.multiples) for dependence in found]
        stated = [text + " in every row" * flag for text, flag in zip(self.relations, constant, strict=True)]
        more = f"; and {len(found) - _MOST_STATED} more" if len(found) > _MOST_STATED else ""
        spare = ", ".join(names[dependence.column] for dependence in found[:_MOST_STATED]) + (", …" if more else "")
        cause = "a predictor is constant" if all(constant) else "the columns of X are linearly dependent"
        super().__init__(
            f"{cause}: {'; '.join(stated[:_MOST_STATED])}{more}. So X'X is singular, and many sets of coefficients "
            f"give the same fitted values. Leave out {spare}"
        )

    def __reduce__(self) -> tuple[object, ...]:
        return BetahatError, self.args


def _size(multiple: Number) -> str:
    short = significant(multiple, 12).copy_abs()
    if isinstance(multiple, Decimal):
        return f"{short.normalize():f}" + ("" if short == multiple.copy_abs() else "…")
    return written(short) if short == abs(multiple) else ratio(abs(multiple))


def dependences(rows: fmpq_mat) -> list[Dependence]:
    """Each column that depends on earlier ones, exactly; none at full column rank. X'X has the same ones as X."""
    reduced, rank = rows.rref()
    free: list[int] = []
    found = []
    for column in range(rows.ncols()):
        if len(free) < rank and reduced[len(free), column]:
            free.append(column)
        else:
            multiples = ((earlier, result(reduced[row, column])) for row, earlier in enumerate(free))
            found.append(Dependence(column, tuple(pair for pair in multiples if pair[1])))
    return found


def apparent_dependences(gram: arb_mat) -> list[Dependence]:
    """The same from an irrational X'X: each column whose distance from the earlier ones cannot be told from zero."""
    free: list[int] = []
    found = []
    size = gram.ncols()
    remainder = gram  # Of each column, the part that is orthogonal to the free ones so far.
    for column in range(size):
        if remainder[column, column] > 0:
            pivot = arb_mat(size, 1, [remainder[row, column] for row in range(size)])
            remainder = remainder - pivot * (pivot.transpose() / remainder[column, column])
            free.append(column)
        else:
            products = arb_mat(len(free), 1, [gram[row, column] for row in free])
            earlier = arb_mat(len(free), len(free), [gram[i, j] for i in free for j in free])
            multiples = zip(free, map(result, earlier.solve(products, nonstop=True).entries()), strict=True)
            found.append(Dependence(column, tuple(pair for pair in multiples if pair[1])))
    return found
