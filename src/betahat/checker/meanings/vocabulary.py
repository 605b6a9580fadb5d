"""Which of the usual quantities a symbol may be, by a declaration, the notation or its spelling."""

from __future__ import annotations

import re
from functools import cache

from betahat.checker.formulas.symbols import Symbol
from betahat.checker.meanings.roles import ROLES
from betahat.checker.meanings.scope import Scope
from betahat.checker.meanings.spellings import (
    AS_NAMED,
    DATA,
    FIRM,
    FREE,
    SOFT,
    USUAL,
    Standing,
    circumstances,
    spelled,
)
from betahat.notation import Notation


def _canonical(scope: Scope, symbol: Symbol) -> str:
    letters, own = scope.letters, symbol.letter
    if letters.truth and symbol.name in (letters.truth, letters.coefficient):
        return "beta" if symbol.name == letters.truth else ""
    symbol = symbol._replace(sub="lambda") if symbol.sub in scope.usage.penalties - {""} else symbol
    for names, usual in (
        (letters.responses, "y"),
        (letters.designs, "X"),
        (letters.errors, "epsilon"),
        ((letters.coefficient, {"B": "beta", "W": "w"}.get(letters.coefficient)), "beta"),
    ):
        if own in names:
            return symbol._replace(letter=usual).name
    return "" if own in ("beta", "epsilon") else symbol.name


@cache
def _of_book(book: Notation) -> dict[str, str]:
    """The roles that a notation gives to its symbols."""
    names = {}
    for role in book.symbols.keys() & ROLES.keys():
        for glyph in () if book.spells_out(role) else (book.glyph(role), book.entry_glyph(role)):
            sup = {"2": "squared", "*": "star"}.get(glyph.sup, glyph.sup)
            names[Symbol(glyph.letter.removeprefix("var"), glyph.accent, "".join(glyph.sub), sup).name] = role
    return names


def meanings(scope: Scope, symbol: Symbol) -> tuple[list[str], Standing]:
    """The roles that a symbol may have here, likeliest first."""
    listed, standing = _listed(scope, symbol)
    if standing == DATA:
        return listed, standing
    checks = circumstances(scope) if any(role[0] == "?" for role in listed) else {}
    roles = []
    for role in listed:
        if allowed := checks[role[1:]]() if role[0] == "?" else role:
            roles.append(allowed if isinstance(allowed, str) else role[1:])
    for narrow in (_beside_labelled, _as_candidate, _at_maximum, _as_solution):
        roles = narrow(scope, symbol, roles)
    standing = FIRM if roles[:1] == ["solution"] else standing
    return list(dict.fromkeys(roles)), standing if roles else FREE


def _listed(scope: Scope, symbol: Symbol) -> tuple[list[str], Standing]:
    """The roles that a declaration gives a symbol, or else the notation, or else its spelling."""
    usage, name, properties = scope.usage, symbol.name, scope.properties_of(symbol.name)
    listed, standing = spelled(_canonical(scope, symbol)) if scope.regression else ([], FREE)
    named = scope.named.get(name)
    if named in ROLES and (standing != DATA or listed in (["epsilon"], ["sigma"]) and named not in listed):
        roles = AS_NAMED.get(named, named).split()  # An estimate of the errors has their sign.
        return [role for role in roles if not (symbol.accent and "negated" in role)], FIRM
    if standing == DATA:
        return ([], FREE) if _is_namesake(scope, name, listed[0]) else (listed, standing)
    if "unknown" in properties or "arbitrary" in properties:
        return [], FREE
    if listed and _canonical(scope, symbol) == "b" and usage.used & {"b_hat", "beta"} == {"b_hat"}:
        return ["beta"], standing  # With no β, it is what b̂ estimates.
    if listed == ["f_statistic"] and ("matrix" in properties or name in usage.shapes or name in usage.vectors):
        return [], FREE
    book = scope.options.notation
    if book and scope.regression and (role := _of_book(book).get(name)) and role != "X":
        keeps_variants = role in ("beta_hat", "centering") and role in listed
        return (listed, standing) if keeps_variants else ([role], max(standing, USUAL))
    if name in ("b", "e", "r") and (
        "vector" not in properties
        and properties & {"matrix", "random"}
        or usage.shape_text(name)[1] not in ("", "1")
        or "scalar" in properties
        and usage.has("matrices")
    ):
        return [], FREE
    if (
        standing == SOFT
        and symbol.sub == "0"
        and symbol._replace(sub="1").name in usage.assigned
        and name not in usage.assigned
    ):
        return [], FREE
    projector = standing < FIRM and not symbol.accent and symbol.letter in "CMP"
    if projector and name in usage.shapes and usage.shape_text(name) != (scope.letters.rows,) * 2:
        return [], FREE
    described = properties & {"invertible", "orthogonal", "positive definite", "diagonal", "random", "count", "scalar"}
    return (
        ([], FREE)
        if standing < FIRM and (described and symbol.capital or "count" in properties)
        else (listed, standing)
    )


