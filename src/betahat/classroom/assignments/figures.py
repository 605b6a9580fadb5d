"""The numbers that an answer puts down, and for which quantities: in formulas, as a fitted line, or in a few words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from betahat import model as m
from betahat.checker import Step
from betahat.checker.arithmetic.amounts import Amount
from betahat.checker.arithmetic.forms import is_calculation
from betahat.classroom.assignments.calculations import Calculation, entries_of
from betahat.classroom.assignments.typed_numbers import DIGITS, NUMBER, as_number, number_of
from betahat.model import Expr

_LAYOUT = re.compile(r"\\(?:text\w*|math\w+|boxed|left|right|cdot|times|[,;! ])|[${}*·×]")
_PROGRAM = re.compile(r"\b(?:lm|ols|OLS|lstsq|solve|polyfit|LinearRegression|LINEST|linregress)\(")
_NOT_OF = r"(?<!of the )(?<!for the )(?<!of )"
_IS = r"(?: estimate| coefficient)?(?: is| of| equals|:| ?[=≈])?(?: about| approximately)? ?"


@dataclass(frozen=True)
class Figure:
    """A `number` as it was typed for a scalar `quantity`, after the members of its chain that are its `working`."""

    quantity: Expr
    number: Expr
    working: tuple[Expr, ...] = ()

    @property
    def sums(self) -> list[Expr]:
        """The working that is arithmetic on numbers alone."""
        return [each for each in self.working if m.is_scalar(each) and not m.free(each) and Amount(each).exists]


def _plain(text: str) -> str:
    return " ".join(_LAYOUT.sub("", text.replace("}{", " / ")).replace("−", "-").split())


def numbers_in(text: str) -> list[Expr]:
    """A percentage may mean a share, or a quantity that is measured in per cent."""
    text = _plain(text)
    shares = [f"{Decimal(each.replace(' ', '')).scaleb(-2):f}" for each in re.findall(rf"({NUMBER}) ?\\?%", text)]
    found = map(number_of, dict.fromkeys([*re.findall(NUMBER, text), *shares]))
    return [each for each in found if each is not None]


def in_formulas(steps: Sequence[Step]) -> Iterator[Figure]:
    """Each chain that ends in numbers gives one for each entry of its first member."""
    chains: list[list[Expr]] = []
    for step in steps:
        if step.lhs is None or step.rhs is None or step.relation not in ("=", "≈", ":="):
            continue
        if chains and chains[-1][-1] == step.lhs and step.subject != step.lhs:
            chains[-1].append(step.rhs)
        else:
            chains.append([step.lhs, step.rhs])
    for first, *working, last in chains:
        if m.free(first) and not m.free(last) and m.shape(first) == m.shape(last) and Amount(last).exists:
            cells = _cells(last)
            for entry, cell in zip(entries_of(first), cells, strict=False):
                yield Figure(entry, cell, (*working, *[last] * is_calculation(last)))


def _cells(matrix: Expr) -> list[Expr]:
    """As they were typed, if it is a plain array."""
    array = matrix.operands[0] if isinstance(matrix, m.Transposed) and 1 in m.shape(matrix) else matrix
    typed = isinstance(array, m.Blocks) and all(map(m.is_scalar, array.operands))
    return list(array.operands) if typed else entries_of(matrix)


def in_words(text: str, calculation: Calculation) -> Iterator[Figure]:
    """From "the slope is 0.6", and from a fitted line such as 2.2 + 0.6x."""
    model, text = calculation.model, _plain(text)
    if not model.k.is_Integer:
        return
    names = {"slope": 1} if model.k == 1 else {}
    for word, j in (names | ({"intercept": 0} if model.intercept else {})).items():
        for found in re.finditer(rf"{_NOT_OF}\b{word}{_IS}({NUMBER})(?! ?[-+/(=])", text, re.I):
            yield Figure(model.estimate(j), as_number(found[1]))
    terms = calculation.data.fit.terms[model.intercept :] if calculation.data else ["x"] * model.k
    letters = ["x(?:_?i)?"] if model.k == 1 else [f"x_?i?{j + 1}" for j in range(model.k)]
    slopes = (rf" ?([-+] ?{DIGITS}) ?(?:{own}|{re.escape(term)})" for own, term in zip(letters, terms, strict=True))
    if model.intercept and model.k:
        for found in re.finditer(rf"({NUMBER}){''.join(slopes)}(?![\w^']| ?[-+] ?\d)", text, re.I):
            for j in (*range(1, model.k + 1), 0):
                yield Figure(model.estimate(j), as_number(found[j + 1]))


def without_code(text: str) -> str:
    return re.sub(r"(?s)```.*?(?:```|\Z)", " ", text)


def fits_by_program(text: str) -> bool:
    return bool(_PROGRAM.search(text))
