"""A model formula as R reads it: from text to terms of expression trees. It needs no table, and nothing is run."""

from betahat.formula.expressions import Expression, Indicator, Operation, Variable, leaves
from betahat.formula.factors import Factor, Kind
from betahat.formula.terms import Formula, Term, read_formula

__all__ = [
    "Expression",
    "Factor",
    "Formula",
    "Indicator",
    "Kind",
    "Operation",
    "Term",
    "Variable",
    "leaves",
    "read_formula",
]
