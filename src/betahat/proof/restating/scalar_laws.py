"""A stated law as normal variables, of which the engines know the moments.

Any U ~ χ²(ν) is z'z for a standard normal z: take √U times a direction that is uniform and independent of all else.
So z is independent of just what U is, and neither a proof nor a counterexample is lost.
"""

from __future__ import annotations

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.proof.restating.linear import solution
from betahat.proof.restating.prepared import Prepared
from betahat.proof.symbols import is_index
from betahat.proof.verdict import Undecided


def _whole_freedom(law: m.Distribution) -> Expr | None:
    df = m.to_sympy(law.parameters[0], unfold=True).expand() if law.name == "chi2" else None
    return df if df is not None and df.is_integer and not any(map(is_index, df.free_symbols)) else None


def _as_squares(claim: Prepared, variable: Expr, df: Expr, sources: tuple[Assumption, ...]) -> None:
    z = m.Variable(f"z({m.text(variable)})", df)
    for fact in [fact for fact in claim.facts if isinstance(fact, m.Independent) and variable in fact.operands]:
        claim.restate(fact, fact.mapped(lambda operand: z if operand == variable else operand))
    for law in m.Random(z, m.Zeros(df), m.Eye(df), normal=True).assumptions:
        claim.add(law, sources)
    claim.squares[m.Times(z.T, z) if df != 1 else m.Power(z, 2)] = variable
    claim.substitute({variable: m.Times(z.T, z)}, sources)


def _unscale(claim: Prepared, fact: m.HasLaw) -> None:
    """In S/σ² ~ χ²(ν), the law is that of a new variable U, and S is σ²U. So too where the variable is squared."""
    random = claim.laws.random & m.free(fact.variable)
    if len(random) != 1 or not m.is_scalar(variable := next(iter(random))):
        return
    part = square if (square := m.Power(variable, 2)) in m.subexpressions(fact.variable) else variable
    new, unknown = m.Variable(f"({m.text(fact.variable)})", 1), m.Variable("#part", 1)
    gap = m.minus(m.replace(fact.variable, {part: unknown}), new)
    counts = (m.Greater(each, 0) for each in fact.law.parameters if fact.law.name != "N")
    bounds = (*(each for each in claim.facts if isinstance(each, m.Greater) and variable not in each.names), *counts)
    if variable in m.free(gap) or (value := solution(gap, unknown, unknown, bounds)) is None:
        return
    sources = claim.facts.pop(fact)
    for other in [other for other in claim.facts if isinstance(other, (m.Independent, m.IsRandom))]:
        claim.restate(other, other.mapped(lambda operand: new if operand in (variable, part) else operand))
    claim.substitute({part: value}, sources)
    if variable in claim.find(type(variable)):
        raise Undecided(f"{fact} does not give the sign of {m.text(variable)}")
    claim.add(m.HasLaw(new, fact.law), sources)


def expand_laws(claim: Prepared) -> None:
    """Of a variable with any other law we know only that it is random."""
    for stated in [each for each in claim.facts if isinstance(each, m.HasLaw)]:
        if stated in claim.facts and m.free(stated.variable) != {stated.variable}:
            _unscale(claim, stated)
    while fact := next((fact for fact in claim.facts if isinstance(fact, m.HasLaw)), None):
        variable, law, sources = fact.variable, fact.law, claim.facts.pop(fact)
        rivals = (m.HasLaw, m.IsFixed) if law.name == "N" else (m.HasLaw, m.IsFixed, m.IsNormal)
        for other in claim.facts:
            if isinstance(other, rivals) and other.variable == variable:
                raise Undecided(f"we cannot combine the assumptions {fact} and {other}")
        random = claim.laws.random.union(other.variable for other in claim.facts if isinstance(other, m.HasLaw))
        if any(random & m.free(parameter) for parameter in law.parameters):
            raise Undecided(f"in {fact}, a parameter is random; state the moments given its value")
        plain = m.free(variable) == {variable}
        if plain and (df := _whole_freedom(law)) is not None:
            _as_squares(claim, variable, df, sources)
        elif plain and law.name == "N":
            for each in m.Random(variable, *law.parameters, normal=True).assumptions:
                claim.add(each, sources)
        else:
            claim.partial |= not plain or variable in claim.find(type(variable))
            claim.add(m.IsRandom(variable), sources)
