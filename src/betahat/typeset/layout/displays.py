"""Displayed mathematics as rows that fit the page: where lines align and break, and where reasons go."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model import Expr, LinearModel, SumOver, fresh_index, plus
from betahat.model.equations import Equations, observed
from betahat.model.views import WrittenOut
from betahat.typeset.document import Display, System
from betahat.typeset.printing.formulas import Formulas
from betahat.typeset.printing.metrics import LINE, measure, width
from betahat.typeset.printing.symbols import SLOT
from betahat.typeset.printing.wrapping import INDENT, wrap
from betahat.typeset.statements import Math, equal

Line = tuple[str, str]  # What stands before the point of alignment, and after it.

MOST_TERMS = 2_000_000
SMALLER = 0.86  # The size of a reason.
_GAP, _NARROWEST_REASON, _WIDEST_REASON = 2, 11.5, 22
_SIZES = {"": 1, "small": 0.93, "footnotesize": 0.86, "scriptsize": 0.81, "tiny": 0.7}


@dataclass(frozen=True)
class Reason:
    """`widest` is the part of it that cannot be broken."""

    text: Any = ""
    width: float = 0
    widest: float = 0


@dataclass(frozen=True)
class Row:
    """One statement or step. `resume` is the left side to repeat if a frame starts here."""

    lines: Sequence[Line]
    reason: Reason = Reason()
    blank: bool = False
    resume: str = ""


@dataclass(frozen=True)
class Formula:
    """Reasons go in a column `beside` the rows, or else beneath each. `size` is smaller type, if it is needed."""

    rows: Sequence[Row]
    centred: bool = False
    beside: bool = False
    reason_width: float = 0
    size: str = ""
    label: str = ""
    number: str = ""
    before: str = ""  # Comments.
    after: str = ""
    kind: str = field(default="formula", init=False)

    def row_height(self, row: Row) -> float:
        heights = [max(LINE, *(measure(half).height for half in line)) + 0.45 for line in row.lines]
        reason = 0.0
        if row.reason.width:
            lines = 1 if row.reason.width < self.reason_width else ceil(1.15 * row.reason.width / self.reason_width)
            reason = 0.6 + lines * (1.1 if row.reason.widest > 5 else 1)
        beside = sum(heights) + max(0, reason - 0.7 - heights[-1] / 2)
        return (beside if self.beside else sum(heights) + reason) + 1.5 * row.blank


def _extent(rows: Sequence[Row]) -> tuple[float, float]:
    lines = [line for row in rows for line in row.lines]
    return max(width(left) for left, _ in lines), max(width(right) for _, right in lines)


def _aligned(rows: Sequence[Row], room: float) -> list[Row]:
    rest = max(room - _extent(rows)[0], 1)
    wrapped = []
    for row in rows:
        (left, right), *_ = row.lines
        first, *others = wrap(right, rest)
        wrapped.append(replace(row, lines=[(left, first), *(("", line) for line in others)]))
    return wrapped


def _hanging(rows: Sequence[Row], room: float) -> list[Row]:
    """Left sides start at the margin and the rest hangs beneath, for when they are long."""
    wrapped = []
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        (left, right), *_ = row.lines
        continued = following is not None and not following.lines[0][0]
        if left and not continued and width(f"{left} {right}") <= room:
            lines = [f"{left} {right}"]
        else:
            lines = [*(wrap(left, room) if left else []), *(INDENT + line for line in wrap(right, room - 1))]
        wrapped.append(replace(row, lines=[("", line) for line in lines], resume=""))
    return wrapped


def _cost(rows: Sequence[Row], room: float) -> float:
    return sum(len(row.lines) for row in rows) + 20 * max(0, sum(_extent(rows)) - room)


def _fitted(rows: Sequence[Row], room: float) -> list[Row]:
    aligned = _aligned(rows, room)
    if _cost(aligned, room) == len(rows) or not any(row.lines[0][0] for row in rows):
        return aligned
    hanging = _hanging(rows, room)
    return aligned if _cost(aligned, room) <= _cost(hanging, room) else hanging


def _size(extent: float, room: float) -> str:
    return next((name for name, scale in _SIZES.items() if extent * scale <= room), "tiny")


def arrange(rows: Sequence[Row], room: float) -> Formula:
    """Rows of one line each, broken to fit. Reasons get a column if that costs few further breaks."""
    full = _fitted(rows, room)
    longest = max(row.reason.width for row in rows)
    for least, breaks in ((_NARROWEST_REASON - 2, 0), (_NARROWEST_REASON, len(rows) / 2)) if longest else ():
        column = min(longest, max(least, *(row.reason.widest for row in rows))) + _GAP
        narrow = _fitted(rows, room - column)
        spare = room - sum(_extent(narrow)) - _GAP
        if spare + _GAP >= column and _cost(narrow, room) <= _cost(full, room) + breaks:
            return Formula(narrow, beside=True, reason_width=round(min(spare, longest + 0.3, _WIDEST_REASON), 1))
    if longest and _extent(full)[0] > room / 3:  # Reasons beneath would be squeezed against the margin.
        full = _hanging(rows, room)
    left, right = _extent(full)
    return Formula(full, reason_width=round(min(room - left - 2, longest + 0.3), 1), size=_size(left + right, room))


def as_aligned(formula: Formula) -> str:
    """As one piece of mathematics, with no reasons."""
    lines = [line for row in formula.rows for line in row.lines]
    if len(lines) == 1:
        return " ".join(filter(None, lines[0]))
    name = "gathered" if formula.centred else "aligned"
    body = " \\\\\n".join(right if formula.centred else f"{left} &{right}".lstrip() for left, right in lines)
    return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"


def display(block: Display, formulas: Formulas, room: float) -> Formula:
    room -= 1.2 * block.boxed
    halves = [formulas.halves(item) for item in block.items]
    ends = [
        *(
            "" if isinstance(item, str) or isinstance(after, str) else ","
            for item, after in zip(block.items, block.items[1:], strict=False)
        ),
        block.end,
    ]
    halves = [(left, right + end) for (left, right), end in zip(halves, ends, strict=True)]
    lines: list[str] = []
    for item in (" ".join(filter(None, pair)) for pair in halves):
        if lines and width(joined := rf"{lines[-1]} \qquad {item}") <= room:
            lines[-1] = joined
        else:
            lines.append(item)
    widest = max(map(width, lines))
    snug = (
        len(lines) == 1
        and r"\begin" in lines[0]
        and widest * _SIZES["footnotesize"] <= room
        and formulas.printer.shrinks
    )
    if snug or (widest <= room and not (len(lines) == len(halves) > 1 and all(left for left, _ in halves))):
        formula = Formula([Row([("", line)]) for line in lines], centred=True, size=_size(widest, room))
    else:
        formula = arrange([Row([pair]) for pair in halves], room)
    if block.boxed:
        return replace(formula, rows=[Row([("", rf"\boxed{{{as_aligned(formula)}}}")])], centred=True)
    return formula


def observation(model: LinearModel, i: Expr | int, response: int = 1, most: int | None = None) -> Math:
    """The equation of observation i, with its slopes in a sum; with `most`, term by term."""
    if model.design:
        return equal(*observed(model, sp.S(i), response))

    def term(j: Any) -> Any:
        return model.coefficient(j, response) * model.x(i, j)

    constant = [model.coefficient(0, response)] if model.intercept else []
    left, error = model.y.at(i, response), model.epsilon.at(i, response)
    if model.k.is_Integer and model.k.p <= (most or 0):  # There are no dots.
        return equal(left, plus(*constant, *map(term, range(1, model.k.p + 1)), error))
    j = fresh_index(model.i, sp.S(i))
    right = plus(*constant, SumOver(term(j), j, 1, model.k), error)
    return equal(left, right if most is None else WrittenOut(right, most))


_DOTS = Row([("", r"\;\; \vdots")])


def _observations(equations: Equations, block: System, formulas: Formulas, room: float) -> Formula:
    """The general row is laid out once, with a slot for its index, and each equation is a copy of it."""
    model = equations.model
    n, most = model.n, block.most
    terms = block.terms or (int(model.k) if model.k.is_Integer else 3)
    if not n.is_Integer or (most is not None and n.p > max(most, 3)):
        rows = [Row([formulas.halves(observation(model, i, equations.response, terms))]) for i in (1, 2, n)]
        return arrange([*rows[:2], _DOTS, rows[2]], room)
    slopes = min(terms, model.k.p) if model.k.is_Integer else 3
    if n.p * (slopes + 2) > MOST_TERMS:
        raise BetahatError(f"{int(n):,} equations are past the limit of {MOST_TERMS:,} terms; show fewer, with dots")
    slot = sp.Symbol(SLOT * len(str(n.p)), integer=True)
    general = arrange([Row([formulas.halves(observation(model, slot, equations.response, terms))])], room)
    lines = [(left.split(slot.name), right.split(slot.name)) for left, right in general.rows[0].lines]
    numbers = map(str, range(1, int(n) + 1))
    return replace(general, rows=[Row([(i.join(left), i.join(right)) for left, right in lines]) for i in numbers])


def system(block: System, formulas: Formulas, room: float) -> Formula:
    if isinstance(block.rows, Equations):
        return _observations(block.rows, block, formulas, room)
    return arrange([_DOTS if row is ... else Row([formulas.halves(row)]) for row in block.rows], room)


def overview(source: LinearModel | Equations) -> System:
    """How a model, or its equations, show when nothing more is asked."""
    if isinstance(source, Equations):
        return System(source)
    y, X, beta, epsilon = source.y, source.X, source.beta, source.epsilon
    matrices = equal(WrittenOut(y), WrittenOut(X) * WrittenOut(beta) + WrittenOut(epsilon))
    return System([observation(source, source.i) if source.design else equal(y, X * beta + epsilon), matrices])
