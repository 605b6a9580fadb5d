"""How much one step does: the kinds of fact without which it cannot be proved.

Each kind is switched off by putting a new variable for what it speaks of. This only measures. Whether a step is
true is the checker's to say.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations
from typing import Any

from betahat import model as m
from betahat.checker.arithmetic.forms import indices_in
from betahat.classroom.forms import changing, form, longer_first, open_form
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr
from betahat.model.assumptions import FULL_RANK, RANDOM_X
from betahat.model.assumptions import INTERCEPT as HAS_INTERCEPT
from betahat.model.operators import Moment
from betahat.model.terms import is_matrix_inverse
from betahat.model.walk import shown_nodes_of
from betahat.proof import decide, provable

DEFINITIONS = "definitions"
INVERSES = "cancelling an inverse"
MOMENTS = "the rules for means and variances"
ERRORS = "the assumptions on the errors"
INTERCEPT = "the intercept"
DERIVATIVES = "differentiation"
KINDS = (DEFINITIONS, INVERSES, MOMENTS, ERRORS, INTERCEPT, DERIVATIVES)

Equation = tuple[Expr, Expr]
Needs = frozenset[str]


class _Hiding:
    """Rewrites expressions and assumptions so that only the kinds in `allowed` can be used on them."""

    def __init__(self, allowed: Needs, shut: Sequence[Expr], free: Sequence[Expr], facts: Sequence[Assumption]) -> None:
        self.allowed, self.shut, self.free = allowed, shut, free
        self.known = facts
        self.random = {fact.variable for fact in facts if isinstance(fact, m.HasMean)}
        self.facts: list[Assumption] = []
        self.moments: list[Expr] = []
        self.stand_ins: dict[str, Expr] = {}
        self.laws: dict[Expr, list[Any]] = {}
        self.done: dict[Expr, Expr] = {}
        for fact in facts:
            if isinstance(fact, (m.HasMean, m.HasCovariance, m.IsNormal)) and ERRORS not in allowed:
                self.facts.append(m.IsRandom(fact.variable))
            elif fact.name == HAS_INTERCEPT:
                self.facts += [fact] * (INTERCEPT in allowed or m.shape(fact.operands[0].args[0])[1].is_Integer)
            elif fact.name != RANDOM_X:
                self.facts.append(fact if fact.name == FULL_RANK else fact.mapped(self))

    def __call__(self, expr: Expr) -> Expr:
        if expr not in self.done:
            self.done[expr] = self._hidden(expr) if isinstance(expr, m.Node) and expr.operands else expr
        return self.done[expr]

    def _hidden(self, expr: Expr) -> Expr:
        if self.stand_ins and form(expr) in self.stand_ins:
            return self.stand_ins[form(expr)]
        if isinstance(expr, m.Named):
            opens = expr in self.free or DEFINITIONS in self.allowed and expr not in self.shut
            if opens or expr.name == "epsilon" or indices_in(expr):
                return self(expr.definition)
            variable = m.Variable(f"name {form(expr)}", *m.shape(expr))
            self.facts += [m.IsRandom(variable)] * (not self.random.isdisjoint(m.free(expr)))
            return variable
        if is_matrix_inverse(expr) and INVERSES not in self.allowed and not indices_in(expr):
            variable = m.Variable(f"inverse {open_form(expr.base)}", *m.shape(expr))
            symmetric = provable(m.Transposed(expr.base), expr.base, self.known)
            self.facts += [m.symmetric(variable)] * symmetric
            return variable
        if isinstance(expr, (m.Expectation, m.Variance)) and isinstance(entry := expr.arg, m.Entry):
            column = self.stand_ins and m.shape(entry.matrix)[1] == 1
            if column and (whole := self.stand_ins.get(form(type(expr)(entry.matrix)))) is not None:
                return m.Entry(whole, *[entry.row] * (1 + isinstance(expr, m.Variance)))
        if isinstance(expr, Moment):
            return self._moment(type(expr)(*map(self, expr.args[: expr.arity])), expr)
        return expr.with_operands(*map(self, expr.operands))

    def _moment(self, hidden: Expr, original: Expr) -> Expr:
        if MOMENTS in self.allowed or self._is_plain(original):
            return hidden
        if indices := tuple(indices_in(hidden)):
            return self._of_one_case(hidden, indices)
        for place, other in enumerate([*self.moments, hidden]):
            pairs = zip(hidden.args, other.args, strict=False)
            if type(other) is type(hidden) and all(a == b or provable(a, b, self.assumptions()) for a, b in pairs):
                self.moments += [hidden] * (place == len(self.moments))
                break
        return m.Variable(f"moment {place}", *m.shape(hidden))

    def _of_one_case(self, moment: Expr, indices: tuple[Expr, ...]) -> Expr:
        """Such as E(eᵢ²), as an entry of a new column."""
        rows = {m.shape(entry.matrix)[0] for entry in shown_nodes_of(m.Entry, moment) if entry.row == indices[0]}
        if len(indices) > 1 or len(rows) != 1 or not m.is_scalar(moment):
            return moment
        return m.Variable(f"moment {form(moment)}", rows.pop()).at(indices[0])

    def take(self, lhs: Expr, rhs: Expr) -> None:
        """Let an equation be used as it stands."""
        for name, value in ((lhs, rhs), (rhs, lhs)):
            if isinstance(name, m.Named) and name not in m.subexpressions(value) and m.shape(name) == m.shape(value):
                self.done[name] = self(value)
                return
        if isinstance(rhs, Moment) and not isinstance(lhs, Moment):
            lhs, rhs = rhs, lhs
        if isinstance(lhs, Moment) and (MOMENTS not in self.allowed or isinstance(lhs, m.Covariance)):
            self.stand_ins[form(lhs)] = self(rhs)
            return
        if isinstance(lhs, (m.Expectation, m.Variance)):
            if not self._is_plain(lhs) and m.shape(lhs.arg)[1] == 1 and not shown_nodes_of(Moment, rhs):
                self._take_law(lhs, self(rhs))
            return
        left, right = self(lhs), self(rhs)
        if not shown_nodes_of(Moment, left, right) and not provable(left, right, self.assumptions()):
            self.facts.append(m.Equal(left, right))

    def _take_law(self, moment: Expr, value: Expr) -> None:
        """What has a known mean or variance becomes a random variable of its own."""
        key, rows = form(moment.arg), m.shape(moment.arg)[0]
        variable = self.stand_ins.setdefault(key, m.Variable(f"random {key}", rows))
        mean, spread = m.Variable(f"mean {key}", rows), m.Variable(f"spread {key}", rows, rows)
        laws = self.laws.setdefault(variable, [m.HasMean(variable, mean), m.HasCovariance(variable, spread)])
        place = isinstance(moment, m.Variance)
        laws[place] = type(laws[place])(variable, value)
        self.facts.append(m.PositiveDefinite(spread))

    def _is_plain(self, moment: Expr) -> bool:
        """A moment of the errors, the response, its mean or one observation is an assumption, and takes no rule."""
        if moment.arity == 1 and isinstance(moment.arg, m.Named) and moment.arg.name == "y_bar":
            return True
        leaves = shown_nodes_of((m.Variable, m.Named), *moment.args[: moment.arity])
        single = bool(indices_in(moment)) and not shown_nodes_of(m.SumOver, moment)
        return all(
            leaf in self.random or leaf.name == "epsilon" or single and isinstance(leaf, m.Variable) for leaf in leaves
        )

    def assumptions(self) -> tuple[Assumption, ...]:
        return tuple(dict.fromkeys([*self.facts, *(law for laws in self.laws.values() for law in laws)]))


def _candidates(exprs: Equation, facts: Sequence[Assumption]) -> list[str]:
    moments = m.nodes_of(Moment, *exprs)
    present = {
        DEFINITIONS: any(node.name != "epsilon" for node in shown_nodes_of(m.Named, *exprs)),
        INVERSES: any(map(is_matrix_inverse, m.subexpressions(*exprs))),
        MOMENTS: moments,
        ERRORS: moments,
        INTERCEPT: any(fact.name == HAS_INTERCEPT for fact in facts)
        and m.nodes_of((m.Ones, m.SumOver, m.Entry), *exprs),
    }
    return [kind for kind, found in present.items() if found]


def _on_surface(*exprs: Expr) -> list[Expr]:
    names = shown_nodes_of(m.Named, *exprs)
    return names + [inner for name in names if indices_in(name) for inner in _on_surface(name.definition)]


def _subsets(kinds: Sequence[str], most: int) -> Iterator[Needs]:
    for size in range(min(len(kinds), most) + 1):
        yield from map(frozenset, combinations(kinds, size))


@lru_cache(maxsize=4096)
def needs(
    lhs: Expr,
    rhs: Expr,
    facts: tuple[Assumption, ...],
    relation: str = "=",
    using: tuple[Equation, ...] = (),
    most: int = len(KINDS),
    shallow: bool = False,
) -> Needs | None:
    """The fewest kinds that prove the step from the equations in `using`, or None if `most` kinds do not.

    To recognise a name in what has been worked out is free. A `shallow` proof opens no name inside another.
    """
    longer, shorter = longer_first(*changing(lhs, rhs))
    shut = shown_nodes_of(m.Named, *(side for each in using if not isinstance(each[0], m.Covariance) for side in each))
    inside = m.nodes_of(m.Named, longer)
    seen = [name for name in shown_nodes_of(m.Named, shorter) if open_form(name) in open_form(longer)]
    free = [name for name in m.nodes_of(m.Named, *seen) if name not in (*inside, *shut)]
    if shallow:
        written = _on_surface(lhs, rhs)
        shut += [name for name in m.nodes_of(m.Named, lhs, rhs) if name not in written]
    differentiates = bool(shown_nodes_of(m.Gradient, lhs)) != bool(shown_nodes_of(m.Gradient, rhs))

    @cache
    def suffice(allowed: Needs) -> bool:
        try:
            hide = _Hiding(allowed, shut, free, facts)
            for equation in using:
                hide.take(*equation)
            claim = hide(lhs), hide(rhs), hide.assumptions()
        except BetahatError:
            return False
        return bool(provable(*claim) if relation == "=" else decide(*claim, relation))

    kinds = _candidates((lhs, rhs), facts)
    # Most equations at hand are of no use, and then no fewer kinds would do. A known moment needs no rules.
    if using and not any(map(suffice, (frozenset(kinds), frozenset(kinds) - {MOMENTS}))):
        return None
    found = next(filter(suffice, _subsets(kinds, most)), None)
    return found | {DERIVATIVES} if differentiates and found is not None else found


def listed(kinds: Needs) -> str:
    *others, last = [kind for kind in KINDS if kind in kinds] or ["algebra"]
    return f"{', '.join(others)} and {last}" if others else last
