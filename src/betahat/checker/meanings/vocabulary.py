"""Which of the quantities that need no introduction a symbol may be, by the prose, the notation and its spelling."""

from __future__ import annotations

import re
from functools import cache

from betahat.checker.meanings.roles import ESTIMATORS, ROLES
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
from betahat.checker.formulas.symbols import COVARIANCES, Symbol, name_of
from betahat.notation import Notation

_ESTIMATE_IS = re.compile(
    r"\b(unbiased|maximum.likelihood|MLE?|maximi[sz]ing)\b(?: (?:variance )?estimat| one| version| is| over)",
    re.IGNORECASE,
)
_ONLY_FOR = {"ml_variance": "sigma_(hat|tilde)_squared", "s_squared": "sigma_(hat|tilde)_squared", "epsilon": "e"}


def _canonical(scope: Scope, symbol: Symbol) -> str:
    letters, own = scope.letters, symbol.letter
    if letters.truth and symbol.name in (letters.truth, letters.coefficient):
        return "beta" if symbol.name == letters.truth else ""
    symbol = symbol._replace(sub="lambda") if symbol.sub in scope.clues.penalties else symbol
    for names, usual in (
        (letters.responses, "y"),
        (letters.designs, "X"),
        (letters.errors, "epsilon"),
        ((letters.coefficient, *["beta"] * (letters.coefficient == "B")), "beta"),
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
    for narrow in (_beside_labelled, _by_adjective, _as_candidate, _at_maximum, _as_solution):
        roles = narrow(scope, symbol, roles)
    standing = FIRM if roles[:1] == ["solution"] and symbol.accent != "tilde" else standing
    return list(dict.fromkeys(roles)), standing if roles else FREE


def _listed(scope: Scope, symbol: Symbol) -> tuple[list[str], Standing]:
    """The roles that the prose gives a symbol, or else the notation, or else its spelling."""
    clues, name = scope.clues, symbol.name
    if not (scope.regression or name in clues.roles or (scope.observed and name in ("y", "Y"))):
        return [], FREE
    listed, standing = spelled(_canonical(scope, symbol))
    if standing == DATA:
        return ([], FREE) if _is_namesake(scope, name, listed[0]) else (listed, standing)
    named = clues.roles.get(name)
    if named == "free" or (standing < FIRM and (name, "arbitrary") in clues.properties):
        return [], FREE
    if listed == ["f_statistic"] and _is_array(scope, name):
        return [], FREE
    if named and _can_be(symbol, named, listed, standing):
        return AS_NAMED.get(named, named).split(), FIRM
    if scope.options.notation and (role := _of_book(scope.options.notation).get(name)) and role != "X":
        keeps_variants = role in ("beta_hat", "centering") and role in listed
        return (listed, standing) if keeps_variants else ([role], max(standing, USUAL))
    if standing == SOFT and name in clues.shapes and (name, "introduced") in clues.properties:
        return [], FREE
    projector = standing < FIRM and not symbol.accent and symbol.letter in "CMP"
    if projector and name in clues.shapes and clues.shapes[name] != (scope.letters.rows,) * 2:
        return [], FREE
    return listed, standing


def _is_array(scope: Scope, name: str) -> bool:
    """Called a matrix, given a shape, or transposed, and so no test statistic."""
    clues = scope.clues
    return (name, "matrix") in clues.properties or name in clues.shapes or name in clues.vectors


def _is_namesake(scope: Scope, name: str, role: str) -> bool:
    """A β that is said to be a scalar, or a u that is said to be special, is not that of the model."""
    properties = scope.clues.properties
    if role == "beta":
        return scope.m.p != 1 and (name, "scalar") in properties and "matrices" not in scope.clues.topics
    if role == "sigma":  # Of σᵤ and σₑ, only one is that of the errors.
        ours = {f"sigma_{error}" for error in scope.letters.errors} & scope.clues.used
        return "_" in name and bool(ours) and name not in ours
    return role == "epsilon" and name == "u" and (name, "special") in properties


def _can_be(symbol: Symbol, role: str, listed: list[str], standing: Standing) -> bool:
    """Whether a symbol can have the role that the words next to it name. They may be about something else."""
    if symbol.letter in "XZ" or (role in _ONLY_FOR and not re.fullmatch(_ONLY_FOR[role], symbol.name)):
        return False
    if role in ESTIMATORS and symbol.name in (*COVARIANCES, "W", "lambda"):  # An estimator is made of these.
        return False
    if standing == FIRM and role not in listed and not (role in ESTIMATORS and "beta_hat" in listed):
        return False
    return not symbol.sub or role in ESTIMATORS - {"beta_hat"}


def _beside_labelled(scope: Scope, symbol: Symbol, roles: list[str]) -> list[str]:
    """Where another estimator has a symbol of its own, a plain β̂ is not that one."""
    undeclared = not scope.declaring and symbol.name not in scope.state.answers
    if symbol.name == f"{scope.letters.coefficient}_hat" and undeclared and _labelled(scope):
        return [role for role in roles if role not in ("ridge", "wls", "iv")]
    return roles


def _by_adjective(scope: Scope, symbol: Symbol, roles: list[str]) -> list[str]:
    """The words "unbiased" and "maximum likelihood" say which estimate of σ² follows."""
    if not {"s_squared", "ml_variance"} <= set(roles):
        return roles
    adjectives = _ESTIMATE_IS.findall(scope.line.before[-90:])
    if not adjectives or name_of(scope.line.statement.sides[0]) != symbol.name:
        return roles
    unbiased = adjectives[-1].lower() == "unbiased"
    roles = ["s_squared"] if unbiased else ["ml_variance", *(role for role in roles if role == "ms_errors")]
    if not scope.declaring or symbol.name in scope.state.answers:
        scope.state.answers[symbol.name] = roles[0]
    return roles


def _as_candidate(scope: Scope, symbol: Symbol, roles: list[str]) -> list[str]:
    """In a text that has β̂, b is any vector of coefficients."""
    hatted = f"{scope.letters.coefficient}_hat" in scope.clues.used
    return ["free"] if symbol.name == "b" and roles[:1] == ["free"] and hatted and not scope.declaring else roles


def _at_maximum(scope: Scope, symbol: Symbol, roles: list[str]) -> list[str]:
    """Once the likelihood is maximised over σ, its estimate is not the unbiased one."""
    if roles[:1] == ["ml_variance"] and scope.estimate(scope.m.sigma) is not None:
        return [role for role in roles if role != "s_squared"]
    return roles


def _as_solution(scope: Scope, symbol: Symbol, roles: list[str]) -> list[str]:
    """An estimate is the optimum of the text's criterion, unless it is plain and least squares is also in play."""
    if roles[:1] != ["solution"]:
        return roles
    if symbol.sub or symbol.sup:
        return ["solution"]
    beside_truth = symbol.accent and any(found.symbol.name == symbol.letter for found in scope.line.symbols)
    if "estimate" in scope.seen or _labelled(scope) or beside_truth or "restricted" in scope.clues.topics:
        return [*roles[1:], "solution"]
    return roles if "ols" in scope.clues.topics else ["solution"]


def _labelled(scope: Scope) -> bool:
    """Whether the text has a symbol of its own for the other estimator, which leaves β̂ to least squares."""
    pattern = re.compile(rf"{scope.letters.coefficient}_(?:tilde|star|(?:hat_)?(?!hat|(?i:o?ls)|[\dijk]$)\w+)")
    return any(map(pattern.fullmatch, scope.clues.used))
