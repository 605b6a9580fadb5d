"""Whether two statistics are independent: each is a function of forms, and the forms meet Craig's criterion."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.indexing import Binder
from betahat.proof.distributions.normals import Normals, Refuted, argued, involved, listed, restated
from betahat.proof.distributions.quadratic import require_independent, scaled_chi_square
from betahat.proof.theorems import CRAIG
from betahat.proof.verdict import PROVED, Undecided, Verdict

_CRITERION = "the matrices A and B of their forms do not satisfy AΣB' = 0, where Σ is the covariance"


def _forms(normals: Normals, expr: Expr) -> Iterator[Expr]:
    """The largest parts that are linear or quadratic. An index that was bound round one is free in it, and new."""
    if m.free(expr).isdisjoint(normals.variables):
        return
    if normals.degree(expr) in (0, 1, 2):
        yield expr
    elif isinstance(expr, Binder):
        yield from _forms(normals, m.replace(expr.body, {i: sp.Dummy("i", integer=True) for i in expr.bound}))
    elif isinstance(expr, m.Node) and expr.operands:
        for operand in expr.operands:
            yield from _forms(normals, operand)
    else:
        raise Undecided(f"{m.text(expr)} is not a linear or quadratic form in normal variables")


def _any_entry(form: Expr, name: str) -> Expr:
    """Any combination of its entries, as a scalar."""
    rows, cols = m.shape(form)
    form = form if rows == 1 else m.Times(m.Transposed(m.Variable(f"#{name}", rows)), form)
    return form if cols == 1 else m.Times(form, m.Variable(f"#{name}'", cols))


def _is_pivotal(normals: Normals, side: Expr, forms: Sequence[Expr]) -> bool:
    """Whether it is a function of one form, whose law is the same whatever is given."""
    rest = m.replace(side, {form: m.Zeros(*m.shape(form)) for form in forms})
    if len(forms) != 1 or m.free(rest) & {*normals.given, *normals.variables}:
        return False
    form = _any_entry(forms[0], "a")
    with suppress(Undecided):
        if normals.degree(form) == 2:
            return normals.given.isdisjoint(m.free(m.times(*scaled_chi_square(normals, form, "it"))))
        moments = normals.mean(form), normals.covariance(form, form)
        return all(normals.given.isdisjoint(m.free(normals.simplified(moment))) for moment in moments)
    return False


def _inside(expr: Expr) -> Expr:
    """Without the one-to-one functions round it."""
    if isinstance(expr, m.Power) and expr.exponent == sp.S.Half:
        return _inside(expr.base)
    return _inside(expr.operands[0]) if isinstance(expr, (m.Named, m.Log, m.Exp)) else expr


def _dependent(normals: Normals, verdict: Verdict) -> Verdict:
    """A covariance is the plainer reason, where there is one."""
    if any(m.shape(side)[1] != 1 or normals.degree(side) is None for side in normals.values):
        return verdict
    plainer = normals.decide(normals.covariance(*normals.values), sp.S.Zero)
    return replace(plainer, reason="their covariance is not 0") if plainer.counterexample else verdict


def _argument(normals: Normals) -> list[Assumption]:
    sides = [_inside(side) for side in normals.values]
    forms = [list(dict.fromkeys(_forms(normals, side))) for side in sides]
    try:
        for first, second in product(*forms):
            require_independent(normals, _any_entry(first, "a"), _any_entry(second, "b"), _CRITERION)
    except Refuted as failure:
        if forms != [[side] for side in sides]:
            raise Undecided("they are functions of forms that are not independent") from None
        raise Refuted(_dependent(normals, failure.args[0])) from None
    if normals.given and not any(_is_pivotal(normals, *pair) for pair in zip(sides, forms, strict=True)):
        raise Undecided(f"they are independent given {listed(normals.given)}, but the law of each may depend on that")
    return [CRAIG]


def decide_independent(first: Expr, second: Expr, assumptions: Sequence[Assumption]) -> Verdict:
    """Outright. Independence given X is enough where the law of one side is free of X."""
    claim = restated([first, m.written(second)], assumptions)
    variables = [involved(claim.laws, side) for side in claim.sides]
    if all(len(own) == 1 for own in variables) and (said := claim.laws.independent.get(variables[0] | variables[1])):
        return Verdict(PROVED, (*claim.facts[said], *claim.spent))
    return argued(claim, _argument)
