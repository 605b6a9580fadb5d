"""Judging the steps of one problem that set a quantity to a number.

Three books are kept: the numbers that the text gives, those with the right results as they were rounded, and those with
the wrong results too. A step is right if it holds by either of the first two, and carried if it holds by the third.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from betahat import model as m
from betahat.checker.arithmetic.amounts import Amount, as_typed, first_miss, gaps, separated, sign
from betahat.checker.arithmetic.book import Book
from betahat.checker.arithmetic.comparing import (
    ORDERS,
    Figures,
    agrees,
    as_estimates,
    by_book,
    compared,
    unknowns_in,
    value_of,
)
from betahat.checker.arithmetic.forms import has_moment, indices_in, is_calculation, is_number, is_plain, numerals_in
from betahat.checker.arithmetic.tables import data_in
from betahat.checker.decimals import is_decimal
from betahat.checker.diagnosis import Builder
from betahat.checker.report import CARRIED, GIVEN
from betahat.errors import BetahatError
from betahat.model import Expr, LinearModel
from betahat.proof import Undecided, Undefined, decide, normal_form
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG, Counterexample, Verdict
from betahat.reader.syntax import Table

MOST_RECALLED = 40
_NO_VALUE = "the numbers given so far do not determine this"


@dataclass(frozen=True)
class Miss(Counterexample):
    """Where the numbers of a step disagree. It keeps them, so that a repaired right side can be tried."""

    words: str
    worksheet: Worksheet
    figures: Figures

    def __str__(self) -> str:
        return self.words

    def holds(self, rhs: Expr) -> bool:
        try:
            return agrees(self.worksheet._weighed(replace(self.figures, rhs=rhs)))
        except (Undefined, Undecided, BetahatError):
            return False

    def value(self, expr: Expr) -> Expr | None:
        """By the numbers given: whole, or else to six digits."""
        found = next(filter(None, (value_of(book, expr, self.figures) for book in self.worksheet.books[:2])), None)
        return as_typed(found.centre) if found and found.exists else None


class Worksheet:
    def __init__(self, books: Sequence[Book] = ()) -> None:
        self.books = list(books)
        self.formulas: list[Expr] = []
        self.unread = ""  # Why a table was passed over. It may determine what would otherwise be taken as data.

    def recall(self, formula: Expr) -> None:
        """A formula of the text, true or not. It is used only for a quantity that it is found to equal."""
        self.formulas.append(formula)

    def _derive(self, quantity: Expr) -> None:
        given = self.books[0]
        if given.entries and m.free(quantity) and not given.amount(quantity):
            for formula in self.formulas[::-1][:MOST_RECALLED]:
                amount = given.amount(formula) if m.shape(formula) == m.shape(quantity) else None
                if amount and amount.exists and given.identities.key(formula) == given.identities.key(quantity):
                    return self._note(quantity, amount)
        return None

    def _open(self, model: LinearModel) -> None:
        self.books = self.books or [Book(model)] * 3

    def _note(self, quantity: Expr, amount: Amount, first: int = 0) -> None:
        if m.free(quantity) and m.is_scalar(quantity) == (amount.centre.shape == (1, 1)):
            changed = {id(book): book.noting(quantity, amount) for book in self.books[first:]}
            self.books[first:] = [changed[id(book)] for book in self.books[first:]]

    def table(self, table: Table, meaning: Builder, model: LinearModel) -> None:
        """Take note of the data in a table. They replace what earlier data led to."""
        self._open(model)
        try:
            data = data_in(table, meaning, model)
        except Undecided as limit:
            self.books, self.unread = [Book(model)] * 3, str(limit)
            return
        if any(self.books[0].states(quantity) for quantity, _ in data if not quantity.is_Symbol):
            self.books = [Book(model)] * 3
        for quantity, numbers in data:
            if (amount := self.books[0].amount(separated(numbers))) and amount.exists:
                self._note(quantity, amount)

    def judge(self, figures: Figures) -> Verdict | None:
        """None where the step is algebra."""
        self._open(figures.model)
        lhs, rhs = figures.lhs, figures.rhs
        rounded = any(map(is_decimal, numerals_in(rhs) + numerals_in(lhs)))
        if not (rounded or self.books[2].entries or figures.stated or not m.free(rhs) and rhs not in (0, 1)):
            return None
        if m.free(rhs) and figures.identity().status == PROVED:
            return None
        try:
            if figures.opens:
                self.books = [book.moved_on(lhs) for book in self.books]
            line = as_estimates(self.books[0], figures) if m.free(rhs) and figures.relation in "=≈" else None
            return self._formula(figures) if m.free(rhs) and not line else self._number(line or figures)
        except Undefined as error:
            return Verdict(UNDECIDED, reason=f"the numbers lead to {error}")
        except (Undecided, BetahatError) as limit:
            return Verdict(UNDECIDED, reason=str(limit))

    def _weighed(self, figures: Figures) -> Verdict | None:
        given, sound, believed = self.books
        verdict = by_book(given, figures)
        if not agrees(verdict) and sound is not given:
            later = by_book(sound, figures)
            verdict = later if verdict is None or agrees(later) else verdict
        if not agrees(verdict) and believed is not sound and agrees(by_book(believed, figures)):
            return Verdict(CARRIED, reason="it follows from an earlier wrong number")
        return verdict

    def _formula(self, figures: Figures) -> Verdict | None:
        """A right side that still has symbols in it."""
        model, numerals = figures.model, numerals_in(figures.rhs) + numerals_in(figures.lhs)
        data = bool(self.books[2].entries)
        if not (data and numerals or any(map(is_decimal, numerals))):
            verdict = by_book(self.books[0], figures) if data and not unknowns_in(self.books[0], figures.rhs) else None
            return verdict if agrees(verdict) else None
        verdict = self._weighed(figures)
        others = (m.free(figures.lhs) | m.free(figures.rhs)) - m.free(model.y_bar) - {model.X, model.sigma}
        sought = [each for each in others if not each.is_integer and not self.books[2].amount(each)]
        if verdict is not None and (verdict.status != WRONG or not sought):
            return verdict
        if sought == [model.beta] and (solved := self._at_estimates(figures)) is not None:
            return solved
        return Verdict(UNDECIDED, reason=_NO_VALUE)

    def _at_estimates(self, figures: Figures, sure: bool = False) -> Verdict | None:
        """An equation in β with numbers for its coefficients may be, or is `sure` to be, a normal equation."""
        change = {figures.model.beta: figures.model.beta_hat}
        linear = m.free(figures.lhs) == {figures.model.beta} and figures.relation == "="
        lhs, rhs = (m.replace(side, change) for side in (figures.lhs, figures.rhs))
        verdict = self._weighed(replace(figures, lhs=lhs, rhs=rhs))
        return verdict if verdict is not None and (verdict.status != WRONG or sure and linear) else None

    def _number(self, figures: Figures) -> Verdict | None:
        """A right side that is a number."""
        lhs, rhs, given = figures.lhs, figures.rhs, self.books[0]
        rounded = any(map(is_decimal, m.subexpressions(lhs, rhs))) or figures.relation == "≈"
        right = value_of(given, rhs, figures)
        if right is None or not rounded and m.free(lhs) and self._is_fixed(figures):
            return None
        if lhs.is_Symbol and lhs.is_integer and is_decimal(rhs) and not rhs.definition.is_Integer:
            return Verdict(GIVEN, reason=f"taken as data: this {lhs} is not a count")
        self._derive(lhs)
        verdict = self._weighed(figures)
        if verdict is None and figures.model.beta in m.free(lhs) and not has_moment(lhs):
            verdict = self._at_estimates(figures, sure=not (is_plain(lhs) or figures.stated))
        if figures.relation in ORDERS:
            return verdict if verdict is not None or not rounded else self._bound(figures)
        if verdict is None:
            return self._given(figures, right)
        if verdict.status == WRONG and lhs == figures.model.X:
            return Verdict(UNDECIDED, reason=f"in the model as we read it, {verdict.reason}")
        if verdict.status == WRONG and figures.opens and is_number(rhs) and given.states(lhs):
            self.books = [given.noting(lhs, right)] * 3
            again = f"{m.text(lhs)} was given another value before"
            return Verdict(GIVEN if figures.stated or self._is_setting(figures) else UNDECIDED, reason=again)
        verdict = self._explained(figures, verdict)
        self._result(figures, right, verdict)
        return figures.identity() if verdict.status == TESTED and not (rounded or m.free(lhs)) else verdict

    def _explained(self, figures: Figures, verdict: Verdict) -> Verdict:
        sides = [value_of(self.books[0], side, figures) for side in (figures.lhs, figures.rhs)]
        values = [side.centre.to_sympy() for side in sides if side and side.exists]
        if verdict.status != WRONG or len(values) < 2:
            return verdict
        return Verdict(
            WRONG, counterexample=Miss({}, values[0], values[1], verdict.reason, Worksheet(self.books), figures)
        )

    def _is_fixed(self, figures: Figures) -> bool:
        """Whether the algebra settles the left side, as it does Σeᵢ and tr(H), so that it cannot be data."""
        if figures.lhs.is_Symbol:
            return False
        try:
            left = m.free(normal_form(figures.lhs, figures.assumptions))
        except Undecided:
            return self.books[0].identities.constant(figures.lhs) is not None
        counts = all(each.is_integer for each in left) and not indices_in(figures.lhs)
        return not left or counts and not (self.books[2].entries or figures.stated or is_plain(figures.lhs))

    def _is_setting(self, figures: Figures) -> bool:
        """A parameter, unlike a statistic, may be set again."""
        return m.free(figures.lhs).isdisjoint((figures.model.X, figures.model.y))

    def _bound(self, figures: Figures) -> Verdict:
        verdict = figures.identity()
        return verdict if verdict else Verdict(GIVEN if figures.stated else UNDECIDED, reason=_NO_VALUE)

    def _given(self, figures: Figures, right: Amount) -> Verdict | None:
        """A quantity that nothing determines yet is data, if the number is one that it can have."""
        lhs, rhs, given = figures.lhs, figures.rhs, self.books[0]
        if rhs in (0, 1) and not (is_plain(lhs) and (given.entries or figures.stated)):
            return None
        if self.unread and not figures.stated:
            return Verdict(UNDECIDED, reason=self.unread)
        if not given.identities.sampled and given.entries and not figures.stated:
            return Verdict(UNDECIDED, reason="the model is too large to tell whether earlier numbers determine this")
        derivative = any(isinstance(node, m.Gradient) for node in m.subexpressions(lhs))
        if figures.model.beta in m.free(lhs) and not figures.stated and given.amount(figures.model.beta_hat):
            return Verdict(UNDECIDED, reason="this is not the estimate, and the data do not give the true coefficients")
        if derivative or (has_moment(lhs) or not figures.opens) and not (given.entries or numerals_in(rhs)):
            return Verdict(UNDECIDED, reason=_NO_VALUE) if given.entries else None
        if m.free(figures.model.epsilon) <= m.free(lhs) and not figures.stated and not has_moment(lhs):
            return Verdict(UNDECIDED, reason="the errors are not observed, so they cannot be data")
        if m.is_scalar(lhs) and (constant := given.identities.constant(lhs)) is not None:
            return compared(Amount(constant), right, figures)
        if not figures.stated and not self._is_filled_in(lhs, rhs):
            return Verdict(UNDECIDED, reason=f"{_NO_VALUE}, so we cannot check the calculation")
        if m.is_scalar(lhs) and not lhs.is_Symbol and (limit := _outside(figures, right)):
            return Verdict(WRONG, reason=f"{m.text(lhs)} cannot be {limit}")
        self._note(lhs, right)
        if m.shape(figures.subject) == m.shape(lhs) and not self.books[0].amount(figures.subject):
            self._note(figures.subject, right)
        return Verdict(GIVEN, reason="taken as data")

    def _is_filled_in(self, formula: Expr, numbers: Expr) -> bool:
        """Whether each part of the formula has its value put in; or, if it has none yet, one plain number."""
        known, put = self.books[2].amount(formula), self.books[0].amount(separated(numbers))
        if known and known.exists:
            return bool(put and put.centre.shape == known.centre.shape and first_miss(known, put) is None)
        if not is_calculation(numbers):
            return True
        if type(formula) is not type(numbers) or len(formula.operands) != len(numbers.operands):
            return False
        free_order = isinstance(formula, (m.Plus, m.Times)) and len(formula.args) < 5
        orders = permutations(numbers.operands) if free_order else [numbers.operands]
        return any(all(map(self._is_filled_in, formula.operands, order)) for order in orders)

    def _result(self, figures: Figures, right: Amount, verdict: Verdict) -> None:
        """Later lines may go on from the result as it was written."""
        subject, (given, sound, _) = figures.subject, self.books
        if not m.free(subject) or m.shape(subject) != m.shape(figures.rhs) or verdict.status == UNDECIDED:
            return
        truth = value_of(given, subject, figures) or value_of(sound, subject, figures)
        if truth and not any(map(sign, gaps(truth, right))):
            return  # Nothing was rounded.
        fits = (value_of(book, subject, figures) for book in (given, sound))
        good = verdict.status == TESTED and (not truth or any(own and first_miss(own, right) is None for own in fits))
        self._note(subject, right, 1 if good else 2)


def _outside(figures: Figures, right: Amount) -> str:
    """A sum of squares is not negative, and R² is not above 1."""
    value, lhs = right.centre.scalar, figures.lhs
    if value < 0 and decide(lhs, 0, figures.assumptions, ">="):
        return "negative"
    return "more than 1" if value > 1 and lhs == figures.model.r_squared else ""
