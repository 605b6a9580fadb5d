"""The credit for numbers. Each is right to the digits shown, follows from the student's earlier numbers, or is a slip.

A slip is charged once, to the first number asked for that it spoils. No note holds a right value.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction

import sympy as sp

from betahat import model as m
from betahat.checker import Step
from betahat.checker.arithmetic.amounts import Amount
from betahat.checker.arithmetic.forms import is_calculation, is_number
from betahat.checker.views.presentation import one_line
from betahat.classroom.answers.credit import (
    ALL,
    COMPLETE,
    HALF,
    NO_WORK,
    NOTHING,
    SLIPPED,
    UNFINISHED,
    WRONG_ANSWER,
    Credit,
)
from betahat.classroom.assignments import figures
from betahat.classroom.assignments.assignment import Problem
from betahat.classroom.assignments.calculations import Calculation, book_of, entries_of, exact
from betahat.classroom.assignments.figures import Figure
from betahat.classroom.assignments.rule import BARE
from betahat.classroom.assignments.typed_numbers import agrees, digits_of, is_exactly, numerals
from betahat.classroom.sections import Label, Section
from betahat.model import Expr

MOST_FIGURES, MOST_PER_QUANTITY = 120, 5
DRIFT = sp.Rational(1, 50)  # How far rounding on the way may move a result.
_RENAMED = "a number may be meant for it, under another name"


class Status(Enum):
    RIGHT, COARSE, CARRIED, WRONG = auto(), auto(), auto(), auto()


@dataclass(frozen=True)
class Result:
    figure: Figure
    value: Expr
    status: Status

    @property
    def sound(self) -> bool:
        return self.status in (Status.RIGHT, Status.COARSE)


def _written(number: Expr) -> Expr:
    return exact(Amount(number).centre.scalar)


def _is_near(number: Expr, value: Expr) -> bool:
    return bool(abs(_written(number) - value) <= DRIFT * abs(value))


def _follows(figure: Figure, value: Expr, earlier: Sequence[Result], calculation: Calculation) -> bool:
    """Whether a right method gives it from the earlier numbers: by the sum that is shown, or by a textbook's."""
    for own in (each for each in figure.sums if agrees(figure.number, _written(each))):
        mended = {
            numeral: result.value * (-1 if _written(result.figure.number) < 0 else 1)
            for result in earlier
            for numeral in numerals(own)
            if is_exactly(numeral, abs(_written(result.figure.number)))
        }
        if Amount(repaired := m.replace(own, mended)).exists and agrees(repaired, value) and _is_near(repaired, value):
            return True
    entries = [(each.figure.quantity, each.figure.number) for each in earlier]
    if all(is_exactly(each.figure.number, each.value) for each in earlier):
        return False
    for basic in (None, *calculation.basics):
        book = book_of(calculation.model, entries)
        if basic and not book.amount(basic[0]):
            book = book_of(calculation.model, entries := [basic, *entries])
        if (found := book.amount(figure.quantity)) and found.exists:
            return agrees(figure.number, exact(found.centre.scalar))
    return False


def _status(figure: Figure, value: Expr, earlier: Sequence[Result], calculation: Calculation) -> Status:
    number, digits = figure.number, calculation.digits
    if agrees(number, value, digits):
        enough = is_exactly(number, value) or digits_of(number) >= digits or is_calculation(number)
        return Status.RIGHT if enough else Status.COARSE
    others = [each for each in earlier if calculation.key(each.figure.quantity) != calculation.key(figure.quantity)]
    if not _follows(figure, value, others, calculation):
        return Status.WRONG
    if _is_near(number, value) and all(each.sound for each in others):
        return Status.RIGHT
    return Status.COARSE if all(each.sound for each in others) else Status.CARRIED


