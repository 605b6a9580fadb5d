"""Linear hypotheses Rβ = r about a design: as given, or as what makes it a smaller model.

A hypothesis gives its rows [R r] at the working precision, since those of a smaller model may be irrational.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat

from betahat.data.arithmetic import matrices, vectors
from betahat.data.arithmetic.dependence import DependentColumns, dependences
from betahat.data.arithmetic.numbers import exact, ratio
from betahat.data.arithmetic.precision import Grid, result, settled
from betahat.data.design import Design, formula_for, lay_out
from betahat.data.sample import Sample
from betahat.data.solution import regressed
from betahat.data.tables.table import Column, Table
from betahat.errors import BetahatError
from betahat.formula import Factor, Kind, Operation
from betahat.formula.restrictions import Row, read_restrictions
from betahat.rounding import significant, written

_FRACTION = re.compile(r"(?m)^(?=\d+/)")
_MATRICES = re.compile(r"(?:R\s*=\s*)?\[(?P<R>[^=]*)\](?:\s*(?:[,;]?\s*r\s*)?=(?P<r>[^=]*))?")


@dataclass(frozen=True)
class Restrictions:
    """Independent and consistent. `equations` has each row in the names of the terms."""

    rows: tuple[tuple[Fraction, ...], ...]
    equations: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join(self.equations)

    def matrix(self) -> Grid:
        return [[fmpq(*entry.as_integer_ratio()) for entry in row] for row in self.rows]


def restrictions(terms: Sequence[str], R: Any, r: Any = None) -> Restrictions:
    """From equations, or from R and r, which may also be typed: "R = [0 1 -1; 0 0 1], r = [0 2]"."""
    if isinstance(R, list | tuple) and all(isinstance(one, str) and re.search(r"[=[]|^\W*[^\W\d]", one) for one in R):
        R = ", ".join(R)
    if isinstance(R, str) and r is None and (typed := _MATRICES.fullmatch(R.strip())):
        R = [re.findall(r"[^\s,\[\]]+", row) for row in re.split(r";|\]\s*,?\s*\[", typed["R"])]
        r = typed["r"] and re.findall(r"[^\s,;\[\]]+", typed["r"])
    if isinstance(R, str) and r is not None:
        raise BetahatError("equations have their own right sides, so leave out r")
    rows = read_restrictions(R, terms) if isinstance(R, str) else _rows(R, r, terms)
    if not rows:
        raise BetahatError("there is no restriction; write equations in the terms, as in 'x1 = x2, x3 = 0'")
    found = Restrictions(tuple(map(tuple, rows)), tuple(_equation(row, terms) for row in rows))
    _refuse_dependent(found)
    return found


def _listed(value: Any) -> list[Any]:
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple) else [value]


def _rows(R: Any, r: Any, terms: Sequence[str]) -> list[Row]:
    rows = list(map(_listed, _listed(R)))
    rows = [matrices.flat(rows)] if len(terms) > 1 and all(len(row) == 1 for row in rows) else rows
    right = [0] * len(rows) if r is None else matrices.flat(list(map(_listed, _listed(r))))
    if wrong := [len(row) for row in rows if len(row) != len(terms)]:
        raise BetahatError(f"a row of R has {wrong[0]} entries, but needs one for each of {', '.join(terms)[:200]}")
    if len(right) != len(rows):
        raise BetahatError(f"r needs an entry for each row of R, which is {len(rows)} and not {len(right)}")
    found = [[*map(exact, row), exact(value)] for row, value in zip(rows, right, strict=True)]
    if not all(any(row[:-1]) for row in found):
        raise BetahatError("a row of R is all zeros, so it restricts no coefficient")
    return found


def _equation(row: Row, terms: Sequence[str]) -> str:
    def number(value: Fraction) -> str:
        return written(short) if (short := significant(value, 12)) == value else ratio(value)

    parts = (
        (" - " if multiple < 0 else " + ") + (term if abs(multiple) == 1 else f"{number(abs(multiple))}*{term}")
        for multiple, term in zip(row, terms, strict=False)
        if multiple
    )
    left = "".join(parts)
    return f"{'-' * left.startswith(' - ')}{left[3:]} = {number(row[-1])}"


def _refuse_dependent(given: Restrictions) -> None:
    *R, r = matrices.transposed(given.matrix())
    for found in dependences(fmpq_mat(R)):
        equation, others = given.equations[found.column], ", ".join(given.equations[at] for at, _ in found.multiples)
        if sum(Fraction(size) * given.rows[at][-1] for at, size in found.multiples) != result(r[found.column]):
            raise BetahatError(f"the restrictions are inconsistent: {equation} contradicts {others}")
        raise BetahatError(f"the restriction {equation} is redundant: it follows from {others}. Leave it out")


@dataclass(frozen=True)
class Nesting:
    """That of all the fits of `design`, the mean is one that its `smaller` columns span, once `offset` is added."""

    design: Design
    smaller: Sequence[Factor]
    name: str
    offset: Factor | None = None

    def __str__(self) -> str:
        return self.name

    def matrix(self) -> Grid:
        """The smaller model is β = a + Aγ. So the rows of R span what is orthogonal to A, and r = Ra."""
        design, columns = self.design, [*self.smaller, *filter(None, [self.offset])]
        multiples, remainders = regressed(design, columns, design.regressors)
        for factor, remainder in zip(columns, settled(remainders), strict=True):
            if remainder != 0:
                raise BetahatError(
                    f"the models are not nested: {factor.label} is no linear combination of the columns of "
                    f"{design.formula.text}"
                )
        A = multiples[: len(self.smaller)]
        if A and (found := matrices.dependent(matrices.product(A, matrices.transposed(A)))):
            raise DependentColumns(found, [factor.label for factor in self.smaller])
        if len(A) == len(design.regressors):
            raise BetahatError("the two models span the same columns, so there is nothing to test")
        R = matrices.solutions(A) if A else matrices.identity(len(design.regressors))
        r = matrices.product(R, matrices.column(multiples[-1])) if self.offset else [[fmpq(0)]] * len(R)
        return [[*row, *value] for row, value in zip(R, r, strict=True)]


Hypothesis = Restrictions | Nesting


def on_the_same_rows(design: Design, text: str) -> Design:
    """Another formula, for the observations and the weights of this design."""
    sample, formula = design.sample, design.formula
    bare = {f.label for term in formula.terms for f in term if f.kind is Kind.EITHER and f.label in design.levels}
    columns = {}
    for key in sorted(sample.blocks[0].columns):  # Of a column that is read both ways, the categories come last.
        name, is_category = key
        cells = [block.columns[key] for block in sample.blocks]
        if not is_category:  # A sign tells a fraction from a date.
            cells = [_FRACTION.sub("+", block) if isinstance(block, str) and "/" in block else block for block in cells]
        columns[name] = Column(name, cells.copy, tuple(sample.orders[name]) if name in bare else ())
    rows = sample.rows
    table = Table(sample.blocks[0].source, list(columns.values()), rows, decimal=".")
    try:
        return lay_out(replace(formula_for(table, text), weights=formula.weights), table)
    except BetahatError as error:
        raise BetahatError(f"in the smaller model, which can use the larger one's columns: {error}") from None


def nesting(larger: Design, smaller: Design) -> Nesting:
    if smaller.instruments:
        raise BetahatError("the smaller model has instruments of its own; give just its formula")
    ours, theirs = larger.formula, smaller.formula
    if ours.response.expression != theirs.response.expression:
        names = f"{ours.response.label} and {theirs.response.label}"
        raise BetahatError(f"the models are not nested: they have different responses, {names}")
    if (ours.weights and ours.weights.expression) != (theirs.weights and theirs.weights.expression):
        raise BetahatError("the models are not nested: they have different weights")
    if len(smaller.regressors) > len(larger.regressors):
        raise BetahatError(f"{theirs.text} has more coefficients than {ours.text}; the larger model comes first")
    offset = None
    if ours.target.expression != theirs.target.expression:
        offset = Factor("the offset", Operation("-", (ours.target.expression, theirs.target.expression)))
    design = replace(larger, sample=_joined(larger.sample, smaller.sample))
    return Nesting(design, smaller.regressors, theirs.text, offset)


def _joined(larger: Sample, smaller: Sample) -> Sample:
    """The columns of both. A column that both have must be the same."""
    if len(larger) != len(smaller):
        raise BetahatError(
            f"the models were fitted to different rows, {len(larger):,} and {len(smaller):,}; "
            "give the smaller one as a formula, to fit it to the rows of the larger"
        )
    ours, theirs = larger.blocks[0], smaller.blocks[0]
    for key in sorted(ours.columns.keys() & theirs.columns.keys()):
        name, is_category = key
        if [block.columns[key] for block in larger.blocks] != [block.columns[key] for block in smaller.blocks]:
            first, second = larger.text(key), smaller.text(key)
            if first != second and (
                is_category or any(vectors.signs(vectors.subtract(vectors.parsed(first), vectors.parsed(second))))
            ):
                raise BetahatError(f"the models were fitted to different rows: the values of {name} differ")
    training = {**theirs.training, **ours.training}
    if theirs.columns.keys() <= ours.columns.keys() and len(training) == len(ours.training):
        return larger
    further = {key: iter(smaller.text(key).split("\n")) for key in theirs.columns if key not in ours.columns}
    blocks = []
    for block in larger.blocks:
        cells = {key: "\n".join(next(source) for _ in block.rows) for key, source in further.items()}
        blocks.append(replace(block, columns={**block.columns, **cells}, training=training))
    return replace(larger, blocks=blocks)
