"""`explain`: a short chain from an expression to its closed form, found by a best-first search over the named rules.

The search is bounded by counted lines, and never gives the statement to be explained as a reason for itself.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count, islice
from math import inf
from typing import Any

from betahat.model import Expr, LinearModel, Trace
from betahat.model.terms import NAMES, parts_of, terms, tidy_transpose
from betahat.rewrite import rules as r
from betahat.rewrite.chain import Chain
from betahat.rewrite.closed import closed_form, opening, require_value
from betahat.rewrite.cost import OPERATORS, cost, has_operators, weight
from betahat.rewrite.known import Known
from betahat.rewrite.matching import likeness
from betahat.rewrite.moves import LINE, continuations, effort, settled
from betahat.rewrite.rule import TooLong
from betahat.rewrite.scalars import equal_as_fractions
from betahat.rewrite.steps import Step
from betahat.rewrite.words import Words

MOST_TRIED = 300
MOST_TRIED_BACK = 40
PATIENCE = 30  # Lines tried, after a chain is found, in the hope of a better one.

_REVERSED = {
    r.distribute.reason: "Factorise.",
    r.collect.reason: "Add and subtract the same term.",
    r.pull_constants.reason: "Move the constants into the sum.",
    r.split_sum.reason: r.merge_sums.reason,
}


def _distance(line: Expr) -> float:
    """A guess at the effort that is still to come."""
    return LINE + weight(line) / 2 + 8 * sum(isinstance(part, (*OPERATORS, Trace)) for part in parts_of(line))


def _explore(root: Chain, spelling: bool = False) -> Iterator[tuple[float, float, Chain]]:
    """Chains from the root, the most promising first: the effort that any later one is likely to need, and its own."""
    order = count()
    queue: list[tuple[float, int, int, Chain]] = []
    least: dict[Hashable, float] = {}
    found = [(0, root)]
    with suppress(TooLong):
        found.append((0, settled(root)))
    bound, spent = 0.0, 0
    while True:
        for extra, chain in found:
            own, key = spent + extra + effort(chain), likeness(chain.result)
            if own < least.get(key, inf):
                least[key] = own
                heappush(queue, (own + _distance(chain.result), next(order), spent + extra, chain))
            yield bound, own, chain
        if not queue:
            return
        bound, _, spent, chain = heappop(queue)
        found = [*continuations(chain, spelling)]


def _reversed(step: Step) -> Step:
    reason = next((new for old, new in _REVERSED.items() if step.reason.startswith(old)), step.reason)
    return replace(step, lhs=step.rhs, rhs=step.lhs, reason=Words(reason))


def _approaches(root: Chain, goal: Expr) -> dict[Hashable, tuple[float, tuple[Step, ...]]]:
    """Lines from which the goal is reached by reading backwards what its names stand for, with the effort of that."""
    found: dict[Hashable, tuple[float, tuple[Step, ...]]] = {}
    if weight(goal) <= 2 and not has_operators(root.result):
        for _, _, chain in islice(_explore(_root(goal, root.known), spelling=True), MOST_TRIED_BACK):
            for length in range(1, len(chain.steps) + 1):
                part = chain.with_steps(chain.steps[:length])
                if effort(part) < found.get(likeness(part.result), (inf,))[0]:
                    found[likeness(part.result)] = effort(part), tuple(map(_reversed, part.steps[::-1]))
    return found


def _root(start: Expr, known: Known) -> Chain:
    chain = Chain(start)
    chain.known = known
    return chain


def _is_proved(chain: Chain) -> bool:
    return all(step.verdict for step in chain.steps)


def _search(root: Chain, goal: Expr) -> Chain:
    """Failing a chain of rules, the last step goes to the goal in one move, from the line that is nearest to it."""
    approaches = _approaches(root, goal)
    best: tuple[float, Chain | None] = (inf, None)
    nearest, limit = (inf, root), MOST_TRIED

    def finished(spent: float, chain: Chain) -> tuple[float, Chain]:
        line = chain.result
        if chain.steps and likeness(line) == likeness(goal):
            return spent, chain.with_steps([*chain.steps[:-1], replace(chain.steps[-1], rhs=goal)])
        if chain.steps and cost(line) <= cost(goal) and 1 < cost(goal) <= cost(root.result):
            return spent, chain
        if likeness(line) in approaches:
            more, steps = approaches[likeness(line)]
            return spent + 1.5 * more, chain.with_steps(
                [*chain.steps, *(replace(one, lhs=line) for one in steps[:1]), *steps[1:]]
            )
        if not has_operators(line) and equal_as_fractions(line, goal):
            return spent + LINE + weight(line), chain.becomes(goal, "Combine the terms.", routine=True)
        return inf, chain

    for tried, (bound, spent, chain) in enumerate(_explore(root)):
        if tried > limit or bound >= best[0]:
            break
        if (ending := finished(spent, chain))[0] < best[0] and _is_proved(ending[1]):
            best, limit = ending, min(limit, tried + PATIENCE)
        if (rank := LINE * cost(chain.result) + spent) < nearest[0]:
            nearest = rank, chain
    if best[1] is not None:
        return best[1]
    start = nearest[1] if _is_proved(nearest[1]) else root
    return start.becomes(goal, "By direct calculation from the definitions.")


def _opened(root: Chain) -> Chain:
    """A name, or a sum of names, is already short: say what it stands for."""
    start = root.result
    names = {part for part in parts_of(start) if isinstance(part, NAMES)}
    if start in names:
        return root.unfold(start)
    if any(weight(term) > 1 for term in terms(start)):
        return root
    found = [chain for _, chain in continuations(root, opening=True) if not names <= set(parts_of(chain.result))]
    return min(filter(_is_proved, found), key=lambda chain: cost(chain.result), default=root)


def explained(chain: Chain) -> Chain:
    """The chain, continued to the closed form of its last line."""
    known, start = chain.known, chain.result
    goal = closed_form(start, known)
    if likeness(goal) == likeness(start):
        found = _opened(_root(start, known))
    else:
        as_product = r.sum_as_product.everywhere(start, known)[0]
        found = _search(
            _root(start, known.without(start, tidy_transpose(start), as_product, tidy_transpose(as_product))), goal
        )
    return chain.with_steps([*chain.steps, *found.steps])


def explain(expr: Any, m: LinearModel | None = None, assume: Iterable[Any] = ()) -> Chain:
    """A short chain, with reasons, from the expression to its closed form."""
    chain = Chain(expr, m, assume)
    require_value(chain.start, chain.known)
    if names := opening(chain.start, chain.known):
        chain = chain.unfold(*names)
        if likeness(closed_form(chain.result, chain.known)) == likeness(chain.result):
            return chain
    return explained(chain)
