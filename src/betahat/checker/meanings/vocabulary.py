"""The quantities that need no introduction: how they are spelled, and the meanings that each spelling may have."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import IntEnum
from functools import cache

from betahat.checker.meanings.roles import ESTIMATORS, ROLES
from betahat.checker.meanings.scope import Scope
from betahat.checker.meanings.variables import COVARIANCES
from betahat.checker.text.symbols import Symbol, name_of
from betahat.notation import Notation


class Standing(IntEnum):
    """How firmly a symbol is taken. A SOFT one may be defined afresh, a USUAL one only with "let", a FIRM one never."""

    FREE = 0
    SOFT = 1
    USUAL = 2
    FIRM = 3
    DEFINED = 4
    DATA = 5


FREE, SOFT, USUAL, FIRM, DEFINED, DATA = Standing


_ESTIMATE_IS = re.compile(
    r"\b(unbiased|maximum.likelihood|MLE?|maximi[sz]ing)\b(?: (?:variance )?estimat| one| version| is| over)",
    re.IGNORECASE,
)
_ONLY_FOR = {"ml_variance": "sigma_(hat|tilde)_squared", "s_squared": "sigma_(hat|tilde)_squared", "epsilon": "e"}
# A role after "?" needs a circumstance of the same name. "free" is a variable of the text's own.
_VARIANTS = "?solution beta_hat ?ridge ?wls ?iv ?long ?short"
_HAT = "beta(?:_hat|_tilde)?_"
_SPELLINGS = (
    ("y", "y", DATA),
    ("X", "X", DATA),
    ("beta", "beta", DATA),
    ("epsilon", "epsilon", DATA),
    ("sigma(?:_(?:epsilon|u|e))?", "sigma", DATA),
    ("beta_hat(?:_[nN])?", _VARIANTS, FIRM),
    (_HAT + "(?i:o?ls)|b_(?i:o?ls)", "beta_hat", FIRM),
    (_HAT + "(?i:mle?)", "?solution beta_hat ?gls", FIRM),
    (_HAT + "(?i:ridge)", "?solution ridge", FIRM),
    (_HAT + "(?:R|r|RR|lambda)", "?solution ?ridge", USUAL),
    (_HAT + "(?i:gls)|b_GLS", "?solution gls", FIRM),
    (_HAT + "(?i:wls)|b_(?:WLS|[wW])", "?solution wls", FIRM),
    (_HAT + "[wWG]", "?solution ?wls", USUAL),
    (_HAT + "(?i:iv|2sls|tsls)|b_IV", "iv", FIRM),
    ("beta_(?:star|opt|min)", "?optimum beta_hat ?ridge ?wls beta", SOFT),
    ("beta_tilde", "?optimum ?short free ?ridge ?wls ?iv", SOFT),
    (_HAT + r"[A-Za-z]{2,}", "?optimum", SOFT),
    ("b", "?candidate " + _VARIANTS, USUAL),
    ("y_hat", "?predicting fitted ?prediction", FIRM),
    ("e", "residuals ?epsilon", USUAL),
    ("(?:epsilon|e|u)_hat", "residuals", FIRM),
    ("r", "?restriction ?correlation residuals epsilon negated_errors negated_residuals", SOFT),
    ("H|[HP]_X", "hat_matrix", USUAL),
    ("P", "?transforming hat_matrix", USUAL),
    ("M|M_X", "residual_maker ?projector", USUAL),
    ("M_0|M_iota|C_n", "centering", USUAL),
    ("[HP]_0|[HP]_iota", "averaging", SOFT),
    ("C", "free centering", SOFT),
    ("J(?:_[nN])?", "all_ones ones averaging", SOFT),
    ("iota(?:_[nN])?", "ones", FIRM),
    ("SSTO?|TSS|SSTot(?:al)?|SS_(?i:t|to|tot|total)", "?S_yy ss_total", FIRM),
    ("RSS|SSRes|SSres|SS_(?i:e|res|resid|residuals?|err|error)", "ss_residual ?ss_errors", FIRM),
    ("SSE", "ss_residual ss_regression ?ss_errors", FIRM),
    ("SSR|SS_R", "?residual_ssr ss_regression ss_residual ?ss_fitted ?ss_errors", FIRM),
    ("ESS", "ss_regression ss_residual ?ss_fitted", FIRM),
    ("SSM|MSS|SSReg|SSreg|RegSS|SS_(?i:m|reg|regr|regression|model|mod|exp|explained)", "ss_regression", FIRM),
    ("MSE|MSRes|MS_(?i:e|res|err|error)", "s_squared ml_variance ?ms_errors", USUAL),
    ("MSR|MSM|MSReg|MS_(?i:r|reg|model)", "ms_regression", USUAL),
    ("[sS]_squared", "s_squared ?y_variance ?x_variance", USUAL),
    ("s_(?:e|u_hat|epsilon)_squared", "s_squared", USUAL),
    ("sigma_hat(?:_(?:epsilon|u|e))?_squared", "?likelihood s_squared ml_variance ?ms_errors", FIRM),
    ("sigma(?:_hat|_tilde)?_(?i:mle?)_squared", "ml_variance ?ms_errors", FIRM),
    ("sigma_tilde_squared", "ml_variance s_squared", SOFT),
    ("R_squared", "r_squared ?centred_r_squared", FIRM),
    ("R_bar_squared|R_(?i:a|adj|adjusted)_squared", "adjusted_r_squared", FIRM),
    ("[Ss]lope", "?slope", USUAL),
    ("[Ii]ntercept", "?intercept", USUAL),
    ("RSE|SER", "root_mean_square", USUAL),
    ("F|F_star", "f_statistic", SOFT),
    ("df_(?i:e|res|error)", "residual_df", USUAL),
    ("[kcw]_i", "?slope_weights", SOFT),
)
# The roles of a symbol that the prose names, where there are more than the one named.
_AS_NAMED = {
    "residuals": "residuals ?at_any_beta ?negated_errors negated_residuals",
    "fitted": "fitted ?weights",
    "ss_residual": "ss_residual ?ss_errors",
    "ss_total": "?S_yy ss_total",
    "ridge": "?solution ridge",
    "gls": "?solution wls gls",
}
_PATTERNS = [(re.compile(pattern), roles.split(), standing) for pattern, roles, standing in _SPELLINGS]


def _circumstances(scope: Scope) -> dict[str, Callable[[], object]]:
    """Each gives the role that it allows, True for the role of its own name, or something false."""
    clues, model, topics, used = scope.clues, scope.m, scope.clues.topics, scope.clues.used
    coefficient = scope.letters.coefficient
    hatted = any(name.startswith(f"{coefficient}_hat") for name in used)
    unhatted = not clues.in_moments and not {"estimate"} & scope.seen

    def solution() -> object:
        return scope.estimate() not in (None, model.beta_hat)

    return {
        "solution": solution,
        "optimum": lambda: scope.estimate() is not None and "solution",
        "ridge": lambda: "ridge" in topics or "lambda" in used,
        "gls": lambda: not used.isdisjoint(COVARIANCES),
        "wls": lambda: "gls" in topics or (scope.declaring and not used.isdisjoint((*COVARIANCES, "W"))),
        "iv": lambda: "iv" in topics,
        "long": lambda: (
            scope.letters.blocks
            and scope.letters.blocks[0][0] == "X"
            and ("omitted" not in topics or "both" in topics or not used.isdisjoint(("beta_tilde", "gamma_hat")))
        ),
        "at_any_beta": lambda: unhatted and "epsilon",
        "negated_errors": lambda: unhatted,
        "weights": lambda: (
            unhatted
            and (
                coefficient != "beta"
                or "estimate" not in scope.seen
                and (not used.isdisjoint("LJSQ") or "minimum" in topics)
            )
            and "prediction"
        ),
        "slope": lambda: model.k == 1,
        "intercept": lambda: model.k == 1 and model.intercept,
        "short": lambda: "omitted" in topics and model.k in (2, 3),
        "candidate": lambda: (hatted or coefficient != "beta") and "free",
        "predicting": lambda: unhatted and not hatted and coefficient != "beta" and "prediction",
        "prediction": lambda: unhatted,
        "ss_errors": lambda: unhatted,
        "ms_errors": lambda: unhatted,
        "epsilon": lambda: (
            (scope.declaring and unhatted or "residual" not in topics)
            and not any(name.split("_")[0] in scope.letters.errors for name in used)
        ),
        "correlation": lambda: model.k == 1 and "r" not in clues.indexed | clues.vectors,
        "transforming": lambda: not used.isdisjoint(COVARIANCES) and "free",
        "restriction": lambda: ("R" in used or "restricted" in topics) and "free",
        "projector": lambda: "H" not in used and "P" not in used and "hat_matrix",
        "S_yy": lambda: not model.intercept,
        "ss_fitted": lambda: not model.intercept,
        "centred_r_squared": lambda: not model.intercept,
        "residual_ssr": lambda: not used.isdisjoint(("ESS", "u_hat", "u_hat_i", "u_i", "u")) and "ss_residual",
        "y_variance": lambda: scope.declaring or "regression" not in topics,
        "x_variance": lambda: scope.declaring and model.k == 1,
        "likelihood": lambda: "likelihood" in topics and "ml_variance",
        "slope_weights": lambda: model.k == 1 and model.intercept and "gls" not in topics,
    }


def _canonical(scope: Scope, symbol: Symbol) -> str:
    letters, own = scope.letters, symbol.letter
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


@cache
def _spelled(name: str) -> tuple[list[str], Standing]:
    return next(((roles, standing) for pattern, roles, standing in _PATTERNS if pattern.fullmatch(name)), ([], FREE))


def meanings(scope: Scope, symbol: Symbol) -> tuple[list[str], Standing]:
    """The roles that a symbol may have here, likeliest first."""
    listed, standing = _listed(scope, symbol)
    if standing == DATA:
        return listed, standing
    checks = _circumstances(scope) if any(role[0] == "?" for role in listed) else {}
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
    listed, standing = _spelled(_canonical(scope, symbol))
    if standing == DATA:
        return ([], FREE) if _is_namesake(scope, name, listed[0]) else (listed, standing)
    named = clues.roles.get(name)
    if named == "free" or (standing < FIRM and (name, "arbitrary") in clues.properties):
        return [], FREE
    if listed == ["f_statistic"] and _is_array(scope, name):
        return [], FREE
    if named and _can_be(symbol, named, listed, standing):
        return _AS_NAMED.get(named, named).split(), FIRM
    if scope.options.notation and (role := _of_book(scope.options.notation).get(name)) and role != "X":
        keeps_variants = role in ("beta_hat", "centering") and role in listed
        return (listed, standing) if keeps_variants else ([role], max(standing, USUAL))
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
    return role == "epsilon" and name == "u" and (name, "special") in properties


def _can_be(symbol: Symbol, role: str, listed: list[str], standing: Standing) -> bool:
    """Whether a symbol can have the role that the words next to it name. They may be about something else."""
    if symbol.letter in "XZ" or (role in _ONLY_FOR and not re.fullmatch(_ONLY_FOR[role], symbol.name)):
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
