"""The numbers that an answer puts down, and for which quantities: in formulas, as a fitted line, or in a few words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from betahat import model as m
from betahat.checker import Step
from betahat.checker.arithmetic.amounts import Amount, first_miss, rounded_input
from betahat.checker.arithmetic.forms import is_calculation, is_number
from betahat.checker.decimals import decimal, is_decimal
from betahat.classroom.assignments.calculations import Calculation, entries_of
from betahat.model import Expr

_DIGITS = r"(?:\d{1,15}(?:\.\d{1,20})?|\.\d{1,20})(?![.,]?\d|[eE][-+]?\d)"
_NUMBER = rf"(?<![\w.^/])(?:- ?)?{_DIGITS}"
_LAYOUT = re.compile(r"\\(?:text\w*|math\w+|boxed|left|right|cdot|times|[,;! ])|[${}*·×]")
_PROGRAM = re.compile(
    r"\b(?:lm|ols|OLS|lstsq|solve|polyfit|LinearRegression|LINEST|linregress)\(|(?m:^\. ?reg(?:ress)? )"
)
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


def numerals(expr: Expr) -> list[Expr]:
    """Those that were typed, less exponents and indices."""
    if is_decimal(expr) or expr.is_Integer:
        return [expr]
    if not isinstance(expr, m.Node) or isinstance(expr, (m.Named, m.Entry)):
        return []
    return [each for part in expr.operands[: 1 if isinstance(expr, m.Power) else None] for each in numerals(part)]


def digits_of(number: Expr) -> int:
    """How many are significant."""
    last = numerals(number)[:1]
    return len(Decimal(last[0].name if is_decimal(last[0]) else abs(int(last[0]))).as_tuple().digits) if last else 0


def is_exactly(number: Expr, value: Expr) -> bool:
    return first_miss(Amount(number), Amount(value)) is None


def agrees(number: Expr, value: Expr, digits: int = 2) -> bool:
    """To the digits shown. A fraction is exact, and so is a whole number of fewer than `digits` digits."""
    typed = numerals(number)[:1] if is_number(number) else numerals(number)
    rounded = [each for each in typed if is_decimal(each) or is_number(number) and digits_of(each) >= digits]
    return first_miss(Amount(value), Amount(number, {each: rounded_input(each) for each in rounded})) is None


def number_of(text: str) -> Expr | None:
    text = text.replace("−", "-").replace(" ", "").removeprefix("+")
    if not re.fullmatch(_NUMBER, text):
        return None
    size = decimal(text.lstrip("-")) if "." in text else m.written(abs(int(text)))
    return m.Negated(size) if text.startswith("-") else size


def plain(text: str) -> str:
    return " ".join(_LAYOUT.sub("", text.replace("}{", " / ")).replace("−", "-").split())


def numbers_in(text: str) -> list[Expr]:
    """A percentage may mean a share, or a quantity that is measured in per cent."""
    text = plain(text)
    shares = [f"{Decimal(each.replace(' ', '')).scaleb(-2):f}" for each in re.findall(rf"({_NUMBER}) ?\\?%", text)]
    found = map(number_of, dict.fromkeys([*re.findall(_NUMBER, text), *shares]))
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
    model, text = calculation.model, plain(text)
    if not model.k.is_Integer:
        return
    names = {"slope": 1} if model.k == 1 else {}
    for word, j in (names | ({"intercept": 0} if model.intercept else {})).items():
        for found in re.finditer(rf"{_NOT_OF}\b{word}{_IS}({_NUMBER})(?! ?[-+/(=])", text, re.I):
            yield Figure(model.estimate(j), number_of(found[1]))
    terms = calculation.data.fit.terms[model.intercept :] if calculation.data else ["x"] * model.k
    letters = ["x(?:_?i)?"] if model.k == 1 else [f"x_?i?{j + 1}" for j in range(model.k)]
    slopes = (rf" ?([-+] ?{_DIGITS}) ?(?:{own}|{re.escape(term)})" for own, term in zip(letters, terms, strict=True))
    if model.intercept and model.k:
        for found in re.finditer(rf"({_NUMBER}){''.join(slopes)}(?![\w^']| ?[-+] ?\d)", text, re.I):
            for j in (*range(1, model.k + 1), 0):
                yield Figure(model.estimate(j), number_of(found[j + 1]))


def without_code(text: str) -> str:
    return re.sub(r"(?s)```.*?(?:```|\Z)", " ", text)


def fits_by_program(text: str) -> bool:
    return bool(_PROGRAM.search(text))
