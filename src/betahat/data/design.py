"""A formula bound to a table: what its names mean, which observations count, and the levels of each factor."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from betahat.data.arithmetic import vectors
from betahat.data.arithmetic.precision import PRECISIONS
from betahat.data.block import Block
from betahat.data.packed import is_large
from betahat.data.sample import Sample, read_sample
from betahat.data.spelling import tidy
from betahat.data.tables.cells import is_categorical
from betahat.data.tables.table import Table
from betahat.errors import BetahatError, unknown
from betahat.formula import Expression, Factor, Formula, Indicator, Kind, Variable, leaves, read_formula
from betahat.formula.coding import classified, code, is_categories, with_levels
from betahat.formula.syntax import NAME
from betahat.formula.terms import with_instruments
from betahat.precision import working


@dataclass(frozen=True)
class Design:
    """`levels` has the categories of each column that is a factor. `bases` names those that have no column in X."""

    formula: Formula
    sample: Sample
    regressors: Sequence[Factor]
    levels: Mapping[str, Sequence[str]]
    bases: Mapping[str, str]
    weightless: int
    instruments: Sequence[Factor] = ()

    @property
    def intercept(self) -> bool:
        return () in self.formula.terms

    def columns(self, block: Block) -> tuple[list[vectors.Vector], vectors.Vector, vectors.Vector | None]:
        """X, the target and the weights for a block of rows."""
        weights = [self.formula.weights] if self.formula.weights else []
        found = evaluate(block, [*self.regressors, self.formula.target, *weights])
        p = len(self.regressors)
        return found[:p], found[p], found[p + 1] if weights else None

    def regression(self, response: Factor, regressors: Sequence[Factor]) -> Design:
        """Of one column on others, with the same rows and weights. A column of ones comes first, if there is one."""
        has_ones = regressors[0].expression == 1
        terms = [()] * has_ones + [(column,) for column in regressors[has_ones:]]
        right = ["0"] * (not has_ones) + [column.label for column in regressors[has_ones:]]
        formula = Formula(f"{response.label} ~ {' + '.join(right) or 1}", response, tuple(terms), self.formula.weights)
        return replace(self, formula=formula, regressors=regressors, instruments=())

    def with_offset(self, block: Block, fitted: vectors.Vector) -> vectors.Vector:
        return vectors.add(fitted, *evaluate(block, [self.formula.offset])) if self.formula.offset else fitted


def evaluate(block: Block, factors: Sequence[Factor]) -> list[vectors.Vector]:
    return block.evaluate((factor.label, factor.expression) for factor in factors)


def formula_for(table: Table, text: str, weights: str | None = None, instruments: str | None = None) -> Formula:
    """A column keeps the spelling in which it is first mentioned."""
    spellings: dict[str, str] = {}
    names = [column.name for column in table.columns if column.name]

    def spelling(name: str) -> str:
        return spellings.setdefault(table.column(tidy(name)).name, tidy(name))

    try:
        formula = read_formula(text, weights, names, spelling)
        return formula if instruments is None else with_instruments(formula, instruments, spelling)
    except BetahatError:
        bare = re.sub(r"`[^`]*`", "", f"{text} {instruments or ''}")
        for name in names:
            if name in bare and any(map(str.isalpha, name)) and not re.fullmatch(NAME, name):
                raise BetahatError(f"write the column {name!r} in backquotes, as `{name}`") from None
        raise


def lay_out(formula: Formula, table: Table) -> Design:
    def has_categories(name: str) -> bool:
        return is_categorical(table, table.column(name))

    terms = (*formula.terms, *formula.instruments)
    factors = {factor: classified(factor, has_categories) for term in terms for factor in term}
    unused = [factor.expression.name for factor in formula.removed if isinstance(factor.expression, Variable)]
    computed = [factor for factor in formula.removed if not isinstance(factor.expression, Variable)]
    used = [formula.response, *factors.values(), *computed, *filter(None, (formula.weights, formula.offset))]
    needed = [Factor(factor.label, _needed(factor)) for factor in used]
    sample = read_sample(table, needed, unused)
    complete = len(sample)
    with working(PRECISIONS[0]):
        for block in sample.blocks if computed else ():
            evaluate(block, computed)  # R would leave out a row in which one is undefined, so that must not pass.
        if formula.weights:
            sample = replace(sample, blocks=list(_weighted(sample, formula.weights)))
    if not sample.blocks:
        raise BetahatError(f"every row of {table.name} lacks a value, or a weight, that the formula needs")
    for leaf in (leaf for factor in used for leaf in leaves(factor.expression)):
        if isinstance(leaf, Indicator) and leaf.level not in sample.orders[leaf.name]:
            raise unknown(f"level of {leaf.name}", leaf.level, sample.orders[leaf.name])
    categorical = {key: factor for key, factor in factors.items() if factor.kind is Kind.CATEGORIES}
    factors |= {key: with_levels(factor, sample.levels, sample.orders) for key, factor in categorical.items()}
    regressors, bases = code(formula.terms, factors)
    instruments, further = code(formula.instruments, factors) if formula.instruments else ([], {})
    levels = {f.label: [level for level, _ in f.columns] for f in factors.values() if is_categories(f)}
    return Design(formula, sample, regressors, levels, further | bases, complete - len(sample), instruments)


def _needed(factor: Factor) -> Expression:
    return Indicator(factor.label, "") if is_categories(factor) else factor.expression


def _weighted(sample: Sample, weights: Factor) -> Iterator[Block]:
    """Without the rows of weight zero, which are no observations."""
    for block in sample.blocks:
        if is_large(len(sample) * len(block.columns)):
            from betahat.data import bulk

            if bulk.is_positive(block, weights.expression):
                yield block
                continue
        signs = vectors.signs(evaluate(block, [weights])[0])
        if -1 in signs:
            row = block.rows[signs.index(-1)]
            raise BetahatError(f"row {row} of {block.source}: the weight, {weights.label}, is negative")
        if any(signs):
            yield block if all(signs) else block.only(signs)