class _Answer:
    def __init__(
        self, calculation: Calculation, label: Label, steps: Sequence[Step], sections: Sequence[Section]
    ) -> None:
        self.calculation, self.text = calculation, "\n".join(section.text for section in sections)
        self.unseen = any(section.unseen for section in sections) or "```" in self.text
        self.computed = figures.fits_by_program(self.text)
        words = figures.without_code(self.text)
        self.sought = [entry for quantity in calculation.quantities for entry in entries_of(quantity)]
        self.keys = set(map(calculation.key, self.sought))
        self.figures = [*figures.in_formulas(steps), *figures.in_words(words, calculation)]
        numbers = figures.numbers_in(words)[:MOST_FIGURES]
        self.figures += list(self._by_value(numbers))
        named = (step.rhs for step in steps if isinstance(step.lhs, m.Named) and step.rhs is not None)
        self.lettered = list(filter(is_number, named))  # Numbers under letters of the student's own.
        self.results: list[Result] = []
        for figure in self.figures[:MOST_FIGURES]:
            same = [each.figure for each in self.results if self._key(each) == calculation.key(figure.quantity)]
            repeated = same and same[-1].number == figure.number and not figure.working
            if not repeated and (value := calculation.number(figure.quantity)) is not None:
                self.results.append(Result(figure, value, _status(figure, value, self.results, calculation)))
        typed = (each for result in self.results for each in (result.figure.number, *result.figure.working))
        tied = {_written(numeral) for each in typed for numeral in numerals(each)}
        # The numbers that we tied to no quantity. Those of the heading, and 0, 1 and 2, may well be no values.
        self.loose = [each for each in numbers if abs(_written(each)) not in tied]
        self.has_more = any(str(each) not in (*label, "0", "1", "2") for each in self.loose)

    def _key(self, result: Result) -> Hashable:
        return self.calculation.key(result.figure.quantity)

    def _is_value(self, number: Expr, quantity: Expr, digits: int = 2) -> bool:
        return (value := self.calculation.number(quantity)) is not None and agrees(number, value, digits)

    def _by_value(self, typed: Sequence[Expr]) -> Iterator[Figure]:
        """A quantity that has no number is known by its right value.

        A short number could be anything, unless every quantity is there, among few others.
        """
        own = self.calculation
        known = [figure for figure in self.figures if own.number(figure.quantity) is not None]
        named = {own.key(figure.quantity) for figure in known}
        taken = [each.number for each in known if own.key(each.quantity) in self.keys or digits_of(each.number) < 3]
        numbers = [each for each in typed if each not in taken]
        alike = {m.text(each.quantity): each for each in known}  # The student has defined its letter afresh.
        unnamed = [entry for entry in self.sought if own.key(entry) not in named]
        yield from (replace(alike[m.text(entry)], quantity=entry) for entry in unnamed if m.text(entry) in alike)
        wanted = [entry for entry in unnamed if m.text(entry) not in alike]
        pairs = ((entry, each) for entry in wanted for each in numbers if self._is_value(each, entry, own.digits))
        found = dict(sorted(pairs, key=lambda pair: digits_of(pair[1])))
        whole = len(found) == len(wanted) and 1 < len(self.sought) >= len(numbers) / MOST_PER_QUANTITY
        yield from (Figure(entry, each) for entry, each in found.items() if whole or digits_of(each) > 2)

    def _is_known(self, numeral: Expr) -> bool:
        own = (abs(_written(each)) for each in (*self.lettered, *(result.figure.number for result in self.results)))
        return any(agrees(numeral, value) for value in (*own, *self.calculation.ingredients))

    def shows_working(self) -> bool:
        """A program, right numbers on the way, or a sum of the problem's numbers that does not hold its result."""
        own = self.calculation
        basics = [value for _, value in own.basics if value != own.number(own.model.n)]
        if self.computed or sum(any(agrees(each, value) for each in self.loose) for value in basics) > 1:
            return True
        asked = {*self.keys, *(own.key(quantity) for quantity, _ in own.stated)}
        for result in self.results:
            figure = result.figure
            if result.sound and self._key(result) not in asked and m.nodes_of(m.Variable, figure.quantity):
                return True
            for each in figure.working:
                put = numerals(each) if is_calculation(each) and not m.free(each) else []
                idle = len(put) < 2 or any(is_exactly(numeral, abs(_written(figure.number))) for numeral in put)
                if not idle and all(map(self._is_known, put)):
                    return True
        return False

    def credits(self, slip: Fraction) -> dict[Hashable, Credit]:
        """For each entry that is sought. The last number for it counts."""
        own, worked = self.calculation, self.shows_working()
        last = {self._key(each): each for each in self.results}
        found: dict[Hashable, Credit] = {}
        owed = False
        for result in (each for each in self.results if last[self._key(each)] is each):
            if self._key(result) not in self.keys:
                owed |= result.status is Status.WRONG
                continue
            if result.status is Status.RIGHT:
                credit = Credit(COMPLETE, ALL, "is right")
            elif result.status is Status.COARSE:
                credit = Credit(SLIPPED, 1 - slip, f"is rounded too far: keep {own.digits} significant digits")
            elif result.status is Status.CARRIED and not owed and any(each.mistakes for each in found.values()):
                credit = Credit(SLIPPED, ALL, "follows from your earlier slip, which costs nothing more")
            else:
                sums = map(_written, result.figure.sums)
                method = result.status is Status.CARRIED or any(_is_near(each, result.value) for each in sums)
                note = f"is wrong{', through a slip on the way' * method}"
                credit = Credit(WRONG_ANSWER, HALF if method else HALF / 2 * worked, note, mistakes=("unnamed",))
                owed = False
            if own.working and not worked and credit.share:
                outcome = WRONG_ANSWER if credit.outcome == WRONG_ANSWER else UNFINISHED
                credit = Credit(outcome, credit.share * BARE, f"{credit.note}, but no working is shown")
            found[self._key(result)] = replace(credit, doubt=self._doubt(result, worked))
        for entry in self.sought:
            doubt = _RENAMED * (self.has_more or self._holds(entry))
            found.setdefault(own.key(entry), Credit(NO_WORK, NOTHING, "was not found", doubt))
        return found

    def _holds(self, entry: Expr) -> bool:
        return any(self._is_value(each, entry) for each in self.loose)

    def _doubt(self, result: Result, worked: bool) -> str:
        others = [each for each in self.results if self._key(each) == self._key(result)]
        if len({each.sound for each in others}) > 1:
            return "it is given more than one value"
        if len(self.figures) > MOST_FIGURES:
            return f"the answer has more than {MOST_FIGURES} numbers"
        if not result.sound and self._holds(result.figure.quantity):
            return _RENAMED
        number = result.figure.number
        stray = (own for own in result.figure.sums if not agrees(number, _written(own)))
        if result.sound and not all(agrees(own, result.value) or agrees(own, _written(number)) for own in stray):
            return "it does not follow from its own working"
        finals = [each for each in self.results if self._key(each) in self.keys]
        if all(each.sound for each in finals) and any(each.status is Status.WRONG for each in self.results):
            return "a number on the way seems wrong, though the results are not"
        if not worked and self.calculation.working and result.sound:
            more = self.unseen or self.has_more or any(each.figure.working for each in self.results)
            return "there may be working that we could not follow" * more
        return ""


def calculated(problem: Problem, steps: Sequence[Step], sections: Sequence[Section]) -> list[Credit]:
    """One for each quantity that is sought. The entries of a matrix share its credit."""
    calculation = problem.calculation
    assert calculation
    credits, found = _Answer(calculation, problem.label, steps, sections).credits(problem.rule.slip), []
    for quantity, asked in zip(calculation.quantities, problem.sought, strict=True):
        own = [credits[calculation.key(entry)] for entry in entries_of(quantity)]
        worst = min(own, key=lambda credit: (credit.share, credit.outcome == COMPLETE))
        name = one_line(m.text(asked))
        doubt = next((f"{name}: {credit.doubt}" for credit in own if credit.doubt), "")
        share = sum((credit.share for credit in own), NOTHING) / len(own)
        share = min(share, HALF) if any(credit.outcome == WRONG_ANSWER for credit in own) else share
        note = f"{'An entry of ' * (len(set(own)) > 1)}{name} {worst.note}."
        found.append(replace(worst, share=share, note=note, doubt=doubt))
    return found
