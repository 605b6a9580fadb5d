"""The table of spellings: the roles that each may have, in which circumstances, and how firmly."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import IntEnum
from functools import cache

from betahat.checker.formulas.symbols import COVARIANCES
from betahat.checker.meanings.scope import Scope


class Standing(IntEnum):
    """How firmly a symbol is taken. A SOFT one may be defined afresh, a USUAL one only with "let", a FIRM one never."""

    FREE = 0
    SOFT = 1
    USUAL = 2
    FIRM = 3
    DEFINED = 4
    DATA = 5


FREE, SOFT, USUAL, FIRM, DEFINED, DATA = Standing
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
    (_HAT + "(?:R|r|RR|lambda)|b_(?:lambda|(?i:ridge))", "?solution ?ridge", USUAL),
    (_HAT + "(?i:gls)|b_GLS", "?solution gls", FIRM),
    (_HAT + "(?i:wls)|b_(?:WLS|[wW])", "?solution wls", FIRM),
    (_HAT + "[wWG]", "?solution ?wls", USUAL),
    (_HAT + "(?i:iv|2sls|tsls)|b_IV", "iv", FIRM),
    ("beta_(?:star|opt|min)", "?optimum beta_hat ?ridge ?wls beta", SOFT),
    ("beta_tilde", "?optimum ?short free ?ridge ?wls ?iv", SOFT),
    (_HAT + r"[A-Za-z]{2,}", "?optimum", SOFT),
    ("b", "?candidate " + _VARIANTS, USUAL),
    ("b_hat", _VARIANTS, USUAL),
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
    ("[Rr]esidual", "residual", USUAL),
    ("RSE|SER", "root_mean_square", USUAL),
    ("F|F_star", "f_statistic", SOFT),
    ("df_(?i:e|res|error)", "residual_df", USUAL),
    ("[kcw]_i", "?slope_weights", SOFT),
)
# The roles of a symbol that a declaration names, where there are more than the one named.
AS_NAMED = {
    "residuals": "residuals ?at_any_beta ?negated_errors negated_residuals",
    "fitted": "fitted ?weights",
    "ss_residual": "ss_residual ?ss_errors",
    "ss_total": "?S_yy ss_total",
    "ridge": "?solution ridge",
    "gls": "?solution wls gls",
}
_PATTERNS = [(re.compile(pattern), roles.split(), standing) for pattern, roles, standing in _SPELLINGS]


def circumstances(scope: Scope) -> dict[str, Callable[[], object]]:
    """Each gives the role that it allows, True for the role of its own name, or something false."""
    usage, model, used, introducing = scope.usage, scope.m, scope.usage.used, bool(scope.introducing)
    coefficient = scope.letters.coefficient
    hatted = any(name.startswith(f"{coefficient}_hat") for name in used)
    unhatted = not usage.has("moments") and not {"estimate"} & scope.seen

    def solution() -> object:
        return scope.estimate() not in (None, model.beta_hat)

    return {
        "solution": solution,
        "optimum": lambda: scope.estimate() is not None and "solution",
        "ridge": lambda: usage.has("ridge") or "lambda" in used or usage.penalties,
        "gls": lambda: not used.isdisjoint(COVARIANCES),
        "wls": lambda: usage.has("weights") or (introducing and usage.uses(*COVARIANCES, "W")),
        "iv": lambda: usage.has("instruments"),
        "long": lambda: (
            getattr(model, "short", False)
            and (not usage.has("omitted variables") or introducing or usage.uses("beta_tilde", "gamma_hat"))
        ),
        "at_any_beta": lambda: unhatted and "epsilon",
        "negated_errors": lambda: unhatted,
        "weights": lambda: (
            unhatted
            and (
                coefficient != "beta"
                or "estimate" not in scope.seen
                and (usage.uses(*"LJSQ") or usage.has("min", "argmin"))
            )
            and "prediction"
        ),
        "slope": lambda: model.k == 1,
        "intercept": lambda: model.k == 1 and model.intercept,
        "short": lambda: usage.has("omitted variables") and model.k in (2, 3),
        "candidate": lambda: (hatted or coefficient != "beta") and "free",
        "predicting": lambda: (
            unhatted and not (hatted or usage.uses("e", "ESS")) and coefficient != "beta" and "prediction"
        ),
        "prediction": lambda: unhatted,
        "ss_errors": lambda: unhatted,
        "ms_errors": lambda: unhatted,
        "epsilon": lambda: not any(name.split("_")[0] in scope.letters.errors for name in used),
        "correlation": lambda: model.k == 1 and "r" not in usage.indexed | usage.vectors,
        "transforming": lambda: not used.isdisjoint(COVARIANCES) and "free",
        "restriction": lambda: ("R" in used or usage.has("restrictions")) and "free",
        "projector": lambda: introducing and "H" not in used and "P" not in used and "hat_matrix",
        "S_yy": lambda: not model.intercept,
        "ss_fitted": lambda: not model.intercept,
        "centred_r_squared": lambda: not model.intercept,
        "residual_ssr": lambda: not used.isdisjoint(("ESS", "u_hat", "u_hat_i", "u_i", "u")) and "ss_residual",
        "y_variance": lambda: introducing,
        "x_variance": lambda: introducing and model.k == 1,
        "likelihood": lambda: usage.has("likelihood") and "ml_variance",
        "slope_weights": lambda: model.k == 1 and model.intercept and not (usage.has("weights") or model.weighted),
    }


@cache
def spelled(name: str) -> tuple[list[str], Standing]:
    return next(((roles, standing) for pattern, roles, standing in _PATTERNS if pattern.fullmatch(name)), ([], FREE))
