"""A statement about the moments of one observation, as one about the random variables that the rows are drawn from.

The engines know nothing of the rows of a random matrix, but can both prove and refute a statement in such variables.
"""

from __future__ import annotations

from contextlib import suppress

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import FULL_RANK, INTERCEPT, RANDOM_X, Comparison
from betahat.model.operators import Moment
from betahat.proof.laws import Drawn, Laws
from betahat.proof.prepared import Prepared

_I = sp.Symbol("i", integer=True)


class _OfTheSample(Exception):
    """The expression depends on more than one observation."""


class _Population:
    """`indices` are those of the rows that have been met, outside any moment that is a constant."""

    def __init__(self, claim: Prepared, laws: Laws, n: Expr) -> None:
        self.n, self.iid = n, laws.iid.keys()
        self.indices: set[Expr] = set()
        self.assumed = False
        self.drawn: dict[Expr, dict[Expr, Expr]] = {}  # For each sample, its variables with their meanings.
        self.rows: dict[Expr, Expr] = {}
        with_ones = {name for fact in claim.facts if fact.name == INTERCEPT for name in fact.names}
        for sample in (variable for variable in laws.random if m.shape(variable)[0] == n):
            width = sample.shape[1]
            if width.is_Integer:
                cells = {m.Variable(m.text(cell), 1): cell for cell in (sample.at(_I, j + 1) for j in range(width))}
                self.drawn[sample] = dict(list(cells.items())[sample in with_ones :])
                row = [*[sp.S.One] * (sample in with_ones), *self.drawn[sample]]
                self.rows[sample] = m.blocks([row]) if width > 1 else row[0]
            else:
                variable = m.Variable(m.text(m.Row(sample, _I)), width)
                self.drawn[sample], self.rows[sample] = {variable: m.Row(sample, _I)}, variable.T

    def _holds_sample(self, expr: Expr) -> bool:
        return not m.free(expr).isdisjoint(self.rows)

    def row(self, node: Expr, index: Expr) -> Expr:
        """One row of something that has n."""
        if m.is_zero(node) or isinstance(node, m.Ones):
            return type(node)(1, node.shape[1]) if isinstance(node, m.Node) else node
        if not self._holds_sample(node):
            return m.Transposed(m.Row(node, index))
        self.indices.add(index)
        if node in self.rows:
            return self.rows[node]
        if isinstance(node, (m.Plus, m.Negated)) or (isinstance(node, m.Blocks) and len(node.grid) == 1):
            return node.with_operands(*(self.row(part, index) for part in node.operands))
        if isinstance(node, (m.Times, m.Over)):
            place = next(place for place, part in enumerate(node.args) if not m.is_scalar(part))
            first, before, after = node.args[place], node.args[:place], node.args[place + 1 :]
            if isinstance(first, m.Diagonal) and after:
                return m.Times(*map(self.value, before), self.row(first.arg, index), self.row(m.times(*after), index))
            return type(node)(*map(self.value, before), self.row(first, index), *map(self.value, after))
        if isinstance(node, m.Table) and node.shape[1] == 1:
            return self.value(m.replace(node.body, {node.bound[0]: index}))
        if isinstance(node, m.Expectation):
            return m.Expectation(self.row(node.arg, index), *self._conditions(node))
        if isinstance(node, m.Shorthand) and not isinstance(node, Moment):
            return self.row(node.meaning, index)
        raise _OfTheSample

    def _conditions(self, moment: Expr) -> list[Expr]:
        """To know the other rows tells nothing more, if the rows are independent. An assumption may be weakened."""
        whole = (part for part in moment.given if part in self.rows and (part in self.iid or self.assumed))
        rows = {part: self.rows[part] for part in whole}
        return [leaf for part in moment.given for leaf in _variables(rows[part] if part in rows else self.value(part))]

    def value(self, node: Expr) -> Expr:
        if not self._holds_sample(node):
            return node
        if isinstance(node, (m.Entry, m.Row)) and m.shape(node.matrix)[0] == self.n:
            row = self.row(node.matrix, node.args[1])
            if isinstance(node, m.Row):
                return row.arg if isinstance(row, m.Transposed) else m.Transposed(row)
            written_out = isinstance(row, m.Blocks) and node.col.is_Integer and all(map(m.is_scalar, row.operands))
            return row.operands[node.col - 1] if written_out else row if m.is_scalar(row) else m.Entry(row, 1, node.col)
        if node in self.rows or (isinstance(node, m.SumOver | m.ProductOver | m.Table) and self._binds_row(node)):
            raise _OfTheSample
        return self._moment(node) if isinstance(node, Moment) else node.with_operands(*map(self.value, node.operands))

    def _binds_row(self, node: Expr) -> bool:
        rows = (part.args[1] for part in m.nodes_of((m.Entry, m.Row), node.body) if m.shape(part.matrix)[0] == self.n)
        return any(index.has(*node.bound) for index in rows)

    def _moment(self, node: Expr) -> Expr:
        outer, self.indices = self.indices, set()
        result = type(node)(*map(self.value, node.args[: node.arity]), *self._conditions(node))
        if len(self.indices) > 1:
            raise _OfTheSample
        same_for_all = not node.given and self.iid >= node.free & self.rows.keys()
        self.indices = outer if same_for_all else outer | self.indices
        return result

    def _general(self, expr: Expr) -> Expr:
        """What is said of a whole column, or of the diagonal of a covariance, as said of row i."""
        if m.shape(expr) == (self.n, self.n):
            return self.value(type(expr)(expr.arg.at(_I), *expr.given) if type(expr) is m.Variance else expr.at(_I, _I))
        return self.row(expr, _I) if m.shape(expr)[0] == self.n else self.value(expr)

    def facts(self, fact: Assumption, laws: Laws) -> list[Assumption]:
        """What an assumption says of every row."""
        self.indices, self.assumed = set(), True
        subject = fact.operands[0]
        if isinstance(fact, (m.IsRandom, m.IsNormal)) and subject in self.rows:
            return [type(fact)(variable, name=fact.name) for variable in self.drawn[subject]]
        if isinstance(fact, m.Independent) and set(fact.operands) <= self.rows.keys():
            return [m.Independent(u, v) for u in self.drawn[fact.first] for v in self.drawn[fact.second]]
        if fact.name == FULL_RANK or isinstance(fact, m.IID):
            return []
        if fact.name == INTERCEPT and isinstance(self.row(subject.args[0], _I), m.Blocks | sp.Integer):
            return []
        if isinstance(fact, (m.HasMean, m.HasCovariance)) and subject in self.rows:
            return self._law(fact, laws)
        if isinstance(fact, m.Binary):
            return [m.Equal(m.Power(self._general(subject), 2), self._general(subject))]
        converted = fact.mapped(self._general)
        if (
            not isinstance(fact, (Comparison, m.PositiveDefinite, m.Nonsingular, m.Independent))
            or len(self.indices) > 1
        ):
            raise _OfTheSample
        if self.indices and not all(index.is_Symbol and not index.is_positive for index in self.indices):
            raise _OfTheSample  # It is said of one particular row.
        return [converted]

    def _law(self, law: Assumption, laws: Laws) -> list[Assumption]:
        """Errors that need not share one variance are only known by their conditional mean."""
        sample, value = law.operands
        variable, spread = self.rows[sample], laws.covariances.get(sample)
        given = [each for parent in laws.ancestors(sample) for each in self.drawn.get(parent, [parent])]
        factors = spread.covariance.args if spread and isinstance(spread.covariance, m.Times) else ()
        if factors and isinstance(factors[-1], m.Eye) and all(map(m.is_scalar, factors[:-1])):
            own = m.times(*factors[:-1]) if law is spread else self.row(value, _I)
            return [law.mapped(lambda part: variable if part == sample else own)]
        mean = [] if law is spread else [m.Equal(m.Expectation(variable, *given), self.row(value, _I))]
        return [*map(m.IsRandom, self.drawn[sample]), *mean]


