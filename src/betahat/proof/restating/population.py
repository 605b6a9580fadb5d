"""A statement about the moments of one observation, as one about the random variables that the rows are drawn from.

The engines know nothing of the rows of a random matrix, but can both prove and refute a statement in such variables.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import product

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import FULL_RANK, INTERCEPT, RANDOM_X, Comparison
from betahat.model.operators import Moment
from betahat.model.random import IsNormalGiven, JointlyIndependent
from betahat.proof.facts import found_in, is_plain
from betahat.proof.laws import Drawn, Laws, inside
from betahat.proof.normal.attempts import reduced
from betahat.proof.restating.prepared import Prepared
from betahat.proof.symbols import free_in

_I = sp.Symbol("i", integer=True)


class _OfTheSample(Exception):
    """The expression depends on more than one observation."""


class _Population:
    """`indices` are those of the rows that have been met, outside any moment that is a constant."""

    def __init__(self, claim: Prepared, laws: Laws, n: Expr) -> None:
        self.n, self.laws = n, laws
        self.indices: set[Expr] = set()
        self.spoken = free_in(claim.sides)
        self.weakened = False  # Whether the conditions of an assumption may be cut down to one row.
        self.centred = set(laws.means)  # The samples whose mean, given the others, depends on one row.
        self.limited = {name for fact in claim.facts if is_plain(fact) for name in fact.names}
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

    def _is_iid(self, moment: Expr) -> bool:
        return self.laws.iid.keys() >= moment.free & self.laws.random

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
        """To know the other rows tells nothing more, if the rows are independent."""
        rows = self.rows if self.weakened or self._is_iid(moment) else {}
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
        parts, same_for_all = node.args[: node.arity], not node.given and self._is_iid(node)
        index = m.fresh_index(node)
        terms = [term for part in parts if same_for_all and (term := self._term(part, index)) is not None]
        of_sums = len(terms) == len(parts)  # Terms from different rows are uncorrelated.
        result = type(node)(*map(self.value, terms if of_sums else parts), *self._conditions(node))
        if len(self.indices) > 1 or (of_sums and self.indices != {index}):
            raise _OfTheSample
        self.indices = outer if same_for_all else outer | self.indices
        return m.SumOver(result, index, 1, self.n) if of_sums else result

    def _term(self, node: Expr, index: Expr) -> Expr | None:
        """The general term, if the expression is a sum over the sample."""
        if isinstance(node, m.SumOver) and (node.lower, node.upper) == (1, self.n):
            return m.replace(node.body, {node.index: index})
        if isinstance(node, m.Shorthand) and not isinstance(node, (Moment, m.Row)):
            return self._term(node.meaning, index)
        parts = node.args if isinstance(node, m.Times) else node.args[:1] if isinstance(node, m.Over) else ()
        for place, part in enumerate(parts):
            before, after = node.args[:place], node.args[place + 1 :]
            if isinstance(part, m.Transposed) and part.shape[1] == self.n and any(map(self._holds_sample, after)):
                rest = m.times(*after)
                if m.shape(rest)[0] == self.n:
                    return m.Times(*before, m.Row(part.arg, index), m.Transposed(m.Row(rest, index)))
            if self._holds_sample(part) and (term := self._term(part, index)) is not None:
                return node.func(*before, term, *after)
        return None

    def _general(self, expr: Expr) -> Expr:
        """What is said of a whole column, or of the diagonal of a covariance, as said of row i."""
        if m.shape(expr)[0] == self.n and not self._holds_sample(expr):
            row = expr.at(_I) if m.shape(expr)[1] == 1 else self.row(expr, _I)
            return reduced(expr.at(_I, _I) if m.shape(expr)[1] == self.n else row, (), True)
        if m.shape(expr) == (self.n, self.n):
            return self.value(type(expr)(expr.arg.at(_I), *expr.given) if type(expr) is m.Variance else expr.at(_I, _I))
        return self.row(expr, _I) if m.shape(expr)[0] == self.n else self.value(expr)

    def _may_be_weakened(self, fact: Assumption) -> bool:
        """A mean given all of X is also that given one row. So is a variance, if the mean is known to be."""
        moments = [node for node in found_in(Moment, fact) if node.given]
        if not isinstance(fact, m.Equal) or len(moments) != 1 or moments[0] not in fact.operands:
            return False
        (moment,) = moments
        averaged = (inside(moment) & self.laws.random).difference(moment.given)
        plain = not m.nodes_of(m.Power, moment.arg) and len(averaged) == 1
        if isinstance(moment, m.Expectation):
            self.centred |= averaged if plain else set()
            return True
        return plain and averaged <= self.centred

    def facts(self, fact: Assumption, index: Expr) -> list[Assumption]:
        """What an assumption about every row says of the one at this index."""
        self.indices, self.weakened = set(), self._may_be_weakened(fact)
        subject = fact.operands[0]
        if isinstance(fact, IsNormalGiven):
            raise _OfTheSample
        if isinstance(fact, (m.IsRandom, m.IsNormal)) and subject in self.rows:
            return [type(fact)(variable, name=fact.name) for variable in self.drawn[subject]]
        if isinstance(fact, m.Independent) and set(fact.operands) <= self.rows.keys():
            pairs = product(self.drawn[fact.first], self.drawn[fact.second])
            return [JointlyIndependent(u, v, getattr(fact, "statement", str(fact))) for u, v in pairs]
        if fact.name == FULL_RANK or isinstance(fact, m.IID):
            return []
        if fact.name == INTERCEPT and isinstance(self.row(subject.args[0], _I), m.Blocks | sp.Integer):
            return []
        if isinstance(fact, (m.HasMean, m.HasCovariance)) and subject in self.rows:
            return self._law(fact, index)
        if isinstance(fact, m.Binary):
            return [m.Equal(m.Power(self._general(subject), 2), self._general(subject))]
        converted = fact.mapped(self._general)
        if (
            not isinstance(fact, (Comparison, m.PositiveDefinite, m.Nonsingular, m.Independent))
            or len(self.indices) > 1
        ):
            raise _OfTheSample
        if any(not own.is_Symbol or own.is_positive or own in self.limited | converted.names for own in self.indices):
            raise _OfTheSample  # It does not say the same of every row.
        return [converted]

    def _law(self, law: Assumption, index: Expr) -> list[Assumption]:
        """Errors that need not share one variance are only known by their conditional mean."""
        laws, (sample, value) = self.laws, law.operands
        variable, spread = self.rows[sample], laws.covariances.get(sample)
        given = [each for parent in laws.ancestors(sample) for each in self.drawn.get(parent, [parent])]
        factors = spread.covariance.args if spread and isinstance(spread.covariance, m.Times) else ()
        if factors and isinstance(factors[-1], m.Eye) and all(map(m.is_scalar, factors[:-1])):
            own = m.times(*factors[:-1]) if law is spread else self.row(value, index)
            return [law.mapped(lambda part: variable if part == sample else own)]
        if law is spread and (not law.name or not m.free(value).isdisjoint(self.spoken)):
            raise _OfTheSample
        mean = [] if law is spread else [m.Equal(m.Expectation(variable, *given), self.row(value, index))]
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
    n = m.shape(samples[0])[0] if samples else sp.S.One
    if n == 1 or all(_is_known(node, laws) for node in m.nodes_of(Moment, *claim.sides)):
        return False
    population = _Population(claim, laws, n)
    try:
        sides = [population.value(side) for side in claim.sides]
    except _OfTheSample:
        return False
    if len(population.indices) > 1 or sides == claim.sides:
        return False
    index = next(iter(population.indices), _I)
    old, claim.sides, claim.facts = claim.facts, sides, {}
    for fact, sources in old.items():
        new = None if not fact.names.isdisjoint(population.rows) else [fact]
        with suppress(_OfTheSample):
            new = new or population.facts(fact, index)
        claim.partial |= new is None
        for each in new or ():
            claim.add(each, sources)
    for variables in population.drawn.values():
        for variable, meaning in variables.items():
            claim.add(Drawn(variable, meaning), ())
    # Only a row that is written out has its 1 put in. Any other has the intercept as a fact, cited where it is used.
    in_rows = {fact for fact in old if fact.name == INTERCEPT and fact.operands[0].args[0].shape[1].is_Integer}
    taken = (fact for fact in old if isinstance(fact, m.IID) or fact in in_rows)
    claim.spent += tuple(source for fact in taken if fact.names <= population.spoken for source in old[fact])
    return True
