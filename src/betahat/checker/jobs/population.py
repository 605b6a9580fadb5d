"""With random regressors, a statement about the moments of one observation is about random variables x and y.

The proof core knows nothing of the rows of a random X, but can both prove and refute such a statement.
"""

from __future__ import annotations

from collections.abc import Sequence

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr, LinearModel
from betahat.model.operators import Moment


class _Sample(Exception):
    """The expression depends on more than one observation."""


class _Population:
    def __init__(self, model: LinearModel) -> None:
        self.model, self.y = model, m.Variable("y", 1)
        if model.k.is_Integer:
            self.random = [m.Variable("x" if model.k == 1 else f"x_{j}", 1) for j in range(1, int(model.k) + 1)]
            self.entries = [sp.S.One] * model.intercept + self.random
            self.row: Expr = m.blocks([[entry] for entry in self.entries])
            self.mean = m.plus(*(model.beta.at(j) * entry for j, entry in enumerate(self.entries, 1)))
        else:
            self.row = m.Variable("x", model.p)
            self.random, self.entries, self.mean = [self.row], [], self.row.T * model.beta
        self.others: dict[Expr, Expr] = {}

    def _observed(self, node: Expr) -> Expr:
        model, matrix = self.model, node.matrix
        if matrix == model.X and isinstance(node, m.Row):
            return self.row
        if matrix == model.X:
            return self.entries[node.col - 1] if self.entries and node.col.is_Integer else self.row.at(node.col)
        if matrix in (model.y, model.epsilon):
            return self.y if matrix == model.y else self.y - self.mean
        if not isinstance(matrix, m.Variable):
            raise _Sample
        width = m.shape(matrix)[1]
        own: Expr = self.others.setdefault(matrix, m.Variable(matrix.name.lower(), width))
        return own.at(node.col) if isinstance(node, m.Entry) and width != 1 else own

    def convert(self, node: Expr) -> Expr:
        if not isinstance(node, m.Node):
            return node
        if isinstance(node, (m.Entry, m.Row)) and node.args[1] == self.model.i:
            return self._observed(node)
        if node in (self.model.X, self.model.y) or isinstance(node, m.SumOver) and node.index == self.model.i:
            raise _Sample
        if isinstance(node, Moment):
            given = [self.random if each == self.model.X else [self.others.get(each, each)] for each in node.given]
            return type(node)(*map(self.convert, node.args[: node.arity]), *(each for part in given for each in part))
        return node.with_operands(*map(self.convert, node.operands)) if node.operands else node

    def fact(self, fact: Assumption) -> list[Assumption]:
        model = self.model
        if fact.operands[0] == model.X and isinstance(fact, m.IsRandom):
            return [m.IsRandom(each, name=fact.name) for each in self.random]
        if fact.operands[0] == model.y:
            if isinstance(fact, m.HasCovariance):
                spherical = fact.covariance == model.covariance
                return [m.HasCovariance(self.y, m.Power(model.sigma, 2), name=fact.name)] if spherical else []
            return [fact.mapped(lambda operand: self.y if operand == model.y else self.mean)]
        try:
            return [fact.mapped(self.convert)]
        except _Sample:
            return []


def of_population(
    model: LinearModel, lhs: Expr, rhs: Expr, assumptions: Sequence[Assumption]
) -> tuple[Expr, Expr, tuple[Assumption, ...]]:
    """The statement in random variables, or unchanged where it is about the sample."""
    moments = any(isinstance(node, Moment) for node in m.subexpressions(lhs, rhs))
    if model.regressors != "fixed" and moments and isinstance(model.X, m.Variable):
        population = _Population(model)
        try:
            sides = population.convert(lhs), population.convert(rhs)
            facts = [each for fact in assumptions for each in population.fact(fact)]
            return *sides, (*facts, *map(m.IsRandom, population.others.values()))
        except _Sample:
            pass
    return lhs, rhs, tuple(assumptions)