def _variables(condition: Expr) -> list[Expr]:
    """To be given a row is to be given its variables."""
    parts = list(m.subexpressions(condition))
    if all(isinstance(part, (m.Variable, m.Transposed, m.Blocks)) or part.is_Number for part in parts):
        return m.nodes_of(m.Variable, condition)
    return [condition]


def _is_known(moment: Expr, laws: Laws) -> bool:
    return laws.involved(moment).isdisjoint(laws.opaque)


def as_population(claim: Prepared) -> bool:
    """Restate the claim, if each of its moments is about one row of the random samples."""
    laws = claim.laws
    samples = [*laws.iid, *(fact.operands[0] for fact in claim.facts if fact.name == RANDOM_X)]
    n = m.shape(samples[0])[0] if samples else 1
    if n == 1 or all(_is_known(node, laws) for node in m.nodes_of(Moment, *claim.sides)):
        return False
    population = _Population(claim, laws, n)
    try:
        sides = [population.value(side) for side in claim.sides]
    except _OfTheSample:
        return False
    if len(population.indices) > 1 or sides == claim.sides:
        return False
    stated, old, claim.sides, claim.facts = claim.sides, claim.facts, sides, {}
    for fact, sources in old.items():
        new = None if not fact.names.isdisjoint(population.rows) else [fact]
        with suppress(_OfTheSample):
            new = new or population.facts(fact, laws)
        claim.partial |= new is None
        for each in new or ():
            claim.add(each, sources)
    for variables in population.drawn.values():
        for variable, meaning in variables.items():
            claim.add(Drawn(variable, meaning), ())
    used = frozenset().union(*map(m.free, stated))
    taken = (fact for fact in old if (isinstance(fact, m.IID) or fact.name == INTERCEPT) and fact.names <= used)
    claim.spent += tuple(source for fact in taken for source in old[fact])
    return True
