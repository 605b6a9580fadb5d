"""From terms to the columns of X: which observations count, and how each factor is coded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import combinations, product
from math import prod

from betahat.data import vectors
from betahat.data.cells import is_categorical
from betahat.data.expressions import Expression, Indicator, Operation, Variable, leaves
from betahat.data.formula import Factor, Formula, Term
from betahat.data.precision import PRECISIONS
from betahat.data.sample import Block, Sample, read_sample
from betahat.data.table import Table
from betahat.errors import BetahatError, unknown
from betahat.precision import working

INTERCEPT = "Intercept"
MOST_COEFFICIENTS = 300


@dataclass(frozen=True)
class Design:
    """`levels` has the categories of each factor, its base first. `bases` names those that have no column."""

    formula: Formula
    sample: Sample
    regressors: Sequence[Factor]
    levels: Mapping[str, Sequence[str]]
    bases: Mapping[str, str]
    weightless: int

    @property
    def intercept(self) -> bool:
        return () in self.formula.terms

    def columns(self, block: Block) -> tuple[list[vectors.Vector], vectors.Vector, vectors.Vector | None]:
        """X, y and the weights for a block of rows."""
        weights = [self.formula.weights] if self.formula.weights else []
        found = evaluate(block, [*self.regressors, self.formula.response, *weights])
        p = len(self.regressors)
        return found[:p], found[p], found[p + 1] if weights else None


def evaluate(block: Block, factors: Sequence[Factor]) -> list[vectors.Vector]:
    return block.evaluate((factor.label, factor.expression) for factor in factors)


def lay_out(formula: Formula, table: Table) -> Design:
    factors = {factor: _classified(factor, table) for term in formula.terms for factor in term}
    terms = [tuple(dict.fromkeys(factors[factor] for factor in term)) for term in formula.terms]
    used = [formula.response, *factors.values(), *([formula.weights] if formula.weights else [])]
    sample = read_sample(table, [Indicator(f.label, "") if f.categorical else f.expression for f in used])
    complete = len(sample)
    if formula.weights:
        sample = replace(sample, blocks=list(_weighted(sample, formula.weights)))
    if not sample.blocks:
        raise BetahatError(f"every row of {table.name} lacks a value, or a weight, that the formula needs")
    for leaf in (leaf for factor in used for leaf in leaves(factor.expression)):
        if isinstance(leaf, Indicator) and leaf.level not in sample.orders[leaf.name]:
            raise unknown(f"level of {leaf.name}", leaf.level, sample.orders[leaf.name])
    levels = {factor.label: _levels(factor, sample) for factor in factors.values() if factor.categorical}
    regressors: list[Factor] = []
    bases: dict[str, str] = {}
    for term, coding in _codings(terms):
        choices = {f: levels[f.label][0 if full else 1 :] for f, full in coding.items()}
        if len(regressors) + prod(map(len, choices.values())) > MOST_COEFFICIENTS:
            name = ":".join(factor.label for factor in term)
            raise BetahatError(f"with {name}, the model has more than the limit of {MOST_COEFFICIENTS} coefficients")
        bases |= {factor.label: levels[factor.label][0] for factor, full in coding.items() if not full}
        regressors += _regressors(term, choices)
    return Design(formula, sample, regressors, levels, bases, complete - len(sample))


def _classified(factor: Factor, table: Table) -> Factor:
    column = factor.expression
    if isinstance(column, Variable) and not factor.categorical and is_categorical(table, table.column(column.name)):
        return Factor(column.name, column, categorical=True)
    return factor


def _weighted(sample: Sample, weights: Factor) -> Iterator[Block]:
    """Without the rows of weight zero, which are no observations."""
    for block in sample.blocks:
        with working(PRECISIONS[0]):
            signs = vectors.signs(evaluate(block, [weights])[0])
        if -1 in signs:
            row = block.rows[signs.index(-1)]
            raise BetahatError(f"row {row} of {block.source}: the weight, {weights.label}, is negative")
        if any(signs):
            yield block if all(signs) else block.only(signs)


def _levels(factor: Factor, sample: Sample) -> list[str]:
    levels = sample.levels(factor.label)
    if len(levels) == 1:
        raise BetahatError(f"{factor.label} is {levels[0][:40]!r} in every row, so it has nothing to be compared with")
    if factor.base is not None and factor.base not in levels:
        raise unknown(f"level of {factor.label}", factor.base, levels)
    return sorted(levels, key=lambda level: level != factor.base)


def _codings(terms: Sequence[Term]) -> Iterator[tuple[Term, dict[Factor, bool]]]:
    """For each group of columns, its term and whether each factor in it has all its levels or all but the base.

    A term spans one subspace for each subset of its factors. It gets those that no earlier term has spanned, and a
    subset merges with the same subset plus one factor by giving that factor all its levels. So the coding itself
    never makes X singular.
    """
    spanned: set[frozenset[Factor]] = set()
    for term in terms:
        factors = [factor for factor in term if factor.categorical]
        numeric = frozenset(term) - set(factors)
        if 2 ** len(factors) > MOST_COEFFICIENTS:
            raise BetahatError(f"the model has more than the limit of {MOST_COEFFICIENTS} coefficients")
        subsets = [subset for size in range(len(factors) + 1) for subset in combinations(factors, size)]
        codings = [dict.fromkeys(subset, False) for subset in subsets if numeric.union(subset) not in spanned]
        spanned.update(map(numeric.union, subsets))
        while pair := next(((a, b) for a, b in combinations(codings, 2) if _absorbs(b, a)), None):
            codings.remove(pair[0])
            pair[1].update(dict.fromkeys(pair[1].keys() - pair[0].keys(), True))
        yield from ((term, coding) for coding in codings)


def _absorbs(longer: dict[Factor, bool], shorter: dict[Factor, bool]) -> bool:
    return len(longer) == len(shorter) + 1 and shorter.items() <= longer.items()


def _regressors(term: Term, choices: Mapping[Factor, Sequence[str]]) -> Iterator[Factor]:
    """The first factor varies fastest, as in R."""
    options = [
        [Factor(f"{f.label}[{level}]", Indicator(f.label, level)) for level in choices[f]] if f.categorical else [f]
        for f in reversed(term)
        if f in choices or not f.categorical
    ]
    for parts in product(*options):
        expressions: list[Expression] = [part.expression for part in reversed(parts)] or [Fraction(1)]
        label = ":".join(part.label for part in reversed(parts)) or INTERCEPT
        yield Factor(label, reduce(lambda left, right: Operation("*", (left, right)), expressions))
