"""Which of the assumptions that a proof used does the statement need?

The core unfolds every name and works out every moment, so its proof of X'(y − ŷ) = X'y − X'ŷ uses full rank. If a
statement holds with arbitrary matrices in place of its inverses and of what its sides share, it needs only what that
more general one does. This chooses the tags of a step that is already proved, and decides nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import FIXED_X, RANDOM_X
from betahat.model.indexing import Binder
from betahat.model.operators import Moment
from betahat.model.terms import NAMES, is_inverse, is_square, shown_operands
from betahat.proof import cheapest_proof
from betahat.proof.restating.randomness import is_errors

Sides = tuple[Expr, ...]
_LAWS = (m.HasMean, m.HasCovariance, m.IsRandom)
_REGRESSORS = (FIXED_X, RANDOM_X)


def _written(side: Expr) -> set[Expr]:
    return set(m.subexpressions(side, through_names=False))


def _with(sides: Sides, change: Callable[[Expr], Expr | None]) -> Sides:
    """The outermost parts that `change` has a form for, replaced. Names are not looked into."""

    def visit(node: Expr) -> Expr:
        if (changed := change(node)) is not None:
            return changed
        return node.with_operands(*map(visit, node.operands)) if shown_operands(node) else node

    return tuple(map(visit, sides))


def _opened(sides: Sides) -> Sides:
    """With each name that only one side has unfolded, the outermost first."""
    while names := [part for part in _written(sides[0]) ^ _written(sides[1]) if isinstance(part, NAMES)]:
        inner = set(m.subexpressions(*(name.meaning for name in names)))
        meanings: dict[Expr, Expr] = {name: name.meaning for name in names if name not in inner}
        sides = _with(sides, meanings.get)
    return sides


def _stand_ins(sides: Sides, random: set[Expr]) -> tuple[Sides, dict[Expr, Expr]]:
    """With a new variable for each inverse, and for each name, moment and random variable that both sides have."""
    bound = {index for node in m.nodes_of(Binder, *sides) for index in node.bound}
    shared = _written(sides[0]) & _written(sides[1])
    hidden = {part for part in shared if isinstance(part, (m.Named, Moment))} | (shared & random)
    letters: dict[Expr, Expr] = {}

    def letter(part: Expr) -> Expr | None:
        if (part in hidden or is_inverse(part)) and bound.isdisjoint(m.free(part)):
            return letters.setdefault(part, m.Variable(f"part {len(letters)}", *m.shape(part)))
        return None

    return _with(sides, letter), letters


def _any_moments(letter: Expr) -> list[Assumption]:
    rows, cols = m.shape(letter)
    if cols != 1:
        return [m.IsRandom(letter)]
    mean, root = m.Variable(f"mean of {letter.name}", rows), m.Variable(f"spread of {letter.name}", rows, rows)
    return [m.HasMean(letter, mean), m.HasCovariance(letter, root * root.T)]


def _in_general(sides: Sides, relation: str, assumptions: tuple[Assumption, ...]) -> list[Assumption] | None:
    """What a more general statement needs, if one is proved. Symmetry is granted, since no step is tagged for it."""
    sides = _opened(sides)
    if sides[0] == sides[1]:
        return []
    moments = m.nodes_of(Moment, *sides)
    random = {fact.variable for fact in assumptions if moments and isinstance(fact, _LAWS)}
    random -= {part for moment in moments for part in moment.given}
    general, letters = _stand_ins(sides, random)
    if not letters or m.nodes_of((m.Gradient, m.Plim), *general):  # A stand-in would not vary with b or with n.
        return None
    if sum(not all(letter in m.free(side) for side in general) for letter in letters.values()) > 1:
        return None  # Two inverses that each stand on one side are related somehow, and the search would be long.
    averaged = set().union(*(moment.free for moment in m.nodes_of(Moment, *general)))
    inside = {part: letter for part, letter in letters.items() if letter in averaged}
    varying = [letter for part, letter in inside.items() if not isinstance(part, Moment) and random & m.free(part)]
    fixed = [fact for fact in assumptions if len(varying) < len(inside) and fact.name in _REGRESSORS]
    # Variables that have laws of their own are taken to be independent, so only a lone one is given any.
    is_lone = len(varying) == 1 and averaged.isdisjoint(random)
    own: list[Assumption] = _any_moments(varying[0]) if is_lone else [*map(m.IsRandom, varying)]
    square = (letter for letter in letters.values() if is_square(letter))
    own += [m.Equal(letter.T, letter) for letter in square if letter not in varying]
    own += [fact for fact in assumptions if not isinstance(fact, (m.PositiveDefinite, m.Nonsingular))]
    used = cheapest_proof(general[0], general[1], own, relation)
    return None if used is None else used + fixed


def _is_worked_out_only(fact: Assumption, sides: Sides, relation: str, assumptions: tuple[Assumption, ...]) -> bool:
    """Whether it gives a covariance that both sides share, so that any other would do, as in E(ee') = Var(e)."""
    if not isinstance(fact, m.HasCovariance) or not all(m.nodes_of(Moment, side) for side in sides):
        return False
    others = [_any_moments(fact.variable)[-1] if other == fact else other for other in assumptions]
    return cheapest_proof(sides[0], sides[1], others, relation) is not None


def _is_of_one_row(sides: Sides, variable: Expr) -> bool:
    entries = m.nodes_of((m.Entry, m.Row), *sides)
    rows = {node.args[1] for node in entries if m.shape(node.matrix)[0] == m.shape(variable)[0]}
    rest = m.subexpressions(*(m.replace(side, {node: m.Zeros(*node.shape) for node in entries}) for side in sides))
    drawn = all(isinstance(node.matrix, m.Variable) or is_errors(node.matrix) for node in entries)
    return drawn and len(rows) == 1 and not any(isinstance(part, (Binder, m.Plim)) or part == variable for part in rest)


def _is_about(fact: Assumption, sides: Sides) -> bool:
    """What is said of the errors alone asks nothing of X, nor what is said of one observation of the others."""
    if isinstance(fact, m.IID):
        return not _is_of_one_row(sides, fact.variable)
    if fact.name not in _REGRESSORS:
        return True
    errors = {part: m.Zeros(*part.shape) for part in m.nodes_of(m.Named, *sides) if part.name == "epsilon"}
    rest = set().union(*map(m.free, _with(sides, errors.get)))
    return not errors or any(not rest.isdisjoint(part.free) for part in errors)


@lru_cache(maxsize=1 << 12)
def needs(
    lhs: Expr, relation: str, rhs: Expr, used: tuple[Assumption, ...], assumptions: tuple[Assumption, ...]
) -> tuple[Assumption, ...]:
    """Those of `used` that an equation or inequality needs. It is proved from them, under the `assumptions`."""
    sides = m.written(lhs), m.written(rhs)
    itself = [fact for fact in assumptions if isinstance(fact, m.Equal) and {*fact.operands} == {*sides}]
    kept = itself or _in_general(sides, relation, assumptions)
    found = (fact for fact in used if (kept is None or fact in kept) and _is_about(fact, sides))
    return tuple(fact for fact in found if not _is_worked_out_only(fact, sides, relation, assumptions))
