"""A random matrix whose moments are stated through vec. Only a column has a covariance, so vec(Y) is the variable.

Uncorrelated entries of one variance, as the errors of a panel are, need no order. That matrix stays the variable.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.operators import Moment
from betahat.proof.calculus import order
from betahat.proof.facts import found_in
from betahat.proof.laws import common_variance
from betahat.proof.restating.prepared import Prepared
from betahat.proof.verdict import Undecided


def _stacked(expr: Expr, matrix: Expr, column: Expr) -> Expr:
    """vec(expr), by linearity and vec(AYB) = (B' ⊗ A)vec(Y) as far as they reach."""
    if expr == matrix or matrix not in m.free(expr):
        return column if expr == matrix else m.Vec(expr)
    if isinstance(expr, m.Named):
        return _stacked(expr.definition, matrix, column)
    if isinstance(expr, (m.Plus, m.Negated)) and not any(map(m.is_scalar, expr.args)):
        return expr.with_operands(*(_stacked(term, matrix, column) for term in expr.args))
    if isinstance(expr, m.Times):
        left, right = m.Times(*expr.args[:-1]) if len(expr.args) > 2 else expr.args[0], expr.args[-1]
        fixed, moving = (right, left) if matrix in m.free(left) else (left, right)
        rows, cols = expr.shape
        if not m.is_scalar(fixed) and not m.is_scalar(moving):
            fixed = m.Kronecker(m.Eye(cols), left) if moving is right else m.Kronecker(right.T, m.Eye(rows))
        if not m.is_scalar(moving):
            return m.Times(fixed, _stacked(moving, matrix, column))
    return m.Vec(expr)


def _by_columns(fact: Assumption, matrix: Expr) -> Assumption:
    """A mean of the matrix, as that of its vec."""
    if isinstance(fact, m.Equal) and isinstance(fact.lhs, m.Expectation) and matrix in m.free(fact.lhs.arg):
        mean = fact.lhs.with_operands(m.Vec(fact.lhs.arg), *fact.lhs.given)
        return m.Equal(mean, fact.rhs if m.is_zero(fact.rhs) and m.is_scalar(fact.rhs) else m.Vec(fact.rhs))
    if isinstance(fact, (m.HasMean, m.IsNormal, m.IsRandom)) and fact.variable == matrix:
        return fact.mapped(lambda side: side if m.is_scalar(side) else m.Vec(side))
    return fact


def _keep_spherical(claim: Prepared) -> None:
    for law in [fact for fact in claim.facts if isinstance(fact, m.HasCovariance) and isinstance(fact.variable, m.Vec)]:
        matrix, stacked = law.variable.arg, law.variable in m.subexpressions(*claim.sides)
        if not stacked and matrix in claim.laws.means and common_variance(matrix, law.covariance) is not None:
            claim.restate(law, replace(law, variable=matrix))


def _keep_uncorrelated(claim: Prepared) -> None:
    """Up to second moments, a spherical matrix that is uncorrelated with a column is as if independent of it."""
    laws = claim.laws
    stated = [fact for fact in claim.facts if isinstance(fact, m.Equal) and type(fact.lhs) is m.Covariance]
    for fact in () if laws.normal or laws.observed_in(*claim.sides) else stated:  # A law would turn on more.
        pair = [part.arg if isinstance(part, m.Vec) else part for part in fact.lhs.args]
        matrices = [part for part in pair if part in laws.covariances and m.shape(part)[1] != 1]
        if matrices and m.is_zero(fact.rhs) and len(set(pair)) == len(pair) == 2 and set(pair) <= m.free(fact.lhs):
            joint = [node for node in claim.find(Moment) if set(pair) <= node.free]
            with suppress(Undecided):
                if not any(node.given or order(node, *laws.random, *pair) > 2 for node in joint):
                    claim.restate(fact, m.Independent(*pair))


def stack_random_matrices(claim: Prepared) -> None:
    """Only where the matrix then stands nowhere else, since nothing ties it to the new variable."""
    _keep_spherical(claim)
    _keep_uncorrelated(claim)
    inside = [node for fact in claim.facts for moment in found_in(Moment, fact) for node in m.nodes_of(m.Vec, moment)]
    for matrix in dict.fromkeys(m.nodes_of(m.Variable, *inside)):
        if 1 in matrix.shape:
            continue
        column = m.Variable(m.text(m.Vec(matrix)), m.Vec(matrix).rows)
        trial = Prepared(claim.sides, {_by_columns(fact, matrix): sources for fact, sources in claim.facts.items()})
        trial.substitute({node: _stacked(node.arg, matrix, column) for node in trial.find(m.Vec)})
        if matrix not in trial.find(m.Variable):
            claim.sides, claim.facts = trial.sides, trial.facts
