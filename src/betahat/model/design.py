"""The columns of a model as a formula gives them. Nothing here has a size: `meanings` gives them n rows.

A column is algebra on inputs. An input is a variable, the indicator of a level, or a part that has no algebraic form:
a condition, a statistic or an orthogonal polynomial.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from betahat.errors import BetahatError, unknown
from betahat.formula import Expression, Factor, Formula, Indicator, Kind, Operation, Variable, leaves, read_formula
from betahat.formula.coding import classified, code, is_categories, with_levels
from betahat.formula.expressions import FUNCTIONS, STATISTICS, is_true_or_false, spelling

Input = Variable | Indicator | Operation

MOST_OPERATIONS = HIGHEST_POWER = 100

_POLYNOMIAL = ("+", "-", "*", "negative")
_ALGEBRA = (*_POLYNOMIAL, "/", "**", *FUNCTIONS)


def _always_defined(node: Expression) -> bool:
    return not isinstance(node, Operation) or (node.name in _POLYNOMIAL and all(map(_always_defined, node.operands)))


def as_algebra(node: Expression) -> Expression:
    """With g == "b" as that indicator, and a choice as a sum of products. It leaves the operands as they are."""
    match node:
        case Operation("==", (Indicator() as indicator, _)):
            return indicator
        case Operation("!=", (Indicator() as indicator, _)):
            return Operation("-", (Fraction(1), indicator))
        case Operation("!", (test,)) if is_true_or_false(test):
            return Operation("-", (Fraction(1), test))
        case Operation("ifelse", (test, yes, no)) if is_true_or_false(test) and all(map(_always_defined, (yes, no))):
            cases = ((test, yes), (Operation("!", (test,)), no))
            terms = [case if value == 1 else Operation("*", (value, case)) for case, value in cases if value != 0]
            return Operation("+", tuple(terms)) if len(terms) == 2 else as_algebra(terms[0]) if terms else Fraction(0)
    return node


def is_input(node: Expression) -> bool:
    return not isinstance(node, Fraction) and not (isinstance(node, Operation) and node.name in _ALGEBRA)


def is_statistic(node: Expression | None) -> bool:
    return isinstance(node, Operation) and node.name in STATISTICS


def inputs_of(node: Expression, within: bool = False) -> Iterator[Any]:
    """`within` adds those that the opaque parts are made from."""
    node = as_algebra(node)
    if is_input(node):
        yield node
    if isinstance(node, Operation) and (within or not is_input(node)):
        for operand in node.operands:
            yield from inputs_of(operand, within)


@dataclass(frozen=True, eq=False)
class Design:
    """`regressors` include the intercept. `levels` has all the categories of the variables whose categories are known.

    `complete` says that a statistic such as mean(x) is taken over just the model's observations.
    """

    formula: Formula
    regressors: tuple[Factor, ...]
    levels: Mapping[str, tuple[str, ...]]
    complete: bool = True

    @property
    def intercept(self) -> bool:
        return () in self.formula.terms

    @cached_property
    def key(self) -> str:
        """Equal for designs that are the same, however the formula was spaced."""
        factors = (self.formula.target, self.formula.weights, *self.regressors)
        columns = [(factor.label, *leaves(factor.expression)) if factor else None for factor in factors]
        return repr((columns, sorted(self.levels.items()), self.complete))

    @cached_property
    def fixed(self) -> tuple[Expression, ...]:
        """All that is given before the response is drawn."""
        factors = (*self.regressors, self.formula.weights, self.formula.offset)
        return tuple(factor.expression for factor in factors if factor)

    @cached_property
    def names(self) -> dict[Input, str]:
        """Of every input."""
        expressions = (*self.fixed, self.formula.response.expression)
        found = [part for expression in expressions for part in inputs_of(expression, within=True)]
        found += [Indicator(name, level) for name, levels in self.levels.items() for level in levels]
        numeric = [factor for term in self.formula.terms for factor in term if factor.kind is Kind.NUMBERS]
        labels = {part: f"{factor.label}[{degree}]" for factor in numeric for degree, part in factor.columns}
        opaque = {part: label for part, label in labels.items() if isinstance(part, Operation)}
        return {part: opaque.get(part) or spelling(part) for part in found}

    def indicators(self, name: str) -> list[Indicator]:
        return [part for part in self.names if isinstance(part, Indicator) and part.name == name]

    def input(self, name: str) -> Input:
        for part, known in self.names.items():
            if known == name:
                return part
        if indicators := self.indicators(name):
            raise BetahatError(f"{name} is a factor; name one of its levels, as in {self.names[indicators[-1]]!r}")
        raise unknown("variable", str(name), list(self.names.values()))


def _categories(levels: Any) -> dict[str, tuple[str, ...]]:
    if not isinstance(levels, Mapping) or not all(isinstance(own, (list, tuple, range)) for own in levels.values()):
        raise BetahatError("levels gives each factor a list, as in levels={'g': ['a', 'b']}")
    found = {str(name): tuple(map(str, own)) for name, own in levels.items()}
    for name, own in found.items():
        if len(set(own)) < max(len(own), 2):
            raise BetahatError(f"{name} needs at least two levels, all distinct, not {list(own)[:10]}")
    return found


def _degree(node: Expression) -> Fraction:
    """How high its powers go, since SymPy would work out 9^9^9. A constant exponent counts by its size."""
    if not isinstance(node, Operation):
        return Fraction(1)
    if node.name != "**" or any(leaves(exponent := node.operands[1])):
        return max(map(_degree, node.operands))
    match exponent:
        case (Fraction() as top) | Operation("negative", (Fraction() as top,)):
            return _degree(node.operands[0]) * max(top, Fraction(1))
        case Operation("/", (top, Fraction() as bottom)) if bottom >= 1:
            return _degree(Operation("**", (node.operands[0], top)))
    raise BetahatError(f"write the exponent {spelling(exponent)[:40]} as a number or a fraction")


def read_design(text: Any, levels: Any = None, weights: Any = None) -> Design:
    """With no table, a variable is a factor if its levels are given: in `levels`, or in the formula."""
    if not isinstance(text, str) or not isinstance(weights, str | None):
        raise BetahatError("a formula and its weights are text, as in formula='y ~ x', weights='1/x'")
    formula, known = read_formula(text, weights), _categories({} if levels is None else levels)
    factors = {factor: classified(factor, known.__contains__) for term in formula.terms for factor in term}
    for key, factor in factors.items():
        if is_categories(factor) and not known.setdefault(factor.label, tuple(dict.fromkeys(factor.order))):
            raise BetahatError(f"give the levels of {factor.label}, as in levels={{{factor.label!r}: ['a', 'b']}}")
        if factor.kind is Kind.CATEGORIES:
            factors[key] = with_levels(factor, known.__getitem__, known)
    design = Design(formula, tuple(code(formula.terms, factors)[0]), known)
    parts = (*design.fixed, formula.response.expression)
    for part in parts:
        if isinstance(part, Operation) and (part.size > MOST_OPERATIONS or _degree(part) > HIGHEST_POWER):
            raise BetahatError(f"a column may have at most {MOST_OPERATIONS} operations, and powers to {HIGHEST_POWER}")
    used = [leaf for part in parts for leaf in leaves(part)]
    if unused := known.keys() - {leaf.name for leaf in used}:
        raise BetahatError(f"levels are given for {min(unused)!r}, which is in no term of the formula")
    for leaf in (leaf for leaf in used if leaf.name in known):
        if isinstance(leaf, Variable):
            raise BetahatError(f"{leaf.name} has levels, so it cannot also be used as a number")
        if leaf.level not in known[leaf.name]:
            raise unknown(f"level of {leaf.name}", leaf.level, known[leaf.name])
    return design