def _is_namesake(scope: Scope, name: str, role: str) -> bool:
    """A β that is said to be a scalar, or a u that is said to be special, is not that of the model."""
    properties = scope.usage.properties
    if role == "beta":
        return scope.m.p != 1 and (name, "scalar") in properties
    if role == "sigma":  # Of σᵤ and σₑ, only one is that of the errors.
        ours = {f"sigma_{error}" for error in scope.letters.errors} & scope.usage.used
        return "_" in name and bool(ours) and name not in ours
    modelled = any(each.error == name for each in scope.usage.equations) or scope.m.q != 1
    wide = scope.usage.shape_text(name)[1] not in ("", "1")
    own = wide or scope.properties_of(name) & {"unknown", "arbitrary", "fixed", "scalar"}
    return (
        role == "epsilon" and name in "uU" and not modelled and (bool(own) or name == "U" and not scope.usage.uses("X"))
    )


def _beside_labelled(scope: Scope, symbol: Symbol, roles: list[str]) -> list[str]:
    """Where another estimator has a symbol of its own, a plain β̂ is not that one."""
    undeclared = not scope.introducing and symbol.name not in scope.state.answers
    if symbol.name == f"{scope.letters.coefficient}_hat" and undeclared and _labelled(scope):
        return [role for role in roles if role not in ("ridge", "wls", "iv")]
    return roles


def _as_candidate(scope: Scope, symbol: Symbol, roles: list[str]) -> list[str]:
    """In a text that has β̂, b is any vector of coefficients."""
    hatted = f"{scope.letters.coefficient}_hat" in scope.usage.used
    if symbol.name == "b" and "b" in scope.usage.in_moments:
        return [role for role in roles if role != "free"]
    return ["free"] if symbol.name == "b" and roles[:1] == ["free"] and hatted and not scope.introducing else roles


def _at_maximum(scope: Scope, symbol: Symbol, roles: list[str]) -> list[str]:
    """Once the likelihood is maximised over σ, its estimate is not the unbiased one."""
    if roles[:1] == ["ml_variance"] and scope.estimate(scope.m.sigma) is not None:
        return [role for role in roles if role != "s_squared"]
    return roles


def _as_solution(scope: Scope, symbol: Symbol, roles: list[str]) -> list[str]:
    """An estimate is the optimum of the text's criterion, unless it is plain and least squares is also in play."""
    if roles[:1] != ["solution"]:
        return roles
    if symbol.sub or symbol.sup or (symbol.accent == "tilde" and scope.estimate() != scope.m.beta_hat):
        return ["solution"]
    beside_truth = symbol.accent and any(found.symbol.name == symbol.letter for found in scope.line.symbols)
    if "estimate" in scope.seen or _labelled(scope) or beside_truth or scope.usage.has("restrictions"):
        return [*roles[1:], "solution"]
    return roles if scope.usage.has("least squares") else ["solution"]


def _labelled(scope: Scope) -> bool:
    """Whether the text has a symbol of its own for the other estimator, which leaves β̂ to least squares."""
    pattern = re.compile(rf"{scope.letters.coefficient}_(?:tilde|star|(?:hat_)?(?!hat|(?i:o?ls)|[\dijk]$)\w+)")
    return any(map(pattern.fullmatch, scope.usage.used))
