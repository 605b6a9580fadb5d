"""The ways in which the predictors of a design split its rows into groups: by a factor, or by a column of 0 and 1."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from betahat.data.arithmetic.precision import PRECISIONS
from betahat.data.design import Design
from betahat.data.solution import sums_of_products
from betahat.formula import Expression, Factor, Indicator, Operation, leaves
from betahat.formula.expressions import operation
from betahat.precision import working


@dataclass(frozen=True)
class Grouping:
    """`indicators` has a column for each group, and `sizes` counts its rows, whatever their weights."""

    name: str
    labels: list[str]
    indicators: list[Factor]
    sizes: list[int]

    @property
    def parts(self) -> set[Expression]:
        return {indicator.expression for indicator in self.indicators}

    def divides(self, column: Factor) -> bool:
        """Whether the column is one of the indicators, or a product with one."""
        return not self.parts.isdisjoint(factors_of(column))


def factors_of(column: Factor) -> list[Expression]:
    """What a column is the product of."""

    def split(node: Expression) -> list[Expression]:
        if isinstance(node, Operation) and node.name == "*" and all(any(leaves(part)) for part in node.operands):
            return [found for part in node.operands for found in split(part)]
        return [node]

    return split(column.expression)


def groupings(design: Design) -> list[Grouping]:
    """The factors come first."""
    unweighted = replace(design, formula=replace(design.formula, weights=None))
    used = {part for column in design.regressors for part in factors_of(column)}
    found = []

    def grouping(name: str, labels: list[str], indicators: list[Factor]) -> Grouping:
        gram = sums_of_products(unweighted, indicators)
        return Grouping(name, labels, indicators, [int(gram[g][g]) for g in range(len(gram))])

    with working(PRECISIONS[0]):
        for name, levels in design.levels.items():
            indicators = [Factor(f"{name}[{level}]", Indicator(name, level)) for level in levels]
            if any(indicator.expression in used for indicator in indicators):
                found.append(grouping(name, list(levels), indicators))
        taken = {part for groups in found for part in groups.parts}
        for column in design.regressors[design.intercept :]:
            if column.expression not in taken and len(factors_of(column)) == 1 and _is_dummy(design, column):
                rest = Factor(f"1 - {column.label}", operation("-", Fraction(1), column.expression))
                found.append(grouping(column.label, ["0", "1"], [rest, column]))
    return found


def _is_dummy(design: Design, column: Factor) -> bool:
    seen = set()
    for block in design.sample.blocks:
        (values,) = block.evaluate([(column.label, column.expression)])
        if isinstance(values, list):
            return False
        seen |= {Fraction(int(top), values.denominator) for top in set(values.numerators)}
        if len(seen) > 2:
            return False
    return seen == {0, 1}
