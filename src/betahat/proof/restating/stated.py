"""Stated moments, in any form, as laws.

Invariant: a default of the model never stands beside a statement that was meant to replace it. What a statement does
not settle is left open, as a departure from the default.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import permutations

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import ERROR_COVARIANCE, MEAN_ZERO_ERRORS, Comparison
from betahat.model.operators import Moment
from betahat.proof.calculus import Lowering, shaped
from betahat.proof.facts import found_in, is_evidently_positive
from betahat.proof.laws import Given, Laws, Unstated, inside
from betahat.proof.normal.attempts import reduced
from betahat.proof.restating.linear import solution
from betahat.proof.restating.prepared import Prepared
from betahat.proof.restating.randomness import is_errors
from betahat.proof.restating.unstated import stand_in
from betahat.proof.symbols import is_index, is_size_or_index, symbols_of
from betahat.proof.verdict import Undecided

_DEFAULTS = (MEAN_ZERO_ERRORS, ERROR_COVARIANCE)
_I, _J = sp.Dummy("i", integer=True), sp.Dummy("j", integer=True)


@dataclass(frozen=True)
class _Open:
    """A moment that statements may settle: its variable, and the default that this departs from, if there is one."""

    unstated: Unstated
    moment: Expr
    default: m.HasMean | m.HasCovariance | None = None

    @property
    def variable(self) -> Expr:
        return self.unstated.variable

    def law(self, departure: Expr) -> m.HasMean | m.HasCovariance:
        """The default, moved by so much."""
        assert self.default is not None
        return type(self.default)(self.default.operands[0], m.Plus(self.default.operands[1], departure))


def _open_moments(claim: Prepared) -> list[_Open]:
    """In the order in which a statement is taken to be about them: covariances first, and a default last."""
    laws = claim.laws
    found = [_Open(fact, fact.meaning) for fact in laws.unstated.values()]
    for kind, table in ((m.Variance, laws.covariances), (m.Expectation, laws.means)):
        for variable, law in table.items():
            if law.name in _DEFAULTS:
                moment = kind(variable, *sorted(laws.ancestors(variable), key=str))
                found.append(_Open(stand_in(m.minus(moment, law.operands[1])), moment, law))
    return sorted(found, key=lambda each: isinstance(each.moment, m.Expectation))


def _algebra(claim: Prepared, moments: Sequence[_Open]) -> tuple[Assumption, ...]:
    """The laws, with a departure from each default, and as few other facts as will do."""
    moved: dict[Assumption, Assumption] = {each.default: each.law(each.variable) for each in moments if each.default}
    laws = [moved.get(f, f) for f in claim.facts if not isinstance(f, (Comparison, m.PositiveDefinite, m.Nonsingular))]
    squares = [each.variable for each in moments if isinstance(each.moment, m.Variance)]
    return *laws, *(m.symmetric(matrix) for matrix in squares if not m.is_scalar(matrix))


@lru_cache(maxsize=1024)
def _worked_out(expr: Expr, algebra: tuple[Assumption, ...]) -> Expr:
    try:
        return reduced(expr, algebra)
    except Undecided:
        return Lowering(Laws(algebra))(expr)


def _combines(expr: Expr, response: Expr) -> bool:
    if not isinstance(expr, m.Node) or response not in expr.free:
        return False
    weights = isinstance(expr, m.Times) and any(response not in m.free(f) and not m.is_scalar(f) for f in expr.args)
    return weights or isinstance(expr, m.SumOver) or any(_combines(part, response) for part in expr.operands)


def _of_estimator(fact: Comparison, usual: Expr, response: Expr, laws: Laws) -> bool:
    """Whether the statement can be a condition on an estimator, as E(Cy) = β is, or give a moment of one a name.

    `usual` is the difference of its sides under the defaults.
    """
    moments = found_in(Moment, fact)
    of_errors = any(map(is_errors, m.subexpressions(*moments)))
    if of_errors or not m.free(usual) or not any(_combines(node, response) for node in moments):
        return False
    own = laws.undeclared(m.free(usual))
    return not own or any(name in fact.operands or any(name in inside(node) for node in moments) for name in own)


def _subject(fact: Comparison, claim: Prepared, moments: Sequence[_Open]) -> _Open | None:
    """The moment that a statement is about; none if the defaults imply it, or it is about an estimator."""
    laws, distinct = claim.laws, [f for f in claim.facts if isinstance(f, m.Differ) and all(map(is_index, f.names))]
    algebra = (*_algebra(claim, moments), *distinct)
    gap = _worked_out(m.minus(fact.lhs, fact.rhs), algebra)
    if any(not inside(node).isdisjoint(laws.means) for node in m.nodes_of(Moment, gap)):
        return None
    found = next((each for each in moments if each.variable in m.free(gap)), None)
    if found and found.default:
        usual = m.replace(gap, {each.variable: m.Zeros(*each.variable.shape) for each in moments if each.default})
        usual = _worked_out(usual, algebra)
        if m.is_zero(usual) if isinstance(fact, m.Equal) else is_evidently_positive(usual):
            return None
        of_estimator = _of_estimator(fact, usual, found.moment.arg, laws)
        of_spread = isinstance(found.moment, m.Variance)
        own = laws.undeclared(fact.names)
        if of_estimator and (not of_spread or not own or fact.lhs in own or not isinstance(fact, m.Equal)):
            return None
        if of_estimator or (of_spread and m.free(usual) == m.free(found.default.operands[1])):
            claim.replaced = found.default
    return found


def _general_indices(fact: Assumption, claim: Prepared, shape: Sequence[Expr]) -> tuple[list[Expr], bool] | None:
    """The indices of a statement that is made of every entry, and whether it leaves out the diagonal."""
    uses = symbols_of(*fact.operands).indices
    limits = [f for f in claim.facts if isinstance(f, Comparison) and f is not fact and not found_in(Moment, f)]
    limits = [f for f in limits if (own := set(filter(is_index, f.names))) and own <= uses.keys() and _on_counts(f)]
    distinct = [f for f in limits if isinstance(f, m.Differ) and set(f.operands) == uses.keys()]
    whole = all(use[0] == index and use[1] in shape for index in uses for use in uses[index])
    return (list(uses), bool(distinct)) if whole and limits == distinct and len(uses) <= 2 else None


def _on_counts(fact: Assumption) -> bool:
    return all(map(is_size_or_index, fact.names))


def _value(fact: Comparison, open_: _Open, target: Expr, algebra: tuple[Assumption, ...]) -> tuple[Expr, set] | None:
    """What the statement makes of the target, and by which laws. A side without moments is kept as it was written."""
    kept = {}
    for side in fact.operands:
        if not m.nodes_of(Moment, side) and m.free(side):
            kept[m.Variable("#stated", *m.shape(side))] = side
    hidden = {side: name for name, side in kept.items()}
    lower = Lowering(laws := Laws(algebra))
    gap = lower(m.minus(*(hidden.get(side, side) for side in fact.operands)))
    if m.nodes_of(Moment, gap) or any(set(node.given) < set(open_.moment.given) for node in found_in(Moment, fact)):
        return None
    gap = gap if m.shape(gap) == m.shape(target) else m.Transposed(gap)  # Cov(a, b) gives Cov(b, a).
    found = solution(gap, open_.variable, target, algebra)
    if found is None or not laws.random_in(found := m.replace(found, kept)) <= set(open_.moment.given):
        return None
    return found, lower.used


def _parts(fact: Comparison, open_: _Open, claim: Prepared) -> list[tuple[str, Expr, dict[Expr, Expr]]]:
    """What a statement might give: all of a moment, each entry, or those on or off the diagonal."""
    variable = open_.variable
    of_any = isinstance(open_.moment.arg, m.Entry)  # Of i.i.d. entries, one number says all.
    shape = m.shape(open_.moment.arg.matrix) if of_any else variable.shape
    general = _general_indices(fact, claim, shape) if isinstance(fact, m.Equal) else None
    if general is None:
        return []
    indices, distinct = general
    if of_any and indices:
        return [("whole", variable, {})] if len(indices) == 1 and indices[0] not in m.free(fact.rhs) else []
    if not indices:
        return [("whole", variable, {})]
    if len(indices) == 2:
        kind = "off" if distinct else "each"
        return [(kind, m.Entry(variable, i, j), {i: _I, j: _J}) for i, j in permutations(indices)]
    (i,) = indices
    if variable.shape[1] == 1:
        return [("each", m.Entry(variable, i), {i: _I})]
    return [("on", m.Entry(variable, i, i), {i: _I})] if isinstance(open_.moment, m.Variance) else []


def _assembled(parts: dict[str, Expr], open_: _Open) -> Expr | None:
    """Beside a default, entries that no statement gives do not depart from it."""
    rows, cols = open_.variable.shape
    if "whole" in parts or "each" in parts:
        return parts["whole"] if "whole" in parts else m.Table(parts["each"], _I, _J, rows, cols)
    if len(parts) < (1 if open_.default else 2) or rows != cols:
        return None
    on, off = parts.get("on", sp.S.Zero), parts.get("off", sp.S.Zero)
    diagonal = m.Diagonal(m.column_of(m.minus(on, m.replace(off, {_J: _I})), _I, rows))
    return m.Plus(diagonal, m.Table(off, _I, _J, rows, cols))


def _settle(claim: Prepared, open_: _Open, statements: Sequence[Comparison], algebra: tuple[Assumption, ...]) -> bool:
    """Put in the value that the statements give the moment. After one that gives all of it, the rest constrain that."""
    found = {}
    for fact in statements:
        for kind, target, renamed in _parts(fact, open_, claim):
            if kind not in found and (answer := _value(fact, open_, target, algebra)):
                if kind == "whole" and any(map(is_index, m.free(answer[0]))):
                    continue
                found[kind] = fact, m.replace(answer[0], renamed), answer[1]
    complete: list[dict] = [{kind: found[kind]} for kind in ("whole", "each") if kind in found]
    found = complete[0] if complete else found if len(found) == len(statements) else {}
    value = _assembled({kind: part for kind, (_, part, _) in found.items()}, open_)
    if value is None:
        return False
    used = [law for law in claim.facts if any(law in laws for _, _, laws in found.values())]
    by = tuple(source for fact, _, _ in found.values() for source in claim.facts.pop(fact))
    by += tuple(source for law in used for source in claim.facts[law])
    del claim.facts[open_.unstated]
    if open_.default:
        del claim.facts[open_.law(open_.variable)]
        law = open_.law(value)
        law = type(law)(law.operands[0], _worked_out(law.operands[1], algebra))
        for condition in open_.moment.given:
            claim.add(Given(open_.moment.arg, condition), ())
        claim.add(law, by if complete or len(found) == 2 else (*by, law))
    claim.substitute({open_.variable: shaped(value, open_.variable)}, by)
    return True


def _leave_departure(claim: Prepared, open_: _Open, statements: Sequence[Comparison]) -> None:
    """The statements stay as equations in the departure, which may change with what the moment is conditional on."""
    claim.restate(open_.unstated, replace(open_.unstated, least=all(isinstance(f, m.Equal) for f in statements)))
    if open_.moment.given:
        claim.add(m.IsRandom(open_.variable), ())


def apply_stated(claim: Prepared) -> None:
    statements = [fact for fact in claim.facts if isinstance(fact, Comparison) and found_in(Moment, fact)]
    moments = _open_moments(claim) if statements else []
    subjects = {fact: _subject(fact, claim, moments) for fact in statements if moments}
    moments = [each for each in moments if each in subjects.values()]
    for each in moments:
        if each.default:
            del claim.facts[each.default]
            claim.add(each.unstated, ())
            claim.add(each.law(each.variable), ())
    for each in reversed(moments):
        own = [fact for fact, subject in subjects.items() if subject is each and fact in claim.facts]
        squares = [replace(other, default=None) for other in moments if other.unstated in claim.facts]
        if not _settle(claim, each, own, _algebra(claim, squares)) and each.default:
            _leave_departure(claim, each, own)
