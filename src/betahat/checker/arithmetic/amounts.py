"""Numbers that remember the rounded decimals from which they were computed.

An integer is exact, and a decimal stands for ± half its last digit. Two amounts meet when some choice of those decimals
makes them equal. A decimal that is used twice moves as one, so a formula loses nothing by repeating a quantity.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import count

from flint import arb, fmpq

from betahat import model as m
from betahat.checker.decimals import decimal, is_decimal
from betahat.model import Expr
from betahat.proof import Grid, Undecided, Undefined, evaluate
from betahat.proof.trials.jets import Number
from betahat.rounding import significant, written

MOST_INPUTS = 200


@dataclass(frozen=True, eq=False)
class Amount:
    """`expr`, with `parts` put for its subexpressions. One with a `radius` is a rounded input."""

    expr: Expr
    parts: Mapping[Expr, Amount] = field(default_factory=dict)
    radius: Number = None

    @cached_property
    def inputs(self) -> dict[Amount, None]:
        return {self: None} if self.radius else {each: None for part in self.parts.values() for each in part.inputs}

    @cached_property
    def centre(self) -> Grid:
        """The value as written. Raises `Undefined` or `Undecided`."""
        return evaluate(self.expr, {node: part.centre for node, part in self.parts.items()})

    def at(self, moves: Mapping[Amount, int], done: dict[Amount, Grid]) -> Grid:
        """The value with some inputs at the upper (1) or lower (−1) end of their range."""
        if self.inputs.keys().isdisjoint(moves):
            return self.centre
        if self.radius:
            return self.centre + Grid.of(self.radius * moves[self])
        if self not in done:
            done[self] = evaluate(self.expr, {node: part.at(moves, done) for node, part in self.parts.items()})
        return done[self]

    @property
    def exists(self) -> bool:
        try:
            return bool(self.centre)
        except (Undefined, Undecided):
            return False

    @property
    def symbol(self) -> Expr:
        """A variable of its own, by which a formula can refer to it."""
        return m.Variable(f"#{id(self)}", *self.centre.shape)


def combined(expr: Expr, *amounts: Amount) -> Amount:
    """A formula in the `symbol`s of amounts."""
    return Amount(expr, {amount.symbol: amount for amount in amounts})


def rounded_input(number: Expr) -> Amount:
    exponent = int(Decimal(number.name).as_tuple().exponent) if is_decimal(number) else 0
    return Amount(number, radius=fmpq(10) ** exponent / 2)


def separated(expr: Expr) -> Expr:
    """With each decimal on the page told from its equals, since 0.6 and 0.6 may be 0.56 and 0.64."""
    numbers = count()

    def visit(node: Expr) -> Expr:
        if is_decimal(node):
            return m.Named(node.definition, node.name, indices=[next(numbers)])
        if isinstance(node, m.Named) or not any(map(is_decimal, m.subexpressions(node, through_names=False))):
            return node
        return node.with_operands(*map(visit, node.operands))

    return visit(expr)


def sign(value: Number) -> int:
    return 1 if value > 0 else -1 if value < 0 else 0


def gaps(left: Amount, right: Amount, moves: Mapping[Amount, int] | None = None) -> list[Number]:
    """Left less right, entry by entry."""
    done: dict[Amount, Grid] = {}
    return list(left.at(moves or {}, done) - right.at(moves or {}, done))


def _corners(left: Amount, right: Amount, inputs: Mapping[Amount, None], places: list[int]) -> Iterator[int]:
    """The entries whose gap stays open when every input moves so as to close it."""
    centre = gaps(left, right)
    moved = {each: gaps(left, right, {each: 1}) for each in inputs}
    for place in places:
        side = sign(centre[place])
        corner = {each: -side * sign(values[place] - centre[place]) for each, values in moved.items()}
        if sign(gaps(left, right, corner)[place]) == side:
            yield place


def first_miss(left: Amount, right: Amount) -> int | None:
    """The first entry, counting along the rows from 0, at which no rounding makes the two equal."""
    places = [place for place, gap in enumerate(gaps(left, right)) if sign(gap)]
    if places and right.inputs and not left.inputs.keys() <= right.inputs.keys():
        places = list(_corners(left, right, right.inputs, places))  # Most often the result alone was rounded.
    inputs = left.inputs | right.inputs
    if places and len(inputs) > MOST_INPUTS:
        raise Undecided(f"the step rests on more than {MOST_INPUTS} rounded numbers")
    return next(_corners(left, right, inputs, places), None) if places else None


def shown(value: Number) -> str:
    if isinstance(value, fmpq) and value.q == 1 and abs(value) < 10**15:
        return str(value).replace("-", "−")
    digits = Decimal(arb(value).mid().str(15, radius=False))
    short = significant(digits, 6).normalize()
    return written(short + 0 if abs(short.adjusted()) < 15 else short).replace("-", "−")


def as_typed(values: Grid) -> Expr:
    def number(value: Number) -> Expr:
        digits = shown(abs(value)).replace("−", "-")
        typed = m.written(int(digits)) if digits.isdigit() and abs(value) == int(digits) else decimal(digits)
        return m.Negated(typed) if value < 0 else typed

    return number(values.scalar) if values.shape == (1, 1) else m.blocks(values.map(number).rows)
