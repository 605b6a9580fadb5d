"""What changes as the sample grows. Every size but n stays fixed, as does every variable that nothing ties to it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import ERROR_COVARIANCE, FIXED_X, RANDOM_X
from betahat.model.operators import Moment
from betahat.proof.facts import found_in, is_plain, solved_forms
from betahat.proof.limits.rows import is_long
from betahat.proof.restating.linear import solution
from betahat.proof.restating.randomness import is_errors
from betahat.proof.symbols import free_in, is_index, is_size_or_index, symbols_of
from betahat.proof.verdict import Undecided

USUAL_SIZES = ("n", "N", "T")
_DIAGONAL = (m.Eye, m.Diagonal, m.Times, m.Over, m.Power, m.Plus, m.Named)  # These keep a matrix diagonal.
_LAWS = (m.IsRandom, m.IsNormal, m.HasMean, m.HasCovariance, m.HasLaw)


@lru_cache(maxsize=4096)
def observed(expr: Expr) -> frozenset[Expr]:
    """The variables and symbols that stand outside every moment and limit."""
    if isinstance(expr, (Moment, m.Plim)):
        return frozenset()
    if not isinstance(expr, m.Node) or not expr.operands:
        return m.free(expr)
    own = (m.free(arg) for arg in expr.args[len(expr.operands) :])
    return m.free(expr) & frozenset().union(*map(observed, expr.operands), *own)


def assumed_limit(fact: Assumption) -> tuple[Expr, Expr] | None:
    """The statistic of which the fact gives a limit, and that limit or its mean."""
    if isinstance(fact, m.Converges):
        return fact.operands[0], fact.operands[1]
    for side, value in (fact.operands, fact.operands[::-1]) if isinstance(fact, m.Equal) else ():
        if isinstance(side, m.Plim) and not m.nodes_of(m.Plim, side.arg, value):
            return side.arg, value
    return None


def _links_rows(fact: Assumption, design: Expr, iid: set[Expr]) -> bool:
    """Whether a stated law may make the rows of y depend on each other, or differ in their distribution."""
    n, is_law = design.shape[0], isinstance(fact, _LAWS) or found_in(Moment, fact)
    if fact.name or not is_law or found_in(m.Plim, fact) or isinstance(fact, m.Converges):
        return False
    if not any(name == design or name.name == "y" for name in fact.names):
        averaged = (node.arg for node in found_in(Moment, fact))
        subjects = [fact.operands[0]] if isinstance(fact, _LAWS) else averaged
        return any(name.name == "beta" for part in subjects for name in m.free(part))  # All rows share a random β.
    rows = {node.args[1] for node in found_in((m.Entry, m.Row), fact) if is_long(node.matrix, n)}
    square = any(m.shape(side) == (n, n) for side in fact.operands)
    others = any(is_long(name, n) and name not in iid for name in fact.names)
    return square or others or len(rows) > 1 or not all(map(is_index, rows))


def with_iid_rows(assumptions: Sequence[Assumption]) -> list[Assumption]:
    """A model with random regressors is a random sample, unless its errors may be correlated."""
    design = next((fact.operands[0] for fact in assumptions if fact.name == RANDOM_X), None)
    if design is None:
        return list(assumptions)
    stated = {fact.variable for fact in assumptions if isinstance(fact, m.IID)}
    names = {name for fact in assumptions if isinstance(fact, _LAWS) for name in fact.names}
    covariance = next((fact.operands[1] for fact in assumptions if fact.name == ERROR_COVARIANCE), m.Eye(1))
    columns = [node.arg for node in m.nodes_of(m.Diagonal, covariance)]
    diagonal = all(
        m.is_scalar(part) or part in columns or isinstance(part, _DIAGONAL) for part in m.subexpressions(covariance)
    )
    found = [design, *(name for name in names if name.name == "y"), *columns]
    if not diagonal or any(_links_rows(fact, design, {*found, *stated}) for fact in assumptions):
        found = []
    return [*assumptions, *(m.IID(variable) for variable in found if variable not in stated)]


def _size(exprs: Sequence[Expr], assumptions: Sequence[Assumption]) -> Expr:
    """The rows of the data; or else the symbol that has the usual letter, in the statistics or in the assumptions."""
    drawn = [fact.operands[0] for fact in assumptions if isinstance(fact, m.IID) or fact.name in (FIXED_X, RANDOM_X)]
    for parts in (exprs, [side for fact in assumptions for side in fact.operands]):
        names, sizes = free_in(parts), symbols_of(*parts).sizes
        usual = [size for letter in USUAL_SIZES for size in {*sizes, *names} if size.is_Symbol and size.name == letter]
        lengths = {m.shape(variable)[0] for variable in drawn if not names.isdisjoint(m.free(variable))}
        lengths = lengths or {m.shape(variable)[0] for variable in drawn}.intersection(sizes) or set(usual[:1])
        if len(lengths) == 1 and (n := next(iter(lengths))).is_Symbol:
            return n
        if lengths or not names.isdisjoint(sizes):
            raise Undecided("a limit needs one number of observations that can grow, such as a generic n")
    return sp.Symbol("n", integer=True, positive=True)


class Sample:
    """`iid` has each variable with i.i.d. rows beside its fact; `moving` are the others that may change with n."""

    def __init__(self, exprs: Sequence[Expr], assumptions: Sequence[Assumption]) -> None:
        limits = [found for fact in assumptions if (found := assumed_limit(fact))]
        self.n = _size([*exprs, *(statistic for statistic, _ in limits)], assumptions)
        self.iid = {fact.variable: fact for fact in assumptions if isinstance(fact, m.IID)}
        random = {name for fact in assumptions if isinstance(fact, _LAWS) for name in m.free(fact.operands[0])}
        self.moving = {name for name in random if not is_long(name, self.n) and self._is_drawn(name, assumptions)}
        self.definitions: dict[Expr, tuple[Expr, Assumption]] = {}
        self.is_row = cache(self._is_row)
        for statistic, value in limits:
            self._find_estimator(statistic, value)
        self._follow_ties([fact for fact in assumptions if not fact.name and not found_in(m.Plim, fact)])
        self.is_row.cache_clear()

    def _is_drawn(self, name: Expr, assumptions: Sequence[Assumption]) -> bool:
        """β is not made random by a law of y − Xβ."""
        subjects = (fact.operands[0] for fact in assumptions if isinstance(fact, _LAWS))
        return any(name in m.free(each) and not any(is_long(v, self.n) for v in m.free(each)) for each in subjects)

    def _find_estimator(self, statistic: Expr, value: Expr) -> None:
        """In √n(b − θ), where nothing else says so, it is b that changes."""
        if not any(name in self.moving or is_long(name, self.n) for name in observed(statistic)):
            firsts = (node.args[0] for node in m.nodes_of(m.Plus, statistic))
            names = next(filter(None, (_parameters(part) - m.free(value) for part in (*firsts, statistic))), ())
            self.moving.update(names)

    def _follow_ties(self, facts: list[Assumption]) -> None:
        """What is defined from the sample is put in. Whatever else an equation or a bound ties to it may move."""
        others, waiting = tuple(facts), [fact for fact in facts if isinstance(fact, (m.Equal, m.Greater))]
        while found := next(((f, *pair) for f in waiting for pair in self._defined_by(f, others)), None):
            fact, variable, value = found
            self.definitions[variable] = value, fact
            self.moving.add(variable)
            self.is_row.cache_clear()
            waiting.remove(fact)
        while tie := next((fact for fact in waiting if self._ties(fact)), None):
            waiting.remove(tie)
            sides = [self.defined(side)[0] for side in tie.operands] if isinstance(tie, m.Equal) else tie.operands
            names = frozenset().union(*map(observed, sides)) - {self.n}
            self.moving.update(name for name in names if isinstance(tie, m.Equal) or not is_long(name, self.n))
            self.is_row.cache_clear()

    def _defined_by(self, fact: Assumption, others: tuple[Assumption, ...]) -> list[tuple[Expr, Expr]]:
        """λ/n = c does not define c: it may as well be λ that changes."""
        left = fact.operands[0]
        if isinstance(left, Moment) and left.given and not any(map(self._spans_rows, m.subexpressions(left))):
            return []  # Var(εᵢ | xᵢ) = σ² is a condition on each row.
        solved = list(solved_forms(fact, others))
        if isinstance(fact, m.Equal) and isinstance(fact.lhs, m.Variable) and fact.lhs not in self.definitions:
            gap = m.minus(fact.lhs, rhs := self.defined(fact.rhs)[0])  # It may be one of simultaneous equations.
            bounds = tuple(other for other in others if is_plain(other) and isinstance(other, (m.Greater, m.Differ)))
            if fact.lhs in m.free(rhs) and (value := solution(gap, fact.lhs, fact.lhs, bounds)) is not None:
                solved = [(fact.lhs, value)]
        return [
            (variable, value)
            for variable, value in solved
            if variable not in (self.n, *self.iid, *self.definitions) and not self.is_row(value)
            if variable not in m.free(self.defined(value)[0])
            if variable in m.free(fact.operands[0]) or any(is_long(name, self.n) for name in m.free(value))
        ]

    def _ties(self, fact: Assumption) -> bool:
        """Whether it speaks of n or of the whole sample, and not of each row. A lower bound on n holds in the end."""
        gap = m.minus(*fact.operands)
        if isinstance(fact, m.Greater) and fact.lhs == self.n:
            return False
        parts = list(m.subexpressions(self.defined(gap)[0]))
        within = {part for node in parts if isinstance(node, Moment) for part in m.subexpressions(node)}
        return not observed(gap).isdisjoint({self.n, *self.moving} - self.definitions.keys()) or any(
            self._spans_rows(part) for part in parts if part not in within
        )

    def _spans_rows(self, part: Expr) -> bool:
        if isinstance(part, (m.Times, m.Norm, m.Trace)):
            factors = part.args[:-1] if isinstance(part, m.Times) else part.args
            return any(m.shape(factor)[1].has(self.n) for factor in factors) or (
                isinstance(part, m.Norm) and is_long(part.arg, self.n)
            )
        return part == self.n or (isinstance(part, (m.SumOver, m.ProductOver)) and part.upper.has(self.n))

    def defined(self, expr: Expr) -> tuple[Expr, list[Assumption]]:
        """With the definitions put in, and those that were."""
        used = []
        while names := sorted(observed(expr) & self.definitions.keys(), key=str):
            expr = m.replace(expr, {name: self.definitions[name][0] for name in names})
            used += [self.definitions[name][1] for name in names]
        return expr, used

    def is_observation(self, node: Expr) -> bool:
        """A row of a variable, or an entry of it."""
        if not isinstance(node, (m.Entry, m.Row)) or m.shape(node.matrix)[0] != self.n:
            return False
        return isinstance(node.matrix, m.Variable) or is_errors(node.matrix)

    def _is_row(self, node: Expr, i: Expr | None = None) -> bool:
        """Whether it is one function of row i of the i.i.d. variables for every n; with no index, a constant."""
        if not isinstance(node, m.Node):
            return node not in (self.n, i) and node not in self.moving
        if self.is_observation(node):
            names = m.free(node.matrix)
            drawn = all(name in self.iid for name in names if is_long(name, self.n)) and names.isdisjoint(self.moving)
            return drawn and node.args[1] == i and all(self.is_row(index, i) for index in node.args[2:])
        if isinstance(node, Moment):
            rows = [part.args[1] for part in m.subexpressions(node) if self.is_observation(part)]
            indices: Sequence[Expr | None] = rows or (None,)
            return not node.given and any(all(self.is_row(part, j) for part in node.args) for j in indices)
        if is_long(node, self.n) or node in self.moving or isinstance(node, m.Plim):
            return False
        places = () if isinstance(node, m.Named) else node.args[len(node.operands) :]
        fixed = all(place.free_symbols.isdisjoint({self.n, i, *self.moving}) for place in places)
        return fixed and all(self.is_row(part, i) for part in node.operands)


def _parameters(expr: Expr) -> frozenset[Expr]:
    return frozenset(name for name in observed(expr) if not is_size_or_index(name))
