"""The ways in which `explain` can go on from a line, and what each costs the reader."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from betahat.errors import BetahatError
from betahat.model import Covariance, Entry, Expr, LinearModel, SumOver, Trace, Variance, is_scalar
from betahat.model.operators import Moment
from betahat.model.terms import NAMES, children, is_inverse, parts_of
from betahat.rewrite import rules as r
from betahat.rewrite.chain import Chain
from betahat.rewrite.cost import OPERATORS, has_operators, weight
from betahat.rewrite.names import name_quantities
from betahat.rewrite.rule import rewrite
from betahat.rewrite.rules.standard import STANDARD_FORMS
from betahat.rewrite.schedule import ALWAYS, AT_THE_END, OPENING, SOMETIMES, TIDY

MOST_LINES = 16

# In units of weight.
LINE = 3
CITING = 1
QUOTING = 6

_SLIGHT = (r.drop_zeros, r.drop_identities, r.scalars_first)


def effort(chain: Chain) -> float:
    return sum(LINE + weight(step.rhs) / 4 + CITING * len(step.reason.statements) for step in chain.steps)


def settled(chain: Chain) -> Chain:
    """After the rules that always help. Slight tidying is done in passing, and gets no line of its own."""
    known = chain.known
    if chain.steps and any(one.changes(chain.result, known) for one in _SLIGHT):
        *earlier, last = chain.steps
        chain = chain.with_steps([*earlier, replace(last, rhs=rewrite(last.rhs, _SLIGHT, known)[0])])
    while len(chain.steps) < MOST_LINES:
        order = (r.drop_zeros, r.drop_identities, *ALWAYS, r.merge_scalars)
        helpful = next((one for one in order if one.changes(chain.result, known)), None)
        if helpful is None:
            break
        finishing = [r.collect] if helpful is r.match_transposes else []
        if (longer := chain.apply(helpful, *finishing, *TIDY, routine=helpful.routine)) is chain:
            break
        chain = longer
    return chain


def _is_standard(operand: Expr) -> bool:
    """A variable or a quantity of the model, or an entry of one. No course has worked out a name of the user's."""
    whole = getattr(operand, "matrix", operand)
    return weight(operand) == 1 and (not isinstance(whole, NAMES) or hasattr(LinearModel, whole.name))


def _is_quotable(part: Expr) -> bool:
    """Whether a course gives its value: a moment or trace of a vector or matrix with a name, or a short sum."""
    if isinstance(part, Covariance) and not isinstance(part, Variance) and not is_scalar(part):
        return False
    if isinstance(part, (Moment, Trace)):
        return all(map(_is_standard, children(part)))
    if isinstance(part, Entry):
        return is_inverse(part.matrix) and part.matrix.rows != 2  # For a line, the route by sums says more.
    centred = isinstance(part, SumOver) and any(isinstance(inner, NAMES) for inner in parts_of(part))
    return centred and weight(part) <= 7 and not has_operators(part)


def _moves(chain: Chain, opening: bool) -> Iterator[tuple[int, Callable[[], Chain]]]:
    line, known = chain.result, chain.known
    for form in STANDARD_FORMS:
        if form.changes(line, known):
            yield CITING, partial(chain.apply, form)
    has_sums = any(isinstance(part, SumOver) for part in parts_of(line))  # Then a sum inside a sum would not help.
    for name in (part for part in parts_of(line) if isinstance(part, NAMES) and not (has_sums and is_scalar(part))):
        yield 0, partial(chain.unfold, name)
    for rules in OPENING if opening else SOMETIMES if has_operators(line) else (*SOMETIMES, *AT_THE_END):
        if rules[0].changes(line, known):
            yield 0, partial(chain.apply, *rules, *TIDY, routine=rules[0].routine)


def _quotations(chain: Chain) -> list[Expr]:
    return [part for part in parts_of(chain.result)[1:] if _is_quotable(part) and not chain.known.is_open(part)]


def continuations(chain: Chain, opening: bool = False) -> Iterator[tuple[int, Chain]]:
    """Each with what it costs beyond its lines. With `opening`, only by moves that spell the line out."""
    moves = list(_moves(chain, opening))
    if not opening and (quoted := _quotations(chain)):
        moves.append((QUOTING, partial(chain.work_out, *quoted)))
    for extra, move in moves:
        with suppress(BetahatError):  # The line grew too long, or had nothing to quote.
            longer = settled(move())
            yield extra, longer
            # A long line of known moments looks unpromising, though it is one step from the end.
            operators = [part for part in parts_of(longer.result) if isinstance(part, OPERATORS)]
            if not opening and not operators and name_quantities.changes(longer.result, longer.known):
                yield extra, settled(longer.apply(name_quantities))
            if not opening and (quoted := _quotations(longer)) and set(operators) <= set(quoted):
                yield extra + QUOTING, settled(longer.work_out(*quoted))
